"""Writing of a generated clip in a benchmark's directory layout."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from sabof_vot.core.geometry import Array, FrameSize
from sabof_vot.core.image_ops import RgbImage

Layout = Literal["vot", "otb", "got10k"]

_FRAME_PATTERNS = {"vot": "color/%08d.jpg", "otb": "img/%04d.jpg", "got10k": "%08d.jpg"}
_GOT10K_FULLY_VISIBLE = 8  # the largest value in cover.label


def write_clip(
    directory: Path, frames: Iterable[RgbImage], boxes: Array, frame_size: FrameSize, layout: Layout
) -> None:
    """Write `frames` as JPEG files, and `boxes` (N, 4), NaN where absent, as the ground truth."""
    pattern = _FRAME_PATTERNS[layout]
    (directory / pattern).parent.mkdir(parents=True, exist_ok=True)
    for frame_number, frame in enumerate(frames, start=1):
        Image.fromarray(frame).save(directory / (pattern % frame_number), quality=90)
    ground_truth_path = directory / ("groundtruth_rect.txt" if layout == "otb" else "groundtruth.txt")
    rows = boxes if layout == "vot" else np.nan_to_num(boxes)
    np.savetxt(ground_truth_path, rows, fmt="%.2f", delimiter=",")
    if layout == "vot":
        (directory / "sequence").write_text(f"channels.color={pattern}\nformat=default\nfps=30\n")
    if layout == "got10k":
        is_absent = np.isnan(boxes[:, 0])
        labels = {
            "absence": is_absent,
            "cover": _GOT10K_FULLY_VISIBLE * ~is_absent,
            "cut_by_image": np.zeros(len(boxes)),
        }
        for name, values in labels.items():
            np.savetxt(directory / f"{name}.label", values, fmt="%d")
        (directory / "meta_info.ini").write_text(f"[METAINFO]\nresolution: {frame_size}\n")
