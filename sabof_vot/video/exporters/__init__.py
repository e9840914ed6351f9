"""The output formats of `track`. Each receives a frame's estimates as soon as they are computed."""
