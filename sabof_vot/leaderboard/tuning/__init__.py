"""The search for a tracker's best options, with Optuna."""
