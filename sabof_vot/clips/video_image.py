"""A decoded video frame that converts only the regions that a tracker reads from YUV to RGB."""

import math
from functools import lru_cache

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from sabof_vot.core.frame import LazyImage
from sabof_vot.core.geometry import Array

_COLOR_SPACES = (1, 2, 5, 6)  # BT.709, unspecified, and two codes for BT.601; FFmpeg rejects some others
_BLOCK_SIDE = 32  # regions are aligned to blocks, so that few sizes occur and their converters are reused


class VideoImage(LazyImage):
    """A picklable 4:2:0 frame. Not thread-safe, because all instances share the conversion buffers.

    Converting a whole 1080p frame would cost nearly half as much as decoding it.
    """

    def __init__(self, frame: av.VideoFrame) -> None:
        self.size, self._pixel_format = (frame.width, frame.height), frame.format.name
        self._colorspace, self._color_range = frame.colorspace, frame.color_range
        self._planes = [_view_plane(plane) for plane in frame.planes]

    @staticmethod
    def is_supported(frame: av.VideoFrame) -> bool:
        """Return whether converting a region of `frame` gives the same pixels as converting all of it."""
        is_420 = frame.format.name in ("yuv420p", "yuvj420p") and frame.colorspace in _COLOR_SPACES
        return is_420 and frame.width % 2 == frame.height % 2 == 0 and not frame.interlaced_frame

    def read_region(self, left: int, top: int, right: int, bottom: int, stride: int) -> Array:
        (frame_width, frame_height), block_height = self.size, max(_BLOCK_SIDE, stride)
        x, y = left - left % _BLOCK_SIDE, top - top % block_height
        width = min(right + -right % _BLOCK_SIDE, frame_width) - x
        row_count = math.ceil((min(bottom + -bottom % block_height, frame_height) - y) / stride)
        # In 4:2:0, two rows share their chroma. With a stride, each remaining row has its own, as in 4:2:2.
        pixel_format = self._pixel_format if stride == 1 else self._pixel_format.replace("420", "422")
        # An odd height would change the rounding.
        region, reformatter = _get_conversion_buffers(width, row_count + row_count % 2, pixel_format)
        region.colorspace, region.color_range = self._colorspace, self._color_range
        for source, target, step in zip(self._planes, region.planes, (1, 2, 2), strict=True):
            pixels = source[y // step :: max(stride // step, 1), x // step :][: target.height]
            _view_plane(target)[: len(pixels), : target.width] = pixels[:, : target.width]
        rgb = reformatter.reformat(region, format="rgb24", threads=1).to_ndarray()
        return rgb[(top - y) // stride : math.ceil((bottom - y) / stride), left - x : right - x]


@lru_cache(maxsize=16)
def _get_conversion_buffers(
    width: int, height: int, pixel_format: str
) -> tuple[av.VideoFrame, VideoReformatter]:
    return av.VideoFrame(width, height, pixel_format), VideoReformatter()


def _view_plane(plane: av.video.plane.VideoPlane) -> Array:
    """Return the rows with their padding, because pickle would copy an array that is not contiguous."""
    return np.asarray(memoryview(plane)).reshape(-1, plane.line_size)[: plane.height]
