"""Termination signals as `KeyboardInterrupt`, so that a run can finalize its outputs."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_RETRY_INTERVAL = 0.01  # seconds until a signal that could not be raised is sent again


@contextmanager
def raise_on_first_signal() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on the first termination signal, and ignore later ones until the block ends.

    A signal that the process already ignores, such as SIGHUP under `nohup`, stays ignored.
    """
    previous_handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    try:
        for number, handler in previous_handlers.items():
            if handler != signal.SIG_IGN:
                signal.signal(number, _raise_interrupt)
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def ignore_signals() -> None:
    """Ignore termination signals until the enclosing `raise_on_first_signal` block ends."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _raise_interrupt(number: int, frame: FrameType | None) -> None:
    if any(_discards_exceptions(caller) for caller, _ in traceback.walk_stack(frame)):
        threading.Timer(_RETRY_INTERVAL, signal.raise_signal, [number]).start()
        return
    ignore_signals()
    raise KeyboardInterrupt


def _discards_exceptions(frame: FrameType) -> bool:
    """Return whether `frame` is a finalizer or may be one of the ctypes callbacks of numba's compiler."""
    return frame.f_code.co_name == "__del__" or frame.f_globals.get("__package__") == "llvmlite.binding"
