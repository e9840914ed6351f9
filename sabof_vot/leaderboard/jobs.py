"""The unit of work of a comparison, and its execution inside a worker process."""

import math
from dataclasses import dataclass
from pathlib import Path

from sabof_vot.core.geometry import Box
from sabof_vot.core.mask import Mask
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.leaderboard.factories import TrackerFactory, UserFactory
from sabof_vot.leaderboard.tracking_loop import TrackingLoop
from sabof_vot.leaderboard.trajectory import Failure, Outcome
from sabof_vot.leaderboard.worker_process import STARTUP_TIMEOUT_FACTOR, HangTimer

_warmed_up_factories: set[str] = set()


@dataclass(frozen=True)
class EvaluationJob:
    """One run of one tracker.

    Attributes:
        factory: Creates the tracker.
        fingerprint: The result of `factory.compute_fingerprint` when the job was planned.
        frame_paths: The run's frames, in the order of tracking.
        initial_box: The box in the first of them.
        initial_mask, keep_masks: As in `TrackingLoop`.
    """

    factory: TrackerFactory
    fingerprint: str
    frame_paths: list[Path]
    initial_box: Box
    initial_mask: Mask | None = None
    keep_masks: bool = False

    @property
    def frame_count(self) -> int:
        """The number of frames in the run."""
        return len(self.frame_paths)


def execute_job(timer: HangTimer, job: EvaluationJob, timeout: float) -> Outcome:
    """Run `job` on one thread, allowing `timeout` seconds per frame. See `WorkerProcess.call_function`."""
    factory = job.factory
    # The startup of a preset is not limited, because it may have to fill numba's cache.
    startup_timeout = STARTUP_TIMEOUT_FACTOR * timeout if isinstance(factory, UserFactory) else math.inf
    is_first_job = repr(factory) not in _warmed_up_factories
    if is_first_job and _compute_worker_fingerprint(timer, factory, startup_timeout) != job.fingerprint:
        return Failure("the worker has different code: a file was edited, or its installation differs")
    timer.restart(startup_timeout)
    if is_first_job:
        _warm_up_tracker(factory)
    tracker = factory.create_tracker()
    loop = TrackingLoop(
        job.frame_paths,
        job.initial_box,
        lambda frame_count: timer.restart(frame_count * timeout),
        job.initial_mask,
        keep_masks=job.keep_masks,
    )
    with limit_to_one_thread():
        return loop.run_tracker(tracker)


def _compute_worker_fingerprint(timer: HangTimer, factory: TrackerFactory, import_timeout: float) -> str:
    if isinstance(factory, UserFactory):
        timer.restart(import_timeout)
        factory.load_definition()
        timer.cancel()
    return factory.compute_fingerprint()


def _warm_up_tracker(factory: TrackerFactory) -> None:
    """Trigger compilation and imports, so that the frame times exclude them."""
    tracker = factory.create_tracker()
    if hasattr(tracker, "warm_up"):
        tracker.warm_up()
    _warmed_up_factories.add(repr(factory))
