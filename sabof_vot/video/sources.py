"""The source for a `SOURCE` argument, and the sources that read files."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from sabof_vot.clips.clip_directory import list_clip_images
from sabof_vot.clips.frames import IMAGE_SUFFIXES, count_pages, read_pages
from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.video.frame_source import FrameSource
from sabof_vot.video.live_sources import CAMERA_PREFIX, CameraSource, PipeSource
from sabof_vot.video.prefetch import ImageStream


def open_frame_source(path: Path) -> FrameSource:
    """Open a file, a directory, a pipe, "-" or "camera:N" without decoding a frame.

    Raises:
        ValueError: `path` does not exist or contains no frames.
    """
    if path == Path("-") or path.is_fifo():
        return PipeSource(path)
    if path.is_dir():
        image_paths = list_clip_images(path)
        if not image_paths:
            raise ValueError(f"{path} contains no image files")
        return ImageSource(path, image_paths)
    if path.is_file():  # FFmpeg would read only the first page of a TIFF
        return ImageSource(path, [path]) if path.suffix.lower() in IMAGE_SUFFIXES else VideoSource(path)
    if str(path).startswith(CAMERA_PREFIX):
        return CameraSource(path)
    hint = f"; a camera is {CAMERA_PREFIX}N" if path.name.isdecimal() or path.is_char_device() else ""
    raise ValueError(f"{path}: no such file or directory{hint}")


class VideoSource(FrameSource):
    """A video file."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._reader = VideoReader(path)
        self.frame_rate = self._reader.frame_rate
        self.estimated_frame_count = self._reader.estimated_frame_count

    def _decode_images(self, start_index: int) -> ImageStream:
        return self._reader.read_frames(start_index, lazy=True)


class ImageSource(FrameSource):
    """All pages of `image_paths`, which are the images in the directory `path`, or `path` itself."""

    def __init__(self, path: Path, image_paths: list[Path]) -> None:
        super().__init__(path)
        self._image_paths, self.input_paths = image_paths, [path, *image_paths]
        self._start_indices = [0, *accumulate(map(count_pages, image_paths))]
        self.estimated_frame_count = frame_count = self.count_frames()
        self._has_frame_names = len({image_path.stem for image_path in image_paths}) == frame_count
        if path.is_file() and path.suffix.lower() in (".gif", ".png", ".apng") and frame_count > 1:
            self.frame_rate = VideoReader(path).frame_rate

    def count_frames(self) -> int:
        return self._start_indices[-1]

    def get_frame_name(self, index: int) -> str:
        return self._image_paths[index].stem if self._has_frame_names else super().get_frame_name(index)

    def _decode_images(self, start_index: int) -> ImageStream:
        for file_index in range(bisect_right(self._start_indices, start_index) - 1, len(self._image_paths)):
            page_index = max(start_index - self._start_indices[file_index], 0)
            yield from read_pages(self._image_paths[file_index], page_index)
