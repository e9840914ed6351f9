"""The trackers, one subpackage each, and the registry of their names."""
