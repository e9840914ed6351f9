"""Function calls in a subprocess that may crash or hang, and that never outlives its parent.

`multiprocessing` is unsuitable: it imports the user's main script again, and Dask's workers, which are
daemonic, may not use it. joblib's pool can neither time out one task nor tell which task crashed.
"""

import contextlib
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Hashable
from io import BufferedReader
from typing import IO, Any, Self, TypeVar, cast

from sabof_vot.core.console_log import log_to_stderr
from sabof_vot.core.exceptions import describe_exception
from sabof_vot.core.worker_command import build_worker_command
from sabof_vot.leaderboard.trajectory import Failure

Result = TypeVar("Result")

DEFAULT_TIMEOUT = 120.0  # seconds per frame
MAX_TIMEOUT = 86_400.0
STARTUP_TIMEOUT_FACTOR = 5  # an import, a constructor or a warm-up may load weights or compile

_MAX_TIMER_SECONDS = 2e6  # faulthandler's limit on Windows is about twice this
_TIMER_RESOLUTION = 0.1  # seconds
_EXIT_TIMEOUT = 5.0  # seconds for a tracker's exit handlers

# Its stdin closes when the parent exits, even by SIGKILL. A thread of the worker could not replace this
# process, because a tracker that hangs in native code may hold the GIL.
_WATCHDOG_PROGRAM = """
import contextlib, os, sys
sys.stdin.buffer.read()
with contextlib.suppress(OSError):
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
"""
# For libraries that a tracker loads after `limit_to_one_thread` was entered.
_THREAD_COUNT_VARIABLES = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)


class HangTimer:
    """Ends the worker with a traceback when it expires. It runs in a native thread, without the GIL."""

    def __init__(self, traceback_file: IO[bytes]) -> None:
        self._traceback_file = traceback_file
        self._timeout = self._start_time = 0.0

    def restart(self, timeout: float) -> None:
        """Allow `timeout` seconds until the next call."""
        now = time.monotonic()
        # Each restart creates a thread, which would be measurable in every frame of a fast tracker.
        if timeout != self._timeout or now - self._start_time > _TIMER_RESOLUTION:
            self._timeout, self._start_time = timeout, now
            seconds = min(timeout + _TIMER_RESOLUTION, _MAX_TIMER_SECONDS)
            faulthandler.dump_traceback_later(seconds, file=self._traceback_file, exit=True)

    def cancel(self) -> None:
        """Stop the timer until the next `restart`."""
        self._timeout = 0.0
        faulthandler.cancel_dump_traceback_later()


class WorkerProcess:
    """A subprocess that is started on demand and replaced after a crash. It serves one call at a time."""

    def __init__(self) -> None:
        self._processes: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None
        self._isolation_key: Hashable = None
        self._is_killed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        if exception_type is not None:
            self.kill()
        self.close()

    def call_function(
        self, isolation_key: Hashable, function: Callable[..., Result], *arguments: Any
    ) -> Result | Failure:
        """Return `function(timer, *arguments)`, where `timer` is the subprocess's `HangTimer`.

        Calls with different values of `isolation_key` never share a subprocess. An exception, a crash or a
        timeout is returned as a `Failure`.
        """
        if isolation_key != self._isolation_key:
            self.close()
        self._isolation_key = isolation_key
        worker, _ = self._processes = self._processes or _start_processes()
        if self._is_killed:  # by another thread, while the processes were starting
            self.kill()
        requests, responses = cast(IO[bytes], worker.stdin), cast(BufferedReader, worker.stdout)
        with contextlib.suppress(OSError):  # if the worker has exited, the read below reports it
            pickle.dump((function, arguments), requests)
            requests.flush()
        fault_report = _read_text_before_pickle(responses)
        try:
            return pickle.load(responses)
        except (EOFError, pickle.UnpicklingError):
            self.close()
            return Failure(_describe_exit(worker.returncode, fault_report), fault_report)

    def kill(self) -> None:
        """Abort the current call and all later ones. Any thread may call this."""
        self._is_killed = True
        if processes := self._processes:
            _close_stdin(processes[1])

    def close(self) -> None:
        """Shut down the subprocess, and kill the rest of its process group."""
        if self._processes is None:
            return
        (worker, watchdog), self._processes = self._processes, None
        _close_stdin(worker)
        with contextlib.suppress(subprocess.TimeoutExpired):
            worker.wait(_EXIT_TIMEOUT)
        _close_stdin(watchdog)
        watchdog.wait()
        worker.wait()
        cast(IO[bytes], worker.stdout).close()


def serve_calls() -> None:
    """Answer the parent's calls until it closes stdin. This is the worker's main function."""
    # The pipes move to private descriptors, so that a tracker can neither read nor corrupt them.
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if hasattr(os, "register_at_fork"):  # a forked child would keep the pipe open after a crash
        os.register_at_fork(after_in_child=responses.close)
    faulthandler.enable(responses)
    timer = HangTimer(responses)
    while requests.peek(1):
        function, arguments = pickle.load(requests)
        try:
            with log_to_stderr():
                result = function(timer, *arguments)
        except (Exception, SystemExit) as error:
            result = Failure(describe_exception(error), traceback.format_exc())
        timer.cancel()
        with contextlib.suppress(BrokenPipeError):  # the parent has exited
            pickle.dump(result, responses)
            responses.flush()


def _start_processes() -> tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]]:
    """Start the worker and its watchdog, each in its own process group."""
    worker = subprocess.Popen(
        build_worker_command(serve_calls),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(_THREAD_COUNT_VARIABLES, "1"),
        start_new_session=True,
    )
    watchdog_command = [sys.executable, "-I", "-S", "-c", _WATCHDOG_PROGRAM, str(worker.pid)]
    return worker, subprocess.Popen(watchdog_command, stdin=subprocess.PIPE, start_new_session=True)


def _close_stdin(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):  # the process has exited with input pending
        cast(IO[bytes], process.stdin).close()


def _read_text_before_pickle(stream: BufferedReader) -> str:
    """Return faulthandler's report, which the worker writes in place of a response when it dies."""
    text = bytearray()
    while stream.peek(1)[:1] not in (pickle.PROTO, b""):
        text += stream.read(1)
    return text.decode(errors="replace")


def _describe_exit(return_code: int, fault_report: str) -> str:
    if "Timeout (" in fault_report:
        return "the tracker timed out; for a slow tracker, increase --timeout"
    cause = signal.strsignal(-return_code) if return_code < 0 else f"exit status {return_code}"
    return f"the tracker's process crashed or was killed ({cause})"
