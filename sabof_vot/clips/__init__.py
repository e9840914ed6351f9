"""Dataset layouts, annotation files, and image and video decoding."""
