"""The archives that the evaluation servers of GOT-10k and TrackingNet accept."""

import io
import logging
import zipfile
from pathlib import Path

import numpy as np

from sabof_vot.clips.annotations import replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.trajectory import Trajectory

_TEST_CLIP_COUNTS = {Benchmark.GOT10K: 180, Benchmark.TRACKINGNET: 511}

_logger = logging.getLogger(__name__)


def write_submissions(directory: Path, comparison: Comparison, file_stems: dict[str, str]) -> list[str]:
    """Write the archives of each tracker without a failed run to a new `directory`, and return their names.

    Args:
        directory: It is created if there is an archive.
        comparison: A finished comparison on a test split.
        file_stems: The archives' names without the extension, by label.
    """
    benchmark = comparison.benchmark or Benchmark.GOT10K
    if len(comparison.clips) != _TEST_CLIP_COUNTS[benchmark]:
        message = "%s's server expects %d clips, and the archives contain %d"
        _logger.warning(message, benchmark, _TEST_CLIP_COUNTS[benchmark], len(comparison.clips))
    names = []
    for label, result in comparison.standings.items():
        if result.failures:
            _logger.warning("omitted the archive of %s: %d of its runs failed", label, len(result.failures))
            continue
        runs = {clip.name: _load_repetitions(comparison, label, clip) for clip in comparison.clips}
        archives = (
            [_format_got10k_files(label, runs)]
            if benchmark is Benchmark.GOT10K
            else _format_trackingnet_files(runs)
        )
        for index, files in enumerate(archives):
            names.append(f"{file_stems[label]}{f'@{index + 1}' if index else ''}.zip")
            _write_archive(directory / names[-1], files)
    return names


def _load_repetitions(comparison: Comparison, label: str, clip: Clip) -> list[Trajectory]:
    repetitions = range(comparison.get_repetition_count(label))
    outcomes = (next(comparison.trajectories(label, clip, repetition))[1] for repetition in repetitions)
    return [outcome for outcome in outcomes if isinstance(outcome, Trajectory)]


def _format_got10k_files(label: str, runs: dict[str, list[Trajectory]]) -> dict[str, str]:
    """Return one archive's files: a file per repetition, and one with a column of times for each."""
    files = {}
    for name, trajectories in runs.items():
        for number, trajectory in enumerate(trajectories, 1):
            files[f"{name}/{name}_{number:03}.txt"] = _format_boxes(trajectory.boxes)
        if times := [trajectory.seconds for trajectory in trajectories if trajectory.seconds is not None]:
            files[f"{name}/{name}_time.txt"] = _format_table(np.column_stack(times), "%.8f")
    if any(f"{name}/{name}_time.txt" not in files for name in runs):
        _logger.warning("the archive of %s lacks time files, which got10k's own archives have", label)
    return files


def _format_trackingnet_files(runs: dict[str, list[Trajectory]]) -> list[dict[str, str]]:
    """Return the files of an archive for each repetition, because the server takes one file per clip."""
    return [
        {
            f"{name}.txt": _format_boxes(trajectory.boxes)
            for name, trajectory in zip(runs, trajectories, strict=True)
        }
        for trajectories in zip(*runs.values(), strict=True)
    ]


def _format_boxes(boxes: Array) -> str:
    """A missing box becomes zeros, which score as a miss. NaN would make GOT-10k's mean NaN."""
    return _format_table(np.nan_to_num(replace_empty_boxes_with_nan(boxes)), "%.3f")


def _format_table(rows: Array, number_format: str) -> str:
    text = io.StringIO()
    np.savetxt(text, rows, number_format, ",")
    return text.getvalue()


def _write_archive(path: Path, files: dict[str, str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
