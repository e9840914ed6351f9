"""Random access to the frames of a video, by the intra frames that an earlier pass has decoded.

A timestamp does not determine a frame's index: rates vary, and containers seek imprecisely.
"""

import zlib
from bisect import bisect_right
from typing import Any, NamedTuple

import numpy as np

_MIN_FRAME_SPACING = 16  # in an intra-only video every frame would qualify
_SEEK_MARGIN_SECONDS = 0.5  # MPEG streams seek by decoding time, which precedes presentation time


class SeekPoint(NamedTuple):
    """A frame at which decoding can start."""

    frame_index: int
    pts: int
    checksum: int

    def seek_container(self, container: Any, stream: Any) -> None:
        """Move the demuxer to a packet at or before this frame's."""
        container.seek(self.pts - round(_SEEK_MARGIN_SECONDS / stream.time_base), stream=stream)

    def matches_frame(self, frame: Any) -> bool:
        """Return whether the decoded `frame` is this one. Timestamps repeat in concatenated files."""
        return frame.pts == self.pts and _compute_checksum(frame) == self.checksum


class SeekIndex:
    """The seek points of one video, by ascending frame index."""

    def __init__(self) -> None:
        self._points: list[SeekPoint] = []

    def record_frame(self, frame_index: int, frame: Any) -> None:
        """Add the decoded `frame` if decoding can start at it."""
        previous_index = self._points[-1].frame_index if self._points else 0
        if frame_index >= previous_index + _MIN_FRAME_SPACING and frame.key_frame and frame.pts is not None:
            self._points.append(SeekPoint(frame_index, frame.pts, _compute_checksum(frame)))

    def find_point(self, frame_index: int) -> SeekPoint | None:
        """Return the last point at or before `frame_index`, or None to decode from the start."""
        count = bisect_right(self._points, frame_index, key=lambda point: point.frame_index)
        return self._points[count - 1] if count else None


def _compute_checksum(frame: Any) -> int:
    """Return the CRC-32 of the first plane without its row padding, which is uninitialized."""
    plane = frame.planes[0]
    rows = np.asarray(memoryview(plane)).reshape(-1, abs(plane.line_size))
    return zlib.crc32(rows[: plane.height, : plane.width].tobytes())
