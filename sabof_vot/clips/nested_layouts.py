"""Benchmarks whose clips are not the immediate subdirectories of their root: UAV123, LaSOT and NfS."""

import contextlib
import io
import json
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from sabof_vot.clips.annotations import read_boxes, replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Candidates, ClipEntry, UnusableClip, has_entries
from sabof_vot.clips.clip_directory import list_subdirectories
from sabof_vot.clips.flat_layout import inspect_directory
from sabof_vot.clips.frame_names import list_frame_files, select_frame_range
from sabof_vot.core.geometry import Array

_UAV_10_FPS = "UAV123_10fps"


def find_uav_entries(root: Path) -> Candidates:
    """Return UAV123's clips, and UAV20L's as `NAME@20L`. got10k's loader rejects a partial dataset.

    The 10 fps clips are `NAME@10fps` next to the 30 fps clips, and otherwise `NAME`.
    """
    candidates: Candidates = []
    for version, suffix in (("UAV123", ""), (_UAV_10_FPS, "@10fps"), ("UAV20L", "@20L")):
        if not (root / "anno" / version).is_dir():
            continue
        suffix = "" if version == _UAV_10_FPS and not candidates else suffix
        exclusion_reason = f"{version} is selected with '*{suffix}'" if has_entries(candidates) else None
        frame_ranges = _read_uav_frame_ranges(version)
        frame_root = root / "data_seq" / (version if version == _UAV_10_FPS else "UAV123")
        for name, frame_range in frame_ranges.items():
            directory = frame_root / frame_range["folder_name"]
            box_path = root / "anno" / version / f"{name}.txt"
            if directory.is_dir() and box_path.is_file():
                read_data = partial(_read_uav_data, directory, frame_range, box_path)
                candidates.append(ClipEntry(name + suffix, directory, read_data, exclusion_reason))
            elif directory.is_dir() or box_path.is_file():
                reason = "no ground-truth file" if directory.is_dir() else "no frame directory"
                candidates.append(UnusableClip(name + suffix, reason))
        for path in sorted((root / "anno" / version).glob("[!.]*.txt")):
            if path.stem not in frame_ranges:
                candidates.append(UnusableClip(path.stem + suffix, f"not a clip of {version}"))
    return candidates


def find_lasot_entries(root: Path) -> Candidates:
    """Return the clips in `CATEGORY/CATEGORY-N`, of which the test set is the default selection."""
    candidates: Candidates = []
    for category in list_subdirectories(root):
        for directory in list_subdirectories(category):
            if directory.name.startswith(f"{category.name}-"):
                candidates += inspect_directory(directory)
            else:
                candidates.append(UnusableClip(directory.name, "not named CATEGORY-N, as in LaSOT"))
    test_names = set(_read_got10k_table("lasot.json")["test"]) if has_entries(candidates) else set()
    return [
        candidate._replace(exclusion_reason="not in LaSOT's test set")
        if isinstance(candidate, ClipEntry) and candidate.name not in test_names
        else candidate
        for candidate in candidates
    ]


def find_nfs_entries(root: Path) -> Candidates:
    """Return the Need for Speed clips at 30 fps, and at 240 fps as `NAME@240`, read by got10k's loader."""
    candidates: Candidates = []
    for fps, suffix in ((30, ""), (240, "@240")):
        if not any(root.glob(f"*/{fps}/*.txt")):
            continue
        from got10k.datasets import NfS

        with contextlib.redirect_stdout(io.StringIO()):  # it prints a warning for each file in `root`
            dataset = NfS(str(root), fps)
        exclusion_reason = "the 240 fps clips are selected with '*@240'" if has_entries(candidates) else None
        for name, directory in zip(dataset.seq_names, map(Path, dataset.seq_dirs), strict=True):
            read_data = partial(_read_nfs_data, dataset, name, directory)
            entry = ClipEntry(name + suffix, directory, read_data, exclusion_reason)
            candidates.append(entry if directory.is_dir() else UnusableClip(entry.name, "no frame directory"))
        for directory in sorted(root.glob(f"*/{fps}/*/")):
            if directory.name not in dataset.seq_names:
                candidates.append(UnusableClip(directory.name + suffix, "no ground-truth file"))
    return candidates


def _read_uav_frame_ranges(version: str) -> dict[str, dict[str, Any]]:
    """Return each clip's directory name and frame numbers. The 10 fps videos are frames 1, 4, 7 and so on."""
    if version != _UAV_10_FPS:
        return _read_got10k_table("uav123.json")[version]
    return {
        name: entry | {key: (entry[key] + 2) // 3 for key in ("start_frame", "end_frame")}
        for name, entry in _read_uav_frame_ranges("UAV123").items()
    }


def _read_uav_data(directory: Path, frame_range: dict[str, Any], box_path: Path) -> tuple[list[Path], Array]:
    frames = select_frame_range(
        list_frame_files(directory), frame_range["start_frame"], frame_range["end_frame"]
    )
    return frames, read_boxes(box_path)


def _read_nfs_data(dataset: Any, name: str, directory: Path) -> tuple[list[Path], Array]:
    frames = list_frame_files(directory)
    try:
        annotated_frames, boxes = dataset[name]  # the loader drops a last frame that has no annotation
    except (AssertionError, ZeroDivisionError):
        row_count = len(directory.with_name(f"{name}.txt").read_bytes().strip().splitlines())
        raise ValueError(f"clip {name} has {len(frames)} frames but {row_count} annotations") from None
    except (ValueError, IndexError) as error:
        raise ValueError(f"cannot read the annotations of clip {name}: {error}") from None
    return frames[: len(annotated_frames)], replace_empty_boxes_with_nan(boxes)


def _read_got10k_table(name: str) -> Any:
    return json.loads((files("got10k") / "datasets" / name).read_bytes())
