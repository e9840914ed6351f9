"""The output directory of a comparison."""

import logging
import re
from pathlib import Path

from sabof_vot.leaderboard.attribute_scores import compute_attribute_scores
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.output_directory import prepare_output_directory
from sabof_vot.leaderboard.report.latex import write_latex_table
from sabof_vot.leaderboard.report.page import write_page
from sabof_vot.leaderboard.report.plots import write_plots
from sabof_vot.leaderboard.report.score_table import build_attribute_table, build_dataset_table
from sabof_vot.leaderboard.report.submissions import write_submissions
from sabof_vot.leaderboard.report.tables import (
    build_attribute_row,
    build_clip_rows,
    build_leaderboard_rows,
    write_csv,
)
from sabof_vot.leaderboard.result_files import write_result_files
from sabof_vot.leaderboard.tracker_result import TrackerResult
from sabof_vot.leaderboard.trajectory import Trajectory
from sabof_vot.storage.fingerprint import compute_digest
from sabof_vot.storage.ownership import OutputDirectory, move_to_backup

_MAX_DIRECTORY_NAME_LENGTH = 60
_FAILURES_DIRECTORY = Path("failures")
_SUBMISSIONS_DIRECTORY = "submissions"

# A new report may not overwrite all of these, so the previous report's are deleted.
OPTIONAL_REPORT_PATHS = ("plots", "attributes.csv", "attributes.tex")

_logger = logging.getLogger(__name__)


class ReportWriter:
    """Writes a comparison's files. The constructor validates the directory, so call it before tracking.

    Args:
        output_directory: The value of `--out`, or its subdirectory for one dataset.
        comparison: It must have run before `write_report` is called.
        cache_parent: The parent of the cache, which reports may share. Defaults to `output_directory`.

    Attributes:
        cache_directory: The directory to pass to `Comparison.run`.
        failures_directory: The directory with the log of each failed run.

    Raises:
        ValueError: `output_directory` is not writable, or writing to it would affect an input.
    """

    def __init__(
        self, output_directory: Path, comparison: Comparison, cache_parent: Path | None = None
    ) -> None:
        self.failures_directory = output_directory / _FAILURES_DIRECTORY
        self._output = OutputDirectory(output_directory)
        self._comparison = comparison
        self._results_directory = Path("results", comparison.protocol)  # relative to the output directory
        self._directory_names = assign_file_names(comparison.labels)
        self._reject_overlapping_inputs()
        self.cache_directory = prepare_output_directory(cache_parent or output_directory, comparison.clips)

    def write_report(self, title: str) -> list[Path]:
        """Write all files after `Comparison.run`. If one cannot be written, the previous ones are kept.

        Returns:
            The path of the page, or for a test split the paths of the archives.
        """
        root, results = self._output.root, list(self._comparison.standings.values())
        result_directories = self._list_replaced_result_directories()
        report_paths = [_SUBMISSIONS_DIRECTORY] if self._comparison.is_test_split else OPTIONAL_REPORT_PATHS
        replaced_paths = [
            *result_directories,
            self.failures_directory,
            *(root / name for name in report_paths),
        ]
        with self._output.stage_files(replaced_paths) as staging_directory:
            for result in results:
                if not result.is_imported:
                    self._write_trajectories(result, staging_directory / self._results_directory)
                self._write_failures(result, staging_directory / _FAILURES_DIRECTORY)
            if self._comparison.is_test_split:
                main_paths = self._write_archives(staging_directory)
            else:
                main_paths = self._write_scores(staging_directory, title)
            manifest_paths = {root / name for name in self._output.read_manifest()}
            for directory in result_directories:
                self._back_up_previous_runs(directory, manifest_paths, "*.txt")
            for name in self._list_repetition_names(self._comparison.labels):
                self._back_up_previous_runs(self.failures_directory / name, manifest_paths, "*.log")
        return main_paths

    def _write_archives(self, staging_directory: Path) -> list[Path]:
        names = write_submissions(
            staging_directory / _SUBMISSIONS_DIRECTORY, self._comparison, self._directory_names
        )
        return [self._output.root / _SUBMISSIONS_DIRECTORY / name for name in names]

    def _write_scores(self, directory: Path, title: str) -> list[Path]:
        comparison, results = self._comparison, list(self._comparison.standings.values())
        write_csv(directory / "leaderboard.csv", build_leaderboard_rows(results))
        write_csv(directory / "clips.csv", build_clip_rows(results))
        write_latex_table(directory / "leaderboard.tex", build_dataset_table({title: comparison}))
        attributes = compute_attribute_scores(comparison)
        attribute_table = build_attribute_table(comparison, attributes) if attributes else None
        if attribute_table:
            rows = [
                build_attribute_row(label, name, scores.clip_count, scores.by_label[label])
                for label in comparison.standings
                for name, scores in attributes.items()
            ]
            write_csv(directory / "attributes.csv", rows)
            write_latex_table(directory / "attributes.tex", attribute_table)
        plot_paths = write_plots(directory / "plots", results, comparison.protocol, attribute_table)
        write_page(directory / "index.html", comparison, title, plot_paths, attribute_table)
        return [self._output.root / "index.html"]

    def _back_up_previous_runs(self, directory: Path, manifest_paths: set[Path], pattern: str) -> None:
        """Back up the old runs in `directory` that `stage_files` would otherwise mix with the new ones."""
        foreign_paths = self._output.find_foreign_files(directory)
        if any(directory in path.parents for path in manifest_paths):
            stale_paths = [path for path in foreign_paths if path in manifest_paths]
        else:  # a user's copy, or the output of a version without manifests
            stale_paths = [directory] if any(path.match(pattern) for path in foreign_paths) else []
        for path in stale_paths:
            _logger.warning(
                "moved %s to %s, to separate it from the new runs", path, move_to_backup(path).name
            )

    def _reject_overlapping_inputs(self) -> None:
        root = self._output.root
        replaced_directories = {path.resolve() for path in self._list_replaced_result_directories()}
        for imported_results in self._comparison.result_directories.values():
            path = imported_results.path.resolve()
            is_replaced = path in replaced_directories or path.parent == self.failures_directory.resolve()
            if is_replaced or path == root.resolve():
                raise ValueError(f"--out {root} would overwrite the input {path}; pass another directory")

    def _list_replaced_result_directories(self) -> list[Path]:
        """Return the result directories of the trackers to run, including those of seeds no longer run."""
        labels = [
            label for label in self._comparison.labels if label not in self._comparison.result_directories
        ]
        names = set(self._list_repetition_names(labels))
        for path in map(Path, self._output.read_manifest()):
            if path.parent.parent == self._results_directory and path.parent.name.partition("@")[0] in names:
                names.add(path.parent.name)
        return [self._output.root / self._results_directory / name for name in sorted(names)]

    def _list_repetition_names(self, labels: list[str]) -> list[str]:
        return [
            self._get_repetition_name(label, repetition)
            for label in labels
            for repetition in range(self._comparison.get_repetition_count(label))
        ]

    def _get_repetition_name(self, label: str, repetition: int) -> str:
        return self._directory_names[label] + (f"@{repetition + 1}" if repetition else "")

    def _write_trajectories(self, result: TrackerResult, parent: Path) -> None:
        for repetition in range(len(result.by_seed)):
            directory = parent / self._get_repetition_name(result.label, repetition)
            for clip in self._comparison.clips:
                for start, outcome in self._comparison.trajectories(result.label, clip, repetition):
                    if isinstance(outcome, Trajectory):
                        write_result_files(directory, clip, start, outcome)
            if self._comparison.protocol == "ope":
                for video_masks in self._comparison.load_masks(result.label, repetition):
                    video_masks.write_images(directory)

    def _write_failures(self, result: TrackerResult, parent: Path) -> None:
        for (clip_name, repetition, run_name), failure in result.failures.items():
            directory = parent / self._get_repetition_name(result.label, repetition)
            directory.mkdir(parents=True, exist_ok=True)
            log_text = f"{failure.reason}\n{failure.traceback}"
            (directory / f"{run_name}.log").write_text(log_text, "utf-8", "replace")
            if failure.boxes is not None:
                clip = next(clip for clip in self._comparison.clips if clip.name == clip_name)
                starts = self._comparison.initializations[clip_name]
                start = next(start for start in starts if start.name == run_name)
                write_result_files(directory, clip, start, Trajectory(failure.boxes))


def assign_file_names(labels: list[str]) -> dict[str, str]:
    """Return, by label, names that any file system accepts and that differ even if it ignores case."""
    names: dict[str, str] = {}
    for label in labels:
        name = re.sub(r"[^\w=.+-]", "_", label).strip(".")[:_MAX_DIRECTORY_NAME_LENGTH]
        has_case_duplicate = sum(other.casefold() == label.casefold() for other in labels) > 1
        is_unique = name == label.replace(":", "_") and not has_case_duplicate and name not in names.values()
        names[label] = name if is_unique else f"{name}-{compute_digest(label)[:6]}"
    return names
