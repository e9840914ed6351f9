"""Generated annotated clips, for the demo, the examples and the tests."""
