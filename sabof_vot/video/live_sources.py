"""The inputs of `track` that can be read only once: a pipe or a camera."""

from contextlib import closing
from fractions import Fraction
from itertools import chain, islice
from typing import Any

import cv2

from sabof_vot.clips.video_reader import PipeReader
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.prefetch import ImageStream, prefetch_images

CAMERA_PREFIX = "camera:"
_PIPE_CONTAINER_HINT = "a pipe needs a container that can be read in one pass, such as Matroska or MPEG-TS"


class _LiveSource(FrameSource):
    """A source that is read once: by one `read_image`, then one `read_images` from that frame or a later one.

    It is opened on the decoding thread, so that a signal can interrupt the wait for data.
    """

    is_seekable = False
    _images: ImageStream | None = None
    _first_index: int
    _first_image: Any

    def read_image(self, index: int) -> Any:
        self._images = prefetch_images(self._decode_images(index))
        self._first_index, self._first_image = index, next(self._images, None)
        if self._first_image is None:
            raise self.create_end_error(index)
        return self._first_image

    def read_images(self, first_index: int, last_index: int | None = None) -> ImageStream:
        stop = None if last_index is None else last_index + 1 - self._first_index
        yield from islice(
            chain([self._first_image], self._images or ()), first_index - self._first_index, stop
        )

    def close(self) -> None:
        if self._images:
            self._images.close()


class PipeSource(_LiveSource):
    """A video on a named pipe, or on standard input if `path` is "-"."""

    def _decode_images(self, start_index: int) -> ImageStream:
        reader = PipeReader(self.path)
        self.frame_rate = reader.frame_rate
        with closing(reader.read_frames(start_index, lazy=True)) as images:
            try:
                yield from islice(images, 1)
            except ValueError as error:  # FFmpeg opens an MP4 with a trailing index, but cannot seek back
                raise ValueError(f"{error}; {_PIPE_CONTAINER_HINT}") from None
            yield from images


class CameraSource(_LiveSource):
    """The camera that `cv2.VideoCapture` opens by the index in "camera:N"."""

    def _decode_images(self, start_index: int) -> ImageStream:
        camera_index = str(self.path).removeprefix(CAMERA_PREFIX)
        if not (camera_index.isdecimal() and len(camera_index) < 5):
            raise ValueError(f"expected a camera's index, as in {CAMERA_PREFIX}0; got {self.path}")
        capture = cv2.VideoCapture(int(camera_index))
        try:
            if not capture.isOpened():
                raise ValueError(
                    f"cannot open {self.path}: the device is missing or busy, or access is denied"
                )
            if (frame_rate := capture.get(cv2.CAP_PROP_FPS)) > 0:
                self.frame_rate = Fraction(frame_rate)
            for _ in range(start_index):
                if not capture.grab():
                    return
            while (bgr := capture.read()[1]) is not None:
                yield cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
            raise ValueError(f"{self.path} has stopped delivering frames")
        finally:
            capture.release()
