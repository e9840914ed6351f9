"""Thread limits for BLAS, OpenMP and OpenCV.

On a tracker's small matrices additional threads only busy-wait, and their number changes the rounding.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import cv2
from threadpoolctl import OpenBLASController, ThreadpoolController, threadpool_limits


@contextmanager
def limit_to_one_thread() -> Iterator[None]:
    """Limit OpenCV, and every BLAS and OpenMP library that is already loaded, to one thread."""
    opencv_thread_count = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(opencv_thread_count)


def limit_openmp_threads() -> AbstractContextManager[Any]:
    """Limit OpenMP to one thread for the calling thread. Import the library that uses it first."""
    return _find_libraries("openmp").limit(limits=1)


class _BlasThreadLimit:
    """A process-wide limit that is cheap enough for every frame. It applies until the last thread exits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entry_count = 0
        self._previous_counts: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            self._entry_count += 1
            if self._entry_count == 1:
                counts = (
                    (library, library.num_threads) for library in _find_libraries("blas").lib_controllers
                )
                self._previous_counts = [(library, count) for library, count in counts if count != 1]
                for library, _ in self._previous_counts:
                    _set_thread_count(library, 1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._entry_count -= 1
            if self._entry_count == 0:
                for library, count in self._previous_counts:
                    _set_thread_count(library, count)


single_blas_thread = _BlasThreadLimit()


def _set_thread_count(library: Any, count: int) -> None:
    """Set the count from any thread. threadpoolctl otherwise accepts only OpenBLAS's controlling thread."""
    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


@cache
def _find_libraries(user_api: str) -> Any:
    return ThreadpoolController().select(user_api=user_api)
