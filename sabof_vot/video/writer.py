"""H.264 encoding."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from sabof_vot.core.geometry import FrameSize
from sabof_vot.core.image_ops import RgbImage

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")
_BT709 = 1  # FFmpeg's code for the color matrix; without the tag, players infer it from the frame size


class VideoWriter:
    """Streams frames to a file, which is playable after `close`.

    Args:
        path: A file name with one of `VIDEO_SUFFIXES`.
        frame_size: The width and height of every frame.
        frame_rate: Frames per second.
    """

    def __init__(self, path: Path, frame_size: FrameSize, frame_rate: Fraction) -> None:
        self._container = av.open(str(path.absolute()), "w")
        options = {"preset": "veryfast", "crf": "20", "bf": "0"}  # AVI has no timestamps for B-frames
        self._stream: Any = self._container.add_stream(
            "libx264", frame_rate.limit_denominator(1001), options=options
        )
        codec = self._stream.codec_context
        codec.width, codec.height = frame_size
        # Every player supports 4:2:0, but it requires even dimensions.
        codec.pix_fmt = "yuv444p" if codec.width % 2 or codec.height % 2 else "yuv420p"
        codec.colorspace = _BT709
        codec.thread_type = "AUTO"
        self._container.start_encoding()  # an unwritable file fails here, before the first frame
        self._reformatter = VideoReformatter()
        self._frame_count = 0

    def write(self, rgb: RgbImage) -> None:
        """Append a contiguous RGB uint8 frame of shape (H, W, 3). Raises OSError if the write fails."""
        frame = self._reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(rgb, "rgb24"),
            format=self._stream.codec_context.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self._frame_count
        self._frame_count += 1
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Flush the encoder, and write the file's index. Raises OSError if the write fails."""
        with self._container:
            self._container.mux(self._stream.encode(None))
