"""The box and time files of one run, as got10k, pysot, pytracking and vot-toolkit write them."""

import re
import struct
from itertools import dropwhile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sabof_vot.clips.annotations import read_boxes, read_lines, replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.regions import split_fields
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.trajectory import Trajectory

RESULT_SUFFIXES = (".txt", ".csv", ".bin")

# vot-toolkit's codes for a frame without a region.
_UNKNOWN_CODE, _INITIALIZATION_CODE, _FAILURE_CODE = "0", "1", "2"
_DATA_ROW_START = re.compile(r'"?m?-?[0-9]')  # not a header or a comment


def write_result_files(directory: Path, clip: Clip, start: Initialization, trajectory: Trajectory) -> None:
    """Write one run in the format of got10k's OTB experiment, in the clip's order.

    Frames outside the run get NaN rows. The file of an incomplete run ends with its last tracked frame.
    """
    run_indices = start.get_frame_indices(clip)
    frame_indices = run_indices[: len(trajectory.boxes)]
    row_count = len(clip.frames) if frame_indices == run_indices else max(frame_indices, default=-1) + 1
    tables = {f"{start.name}.txt": (trajectory.boxes, "%.3f")}
    if trajectory.seconds is not None:
        tables[f"times/{start.name}_time.txt"] = (trajectory.seconds[:, None], "%.8f")
    if trajectory.confidence is not None and trajectory.lost is not None:
        rows = np.column_stack([trajectory.confidence, trajectory.lost])
        tables[f"confidence/{start.name}_confidence.txt"] = (rows, "%.4g")
    for name, (rows, number_format) in tables.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        padded_rows = np.full((row_count, rows.shape[1]), np.nan)
        padded_rows[frame_indices] = rows
        np.savetxt(directory / name, padded_rows, number_format, ",")


def read_result_boxes(path: Path) -> Array:
    """Return float (N, 4) x, y, w, h from a text or `.bin` file.

    A polygon or mask gives its bounding box, and a frame without a region gives NaN.

    Raises:
        ValueError: The file is malformed, or the tracker was re-initialized during the run.
    """
    if path.suffix.lower() == ".bin":
        regions = _read_binary_regions(path)
        _reject_reinitializations(path, [str(getattr(region, "code", "")) for region in regions])
        boxes = np.array([_compute_bounding_box(region) for region in regions], float)
        return replace_empty_boxes_with_nan(boxes.reshape(-1, 4))
    _reject_reinitializations(
        path, [",".join(split_fields(line)) for line in read_lines(path) if _DATA_ROW_START.match(line)]
    )
    return read_boxes(path)


def read_frame_times(result_path: Path, repetition: int, repetition_count: int) -> Array | None:
    """Return the seconds in the time file that belongs to `result_path`, or None if there is no such file.

    Args:
        result_path: The file with the run's boxes.
        repetition: The index of that file among the run's `repetition_count` files.
        repetition_count: The number of columns in a GOT-10k time file, which all repetitions share.

    Raises:
        ValueError: The time file is malformed.
    """
    directory, stem = result_path.parent, result_path.stem
    for path, column_index, column_count in (
        (directory / "times" / f"{stem}_time.txt", 0, 1),  # got10k's OTB experiment
        (directory / f"{stem}_time.txt", 0, 1),  # pytracking
        (directory / f"{stem}_time.value", 0, 1),  # vot-toolkit
        (directory / f"{directory.name}_time.txt", repetition, repetition_count),  # GOT-10k
    ):
        if path.is_file():
            return _read_time_table(path, column_count)[:, column_index]
    return None


def _read_time_table(path: Path, column_count: int) -> Array:
    rows = []
    for line_number, line in enumerate(read_lines(path), 1):
        if (fields := split_fields(line)) and not line.startswith("# "):
            try:
                rows.append(np.array(fields, float).reshape(column_count))
            except ValueError:
                raise ValueError(
                    f"{path}, line {line_number}: expected one time in seconds per run; got {line[:60]!r}"
                ) from None
    return np.reshape(rows, (-1, column_count))


def _reject_reinitializations(path: Path, codes: list[str]) -> None:
    # An object that appears after the first frame has unknown frames before its initialization.
    later_codes = list(dropwhile(lambda code: code == _UNKNOWN_CODE, codes))[1:]
    if _INITIALIZATION_CODE in later_codes or _FAILURE_CODE in later_codes:
        raise ValueError(f"{path} has failures or re-initializations, so it is not a one-pass result")


def _read_binary_regions(path: Path) -> list[Any]:
    from vot.region.io import read_trajectory  # deferred: importing the toolkit takes a second

    with path.open("rb") as file:
        try:
            return read_trajectory(file)
        except (struct.error, OSError):
            raise ValueError(f"{path} is truncated or is not a vot-toolkit result") from None


def _compute_bounding_box(region: Any) -> list[float]:
    from vot.region import Mask, RegionType, Special

    if isinstance(region, Special):
        return [np.nan] * 4
    if isinstance(region, Mask):  # the toolkit's conversion omits the last row and column
        x, y, w, h = cv2.boundingRect(region.mask)
        return [x + region.offset[0], y + region.offset[1], w, h]
    rectangle = region.convert(RegionType.RECTANGLE)
    return [rectangle.x, rectangle.y, rectangle.width, rectangle.height]
