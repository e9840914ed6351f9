"""The sequence of trials. Each is a `Comparison` of one tracker, and is stored when it ends."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sabof_vot.clips.clip import Clip
from sabof_vot.core.config import Config
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.output_directory import prepare_output_directory
from sabof_vot.leaderboard.report.tables import write_csv
from sabof_vot.leaderboard.runner import Runner
from sabof_vot.leaderboard.tracker_result import TrackerResult
from sabof_vot.leaderboard.tracker_specs import format_entry, parse_tracker_specs
from sabof_vot.leaderboard.tuning.sampler import ConfigSampler
from sabof_vot.leaderboard.tuning.search_space import SearchSpace
from sabof_vot.storage.atomic import write_atomically
from sabof_vot.storage.fingerprint import compute_digest
from sabof_vot.storage.ownership import OutputDirectory
from sabof_vot.trackers.registry import get_preset, split_entry

MAX_TRIALS = 10_000


class Trial(NamedTuple):
    """One evaluated config.

    Attributes:
        number: The 0-based position in the search.
        entry: The tracker, in the syntax of `compare --trackers`.
        values: The sampler's values by option name, before rounding.
        auc: The mean over seeds and training clips.
        failure: The cause of the first failed run, or "".
    """

    number: int
    entry: str
    values: dict[str, Any]
    auc: float
    failure: str


class OptionSearch:
    """The search for the options with the highest mean AUC on `training_clips`.

    Args:
        entry: The initial tracker, in the syntax of `compare --trackers`.
        terms: As in `SearchSpace`.
        training_clips, validation_clips: Each with distinct names. `validation_clips` may be empty.
        output_directory: Receives `trials.csv` and the caches.
        trial_count: The number of trials, including trial 0, which is `entry`.
        **evaluation_options: `protocol`, `seeds` and `timeout`, as in `Comparison`.

    Attributes:
        space: The searched ranges.
        trials: The finished trials.

    Raises:
        ValueError: An argument is invalid, or a video is in both sets.
    """

    def __init__(
        self,
        entry: str,
        terms: Sequence[str],
        training_clips: Sequence[Clip],
        validation_clips: Sequence[Clip],
        output_directory: Path,
        trial_count: int,
        **evaluation_options: Any,
    ) -> None:
        if not 1 <= trial_count <= MAX_TRIALS:
            raise ValueError(f"trials must be from 1 to {MAX_TRIALS}; got {trial_count}")
        self._trial_count = trial_count
        [spec] = parse_tracker_specs([entry])
        if isinstance(spec.source, Path):
            raise ValueError(f"--tracker must be a tracker to run; got the directory {entry!r}")
        self._name = split_entry(entry)[0]
        self._preset_config = get_preset(self._name).config
        initial_config = self._preset_config.replace_options(**spec.source.options)
        self.space = SearchSpace(initial_config, terms)
        self.trials: list[Trial] = []
        self._sampler = ConfigSampler(self.space)
        self._initial_entry = self._format_entry(initial_config)
        self._clips = {"training": training_clips, "validation": validation_clips}
        self._evaluation_options = evaluation_options
        if any(clip.is_test_clip for clip in training_clips):
            raise ValueError("cannot tune on a test split, which has only first boxes")
        _reject_shared_videos(training_clips, validation_clips)
        if validation_clips:  # an invalid clip must not be found only after the search
            self._create_comparison([self._initial_entry], "validation")
        fingerprint = self._create_comparison([self._initial_entry], "training").compute_fingerprint()
        self._output = OutputDirectory(output_directory)
        self._cache_directory = prepare_output_directory(
            output_directory, [*training_clips, *validation_clips]
        )
        search_fingerprint = compute_digest(fingerprint, self._initial_entry, self.space.ranges)
        self._trial_directory = output_directory / "trial-cache" / search_fingerprint

    def run_trials(self, runner: Runner) -> Iterator[Trial]:
        """Yield each trial. Only those that are not stored are evaluated.

        Raises:
            ValueError: A run of the initial tracker fails.
        """
        for number in range(len(self.trials), self._trial_count):
            path = self._trial_directory / f"{number}.json"
            stored_trial = _read_trial(path)
            trial = stored_trial or self._evaluate_trial(runner, number)
            self.trials.append(trial)
            self._sampler.add_result(trial.values, trial.auc)
            if not stored_trial:
                write_atomically(path, json.dumps(trial._asdict()).encode())
            if not stored_trial or number == self._trial_count - 1:
                self._write_trial_table()
            yield trial

    def get_best_trial(self) -> Trial:
        """Return the first trial with the highest AUC among those without a failed run."""
        return max((trial for trial in self.trials if not trial.failure), key=lambda trial: trial.auc)

    def score_final_entries(self, runner: Runner) -> dict[str, list[TrackerResult]]:
        """Return the initial and the best tracker's results, under "training" and "validation"."""
        entries = [self._initial_entry, self.get_best_trial().entry]
        return {name: self._score_entries(runner, entries, name) for name in self._clips if self._clips[name]}

    def _evaluate_trial(self, runner: Runner, number: int) -> Trial:
        entry, values = self._initial_entry, self.space.get_initial_values()
        if number > 0:
            values, config = self._sampler.suggest_config(number)
            if isinstance(config, ValueError):
                return Trial(number, format_entry(self._name, values), values, 0.0, str(config))
            entry = self._format_entry(config)
        [result] = self._score_entries(runner, [entry], "training")
        failure = next(result.describe_failures(), "")
        if failure and number == 0:
            raise ValueError(failure)
        return Trial(number, entry, values, result.overall.auc, failure.removeprefix(f"{entry} "))

    def _score_entries(self, runner: Runner, entries: list[str], set_name: str) -> list[TrackerResult]:
        distinct_entries = list(dict.fromkeys(entries))
        comparison = self._create_comparison(distinct_entries, set_name)
        standings = comparison.run_with_runner(runner, self._cache_directory)
        return [standings[comparison.labels[distinct_entries.index(entry)]] for entry in entries]

    def _create_comparison(self, entries: list[str], set_name: str) -> Comparison:
        return Comparison(entries, self._clips[set_name], **self._evaluation_options)

    def _format_entry(self, config: Config) -> str:
        options = config.get_changed_options(self._preset_config)
        inactive_options = config.find_inactive_options()
        return format_entry(
            self._name, {name: options[name] for name in options if name not in inactive_options}
        )

    def _write_trial_table(self) -> None:
        rows = [
            {"trial": trial.number, "auc": trial.auc, "failure": trial.failure, "entry": trial.entry}
            for trial in self.trials
        ]
        with self._output.stage_files() as staging_directory:
            write_csv(staging_directory / "trials.csv", rows)


def _read_trial(path: Path) -> Trial | None:
    try:
        return Trial(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _reject_shared_videos(training_clips: Sequence[Clip], validation_clips: Sequence[Clip]) -> None:
    training_directories = {clip.frames[0].resolve().parent for clip in training_clips}
    for clip in validation_clips:
        if clip.frames[0].resolve().parent in training_directories:
            raise ValueError(f"the video of the validation clip {clip.name} is also in the training set")
