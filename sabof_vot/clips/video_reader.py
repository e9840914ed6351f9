"""Decoding of video files, with the orientation and aspect ratio that a player shows.

PyAV is used because OpenCV's reader conceals corrupt frames and does not detect truncation.
"""

from collections.abc import Generator, Iterator
from contextlib import nullcontext
from fractions import Fraction
from itertools import dropwhile
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from sabof_vot.clips.seek_points import SeekIndex
from sabof_vot.clips.video_image import VideoImage
from sabof_vot.core.frame import MAX_FRAME_SIDE
from sabof_vot.core.geometry import Array

_DURATION_TOLERANCE_SECONDS = 0.25  # muxers round durations, and may omit the last frame's
_CODECS_WITH_CORRUPTION_FLAG = ("h264", "mpeg1video", "mpeg2video", "mpeg4")


class _CorruptFrameError(Exception):
    """The next frame is corrupt or missing."""


class VideoReader:
    """The main video stream of a file. Frames are indexed from 0, in presentation order.

    Attributes:
        frame_rate: Frames per second, or None if the file does not state it.
        pixel_aspect_ratio: The factor by which frames are stretched horizontally.
        estimated_frame_count: Computed from the header's duration, or None if there is none.

    Raises:
        ValueError: `path` is not a video, or its frames exceed `MAX_FRAME_SIDE`.
    """

    # Frame threading is faster, but cannot attribute an error to a frame or detect that it is recoverable.
    # After an error, a pass without frame threading and without seeking resumes at the same index.
    _FRAME_THREADING_BY_PASS: tuple[bool, ...] = (True, False)

    def __init__(self, path: Path) -> None:
        self.path, self._seek_index = path, SeekIndex()
        with self._open_container() as container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None or stream.codec_context.name == "ansi":
                raise ValueError(f"{path} contains no video")  # FFmpeg renders a text file as "ansi"
            width, height = stream.codec_context.width, stream.codec_context.height
            if max(width, height) > MAX_FRAME_SIDE:
                raise ValueError(
                    f"{path}: frame size {width}x{height} exceeds the limit of {MAX_FRAME_SIDE} px per side"
                )
            # Either rate may count fields or clock ticks instead of frames, and is then too high.
            rates = filter(None, (stream.average_rate, stream.guessed_rate))
            self.frame_rate = min(
                (Fraction(rate.numerator, rate.denominator) for rate in rates), default=None
            )
            self.pixel_aspect_ratio = float(stream.sample_aspect_ratio or 1)
            duration = _get_declared_duration(container, stream)
            self.estimated_frame_count: int | None = round(duration * (self.frame_rate or 0)) or None

    def read_frames(self, start_index: int = 0, *, lazy: bool = False) -> Generator[Any, None, None]:
        """Yield the frames from `start_index` on, as RGB uint8 arrays of shape (H, W, 3).

        Gray and RGB streams of more than 8 bits, such as thermal recordings, keep their bit depth.
        A call seeks over the frames that earlier calls have decoded.

        Args:
            start_index: The index of the first frame.
            lazy: Whether to yield a `VideoImage` for a frame that needs no rotation or stretching.

        Raises:
            ValueError: The next frame is corrupt, or the file is truncated.
        """
        reformatter, index, display_matrix = VideoReformatter(), start_index, None
        for use_frame_threads in self._FRAME_THREADING_BY_PASS:
            try:
                for frame in self._decode_frames(index, use_frame_threads=use_frame_threads):
                    if display_matrix is None:
                        display_matrix = _get_display_matrix(frame)
                        is_upright = np.array_equal(np.sign(display_matrix), np.eye(2))
                        lazy = lazy and is_upright and self.pixel_aspect_ratio == 1
                    if lazy and VideoImage.is_supported(frame):
                        yield VideoImage(frame)
                    else:
                        width = round(frame.width * self.pixel_aspect_ratio)
                        converted_frame = reformatter.reformat(frame, width, format=_select_format(frame))
                        yield _apply_display_matrix(converted_frame.to_ndarray(), display_matrix)
                    index += 1
                return
            except (_CorruptFrameError, av.FFmpegError) as error:
                cause = getattr(error, "strerror", error)
        raise ValueError(f"cannot read frame {index} of {self.path}: {cause}")

    def _open_container(self) -> Any:
        # FFmpeg would parse a relative "a:b.mp4" as a URL.
        return _open_url(str(self.path.absolute()), self.path)

    def _decode_frames(self, start_index: int, *, use_frame_threads: bool) -> Iterator[av.VideoFrame]:
        with self._open_container() as container:
            stream = container.streams.best("video")
            stream.codec_context.thread_type = "AUTO" if use_frame_threads else "SLICE"
            if use_frame_threads or stream.codec_context.name not in _CODECS_WITH_CORRUPTION_FLAG:
                stream.codec_context.options = {"err_detect": "explode"}
            index, first_keyframe, packets = 0, None, _read_packets(container, stream)
            if seek_point := self._seek_index.find_point(start_index) if use_frame_threads else None:
                seek_point.seek_container(container, stream)
                index, first_pts = seek_point.frame_index, seek_point.pts
                packets = dropwhile(lambda packet: packet is not None and packet.pts != first_pts, packets)
            for packet in packets:
                if first_keyframe is None and packet is not None and packet.is_keyframe:
                    first_keyframe = packet
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    is_displayed = not _precedes_keyframe(packet, first_keyframe)
                    if use_frame_threads or (is_displayed and index >= start_index):
                        raise
                    index += is_displayed  # a corrupt frame before `start_index` is skipped
                    continue
                for frame in frames:
                    if seek_point and not seek_point.matches_frame(frame):
                        continue  # in an open GOP, frames that are displayed earlier follow the intra frame
                    seek_point = None
                    self._seek_index.record_frame(index, frame)
                    if index >= start_index:
                        if frame.is_corrupt:
                            raise _CorruptFrameError("the frame is corrupt")
                        yield frame
                    index += 1
            if seek_point:
                raise _CorruptFrameError("the seek missed its frame")


class PipeReader(VideoReader):
    """A video on a pipe, or on standard input if `path` is "-". Call `read_frames` only once."""

    _FRAME_THREADING_BY_PASS = (False,)

    def __init__(self, path: Path) -> None:
        self._container = _open_url("pipe:0" if path == Path("-") else str(path.absolute()), path)
        super().__init__(path)

    def read_frames(self, start_index: int = 0, *, lazy: bool = False) -> Generator[Any, None, None]:
        with self._container:
            yield from super().read_frames(start_index, lazy=lazy)

    def _open_container(self) -> Any:
        return nullcontext(self._container)


def _open_url(url: str, path: Path) -> Any:
    try:
        return av.open(url)
    except av.FFmpegError as error:
        raise ValueError(f"cannot open {path} as a video: {error.strerror}") from None


def _read_packets(container: Any, stream: Any) -> Iterator[av.Packet | None]:
    """Yield the stream's packets, then None to flush the decoder.

    A truncated file is not flushed, because frames that precede the buffered ones may be missing.
    """
    end_time, is_truncated = 0.0, False
    # Matroska declares only the duration of its longest stream, which is often the audio.
    demuxed_streams = [] if "matroska" in container.format.name else [stream]
    for packet in container.demux(*demuxed_streams):
        if (timestamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end_time = max(end_time, float((timestamp + (packet.duration or 0)) * packet.time_base))
        if packet.size and packet.stream.index == stream.index:
            is_last = packet.pos is not None and packet.pos + packet.size >= (container.size or 0) > 0
            is_truncated = packet.is_corrupt and is_last
            if not is_truncated:
                yield packet
    tolerance = max(_DURATION_TOLERANCE_SECONDS, 1.5 / float(stream.guessed_rate or 30))
    if is_truncated or end_time < _get_declared_duration(container, stream) - tolerance:
        raise _CorruptFrameError("the file is truncated")
    yield None


def _precedes_keyframe(packet: Any, first_keyframe: Any) -> bool:
    """Return whether `packet` precedes the first keyframe of a recording that began mid-stream."""
    if first_keyframe is None:
        return True
    has_timestamps = packet is not None and None not in (packet.pts, first_keyframe.pts)
    return has_timestamps and packet.pts < first_keyframe.pts


def _get_declared_duration(container: Any, stream: Any) -> float:
    """Return the header's duration in seconds, or 0 for formats in which FFmpeg only estimates it."""
    if container.format.name == "avi" and (container.size or 0) > 0:  # on a pipe, the count is a placeholder
        return float(stream.frames * stream.time_base)
    if "mp4" in container.format.name:
        return float((stream.duration or 0) * stream.time_base)
    if "matroska" in container.format.name:
        return float((container.duration or 0) / av.time_base)
    return 0.0


def _select_format(frame: av.VideoFrame) -> str:
    """Return the output pixel format. YUV video is encoded for display, so its upper 8 bits suffice."""
    if frame.format.components[0].bits <= 8:
        return "rgb24"
    if frame.format.name.startswith("gray"):
        return "grayf32le" if frame.format.name.startswith("grayf") else "gray16le"
    return "rgb48le" if frame.format.is_rgb else "rgb24"


def _get_display_matrix(frame: Any) -> Array:
    """Return the 2x2 matrix that maps a stored pixel's row vector (x, y) to the screen."""
    data = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if data is None else np.frombuffer(bytes(data), np.int32).reshape(3, 3)[:2, :2]


def _apply_display_matrix(pixels: Array, matrix: Array) -> Array:
    if abs(matrix[0, 0]) < abs(matrix[0, 1]):
        pixels, matrix = cv2.transpose(pixels), matrix[::-1]
    flip_x, flip_y = matrix.diagonal() < 0
    if flip_x or flip_y:
        return cv2.flip(pixels, -1 if flip_x and flip_y else int(flip_x))
    return pixels
