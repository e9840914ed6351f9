"""The interface of every input of `track`."""

import copy
import math
from abc import ABC, abstractmethod
from contextlib import closing
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from sabof_vot.core.frame import LazyImage, get_image_size
from sabof_vot.video.prefetch import ImageStream, prefetch_images

MAX_REVERSAL_BYTES = 120_000_000  # of decoded frames


class FrameSource(ABC):
    """A sequence of frames, indexed from 0. Reading raises ValueError at an unreadable frame.

    Attributes:
        path: The source as the user gave it.
        input_paths: Every file that is read.
        frame_rate: Frames per second, if the source states it.
        estimated_frame_count: None if it is unknown.
        is_seekable: Whether frames can be read more than once.
    """

    frame_rate: Fraction | None = None
    estimated_frame_count: int | None = None
    is_seekable = True

    def __init__(self, path: Path) -> None:
        self.path, self.input_paths = path, [path]

    def read_image(self, index: int) -> Any:
        """Return one frame. Raises ValueError if the source ends before it."""
        return self._read_chunk(index, 1)[0]

    def read_images(self, first_index: int, last_index: int | None = None) -> ImageStream:
        """Yield the frames up to and including `last_index`, or until the source ends."""
        frame_count = None if last_index is None else last_index + 1 - first_index
        return prefetch_images(limit_images(self._decode_images(first_index), frame_count))

    def read_images_reversed(self, first_index: int, last_index: int) -> ImageStream:
        """Yield the frames from `first_index` down to `last_index`, buffering up to `MAX_REVERSAL_BYTES`."""
        image = self.read_image(first_index)
        bytes_per_pixel = 1.5 if isinstance(image, LazyImage) else 4  # 4:2:0, or PIL's padded RGB
        byte_count = getattr(image, "nbytes", bytes_per_pixel * math.prod(get_image_size(image)))
        chunk_length = max(int(MAX_REVERSAL_BYTES / byte_count), 1)
        yield image
        for stop_index in range(first_index, last_index, -chunk_length):
            start_index = max(stop_index - chunk_length, last_index)
            chunk = self._read_chunk(start_index, stop_index - start_index)
            while chunk:
                yield chunk.pop()

    def count_frames(self) -> int:
        """Return the exact frame count, which may require decoding all frames."""
        return sum(1 for _ in self._decode_images(0))

    def has_frame(self, index: int) -> bool:
        """Return whether the source is known to have a readable frame at `index`."""
        try:
            return self.is_seekable and self.read_image(index) is not None
        except ValueError:
            return False

    def get_frame_name(self, index: int) -> str:
        """Return the stem of the output files of one frame."""
        return f"frame_{index:06d}"

    def close(self) -> None:  # noqa: B027
        """Release a pipe or a camera."""

    def _read_chunk(self, start_index: int, frame_count: int) -> list[Any]:
        images = limit_images(self._decode_images(start_index), frame_count)
        # One frame that is not copied would keep the decoder's whole buffer pool alive.
        chunk = [copy.deepcopy(image) if isinstance(image, LazyImage) else image for image in images]
        if len(chunk) < frame_count:
            raise self.create_end_error(start_index + len(chunk))
        return chunk

    def create_end_error(self, index: int) -> ValueError:
        """Return the exception for a source that has no frame `index`."""
        return ValueError(f"{self.path} ends before frame {index}; frames count from 0")

    @abstractmethod
    def _decode_images(self, start_index: int) -> ImageStream:
        """Yield the frames from `start_index` on."""


def limit_images(images: ImageStream, frame_count: int | None) -> ImageStream:
    """Yield the first `frame_count` of `images`, or all if it is None, and close `images`."""
    with closing(images):
        yield from islice(images, frame_count)
