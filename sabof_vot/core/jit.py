"""The numba settings of every compiled kernel."""

import gc
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_NUMBA_OPTIONS: dict[str, Any] = {
    "fastmath": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

_logger = logging.getLogger(__name__)


class _CompilationListener(event.Listener):
    """Logs the first compilation of one of this package's kernels, and pauses garbage collection during each.

    Collections of the compiler's many objects take 7% of its time. A cache hit raises no event.
    """

    def __init__(self) -> None:
        self._has_logged = False
        self._pausing_dispatcher = None  # compilations nest, and the outermost resumes collection

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if not (dispatcher.py_func.__module__ or "").startswith("sabof_vot."):
            return
        if not self._has_logged:
            self._has_logged = True
            _logger.info("compiling the tracker's kernels; later runs load them from numba's cache")
        if gc.isenabled():
            self._pausing_dispatcher = dispatcher
            gc.disable()

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self._pausing_dispatcher:
            self._pausing_dispatcher = None
            gc.enable()


event.register("numba:compile", _CompilationListener())


def jit_compile(function: Function) -> Function:
    """Compile `function` on its first call. Indices are not bounds-checked, so callers validate shapes.

    A kernel calls only `jit_compile_helper` functions, and only those of its own file, because numba
    invalidates its cache only when that file changes. An allocation or an array expression in a kernel adds
    about 0.2 s to its compilation, so callers pass the output arrays.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_NUMBA_OPTIONS)(function))
    except RuntimeError:  # no cache directory is writable
        return cast(Function, numba.njit(**_NUMBA_OPTIONS)(function))


def jit_compile_helper(function: Function) -> Function:
    """Make `function` callable from kernels. It gets no wrapper or cache entry, so it compiles faster.

    It is always inlined. Otherwise a new kernel would link to the separately optimized function, and a cached
    kernel to its own copy, and with `fastmath` the two round differently.
    """
    return cast(Function, register_jitable(forceinline=True, **_NUMBA_OPTIONS)(function))
