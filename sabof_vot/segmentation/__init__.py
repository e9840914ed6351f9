"""The segmenter, which adds masks to any box tracker."""
