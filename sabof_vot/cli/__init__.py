"""The `sabof-vot` command: arguments and printing only."""
