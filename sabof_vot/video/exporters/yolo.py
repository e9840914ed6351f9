"""YOLO labels."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sabof_vot.core.geometry import FrameSize
from sabof_vot.video.exporters.base import Exporter, compute_visible_corners
from sabof_vot.video.tracking import FrameResult


class YoloExporter(Exporter):
    """Writes `classes.txt`, and per frame a file with a row of class, center and size per visible object.

    Args:
        labels: Each object's class name by its id. Classes are numbered in order of first appearance.
        get_frame_name: Returns a file's stem for a frame's index.
    """

    def __init__(
        self,
        directory: Path,
        labels: Mapping[int, str],
        frame_size: FrameSize,
        get_frame_name: Callable[[int], str],
    ) -> None:
        self._directory, self._frame_size, self._get_frame_name = directory, frame_size, get_frame_name
        class_names = list(dict.fromkeys(labels.values()))
        self._class_indices = {object_id: class_names.index(label) for object_id, label in labels.items()}
        (directory / "classes.txt").write_text("".join(f"{name}\n" for name in class_names), "utf-8")

    def write_result(self, result: FrameResult) -> None:
        (width, height), rows = self._frame_size, []
        for object_id, estimate in result.estimates.items():
            if corners := compute_visible_corners(estimate, self._frame_size):
                left, top, right, bottom = corners
                x, y = (left + right) / 2 / width, (top + bottom) / 2 / height
                w, h = (right - left) / width, (bottom - top) / height
                rows.append(f"{self._class_indices[object_id]} {x:.6f} {y:.6f} {w:.6f} {h:.6f}\n")
        (self._directory / f"{self._get_frame_name(result.frame_index)}.txt").write_text("".join(rows))
