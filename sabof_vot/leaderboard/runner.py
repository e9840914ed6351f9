"""Parallel execution of jobs, on this machine or a Dask cluster. Each job runs in a `WorkerProcess`."""

import queue
import threading
import uuid
from collections.abc import Generator, Hashable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from typing import TypeAlias

import joblib

from sabof_vot.leaderboard.jobs import EvaluationJob, execute_job
from sabof_vot.leaderboard.trajectory import Failure, Outcome
from sabof_vot.leaderboard.worker_process import WorkerProcess

KeyedOutcomes: TypeAlias = Generator[tuple[str, Outcome], None, None]

MAX_JOBS = 1024

_CLUSTER_IDLE_TIMEOUT = 10.0  # seconds


class LocalRunner:
    """`worker_count` processes, which start on demand and serve all calls until `close`."""

    def __init__(self, worker_count: int) -> None:
        self._workers = [WorkerProcess() for _ in range(worker_count)]
        self._idle_workers: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for worker in self._workers:
            self._idle_workers.put(worker)

    def run_jobs(self, jobs: dict[str, EvaluationJob], timeout: float) -> KeyedOutcomes:
        """Yield the key and outcome of each job as it ends. Closing the generator early kills the workers.

        Args:
            jobs: The jobs by cache key.
            timeout: The limit per frame in seconds.
        """
        with ThreadPoolExecutor(len(self._workers)) as executor:
            try:
                keys = {executor.submit(self._run_job, jobs[key], timeout): key for key in _order_jobs(jobs)}
                for future in as_completed(keys):
                    yield keys.pop(future), future.result()
            except BaseException:
                executor.shutdown(wait=False, cancel_futures=True)
                for worker in self._workers:
                    worker.kill()
                raise

    def close(self) -> None:
        """Shut down the worker processes."""
        with ThreadPoolExecutor(len(self._workers)) as executor:
            executor.map(WorkerProcess.close, self._workers)

    def _run_job(self, job: EvaluationJob, timeout: float) -> Outcome:
        worker = self._idle_workers.get()
        try:
            return worker.call_function(job.factory.isolation_key, execute_job, job, timeout)
        finally:
            self._idle_workers.put(worker)


class ClusterRunner:
    """A connection to the Dask scheduler at `address`. Raises ValueError if Dask is not installed."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise ValueError('--scheduler needs Dask: pip install "dask[distributed]"') from None
        self._client = distributed.Client(address)
        self._runner_id = uuid.uuid4().hex  # a process of an earlier runner may have loaded outdated code

    def run_jobs(self, jobs: dict[str, EvaluationJob], timeout: float) -> KeyedOutcomes:
        """Yield outcomes as `LocalRunner.run_jobs` does."""
        import distributed

        keys = {
            self._client.submit(_run_cluster_job, jobs[key], timeout, self._runner_id, pure=False): key
            for key in _order_jobs(jobs)
        }
        for future in distributed.as_completed(keys):
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                outcome = Failure("the Dask worker crashed or was killed")
            yield keys.pop(future), outcome

    def close(self) -> None:
        """Disconnect, which cancels the remaining jobs."""
        self._client.close()


Runner: TypeAlias = LocalRunner | ClusterRunner


def open_runner(jobs: int | None = None, scheduler: str | None = None) -> closing[Runner]:
    """Return a context manager for a runner.

    Args:
        jobs: The number of worker processes. Defaults to the number of cores.
        scheduler: The address of a Dask scheduler to use in place of local workers.

    Raises:
        ValueError: `jobs` is out of range, or Dask is needed and not installed.
    """
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise ValueError(f"jobs must be from 1 to {MAX_JOBS}; got {jobs}")
    return closing(ClusterRunner(scheduler) if scheduler else LocalRunner(jobs or joblib.cpu_count()))


def _order_jobs(jobs: dict[str, EvaluationJob]) -> list[str]:
    """Group the jobs that can share a process. Long ones go first, so that the workers finish together."""
    groups: dict[Hashable, list[str]] = {}
    for key in sorted(jobs, key=lambda key: -jobs[key].frame_count):
        groups.setdefault(jobs[key].factory.isolation_key, []).append(key)
    return [key for keys in groups.values() for key in keys]


class _ClusterWorker:
    """The subprocess of one Dask worker. It exits when idle, because the Dask worker outlives `compare`."""

    def __init__(self) -> None:
        self._process = WorkerProcess()
        self._lock = threading.Lock()  # a Dask worker may have several threads
        self._idle_timer: threading.Timer | None = None

    def run_job(self, job: EvaluationJob, timeout: float, runner_id: str) -> Outcome:
        with self._lock:
            if self._idle_timer is not None:
                self._idle_timer.cancel()
            isolation_key = (runner_id, job.factory.isolation_key)
            outcome = self._process.call_function(isolation_key, execute_job, job, timeout)
            self._idle_timer = threading.Timer(_CLUSTER_IDLE_TIMEOUT, self._close_process)
            self._idle_timer.daemon = True
            self._idle_timer.start()
            return outcome

    def _close_process(self) -> None:
        with self._lock:
            self._process.close()


_cluster_worker = _ClusterWorker()


def _run_cluster_job(job: EvaluationJob, timeout: float, runner_id: str) -> Outcome:
    return _cluster_worker.run_job(job, timeout, runner_id)
