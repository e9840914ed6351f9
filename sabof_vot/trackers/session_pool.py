"""The sessions of several objects in one sequence of frames, distributed over the processor's cores."""

import math
from collections import deque
from collections.abc import Hashable
from contextlib import ExitStack, closing
from typing import Any, Generic, NamedTuple, Self, TypeVar

from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.trackers.baselines.base import Baseline
from sabof_vot.trackers.got10k_adapter import Got10kAdapter
from sabof_vot.trackers.session import TrackingSession
from sabof_vot.trackers.session_worker import FrameLoader, SessionWorker
from sabof_vot.trackers.shared_frames import SharedFrameWriter

Key = TypeVar("Key", bound=Hashable)

MAX_DEFAULT_PROCESS_COUNT = 8  # each process holds its own copy of numba and the kernels


class _PendingUpdate(NamedTuple):
    """A frame that the workers may still be tracking."""

    estimates: dict[Any, Any]  # by key; None for a worker's session
    workers: list[SessionWorker]
    frame_writer: SharedFrameWriter


class SessionPool(Generic[Key]):
    """Updates sessions in this process, and moves some to worker processes once those have started.

    No frame waits for a worker's startup. A pickled tracker resumes identically, so under
    `limit_to_one_thread` the estimates depend neither on `process_count` nor on when a session moves.

    Args:
        process_count: The maximum number of processes, including this one. None selects one per available
            core, up to `MAX_DEFAULT_PROCESS_COUNT`.
        load_frame: A picklable function that each process applies to the argument of `start_update`,
            for instance to decode a path.
    """

    def __init__(self, process_count: int | None = None, load_frame: FrameLoader | None = None) -> None:
        self._process_count, self._load_frame = process_count, load_frame
        self._keys: list[Key] = []
        self._local_sessions: dict[Key, TrackingSession] = {}
        self._workers: list[SessionWorker] = []
        self._pending_updates: deque[_PendingUpdate] = deque()
        self._idle_writers: list[SharedFrameWriter] = []
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()
        self._resources.close()

    def add_session(self, key: Key, session: TrackingSession) -> None:
        """Add `session` under a new `key`. The pool owns it, so the caller must not use it afterwards."""
        self._keys.append(key)
        self._local_sessions[key] = session

    def remove_session(self, key: Key) -> None:
        """Stop tracking one object."""
        self._keys.remove(key)
        if self._local_sessions.pop(key, None) is None:
            next(worker for worker in self._workers if key in worker.keys).remove_session(key)

    def remove_all_sessions(self) -> None:
        """Stop tracking all objects, and keep the workers."""
        for key in list(self._keys):
            self.remove_session(key)

    def update_sessions(self, frame: Any) -> dict[Key, Estimate]:
        """Track every object in the next frame: `start_update`, then `finish_update`."""
        self.start_update(frame)
        return self.finish_update()

    def start_update(self, frame: Any) -> None:
        """Send the next frame to the workers, and update this process's sessions.

        Several updates can be pending, so that no process waits for another's slow frame.
        """
        if len(self._local_sessions) > 1:
            self._distribute_sessions()
        if not self._idle_writers:
            self._idle_writers.append(self._resources.enter_context(closing(SharedFrameWriter())))
        frame_writer, workers = self._idle_writers.pop(), [worker for worker in self._workers if worker.keys]
        if workers:
            packed_frame = frame_writer.pack_frame(frame)
            for worker in workers:
                worker.start_update(packed_frame)
        if self._load_frame and self._local_sessions:
            frame = self._load_frame(frame)
        estimates = {key: session.update(frame) for key, session in self._local_sessions.items()}
        self._pending_updates.append(
            _PendingUpdate(dict.fromkeys(self._keys) | estimates, workers, frame_writer)
        )

    def finish_update(self) -> dict[Key, Estimate]:
        """Return the estimates of the oldest pending update, in the order of `add_session`.

        After a tracker's exception or a worker's `ChildProcessError`, no further update can be started.
        """
        estimates, workers, frame_writer = self._pending_updates.popleft()
        for worker in workers:
            estimates |= worker.finish_update()
        self._idle_writers.append(frame_writer)
        return estimates

    def _distribute_sessions(self) -> None:
        movable_keys = [key for key, session in self._local_sessions.items() if _is_movable(session.tracker)]
        if not movable_keys:
            return
        self._process_count = self._process_count or _get_default_process_count()
        while len(self._workers) + 1 < min(self._process_count, len(self._keys)):
            self._workers.append(
                SessionWorker(self._local_sessions[movable_keys[0]].tracker, self._load_frame)
            )
        # Rounding up leaves the fewest sessions to this process, which also writes the results.
        sessions_per_process = math.ceil(len(self._keys) / (len(self._workers) + 1))
        for worker in self._workers:
            while movable_keys and len(self._local_sessions) > 1 and len(worker.keys) < sessions_per_process:
                if not worker.is_ready():
                    break
                key = movable_keys.pop()
                worker.add_session(key, self._local_sessions.pop(key))


def _is_movable(tracker: Tracker[Any]) -> bool:
    """Return whether `tracker` is this package's own. Another may hold native objects or global state."""
    is_own_code = all(type(item).__module__.startswith("sabof_vot.") for item in (tracker, tracker.config))
    return is_own_code and not isinstance(tracker, Baseline | Got10kAdapter)


def _get_default_process_count() -> int:
    from joblib import cpu_count  # deferred: unused for one object. It respects affinity and cgroups.

    return min(cpu_count(), MAX_DEFAULT_PROCESS_COUNT)
