"""The annotated video."""

from fractions import Fraction
from pathlib import Path

from sabof_vot.core.frame import RgbConverter
from sabof_vot.core.geometry import FrameSize
from sabof_vot.video.exporters.base import Exporter
from sabof_vot.video.overlay import draw_estimates
from sabof_vot.video.tracking import FrameResult
from sabof_vot.video.writer import VideoWriter


class VideoExporter(Exporter):
    """Writes the frames with their estimates overlaid. The arguments are those of `VideoWriter`."""

    def __init__(self, path: Path, frame_size: FrameSize, frame_rate: Fraction) -> None:
        self._writer = VideoWriter(path, frame_size, frame_rate)
        self._converter = RgbConverter()

    def write_result(self, result: FrameResult) -> None:
        """Append one frame. A high-bit-depth frame is mapped to 8 bits around the first object's box."""
        first_box = next((estimate.box for estimate in result.estimates.values()), None)
        rgb = self._converter.convert_to_array(result.image, first_box)
        self._writer.write(draw_estimates(rgb, result.estimates))

    def close(self) -> None:
        self._writer.close()
