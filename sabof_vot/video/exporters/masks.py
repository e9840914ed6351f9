"""Masks as label images."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from sabof_vot.clips.label_images import write_label_image
from sabof_vot.core.geometry import FrameSize
from sabof_vot.video.exporters.base import Exporter
from sabof_vot.video.tracking import FrameResult

MAX_OBJECT_ID = 254


class MaskExporter(Exporter):
    """Writes a palette PNG per frame, in which an object's pixels hold its id plus 1.

    Args:
        get_frame_name: Returns a file's stem for a frame's index.
    """

    def __init__(self, directory: Path, frame_size: FrameSize, get_frame_name: Callable[[int], str]) -> None:
        self._directory, self._frame_size, self._get_frame_name = directory, frame_size, get_frame_name

    def write_result(self, result: FrameResult) -> None:
        labels = np.zeros(self._frame_size[::-1], np.uint8)
        for object_id, estimate in result.estimates.items():
            if mask := estimate.mask:
                labels[mask.slices][mask.pixels] = object_id + 1
        write_label_image(self._directory / f"{self._get_frame_name(result.frame_index)}.png", labels)
