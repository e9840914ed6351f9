"""The vot-toolkit adapter: the TraX server, the experiment classes and workspace setup."""
