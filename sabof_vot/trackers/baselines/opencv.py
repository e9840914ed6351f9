"""OpenCV's trackers."""

import contextlib
import ctypes
import os
from operator import attrgetter
from typing import Any, ClassVar

import cv2

from sabof_vot.core.config import Config
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box, pose_to_box
from sabof_vot.core.tracker import Estimate
from sabof_vot.trackers.baselines.base import Baseline, MissingBaselineError

# Both OpenCV wheels install the same files, so opencv-python must be removed first. A build of another
# version may not support the installed NumPy.
_CONTRIB_INSTALL_COMMAND = (
    "pip uninstall -y opencv-python && "
    f"pip install --force-reinstall --no-deps opencv-contrib-python~={cv2.__version__}.0"
)


class OpenCVBaseline(Baseline):
    """A subclass names one of OpenCV's trackers, which take BGR frames and integer boxes."""

    factory_name: ClassVar[str]  # the function in `cv2` that creates the tracker
    _opencv_tracker: Any  # None if OpenCV rejected the initial box

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        try:
            attrgetter(self.factory_name)(cv2)
        except AttributeError:
            raise MissingBaselineError(
                f"{type(self).__name__.lower()} needs OpenCV's contrib build: {_CONTRIB_INSTALL_COMMAND}"
            ) from None

    def _initialize_models(self, frame: Frame) -> None:
        self._opencv_tracker = None
        box = self._compute_initial_box(frame)
        if box is None:
            return
        opencv_tracker = self._create_opencv_tracker()
        try:
            opencv_tracker.init(cv2.cvtColor(frame.to_rgb(), cv2.COLOR_RGB2BGR), box)
        except cv2.error:  # the box is too small, or too close to the frame's border
            return
        self._opencv_tracker = opencv_tracker

    def _create_opencv_tracker(self) -> Any:
        return attrgetter(self.factory_name)(cv2)()

    def _get_confidence(self) -> float:
        return 1.0

    def _compute_initial_box(self, frame: Frame) -> tuple[int, ...] | None:
        return tuple(round(value) for value in pose_to_box(self._pose))

    def _track(self, frame: Frame) -> Estimate:
        is_found, box = False, ()
        if self._opencv_tracker is not None:
            with contextlib.suppress(cv2.error):  # raised instead of a failure once the box leaves the frame
                is_found, box = self._opencv_tracker.update(cv2.cvtColor(frame.to_rgb(), cv2.COLOR_RGB2BGR))
        if not is_found:
            return self._apply_library_result(None, 0.0)
        return self._apply_library_result(Box(*map(float, box)), self._get_confidence())


class _RandomizedBaseline(OpenCVBaseline):
    """A tracker that draws random samples, and hangs or crashes on a tiny box or one across the border."""

    def _initialize_models(self, frame: Frame) -> None:
        seed = int(self._rng.integers(2**31))
        cv2.setRNGSeed(seed)
        if os.name == "posix":  # these trackers also call C's rand()
            ctypes.CDLL(None).srand(seed)
        super()._initialize_models(frame)

    def _compute_initial_box(self, frame: Frame) -> tuple[int, ...] | None:
        x, y, w, h = (round(value) for value in pose_to_box(self._pose))
        left, top = max(x, 0), max(y, 0)
        w, h = min(x + w, frame.size[0]) - left, min(y + h, frame.size[1]) - top
        return (left, top, w, h) if self._is_size_supported(w, h, frame) else None

    def _is_size_supported(self, width: int, height: int, frame: Frame) -> bool:
        return min(width, height) >= 6


class MIL(_RandomizedBaseline):
    factory_name = "TrackerMIL_create"


class CSRT(OpenCVBaseline):
    factory_name = "TrackerCSRT_create"


class KCF(OpenCVBaseline):
    factory_name = "TrackerKCF_create"


class MOSSE(OpenCVBaseline):
    factory_name = "legacy.TrackerMOSSE_create"


class TLD(_RandomizedBaseline):
    factory_name = "legacy.TrackerTLD_create"

    def _is_size_supported(self, width: int, height: int, frame: Frame) -> bool:
        """TLD scales the shorter side to 20 px, and crashes unless the longer side then fits the frame."""
        scale = min(20 / max(min(width, height), 1), 1)
        fits_frame = max(width, height) * scale + 1 < min(frame.size)
        return fits_frame and super()._is_size_supported(width, height, frame)
