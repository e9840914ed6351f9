"""Models and algorithms that two or more trackers use."""
