"""CVAT's XML for video, version 1.1."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from sabof_vot.core.geometry import FrameSize
from sabof_vot.video.exporters.base import Exporter, compute_visible_corners
from sabof_vot.video.tracking import FrameResult

_HEADER = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <mode>interpolation</mode>
      <labels>
{labels}      </labels>
      <original_size><width>{width}</width><height>{height}</height></original_size>
    </task>
  </meta>
"""
_LABEL = "        <label><name>{}</name><attributes/></label>\n"
_BOX = (
    '    <box frame="{:.0f}" outside="{:d}" occluded="0" keyframe="1"'
    ' xtl="{:.2f}" ytl="{:.2f}" xbr="{:.2f}" ybr="{:.2f}" z_order="0"/>\n'
)
_ROW_LENGTH = 5  # a frame's index and four corners


class CvatExporter(Exporter):
    """Writes a track per object on `close`, because the format groups boxes by object.

    CVAT continues a track until a box that is marked `outside`, and rejects a frame that the video lacks.

    Args:
        labels: Each object's label by its id.
        has_frame: Returns whether the source has a frame at the given index.
    """

    def __init__(
        self, file: TextIO, labels: Mapping[int, str], frame_size: FrameSize, has_frame: Callable[[int], bool]
    ) -> None:
        self._file, self._labels, self._frame_size, self._has_frame = file, labels, frame_size, has_frame
        self._rows: defaultdict[int, array[float]] = defaultdict(lambda: array("d"))
        self._last_index = -1

    def write_result(self, result: FrameResult) -> None:
        self._last_index = result.frame_index
        for object_id, estimate in result.estimates.items():
            if corners := compute_visible_corners(estimate, self._frame_size):
                self._rows[object_id].extend((result.frame_index, *corners))

    def close(self) -> None:
        labels = "".join(_LABEL.format(escape(label)) for label in dict.fromkeys(self._labels.values()))
        self._write_text(_HEADER.format(labels=labels, width=self._frame_size[0], height=self._frame_size[1]))
        known_frame_count = self._last_index + 1 + self._has_frame(self._last_index + 1)
        for object_id, values in sorted(self._rows.items()):
            self._write_text(f'  <track id="{object_id}" label={quoteattr(self._labels[object_id])}>\n')
            for start in range(0, len(values), _ROW_LENGTH):
                frame_index, *corners = values[start : (stop := start + _ROW_LENGTH)]
                self._write_text(_BOX.format(frame_index, False, *corners))
                if (values[stop] if stop < len(values) else known_frame_count) > frame_index + 1:
                    self._write_text(_BOX.format(frame_index + 1, True, *corners))
            self._write_text("  </track>\n")
        self._write_text("</annotations>\n")

    def _write_text(self, text: str) -> None:
        """Write ASCII, because standard output may have another encoding than the declared one."""
        self._file.write(text.encode("ascii", "xmlcharrefreplace").decode())
