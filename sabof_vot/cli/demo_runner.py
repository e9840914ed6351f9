"""The demo: the toolkit's `vot evaluate` and `vot report` on generated clips."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vot.analysis.supervised import compute_accuracy, count_failures
from vot.workspace import Workspace

from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.demo.scenes import SCENES, Scene
from sabof_vot.storage.atomic import STAGING_PREFIX
from sabof_vot.storage.ownership import OutputDirectory
from sabof_vot.trackers.registry import create_tracker
from sabof_vot.vot.dataset import is_own_sequence, read_sequence_list
from sabof_vot.vot.workspace import set_up_workspace

_EXPERIMENT = "supervised"
_REPORT_PATH = Path("reports/demo/report.html")


class Score(NamedTuple):
    """The supervised accuracy and the number of failures of one tracker on one clip."""

    overlap: float
    failure_count: int


def run_demo(
    directory: Path,
    tracker_names: Sequence[str],
    report_progress: Callable[[str], None],
    scenes: Mapping[str, Scene] = SCENES,
) -> tuple[dict[str, list[Score]], Path]:
    """Evaluate the trackers on `scenes` in the workspace `directory`.

    Returns:
        By clip name, the scores in the order of `tracker_names`; and the path of the HTML report.

    Raises:
        ValueError: A tracker is unknown, `directory` is neither empty nor a demo workspace, or a result is
            missing.
    """
    directory = directory.absolute()
    if not tracker_names:
        raise ValueError("--trackers must name at least one tracker")
    for name in tracker_names:
        create_tracker(name)
    if _contains_files(directory) and not _is_demo_workspace(directory, scenes):
        raise ValueError(f"{directory} contains other files; pass a new directory for the demo")
    report_progress(f"Setting up {len(scenes)} generated clips in {directory}")
    set_up_workspace(directory, scenes=scenes)

    report_progress(f"vot evaluate {' '.join(tracker_names)}  (the first run also compiles the trackers)")
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        logs = dict(
            zip(
                tracker_names, executor.map(partial(_evaluate_tracker, directory), tracker_names), strict=True
            )
        )
    scores = _compute_scores(directory, logs)

    report_progress("vot report")
    _write_report(directory, tracker_names)
    return scores, directory / _REPORT_PATH


def _contains_files(directory: Path) -> bool:
    """Return whether `directory` has a file outside the staging directories of an interrupted setup."""
    return any(path.is_file() and STAGING_PREFIX not in str(path) for path in directory.rglob("*"))


def _is_demo_workspace(directory: Path, scenes: Mapping[str, Scene]) -> bool:
    names = read_sequence_list(directory / "sequences")
    return bool(names) and all(
        name in scenes and is_own_sequence(directory / "sequences" / name) for name in names
    )


def _evaluate_tracker(directory: Path, name: str) -> str:
    process = run_vot(directory, "evaluate", name, "--experiments", _EXPERIMENT)
    if process.returncode != 0:
        raise ValueError(f"vot evaluate {name} failed:\n{process.stdout}")
    return process.stdout


def _compute_scores(directory: Path, logs: dict[str, str]) -> dict[str, list[Score]]:
    workspace = Workspace.load(str(directory))
    if _EXPERIMENT not in workspace.stack.experiments:
        raise ValueError(f"the stack in {directory} has no experiment {_EXPERIMENT!r}; pass a new directory")
    scores: dict[str, list[Score]] = {}
    for sequence in workspace.dataset:
        for name, log in logs.items():
            trajectories = workspace.stack[_EXPERIMENT].gather(workspace.registry[name], sequence)
            if not trajectories:
                raise ValueError(f"{name} has no result on {sequence.name}; vot evaluate printed:\n{log}")
            regions = trajectories[0].regions()
            score = Score(float(compute_accuracy(regions, sequence)[0]), count_failures(regions)[0])
            scores.setdefault(sequence.name, []).append(score)
    return scores


def _write_report(directory: Path, tracker_names: Sequence[str]) -> None:
    with OutputDirectory(directory).stage_files() as staging_directory:
        staged_path = staging_directory / _REPORT_PATH
        # The toolkit joins --name to reports/, so an absolute path redirects the output.
        options = ["--name", str(staged_path.parent), "--experiments", _EXPERIMENT]
        process = run_vot(directory, "report", *tracker_names, *options)
        if process.returncode != 0 or not staged_path.is_file():
            raise ValueError(f"vot report failed:\n{process.stdout}")
