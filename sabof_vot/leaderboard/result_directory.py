"""Imported results: which file of a tracker's result directory belongs to which run."""

import filecmp
import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.clips.layouts import get_name_variants
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.result_files import RESULT_SUFFIXES, read_frame_times, read_result_boxes
from sabof_vot.leaderboard.trajectory import Failure, Outcome, Trajectory

_NUMBERED_STEM = re.compile(r"(?P<run_name>.+)_(?P<number>[0-9]{3})")
# Experiments of vot-toolkit's stacks and of ours that re-initialize, drop frames or alter the sequence.
_EXCLUDED_EXPERIMENTS = {"supervised", "multistart", "realtime", "redetection"}

_logger = logging.getLogger(__name__)


class ResultDirectory:
    """One tracker's results as `RUN.txt`, `CLIP/CLIP_001.txt` or `CLIP/CLIP_OBJECT_001.txt`.

    Args:
        path: The directory with these files, or its parent if no sibling has results too.
        runs: The clip and initialization of each run to find.

    Attributes:
        path: The directory with the files.
        repetition_count: The largest number of files of one run.

    Raises:
        ValueError: No run has a result, or a run has results in two experiments or two different files.
    """

    def __init__(self, path: Path, runs: Sequence[tuple[Clip, Initialization]]) -> None:
        candidates = (
            {path: files} if (files := match_result_files(path, runs)) else _find_experiments(path, runs)
        )
        if not candidates:
            example = f"{runs[0][1].name}.txt"
            raise ValueError(f"{path} contains no one-pass result for these clips, such as {example}")
        if len(candidates) > 1:
            names = ", ".join(directory.name for directory in candidates)
            raise ValueError(f"{path} contains results in several subdirectories ({names}); pass one of them")
        [(self.path, self._files_by_run)] = candidates.items()
        self.repetition_count = max(map(len, self._files_by_run.values()))
        self._has_logged_time_warning = False

    def read_outcome(self, clip: Clip, start: Initialization, repetition: int) -> Outcome:
        """Return the trajectory of one run, or a `Failure` if its file is missing or malformed.

        A run with fewer files than `repetition_count` cycles through them: the toolkits stop repeating a
        run whose results are equal.
        """
        paths = self._files_by_run.get(start.name)
        if not paths:
            return Failure(f"{self.path} has no result for {start.name}")
        repetition %= len(paths)
        try:
            boxes = select_run_rows(read_result_boxes(paths[repetition]), paths[repetition], clip, start)
        except (ValueError, OSError) as error:
            return Failure(str(error))
        boxes[0] = start.box
        return Trajectory(boxes, self._read_times(paths, repetition, clip, start))

    def _read_times(
        self, paths: list[Path], repetition: int, clip: Clip, start: Initialization
    ) -> Array | None:
        try:
            seconds = read_frame_times(paths[repetition], repetition, len(paths))
            if seconds is None:
                return None
            description = f"the time file of {paths[repetition]}"
            seconds = select_run_rows(seconds, description, clip, start)
            if not (np.isfinite(seconds) & (seconds >= 0))[1:].all():
                raise ValueError(f"{description} has a negative or non-finite time")
            return seconds
        except (ValueError, OSError) as error:
            if not self._has_logged_time_warning:
                _logger.warning("fps is omitted: %s", error)
            self._has_logged_time_warning = True
            return None


def select_run_rows(rows: Array, source: Path | str, clip: Clip, start: Initialization) -> Array:
    """Return the rows of the run's frames from `rows`, which cover the run, the clip or its whole video.

    Raises:
        ValueError: The row count matches none of these. The message names `source`.
    """
    frame_count = len(clip.frames)
    if clip.benchmark is Benchmark.LASOT:  # its toolkit truncates: monkey-17 was shortened after release
        rows = rows[:frame_count]
    frame_indices = start.get_frame_indices(clip)
    if len(rows) in (frame_count + clip.skipped_frame_count, frame_count):
        return rows[-frame_count:][frame_indices]
    if len(rows) != len(frame_indices):
        raise ValueError(f"{source} has {len(rows)} rows for {frame_count} frames")
    return rows


def _find_experiments(
    root: Path, runs: Sequence[tuple[Clip, Initialization]]
) -> dict[Path, dict[str, list[Path]]]:
    """Return the result of `match_result_files` for each subdirectory of `root` that has one-pass results."""
    directories = [path for path in sorted(root.iterdir()) if path.is_dir()]
    excluded_names = set(_EXCLUDED_EXPERIMENTS)
    if root / "unsupervised" in directories:  # in every such stack, `baseline` re-initializes
        excluded_names.add("baseline")
    experiments = {
        path: match_result_files(path, runs) for path in directories if path.name not in excluded_names
    }
    return {path: files for path, files in experiments.items() if files}


def match_result_files(directory: Path, runs: Sequence[tuple[Clip, Initialization]]) -> dict[str, list[Path]]:
    """Return, by run name, one file per repetition. Runs without a file are omitted.

    Raises:
        ValueError: One repetition of a run has two files with different content.
    """
    files_by_name = _index_files(directory)
    run_names = {start.name for _, start in runs}
    files_by_run = {}
    for clip, start in runs:
        paths_by_number: dict[int, Path] = {}
        suffix = start.name.removeprefix(clip.name)
        clip_names = [clip.name, *get_name_variants(clip)]
        for name in sorted({normalize_name(clip_name + suffix) for clip_name in clip_names}):
            for run_name, number, path in files_by_name.get(name, []):
                if run_name != start.name and run_name in run_names:  # as with clips `a-1` and `a_1`
                    continue
                first_path = paths_by_number.setdefault(number, path)
                if first_path != path and not filecmp.cmp(first_path, path, shallow=False):
                    raise ValueError(f"{start.name} has two results, {first_path} and {path}; remove one")
        if paths_by_number:
            files_by_run[start.name] = [paths_by_number[number] for number in sorted(paths_by_number)]
    return files_by_run


def _index_files(directory: Path) -> dict[str, list[tuple[str, int, Path]]]:
    """Return the run name, repetition number and path of each result file, by normalized run name."""
    files = [(path.stem, 1, path) for path in sorted(directory.glob("*"))]
    for path in sorted(directory.glob("*/*")):
        match = _NUMBERED_STEM.fullmatch(path.stem)
        if match and f"{match['run_name']}_".startswith(f"{path.parent.name}_"):
            files.append((match["run_name"], int(match["number"]), path))
    files_by_name = defaultdict(list)
    for run_name, number, path in files:
        if path.suffix.lower() in RESULT_SUFFIXES:
            files_by_name[normalize_name(run_name)].append((run_name, number, path))
    return files_by_name


def normalize_name(name: str) -> str:
    """Map the toolkits' spellings of one name, such as Jogging.1, Jogging-1 and jogging_1, to one key."""
    return re.sub(r"[-_]", ".", name.casefold())
