"""Mask ground truth, which is decoded one frame at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from sabof_vot.clips.label_images import read_label_image
from sabof_vot.clips.regions import decode_vot_mask, parse_region
from sabof_vot.core.geometry import FrameSize, format_size
from sabof_vot.core.mask import Mask, rasterize_box, rasterize_polygon


@dataclass(frozen=True)
class LabelImageMasks:
    """One object in a label image per frame. A `label` of None selects the union of all objects."""

    paths: Sequence[Path]
    label: int | None

    def read_mask(self, index: int, frame_size: FrameSize) -> Mask:
        """Return the object in frame `index`.

        Raises:
            ValueError: The image is unreadable, or its size is not `frame_size`.
        """
        labels = read_label_image(self.paths[index])
        size = (labels.shape[1], labels.shape[0])
        if size != frame_size:
            raise ValueError(
                f"{self.paths[index]}: mask size {format_size(size)} differs from "
                f"frame size {format_size(frame_size)}"
            )
        return Mask.from_crop(labels > 0 if self.label is None else labels == self.label, (0, 0), size)


@dataclass(frozen=True)
class VotMasks:
    """One object as a region per frame, in vot-toolkit's syntax."""

    lines: Sequence[str]

    def read_mask(self, index: int, frame_size: FrameSize) -> Mask | None:
        """Return the object in frame `index`, or None if the region is unknown."""
        line = self.lines[index]
        if line.startswith("m"):
            return Mask.from_crop(*decode_vot_mask(line), frame_size)
        values = [float(field) for field in line.split(",")]
        if line == "0" or line.startswith("nan"):
            return None
        if not parse_region(line).box[2] > 0:
            return Mask.create_empty(frame_size)
        return (rasterize_box if len(values) == 4 else rasterize_polygon)(values, frame_size)


MaskAnnotations: TypeAlias = LabelImageMasks | VotMasks
