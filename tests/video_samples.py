"""Generated videos and image stacks for the tests of `clips` and `video`."""

from fractions import Fraction

import av
import numpy as np

from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=30, frame_size=(160, 120), target_size=(36, 42), speed_px=2.0)
FRAMES = list(SCENE.frames())


def write_video(path, frames=FRAMES, codec="libx264", rate=25, configure_stream=None, **container_options):
    """Encode RGB uint8 `frames`. `configure_stream` is called with the stream before encoding."""
    height, width = frames[0].shape[:2]
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, Fraction(rate), width=width, height=height, bit_rate=2_000_000)
        is_odd = codec == "libx264" and (width % 2 or height % 2)
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv444p" if is_odd else "yuv420p"
        if configure_stream:
            configure_stream(stream)
        for rgb in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode(None))
    return path


def write_16_bit_video(path, frames):
    """Encode uint16 `frames`, gray or RGB, losslessly."""
    input_format, stored_format = ("gray16le", "gray16le") if frames[0].ndim == 2 else ("rgb48le", "gbrp16le")
    height, width = frames[0].shape[:2]
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 25, width=width, height=height, pix_fmt=stored_format)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, input_format)))
        container.mux(stream.encode(None))
    return path


def convert_to_thermal(rgb):
    """Return uint16 pixels whose upper 8 bits are almost constant, as a radiometric camera's are."""
    return rgb.astype(np.uint16) + 7_700


def corrupt_packet(path, packet_index):
    """Overwrite one packet, except for its header."""
    with av.open(str(path)) as container:
        packet = [bytes(packet) for packet in container.demux(video=0)][packet_index]
    data = path.read_bytes()
    start = data.index(packet) + 24
    path.write_bytes(data[:start] + b"\xff" * (len(packet) - 24) + data[start + len(packet) - 24 :])


def truncate_file(path, kept_fraction):
    path.write_bytes(path.read_bytes()[: int(kept_fraction * path.stat().st_size)])


def compute_mean_difference(first_image, second_image):
    """Return the mean absolute difference in gray levels."""
    return np.abs(np.asarray(first_image, float) - np.asarray(second_image, float)).mean()
