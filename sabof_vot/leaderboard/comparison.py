"""The evaluation and ranking of several trackers on the same clips under one protocol."""

import contextlib
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from sabof_vot.clips.clip import Clip
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.mask_results import ObjectRun, VideoMasks, group_by_video
from sabof_vot.leaderboard.mat_directory import MatDirectory, find_mat_files
from sabof_vot.leaderboard.measures import find_common_benchmark
from sabof_vot.leaderboard.planning import EvaluationPlan
from sabof_vot.leaderboard.protocols import Initialization, compute_initializations
from sabof_vot.leaderboard.result_directory import ResultDirectory, match_result_files
from sabof_vot.leaderboard.runner import Runner, open_runner
from sabof_vot.leaderboard.scores import score_clip
from sabof_vot.leaderboard.standings import Standings
from sabof_vot.leaderboard.tracker_result import TrackerResult
from sabof_vot.leaderboard.tracker_specs import Trackers, parse_tracker_specs
from sabof_vot.leaderboard.trajectory import Failure, Outcome, Trajectory
from sabof_vot.leaderboard.trajectory_cache import TrajectoryCache
from sabof_vot.leaderboard.worker_process import DEFAULT_TIMEOUT, MAX_TIMEOUT
from sabof_vot.storage.fingerprint import compute_code_fingerprint, compute_digest

MAX_SEEDS = 1000

_MAX_LOGGED_FAILURES = 10  # per tracker

_logger = logging.getLogger(__name__)


class Comparison:
    """A leaderboard. The constructor validates and plans it, and `run` computes it.

    Args:
        trackers: Entries in the syntax of `sabof-vot compare --trackers`, classes or instances; or a dict
            of these by label. Each run of an instance starts from a copy of its current state.
        clips: Clips with distinct names.
        protocol: "ope", "tre", "sre" or "short".
        seeds: The number of repetitions of each tracker that is not deterministic.
        timeout: The seconds that a tracker may take for one frame before its run fails.
        from_box: Whether a run on mask ground truth starts from the mask's box. SRE always does.

    Attributes:
        benchmark: The benchmark of all clips, or None.
        is_test_split: Whether the clips have only first boxes, so that all accuracy measures are NaN.
        labels: The trackers' labels, in the order of `trackers`.
        initializations: The `Initialization` of each run, by clip name.
        result_directories: The imported results by label.
        standings: After `run`, the results by label in descending order of AUC.

    Raises:
        ValueError: An argument is invalid, a user's tracker cannot be imported or pickled, or a result
            directory is empty or ambiguous.
    """

    _cache: TrajectoryCache

    def __init__(
        self,
        trackers: Trackers,
        clips: Sequence[Clip],
        protocol: str = "ope",
        seeds: int = 1,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        from_box: bool = False,
    ) -> None:
        if not 1 <= seeds <= MAX_SEEDS:
            raise ValueError(f"seeds must be from 1 to {MAX_SEEDS}; got {seeds}")
        if not 0 < timeout <= MAX_TIMEOUT:
            raise ValueError(f"timeout must be above 0 and at most {MAX_TIMEOUT:g} seconds; got {timeout:g}")
        if not clips:
            raise ValueError("no clips are selected; a comparison needs at least one")
        [(name, count)] = Counter(clip.name for clip in clips).most_common(1)
        if count > 1:
            raise ValueError(f"{count} clips have the name {name!r}")
        self.clips = list(clips)
        self.protocol = protocol
        self.benchmark = find_common_benchmark(clips)
        self.is_test_split = clips[0].is_test_clip
        for clip in clips:
            if clip.is_test_clip != self.is_test_split:
                raise ValueError(
                    "cannot mix test clips, which have only a first box, with annotated clips; "
                    f"got {clips[0].name} and {clip.name}"
                )
        uses_masks = not from_box and protocol != "sre"
        self.initializations = {
            clip.name: [
                start._replace(from_mask=uses_masks and clip.masks is not None)
                for start in compute_initializations(clip, protocol)
            ]
            for clip in clips
        }
        runs = [(clip, start) for clip in clips for start in self.initializations[clip.name]]
        specs = parse_tracker_specs(trackers)
        self.labels = [spec.label for spec in specs]
        self.result_directories = {
            spec.label: self._open_result_directory(spec.source, spec.mat_tracker_name, runs)
            for spec in specs
            if isinstance(spec.source, Path)
        }
        self.standings = Standings()
        factories = {spec.label: spec.source for spec in specs if not isinstance(spec.source, Path)}
        self._plan = EvaluationPlan(factories, runs, seeds, timeout)
        self._timeout = timeout
        self._failures: dict[str, Failure] = {}  # by cache key
        self._mask_scores: dict[tuple[str, int, str], Array] = {}  # by label, repetition and run name

    def run(
        self,
        cache: Path,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        fresh: bool = False,
        progress: bool = False,
    ) -> Standings:
        """Execute the runs that are not cached, score all runs, log failures, and return `standings`.

        Args:
            cache: The directory that stores finished runs.
            jobs: The number of worker processes. Defaults to the number of cores.
            scheduler: The address of a Dask scheduler to use in place of local workers.
            fresh: Whether to execute cached runs too.
            progress: Whether to show a progress bar on stderr.

        Raises:
            ValueError: `jobs` is out of range, or Dask is needed and not installed.
        """
        with open_runner(jobs, scheduler) as runner:
            self.run_with_runner(runner, cache, fresh=fresh, progress=progress)
        self.log_failures()
        return self.standings

    def run_with_runner(
        self, runner: Runner, cache: Path, *, fresh: bool = False, progress: bool = False
    ) -> Standings:
        """As `run`, with a `runner` that several comparisons may share, and without logging."""
        self._cache = TrajectoryCache(Path(cache))
        self._failures.clear()
        self._mask_scores.clear()
        pending_jobs = {key: job for key, job in self._plan.jobs.items() if fresh or key not in self._cache}
        outcomes = runner.run_jobs(pending_jobs, self._timeout)
        progress_bar = tqdm(
            total=sum(job.frame_count for job in self._plan.jobs.values()),
            initial=sum(job.frame_count for key, job in self._plan.jobs.items() if key not in pending_jobs),
            unit=" frames",
            smoothing=0,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            disable=not (progress and pending_jobs),
        )
        with progress_bar, contextlib.closing(outcomes):
            for key, outcome in outcomes:
                if isinstance(outcome, Failure):
                    self._failures[key] = outcome
                    progress_bar.set_postfix(failed=len(self._failures), refresh=False)
                else:
                    self._cache.save_trajectory(key, outcome)
                progress_bar.update(pending_jobs[key].frame_count)
        results = sorted(map(self._score_tracker, self.labels), key=lambda result: -result.overall.auc)
        self.standings = Standings({result.label: result for result in results})
        return self.standings

    def log_failures(self) -> None:
        """Log a warning for each failed run, up to `_MAX_LOGGED_FAILURES` per tracker."""
        for result in self.standings.values():
            for description in islice(result.describe_failures(), _MAX_LOGGED_FAILURES):
                _logger.warning("%s", description)

    def trajectories(
        self, label: str, clip: Clip, repetition: int = 0
    ) -> Iterator[tuple[Initialization, Outcome]]:
        """After `run`, yield the initialization and the `Trajectory` or `Failure` of each run on `clip`.

        Args:
            label: The tracker's label.
            clip: One of the comparison's clips.
            repetition: The index of the seed.
        """
        for start in self.initializations[clip.name]:
            outcome = self._load_outcome(label, clip, start, repetition)
            if isinstance(outcome, Trajectory):
                outcome.mask_scores = self._mask_scores.get((label, repetition, start.name))
            yield start, outcome

    def load_masks(self, label: str, repetition: int = 0, clip: Clip | None = None) -> Iterator[VideoMasks]:
        """After `run`, yield the results on the videos with mask ground truth, or only on `clip`'s.

        In OPE, one `VideoMasks` has all objects of a video and resolves their overlaps. In other
        protocols, each run has its own.
        """
        source = self.result_directories.get(label)
        directory = source.path if source and self.protocol == "ope" and not repetition else None
        for objects in group_by_video(self.clips):
            if clip is None or clip in objects.values():
                runs = [
                    ObjectRun(object_clip, start, outcome, object_label)
                    for object_label, object_clip in objects.items()
                    for start, outcome in self.trajectories(label, object_clip, repetition)
                    if isinstance(outcome, Trajectory)
                ]
                groups = [runs] if self.protocol == "ope" else [[run] for run in runs]
                yield from (VideoMasks(group, directory) for group in groups if group)

    def get_repetition_count(self, label: str) -> int:
        """Return the number of seeds of the tracker `label`."""
        if label in self.result_directories:
            return self.result_directories[label].repetition_count
        return self._plan.repetition_counts[label]

    def compute_fingerprint(self) -> str:
        """Return a digest of the runs' cache keys, the ground truth and the code that scores them."""
        ground_truth = [(clip.boxes.tobytes(), clip.benchmark, clip.masks) for clip in self.clips]
        scoring_code = compute_code_fingerprint(score_clip.__module__)
        return compute_digest(list(self._plan.cache_keys.values()), ground_truth, scoring_code)

    def _open_result_directory(
        self, path: Path, mat_tracker_name: str, runs: list[tuple[Clip, Initialization]]
    ) -> ResultDirectory | MatDirectory:
        """Open the `.mat` files if `mat_tracker_name` is set or `path` has no text results."""
        mat_files = find_mat_files(path, self.clips)
        if mat_tracker_name or (mat_files and not match_result_files(path, runs)):
            return MatDirectory(path, mat_files, mat_tracker_name, self.protocol, self.initializations)
        return ResultDirectory(path, runs)

    def _load_outcome(self, label: str, clip: Clip, start: Initialization, repetition: int) -> Outcome:
        if label in self.result_directories:
            return self.result_directories[label].read_outcome(clip, start, repetition)
        if label in self._plan.startup_failures:
            return self._plan.startup_failures[label]
        key = self._plan.cache_keys[label, repetition, start.name]
        return self._failures.get(key) or self._cache.load_trajectory(key)

    def _score_tracker(self, label: str) -> TrackerResult:
        scores_by_seed, failures = [], {}
        for repetition in range(self.get_repetition_count(label)):
            for video_masks in self.load_masks(label, repetition):
                for run_name, mask_scores in video_masks.compute_scores().items():
                    self._mask_scores[label, repetition, run_name] = mask_scores
            scores_by_clip = {}
            for clip in self.clips:
                runs = list(self.trajectories(label, clip, repetition))
                scores_by_clip[clip.name] = score_clip(clip, runs)
                for start, outcome in runs:
                    if isinstance(outcome, Failure):
                        failures[clip.name, repetition, start.name] = outcome
            scores_by_seed.append(scores_by_clip)
        return TrackerResult(label, scores_by_seed, failures, is_imported=label in self.result_directories)
