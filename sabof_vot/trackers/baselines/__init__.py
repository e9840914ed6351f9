"""OpenCV's and dlib's trackers, with default parameters, behind the `Tracker` interface."""
