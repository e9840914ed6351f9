"""The expansion of trackers into repetitions and jobs, and the cache key of each job."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from sabof_vot.clips.clip import Clip
from sabof_vot.leaderboard.factories import PresetFactory, TrackerFactory, UserFactory
from sabof_vot.leaderboard.jobs import EvaluationJob
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.trajectory import Failure, compress_mask
from sabof_vot.leaderboard.worker_process import STARTUP_TIMEOUT_FACTOR, HangTimer, WorkerProcess
from sabof_vot.storage.fingerprint import compute_digest, compute_files_fingerprint


class Repetition(NamedTuple):
    """A tracker with one seed.

    Attributes:
        factory: Creates the tracker.
        fingerprint: The result of `factory.compute_fingerprint`.
        state_fingerprint: Identifies the other inputs that affect its results, such as a user's options.
    """

    factory: TrackerFactory
    fingerprint: str
    state_fingerprint: str


class EvaluationPlan:
    """The jobs of several trackers on the same runs. Equal jobs have one cache key and are run once.

    Args:
        factories: The trackers by label.
        runs: Each run's clip and initialization.
        seed_count: The number of repetitions of a tracker that is not deterministic.
        timeout: The limit per frame in seconds.

    Attributes:
        jobs: The jobs by cache key.
        cache_keys: The cache keys by label, repetition index and run name.
        repetition_counts: The number of repetitions by label.
        startup_failures: By label, the failure of a tracker that cannot be created and has no jobs.

    Raises:
        ValueError: A user's tracker cannot be imported, or its option is invalid.
    """

    def __init__(
        self,
        factories: dict[str, TrackerFactory],
        runs: Sequence[tuple[Clip, Initialization]],
        seed_count: int,
        timeout: float,
    ) -> None:
        self.jobs: dict[str, EvaluationJob] = {}
        self.cache_keys: dict[tuple[str, int, str], str] = {}
        self.repetition_counts: dict[str, int] = {}
        self.startup_failures: dict[str, Failure] = {}
        repetitions: dict[tuple[str, int], Repetition] = {}
        with WorkerProcess() as worker:
            for label, factory in factories.items():
                if isinstance(factory, PresetFactory):
                    result: list[Repetition] | Failure = _plan_preset_repetitions(factory, seed_count)
                else:
                    result = _plan_user_repetitions(worker, factory, seed_count, timeout)
                if isinstance(result, Failure):
                    self.startup_failures[label], self.repetition_counts[label] = result, 1
                else:
                    self.repetition_counts[label] = len(result)
                    repetitions |= {(label, index): repetition for index, repetition in enumerate(result)}
        if repetitions:
            self._add_jobs(repetitions, runs)

    def _add_jobs(
        self, repetitions: dict[tuple[str, int], Repetition], runs: Sequence[tuple[Clip, Initialization]]
    ) -> None:
        clips = dict.fromkeys(clip for clip, _ in runs)
        frames_fingerprints = {clip: compute_files_fingerprint(clip.frames) for clip in clips}
        for clip, start in runs:
            frame_indices = start.get_frame_indices(clip)
            frame_paths = [clip.frames[index] for index in frame_indices]
            mask = clip.read_mask(start.frame) if start.from_mask else None
            keep_masks = clip.masks is not None
            mask_inputs = (mask and compress_mask(mask), keep_masks)
            run_inputs = (frames_fingerprints[clip], frame_indices, start.box, mask_inputs)
            for (label, index), (factory, fingerprint, state_fingerprint) in repetitions.items():
                key = compute_digest(fingerprint, state_fingerprint, *run_inputs)
                self.cache_keys[label, index, start.name] = key
                self.jobs[key] = EvaluationJob(factory, fingerprint, frame_paths, start.box, mask, keep_masks)


def _plan_preset_repetitions(factory: PresetFactory, seed_count: int) -> list[Repetition]:
    first_seed = factory.create_tracker().config.seed
    repetitions = []
    for index in range(seed_count):
        seed = None if first_seed is None else first_seed + index
        seeded_factory = PresetFactory(factory.name, factory.options | {"seed": seed})
        state_fingerprint = str(index) if seed is None else ""  # unseeded repetitions have equal configs
        repetitions.append(
            Repetition(seeded_factory, seeded_factory.compute_fingerprint(), state_fingerprint)
        )
    return repetitions


def _plan_user_repetitions(
    worker: WorkerProcess, factory: UserFactory, seed_count: int, timeout: float
) -> list[Repetition] | Failure:
    startup_timeout = STARTUP_TIMEOUT_FACTOR * timeout
    result = worker.call_function(
        factory.isolation_key, _inspect_user_tracker, factory, seed_count, startup_timeout
    )
    if isinstance(result, str):
        raise ValueError(result)
    return result


def _inspect_user_tracker(
    timer: HangTimer, factory: UserFactory, seed_count: int, timeout: float
) -> list[Repetition] | str:
    """Return the repetitions, or the description of an invalid entry. Runs in a worker process."""
    timer.restart(timeout)
    try:
        factory.load_definition()
    except ValueError as error:  # usually a misspelled entry, which must not be scored as a failed run
        return str(error)
    timer.cancel()
    fingerprint = factory.compute_fingerprint()
    timer.restart(timeout)
    is_deterministic = getattr(factory.create_tracker(), "is_deterministic", False)
    repetitions = []
    for index in range(1 if is_deterministic else seed_count):
        timer.restart(timeout)
        seeded_factory = dataclasses.replace(factory, repetition=index)
        repetitions.append(
            Repetition(seeded_factory, fingerprint, seeded_factory.compute_state_fingerprint())
        )
    return repetitions
