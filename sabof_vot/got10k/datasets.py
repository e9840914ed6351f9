"""Local clips with the interface of got10k's datasets, whose loaders need complete, unmodified benchmarks."""

from typing import Any

import got10k.datasets
import numpy as np

from sabof_vot.clips.clip import Clip
from sabof_vot.clips.vot_regions import read_region_lines
from sabof_vot.core.geometry import Array
from sabof_vot.storage.fingerprint import compute_digest, compute_files_fingerprint


class ClipDataset:
    """Items are (frame paths, (N, 4) boxes), by index or name. An absent box is all zeros, as in OTB."""

    def __init__(self, clips: list[Clip]) -> None:
        self._clips = clips
        self.seq_names = [clip.name for clip in clips]

    def __len__(self) -> int:
        return len(self._clips)

    def __getitem__(self, index: int | str) -> tuple[Any, ...]:
        clip = self._clips[self.seq_names.index(index) if isinstance(index, str) else index]
        return [str(path) for path in clip.frames], *self._read_annotations(clip)

    def compute_fingerprint(self) -> str:
        """Return a digest of the clips' names, frame files and annotations."""
        return compute_digest(
            self.seq_names,
            [compute_files_fingerprint(clip.frames) for clip in self._clips],
            [self._read_annotations(clip)[0].tobytes() for clip in self._clips],
        )

    def _read_annotations(self, clip: Clip) -> tuple[Any, ...]:
        return (np.nan_to_num(clip.boxes),)


class VOTClipDataset(ClipDataset, got10k.datasets.VOT):
    """Items are (frame paths, (N, 4) boxes or (N, 8) polygons, tags). An absent region is NaN."""

    def _read_annotations(self, clip: Clip) -> tuple[Any, ...]:
        return _read_polygons_or_boxes(clip), self._fetch_meta(str(clip.directory), len(clip.frames))


def _read_polygons_or_boxes(clip: Clip) -> Array:
    """Return quadrilaterals if the clip has any. Masks and other polygons give their bounding boxes."""
    rows = enumerate(line.split(",") for line in read_region_lines(clip))
    polygons = {index: row for index, row in rows if len(row) == 8 and not row[0].startswith("m")}
    if not polygons:
        return clip.boxes.copy()
    x, y, w, h = clip.boxes.T
    vertices = np.column_stack([x, y, x + w, y, x + w, y + h, x, y + h])
    vertices[list(polygons)] = np.array(list(polygons.values()), float)
    return vertices
