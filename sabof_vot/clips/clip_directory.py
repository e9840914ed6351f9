"""A directory with one video's frames and ground truth: OTB, DTB70, VOT, GOT-10k, LaSOT and TColor-128."""

import os
import re
from functools import partial
from pathlib import Path

import numpy as np

from sabof_vot.clips import otb
from sabof_vot.clips.annotations import read_boxes, read_integers, read_lines, read_regions
from sabof_vot.clips.clip import Candidates, Clip, ClipEntry, UnusableClip
from sabof_vot.clips.frame_cache import extract_pages
from sabof_vot.clips.frame_names import (
    compute_natural_key,
    list_frame_files,
    list_image_names,
    select_frame_range,
)
from sabof_vot.clips.mask_annotations import VotMasks
from sabof_vot.core.geometry import Array, FrameSize

# groundtruth.txt, groundtruth_rect.txt, OTB's groundtruth_rect.2.txt and VOT's groundtruth_<object>.txt
GROUND_TRUTH_NAME = re.compile(r"groundtruth(_rect)?([._](?P<object>[\w-]+))?\.(txt|csv)", re.IGNORECASE)

# Files of per-frame labels, and the label with which the benchmark marks the object as absent.
ABSENCE_LABELS = {"cover.label": 0, "full_occlusion.txt": 1, "out_of_view.txt": 1}

_CHANNELS = ("color", "depth", "ir")  # in vot-toolkit's order of preference
_MAIN_OBJECT = ""  # the object of a ground-truth file whose name has no object ID


def find_directory_entries(directory: Path) -> Candidates:
    """Return an entry for each object annotated in `directory`, and its unused ground-truth files."""
    used_files, unused_files = _select_ground_truth_files(directory)
    return [
        *(
            ClipEntry(name, directory, partial(_read_clip_data, path), None, partial(_read_masks, path))
            for name, path in used_files.items()
        ),
        *(UnusableClip(f"{directory.name}/{path.name}", reason) for path, reason in unused_files.items()),
    ]


def find_ground_truth_files(directory: Path) -> dict[str, Path]:
    """Return each clip's ground-truth file by its name, which is `DIRECTORY.OBJECT` if there are several."""
    return _select_ground_truth_files(directory)[0] if directory.is_dir() else {}


def list_clip_frames(directory: Path) -> list[Path]:
    """Return a file for each frame of a clip's directory. Multi-page images are extracted to the cache.

    Raises:
        ValueError: The file names are ambiguous, or a multi-page image is unreadable.
    """
    return extract_pages(list_clip_images(directory))


def list_clip_images(directory: Path) -> list[Path]:
    """Return the image files of a clip's first channel, in order. Raises ValueError for ambiguous names."""
    properties = read_sequence_properties(directory)
    location = next(filter(None, (properties.get(f"channels.{channel}") for channel in _CHANNELS)), None)
    if location:
        pattern = directory / location.replace("\\", "/")
        frame_directory = pattern.parent if pattern.suffix else pattern
        if names := list_image_names(frame_directory):
            # Channels may share a directory.
            name_pattern = re.compile(r"\d+".join(map(re.escape, re.split(r"%\d*d", pattern.name))))
            has_several_channels = sum(f"channels.{channel}" in properties for channel in _CHANNELS) > 1
            channel_names = list(filter(name_pattern.fullmatch, names)) if has_several_channels else []
            return list_frame_files(frame_directory, channel_names or names)
    for frame_directory in (directory / "img", directory / "color"):
        if frames := list_frame_files(frame_directory):
            return frames
    other_channels = [] if location else [directory / channel for channel in _CHANNELS[1:]]
    return list_frame_files(max([directory, *other_channels], key=lambda path: len(list_image_names(path))))


def read_sequence_properties(directory: Path) -> dict[str, str]:
    """Return the keys and values of VOT's `sequence` file in `directory`, or {} if there is none."""
    lines = read_lines(directory / "sequence") if (directory / "sequence").is_file() else []
    assignments = (line.partition("=") for line in lines)
    return {key.strip().lower(): value.strip(' \t"') for key, _, value in assignments if value}


def read_absence_flags(directory: Path, frame_count: int) -> Array:
    """Return a boolean (frame_count,) array that is True where a label file marks the object as absent.

    The first frame is never absent, because its box initializes the tracker.

    Raises:
        ValueError: A label file has another length.
    """
    is_absent = np.zeros(frame_count, bool)
    for name, absent_label in ABSENCE_LABELS.items():
        if (directory / name).is_file():
            labels = np.array(read_integers(directory / name))
            if len(labels) != frame_count:
                raise ValueError(f"{directory / name} has {len(labels)} labels for {frame_count} frames")
            is_absent[1:] |= labels[1:] == absent_label
    return is_absent


def read_resolution(clip: Clip) -> FrameSize:
    """Return the width and height in GOT-10k's `meta_info.ini`, or else those of the first frame."""
    path = clip.directory / "meta_info.ini"
    match = re.search(rb"(?i)resolution\W+(\d+)\D+(\d+)", path.read_bytes() if path.is_file() else b"")
    return (int(match[1]), int(match[2])) if match else clip.frame_size


def list_subdirectories(root: Path) -> list[Path]:
    """Return the non-hidden directories in `root` in natural order, or [] if `root` is not readable."""
    paths = root.iterdir() if os.access(root, os.R_OK) else ()
    directories = [path for path in paths if not path.name.startswith((".", "__MACOSX")) and path.is_dir()]
    return sorted(directories, key=lambda path: compute_natural_key(path.name))


def _list_object_files(directory: Path) -> list[tuple[str, Path]]:
    """Return each ground-truth file with its object ID, in order of precedence."""
    names = os.listdir(directory)  # noqa: PTH208 - a Path for each frame would be slow
    declared_name = read_sequence_properties(directory).get("groundtruth")
    tcolor_names = [f"{directory.name}_gt.{suffix}".casefold() for suffix in ("txt", "csv")]
    preferred_names = sorted((name for name in names if name.casefold() in tcolor_names), reverse=True)
    if declared_name and (directory / declared_name).is_file():
        preferred_names = [declared_name]
    matches = [match for match in map(GROUND_TRUTH_NAME.fullmatch, names) if match]
    matches.sort(key=lambda match: (match[0].lower().endswith(".csv"), compute_natural_key(match[0])))
    return [(_MAIN_OBJECT, directory / name) for name in preferred_names] + [
        (match["object"] or _MAIN_OBJECT, directory / match[0])
        for match in matches
        if match[0] not in preferred_names
    ]


def _select_ground_truth_files(directory: Path) -> tuple[dict[str, Path], dict[Path, str]]:
    """Return the file of each clip by name, and the reason for which each other file is unused."""
    object_files = _list_object_files(directory)
    files: dict[str, Path] = {}
    for object_id, path in object_files:
        files.setdefault(object_id, path)
    if (directory / "sequence").is_file() and files.keys() - {_MAIN_OBJECT, "_ignore"}:
        files.pop(_MAIN_OBJECT, None)  # vot-toolkit prefers per-object files
    if _MAIN_OBJECT in files:
        files = {_MAIN_OBJECT: files[_MAIN_OBJECT]}
    unused_files = {
        path: "another ground-truth file takes precedence"
        for _, path in object_files
        if path not in files.values()
    }
    video_name, target_number = otb.parse_target_name(directory.name)
    if target_number in files and directory.name != video_name:  # a copy such as Jogging-1 has both files
        files = {_MAIN_OBJECT: files[target_number]}
    if len(files) > 1:
        empty_paths = [path for path in files.values() if not path.read_bytes().strip()]
        files = {object_id: path for object_id, path in files.items() if path not in empty_paths}
        if video_name.casefold() != "human4":  # OTB distributes an empty file for its target 1
            unused_files |= dict.fromkeys(empty_paths, "empty file")
    if len(files) == 1:
        return {directory.name: next(iter(files.values()))}, unused_files
    return {f"{directory.name}.{object_id}": path for object_id, path in files.items()}, unused_files


def _read_clip_data(ground_truth_path: Path) -> tuple[list[Path], Array]:
    directory = ground_truth_path.parent
    frames, boxes = list_clip_frames(directory), read_boxes(ground_truth_path)
    range_path = directory / f"{ground_truth_path.stem.removesuffix('_gt')}_frames.txt"  # TColor-128
    if ground_truth_path.stem.endswith("_gt") and range_path.is_file():
        frame_range = read_integers(range_path)
        if len(frame_range) != 2:
            raise ValueError(
                f"{range_path} must contain the first and last frame number; got {frame_range[:9]}"
            )
        frames = select_frame_range(frames, *frame_range)
    elif len(frames) != len(boxes) and directory.name.casefold() in otb.ANNOTATED_RANGES:
        annotated_frames = select_frame_range(frames, *otb.ANNOTATED_RANGES[directory.name.casefold()])
        frames = annotated_frames if len(annotated_frames) == len(boxes) else frames
    if len(frames) == len(boxes):
        boxes[read_absence_flags(directory, len(frames))] = np.nan
    return frames, boxes


def _read_masks(ground_truth_path: Path) -> VotMasks | None:
    if not re.search(r"(?m)^\s*m-?\d", "\n".join(read_lines(ground_truth_path))):  # faster than parsing
        return None
    return VotMasks([region.vot_text for region in read_regions(ground_truth_path)])
