"""dlib's correlation tracker."""

from typing import Any

from sabof_vot.core.config import Config
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box, pose_to_box
from sabof_vot.core.tracker import Estimate
from sabof_vot.trackers.baselines.base import Baseline, MissingBaselineError

# Peak-to-sidelobe ratios from Bolme et al. (2010): about 7 after a failure, 20 or more while tracking.
_LOST_RATIO = 7.0
_FULL_CONFIDENCE_RATIO = 20.0


class Dlib(Baseline):
    """dlib takes RGB frames, and its rectangles include their last row and column."""

    _dlib_tracker: Any

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        _import_dlib()

    def _initialize_models(self, frame: Frame) -> None:
        dlib = _import_dlib()
        x, y, w, h = pose_to_box(self._pose)
        self._dlib_tracker = dlib.correlation_tracker()
        self._dlib_tracker.start_track(frame.to_rgb().copy(), dlib.drectangle(x, y, x + w - 1, y + h - 1))

    def _track(self, frame: Frame) -> Estimate:
        ratio = self._dlib_tracker.update(frame.to_rgb().copy())
        position = self._dlib_tracker.get_position()
        box = Box(position.left(), position.top(), position.width(), position.height())
        ratio = ratio if ratio > 0 else 0.0  # NaN on a uniform frame
        return self._apply_library_result(box, ratio / _FULL_CONFIDENCE_RATIO, lost=ratio < _LOST_RATIO)


def _import_dlib() -> Any:
    try:
        import dlib
    except ModuleNotFoundError:
        raise MissingBaselineError("dlib is not installed: pip install dlib-bin") from None
    return dlib
