"""DAVIS 2016 and 2017: `JPEGImages`, `Annotations` and `ImageSets`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from sabof_vot.clips.annotations import read_lines, replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Candidates, ClipEntry, UnusableClip
from sabof_vot.clips.clip_directory import list_subdirectories
from sabof_vot.clips.frame_names import list_frame_files
from sabof_vot.clips.label_images import read_label_image
from sabof_vot.clips.mask_annotations import LabelImageMasks
from sabof_vot.core.geometry import Array

_DEFAULT_SPLITS = ("2017/val.txt", "2016/val.txt", "480p/val.txt")  # DAVIS 2016 names them by resolution


def is_split_file(path: Path) -> bool:
    """Return whether `path` is a list such as `ImageSets/2017/train.txt`."""
    return path.is_file() and path.parent.parent.name == "ImageSets"


def find_davis_entries(path: Path) -> Candidates:
    """Return the objects in the first frame of each video. Several are named `VIDEO.NUMBER`.

    Args:
        path: A split file, or DAVIS's root, whose default selection is the validation split. Under a split
            of 2016, a video's objects are one target.
    """
    root = path.parents[2] if is_split_file(path) else path
    splits = [path] if is_split_file(path) else [root / "ImageSets" / name for name in _DEFAULT_SPLITS]
    split = next(filter(Path.is_file, splits), None)
    resolutions = [split.parent.name if split else "480p", "480p", "Full-Resolution", "1080p"]
    resolution = next((name for name in resolutions if (root / "JPEGImages" / name).is_dir()), None)
    if resolution is None:
        return []
    directories = {path.name: path for path in list_subdirectories(root / "JPEGImages" / resolution)}
    listed_names = _read_video_names(split) if split else list(directories)
    candidates: Candidates = [
        UnusableClip(name, "no frame directory") for name in listed_names if name not in directories
    ]
    for name, directory in directories.items():
        if name in listed_names or path != split:
            candidates += _find_object_entries(
                directory,
                root / "Annotations" / resolution / name,
                None if split is None or name in listed_names else f"not in {split.relative_to(root)}",
                merge_objects=split is not None and split.parent.name == "2016",
            )
    return candidates


def _read_video_names(split: Path) -> list[str]:
    """Return the videos in `split`. A line is a name or, in DAVIS 2016, a frame and an annotation path."""
    paths = [PurePosixPath(line.split()[0]) if "/" in line else line for line in read_lines(split) if line]
    return list(dict.fromkeys(path if isinstance(path, str) else path.parent.name for path in paths))


def _find_object_entries(
    directory: Path, annotation_directory: Path, exclusion_reason: str | None, *, merge_objects: bool
) -> Candidates:
    try:
        paths = list_frame_files(annotation_directory)
        counts = np.bincount(read_label_image(paths[0]).ravel()) if paths else np.zeros(1)
    except ValueError as error:  # raised only if the video is selected
        return [ClipEntry(directory.name, directory, partial(_raise_error, error), exclusion_reason)]
    labels = [None] if merge_objects and counts[1:].any() else (np.flatnonzero(counts[1:]) + 1).tolist()
    if not labels:
        return [UnusableClip(directory.name, "no object in the first annotation")]
    read_boxes = cache(partial(_read_boxes, paths, labels))  # one pass over the images for all objects
    return [
        ClipEntry(
            directory.name if len(labels) == 1 else f"{directory.name}.{label}",
            directory,
            partial(_read_object_data, directory, paths[0], read_boxes, index),
            exclusion_reason,
            partial(LabelImageMasks, paths, label),
        )
        for index, label in enumerate(labels)
    ]


def _raise_error(error: ValueError) -> tuple[list[Path], Array]:
    raise error


def _read_boxes(paths: list[Path], labels: Sequence[int | None]) -> Array:
    """Return the bounding boxes of `labels`, of shape (frames, objects, 4)."""
    return np.array(
        [
            [
                cv2.boundingRect(image if label is None else (image == label).view(np.uint8))
                for label in labels
            ]
            for image in map(read_label_image, paths)
        ],
        float,
    )


def _read_object_data(
    directory: Path, first_annotation: Path, read_boxes: Callable[[], Array], index: int
) -> tuple[list[Path], Array]:
    frames = list_frame_files(directory)
    if frames and frames[0].stem != first_annotation.stem:
        raise ValueError(
            f"the first annotation {first_annotation} is not that of the first frame {frames[0]}"
        )
    return frames, replace_empty_boxes_with_nan(read_boxes()[:, index].copy())
