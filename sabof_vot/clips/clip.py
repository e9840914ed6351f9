"""One annotated object in one sequence of frames, independent of the dataset's layout."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sabof_vot.clips import otb
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.mask_annotations import MaskAnnotations
from sabof_vot.core.geometry import Array, FrameSize
from sabof_vot.core.mask import Mask


class Benchmark(StrEnum):
    """A benchmark that has scoring rules of its own."""

    OTB = "OTB"
    LASOT = "LaSOT"
    GOT10K = "GOT-10k"
    TRACKINGNET = "TrackingNet"
    DAVIS = "DAVIS"


@dataclass(frozen=True, eq=False)
class Clip:
    """An annotated sequence.

    Attributes:
        name: Unique within the dataset.
        directory: Contains the clip's other files, such as VOT's tags.
        frames: The paths of N single-page image files, in order.
        boxes: float64 (N, 4) x, y, w, h in pixels, with the origin of the source file, as in both toolkits.
            A polygon or mask gives its bounding box. A row is NaN if the object is absent or unannotated.
        skipped_frame_count: The number of annotated frames before `frames[0]` that the benchmark does not
            score. Results from other toolkits may have rows for them.
        is_test_clip: Whether the benchmark withholds all boxes after the first, which are then NaN.
        masks: None unless the ground truth consists of masks.
    """

    name: str
    directory: Path
    frames: list[Path]
    boxes: Array
    skipped_frame_count: int = 0
    is_test_clip: bool = False
    masks: MaskAnnotations | None = None

    @cached_property
    def frame_size(self) -> FrameSize:
        """The width and height of the first frame."""
        return read_frame(self.frames[0]).size

    def read_mask(self, index: int) -> Mask | None:
        """Return the ground-truth mask in frame `index`: None if it is unknown, empty for an absent object.

        Raises:
            ValueError: The annotation is unreadable, or has another size than the frames.
        """
        return self.masks.read_mask(index, self.frame_size) if self.masks else None

    @cached_property
    def benchmark(self) -> Benchmark | None:
        """The benchmark whose layout `directory` has, and whose scoring rules therefore apply.

        DAVIS's rules apply to masks in any layout.
        """
        if self.masks is not None:
            return Benchmark.DAVIS
        if otb.has_otb_layout(self.directory):
            return Benchmark.OTB
        if any((self.directory / name).is_file() for name in ("full_occlusion.txt", "out_of_view.txt")):
            return Benchmark.LASOT
        if _has_trackingnet_layout(self.directory):
            return Benchmark.TRACKINGNET
        return Benchmark.GOT10K if self.is_test_clip or (self.directory / "meta_info.ini").is_file() else None


class ClipEntry(NamedTuple):
    """A clip that was found but not read, so that an invalid one does not prevent using the others.

    Attributes:
        name, directory: As in `Clip`.
        read_data: Returns the frames and the boxes, whose counts may differ.
        exclusion_reason: If set, the clip is used only when it is requested by name.
        read_masks: Returns `Clip.masks`.
    """

    name: str
    directory: Path
    read_data: Callable[[], tuple[list[Path], Array]]
    exclusion_reason: str | None = None
    read_masks: Callable[[], MaskAnnotations | None] = lambda: None

    @property
    def is_target(self) -> bool:
        """False for VOT's `_ignore` object, which marks the pixels that are not scored."""
        return self.name != f"{self.directory.name}._ignore"

    def load_clip(self, *, keep_skipped_frames: bool = False, allow_test_clip: bool = False) -> Clip:
        """Read the clip.

        Args:
            keep_skipped_frames: Whether to include the annotated frames before the benchmark's start frame.
            allow_test_clip: Whether to accept a clip of GOT-10k's or TrackingNet's test split.

        Raises:
            ValueError: A file is invalid, or the frame and annotation counts differ.
        """
        frames, boxes = self.read_data()
        is_test_clip = len(boxes) == 1 < len(frames) and _is_in_test_split(self.directory)
        if is_test_clip and allow_test_clip:
            boxes = np.pad(boxes, ((0, len(frames) - 1), (0, 0)), constant_values=np.nan)
            return Clip(self.name, self.directory, frames, boxes, is_test_clip=True)
        if len(frames) != len(boxes) or not frames:
            hint = (
                "; for a test split, `sabof-vot compare` writes the server's archive" if is_test_clip else ""
            )
            raise ValueError(f"clip {self.name} has {len(frames)} frames but {len(boxes)} annotations{hint}")
        start_index = 0 if keep_skipped_frames else otb.count_skipped_frames(self.directory, len(frames))
        masks = None if start_index else self.read_masks()
        return Clip(
            self.name, self.directory, frames[start_index:], boxes[start_index:], start_index, masks=masks
        )


class UnusableClip(NamedTuple):
    """A directory, file or listed name from which no clip can be read. It appears only in messages."""

    name: str
    exclusion_reason: str


Candidates = list[ClipEntry | UnusableClip]


def has_entries(candidates: Candidates) -> bool:
    """Return whether any of `candidates` is a usable clip."""
    return any(isinstance(candidate, ClipEntry) for candidate in candidates)


def _has_trackingnet_layout(directory: Path) -> bool:
    return (
        directory.parent.name == "frames"
        and (directory.parents[1] / "anno" / f"{directory.name}.txt").is_file()
    )


def _is_in_test_split(directory: Path) -> bool:
    if _has_trackingnet_layout(directory):
        return not directory.parents[1].name.casefold().startswith("train")
    is_got10k_name = directory.name.startswith("GOT-10k_Test_") or directory.parent.name.casefold() == "test"
    return is_got10k_name and (directory / "groundtruth.txt").is_file()
