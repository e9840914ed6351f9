"""Any tracker behind the interface of `cv2.Tracker`."""

from typing import Any

import cv2
import numpy as np

import sabof_vot
from sabof_vot.core.geometry import Box
from sabof_vot.core.tracker import Estimate, Tracker

Rect = tuple[int, int, int, int]


class OpenCVTracker:
    """Takes BGR frames, and returns `(ok, (x, y, w, h))` in integers.

    Attributes:
        tracker: The wrapped tracker.
        estimate: The latest `Estimate`, with the confidence, the unrounded box and the mask. None before
            `init`.
    """

    def __init__(self, tracker: Tracker[Any]) -> None:
        self.tracker = tracker
        self.estimate: Estimate | None = None

    def init(self, image: Any, boundingBox: Any) -> None:
        """Reset all state and start tracking. The parameters have OpenCV's names, for calls by keyword.

        Args:
            image: A BGR, BGRA or gray array, or a `cv2.UMat`.
            boundingBox: x, y, w, h in pixels.

        Raises:
            ValueError: An argument is invalid. The tracker's state is unchanged.
        """
        self.tracker.init(_view_as_rgb(image), boundingBox)
        self.estimate = self.tracker.initial_estimate

    def update(self, image: Any) -> tuple[bool, Rect]:
        """Return `(True, (x, y, w, h))` in pixels, or `(False, (0, 0, 0, 0))` while the target is lost.

        Args:
            image: The next frame, in any form that `init` accepts.

        Raises:
            ValueError: `image` is invalid or has another size than the first, or `init` was not called.
        """
        self.estimate = self.tracker.update(_view_as_rgb(image))
        return (False, (0, 0, 0, 0)) if self.estimate.lost else (True, _round_box(self.estimate.box))


def create_tracker(name: str = "fusion", **options: Any) -> OpenCVTracker:
    """Return a replacement for `cv2.TrackerCSRT_create()`. The arguments are those of `sabof_vot.create`.

    Raises:
        ValueError: `name` or an option is invalid.
    """
    return OpenCVTracker(sabof_vot.create(name, **options))


def _view_as_rgb(image: Any) -> Any:
    """Reverse the channels without a copy, so that only the regions that the tracker reads are converted."""
    image = image.get() if isinstance(image, cv2.UMat) else image
    if not isinstance(image, np.ndarray):
        raise ValueError(f"image must be a BGR or gray NumPy array; got {type(image).__name__}")
    return image[..., 2::-1] if image.ndim == 3 and image.shape[2] in (3, 4) else image


def _round_box(box: Box) -> Rect:
    """Round the edges instead of the size, so that a box inside the frame stays inside it."""
    left, top = round(box.x), round(box.y)
    return left, top, max(round(box.x + box.w) - left, 1), max(round(box.y + box.h) - top, 1)
