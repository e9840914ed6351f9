"""Keeps a tracker's server running between sequences. Starting one takes as long as tracking 500 frames."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# In seconds. The toolkit has no hook after its last sequence, and its process cannot exit before the server.
_IDLE_TIMEOUT = 0.5


class ServerCache:
    """Holds one toolkit runtime, and stops it after an error or `_IDLE_TIMEOUT`. Not thread-safe."""

    def __init__(self) -> None:
        self._runtime: Any = None
        self._key: tuple[Any, ...] = ()
        self._timer: threading.Timer | None = None

    @contextmanager
    def attach_server(self, tracker: Any) -> Iterator[Any]:
        """Yield `tracker`, a private copy of a toolkit `Tracker`, with the cached server as its runtime."""
        runtime = tracker.runtime()  # starts no process
        if runtime._restart:  # the entry asks for a new process at each initialization
            yield tracker
            return
        self._cancel_timer()
        key = (tracker.reference, tracker.sabof_fingerprint, runtime._command, dict(runtime._envvars))
        if self._runtime is None or key != self._key:
            self._stop_server()
            self._runtime, self._key = runtime, key
            runtime.stop = lambda: None  # the toolkit calls it after each sequence
        tracker.runtime = lambda *_, **__: self._runtime
        try:
            yield tracker
        except BaseException:
            self.close()
            raise
        self._timer = threading.Timer(_IDLE_TIMEOUT, self._stop_server)
        self._timer.start()

    def close(self) -> None:
        """Stop the server without waiting for the timeout."""
        self._cancel_timer()
        self._stop_server()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()

    def _stop_server(self) -> None:
        if runtime := self._runtime:
            self._runtime = None
            del runtime.stop
            runtime.stop()
