"""Frames for got10k's trackers, decoded as in the other interfaces.

got10k itself ignores the EXIF orientation, and clips high-bit-depth frames at 255.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import got10k.trackers
import numpy as np
from got10k.utils.viz import show_frame
from PIL import Image

from sabof_vot.clips.frames import read_frame
from sabof_vot.core.frame import Frame, RgbConverter
from sabof_vot.core.geometry import Array


class FrameReadingTracker(got10k.trackers.Tracker):
    """A got10k tracker whose one-pass loop decodes with `read_frame`."""

    def track(
        self, img_files: Sequence[str | Path], box: Any, visualize: bool = False
    ) -> tuple[Array, Array]:
        """Track the object in `box` through the image files. The parameter names are got10k's.

        Returns:
            float64 (N, 4) boxes, and the (N,) durations of `init` and `update` in seconds.
        """
        boxes, durations = np.zeros((len(img_files), 4)), np.zeros(len(img_files))
        boxes[0] = box
        for index, path in enumerate(img_files):
            image = read_frame(Path(path))
            start_time = time.perf_counter()
            if index == 0:
                self.init(image, box)
            else:
                boxes[index] = self.update(image)
            durations[index] = time.perf_counter() - start_time
            if visualize:
                show_frame(Image.fromarray(Frame(image).to_rgb()), boxes[index])
        return boxes, durations


class ExternalTracker(FrameReadingTracker):
    """Passes 8-bit RGB images to another package's got10k tracker. Paths are passed unchanged."""

    def __init__(self, tracker: Any) -> None:
        super().__init__(tracker.name, getattr(tracker, "is_deterministic", False))
        self._tracker = tracker
        self._box: Any = None
        self._converter = RgbConverter()

    def init(self, image: Any, box: Any) -> None:
        self._box, self._converter = box, RgbConverter()
        self._tracker.init(self._convert_image(image), box)

    def update(self, image: Any) -> Any:
        self._box = self._tracker.update(self._convert_image(image))
        return self._box

    def track(
        self, img_files: Sequence[str | Path], box: Any, visualize: bool = False
    ) -> tuple[Array, Array]:
        """Use the tracker's own loop if it has one, which then decodes the files itself."""
        if type(self._tracker).track is got10k.trackers.Tracker.track:
            return super().track(img_files, box, visualize)
        return self._tracker.track(img_files, box, visualize=visualize)

    def _convert_image(self, image: Any) -> Any:
        return self._converter.convert_to_image(image, self._box) if isinstance(image, Image.Image) else image
