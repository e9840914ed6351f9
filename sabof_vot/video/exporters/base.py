"""The interface of all exporters."""

from abc import ABC, abstractmethod

from sabof_vot.core.geometry import FrameSize
from sabof_vot.core.tracker import Estimate
from sabof_vot.video.tracking import FrameResult

Corners = tuple[float, float, float, float]  # left, top, right, bottom

_MIN_VISIBLE_SIDE = 0.01  # pixels; the outputs have two decimals


class Exporter(ABC):
    """Receives consecutive frames in ascending order. The caller closes a file that it passed."""

    @abstractmethod
    def write_result(self, result: FrameResult) -> None:
        """Write one frame."""

    def close(self) -> None:  # noqa: B027
        """Complete the output after the last frame."""


def compute_visible_corners(estimate: Estimate, frame_size: FrameSize) -> Corners | None:
    """Return the part of the box that is inside the frame, or None if there is none or the object is lost."""
    x, y, w, h = estimate.box
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, frame_size[0]), min(y + h, frame_size[1])
    is_visible = not estimate.lost and min(right - left, bottom - top) >= _MIN_VISIBLE_SIDE
    return (left, top, right, bottom) if is_visible else None
