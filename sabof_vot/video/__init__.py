"""The `track` command: tracking in a video, an image sequence, a pipe or a camera's frames."""
