"""Evaluation of trackers on annotated clips. `comparison.Comparison` runs them; `report` writes the files."""
