"""Compilation of kernels on a second core. numba holds a global lock, so this takes a second process."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from numba.core import event

from sabof_vot.core.worker_command import build_worker_command

_LOWEST_PRIORITY = 19


@contextmanager
def compile_in_parallel(run_kernels: Callable[[], None]) -> Iterator[None]:
    """From the block's first cache miss to its end, run the module-level `run_kernels` in a subprocess.

    The subprocess only fills numba's cache, at the lowest priority. This process never waits for it, and
    compiles each kernel that is not cached when it is first called.
    """
    listener = _get_launcher(run_kernels)
    try:
        with event.install_listener("numba:compile", listener):
            yield
    finally:
        listener.close()


class _SubprocessLauncher(event.Listener):
    """Starts `main_function` at the first compilation."""

    def __init__(self, main_function: Callable[[], None]) -> None:
        self._main_function = main_function
        self._process: subprocess.Popen[bytes] | None = None

    def on_start(self, compilation: Any) -> None:
        # In a frozen application, `sys.executable` is the application and not an interpreter.
        if self._process or not sys.executable or getattr(sys, "frozen", False):
            return
        with suppress(OSError):
            command, null = build_worker_command(self._main_function), subprocess.DEVNULL
            self._process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, self._process.pid, _LOWEST_PRIORITY)

    def on_end(self, compilation: Any) -> None:
        pass

    def close(self) -> None:
        """End the subprocess. numba replaces each cache file atomically, so none is left truncated."""
        if self._process:
            self._process.kill()
            self._process.wait()


@cache
def _get_launcher(main_function: Callable[[], None]) -> _SubprocessLauncher:
    """Return one launcher for all threads, so that at most one subprocess runs `main_function`."""
    return _SubprocessLauncher(main_function)
