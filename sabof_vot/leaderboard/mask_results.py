"""The masks of one tracker's runs on the objects of one video: their scores and their PNG files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sabof_vot.clips.clip import Clip
from sabof_vot.clips.label_images import write_label_image
from sabof_vot.clips.mask_annotations import LabelImageMasks
from sabof_vot.core.geometry import MAX_BOX_SIDE, Array
from sabof_vot.core.mask import Mask, rasterize_box, resolve_overlaps
from sabof_vot.leaderboard.mask_scores import score_mask
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.trajectory import Trajectory, decompress_mask

MASKS_DIRECTORY = "masks"  # in a directory of results


class ObjectRun(NamedTuple):
    """One finished run. `label` is the object's value in the PNG files."""

    clip: Clip
    start: Initialization
    trajectory: Trajectory
    label: int


def group_by_video(clips: Iterable[Clip]) -> list[dict[int, Clip]]:
    """Return one dict per video with mask ground truth, of its clips by their label in the PNG files."""
    videos: dict[Path, dict[int, Clip]] = {}
    for clip in clips:
        if clip.masks is not None:
            objects = videos.setdefault(clip.directory, {})
            annotated_label = clip.masks.label if isinstance(clip.masks, LabelImageMasks) else None
            objects[annotated_label or len(objects) + 1] = clip
    return list(videos.values())


class VideoMasks:
    """The masks of simultaneous `runs`, in which a pixel belongs to at most one object.

    A run without masks gives its filled box, unless `result_directory` has the files that `write_images`
    wrote for this video.
    """

    def __init__(self, runs: Sequence[ObjectRun], result_directory: Path | None = None) -> None:
        self.runs = runs
        self._clip = runs[0].clip
        self._frame_ranges = [run.start.get_frame_indices(run.clip) for run in runs]
        directory = result_directory and self._get_image_directory(result_directory)
        self._imported_paths = self._list_image_paths(directory) if directory and directory.is_dir() else None

    def has_segmentation(self, run_name: str) -> bool:
        """Return whether `run_name` is one of the runs, and has masks as well as boxes."""
        return any(
            run.start.name == run_name and (self._imported_paths or run.trajectory.masks) for run in self.runs
        )

    def read_masks(self, frame_index: int) -> dict[str, Mask]:
        """Return the mask of each run that covers the frame, by the run's name.

        Raises:
            ValueError: An imported file is missing or invalid.
        """
        frame_size, masks = self._clip.frame_size, {}
        for run, frame_range in zip(self.runs, self._frame_ranges, strict=True):
            if frame_index not in frame_range[: len(run.trajectory.boxes)]:
                continue
            row_index = frame_range.index(frame_index)
            if self._imported_paths:
                mask = LabelImageMasks(self._imported_paths, run.label).read_mask(frame_index, frame_size)
            elif run.trajectory.masks is not None:
                mask = decompress_mask(run.trajectory.masks[row_index], frame_size)
            else:
                box = np.nan_to_num(run.trajectory.boxes[row_index]).clip(-MAX_BOX_SIDE, MAX_BOX_SIDE)
                mask = rasterize_box(box, frame_size)
            masks[run.start.name] = mask
        return dict(zip(masks, resolve_overlaps(list(masks.values())), strict=True))

    def compute_scores(self) -> dict[str, Array]:
        """Return each run's J and F per frame, (N, 2), by its name.

        As in DAVIS, a run's first and last frame are not scored. They and unannotated frames are NaN.
        """
        scores = {run.start.name: np.full((len(run.trajectory.boxes), 2), np.nan) for run in self.runs}
        for frame_index, masks in self._iterate_frames():
            for run, frame_range in zip(self.runs, self._frame_ranges, strict=True):
                run_scores = scores[run.start.name]
                if frame_index in frame_range[1 : len(run_scores) - 1] and (
                    true_mask := run.clip.read_mask(frame_index)
                ):
                    run_scores[frame_range.index(frame_index)] = score_mask(masks[run.start.name], true_mask)
        return scores

    def write_images(self, result_directory: Path) -> None:
        """Write a palette PNG per frame to `masks/VIDEO/` in `result_directory`."""
        directory = self._get_image_directory(result_directory)
        directory.mkdir(parents=True, exist_ok=True)
        for path, (_, masks) in zip(self._list_image_paths(directory), self._iterate_frames(), strict=True):
            labels = np.zeros(self._clip.frame_size[::-1], np.uint8)
            for run in self.runs:
                if run.start.name in masks:
                    labels[masks[run.start.name].to_array()] = run.label
            write_label_image(path, labels)

    def _iterate_frames(self) -> Iterator[tuple[int, dict[str, Mask]]]:
        return ((index, self.read_masks(index)) for index in range(len(self._clip.frames)))

    def _get_image_directory(self, result_directory: Path) -> Path:
        return result_directory / MASKS_DIRECTORY / self._clip.directory.name

    def _list_image_paths(self, directory: Path) -> list[Path]:
        return [directory / f"{path.stem}.png" for path in self._clip.frames]
