"""The base class of trackers from other libraries."""

import math

from sabof_vot.core.config import Config
from sabof_vot.core.geometry import Box, box_to_pose
from sabof_vot.core.tracker import Estimate, Tracker


class MissingBaselineError(ValueError):
    """A baseline's library or weights are missing. The message says how to get them."""


class Baseline(Tracker[Config]):
    """Another library's tracker. When it fails, the previous box is reported with `lost` set."""

    def _apply_library_result(self, box: Box | None, confidence: float, *, lost: bool = False) -> Estimate:
        """Move the pose to the library's `box`, and return the estimate. An invalid box is a failure."""
        if box is None or not all(map(math.isfinite, box)) or min(box.w, box.h) <= 0:
            return self._build_estimate(0.0, lost=True)
        self._pose = box_to_pose(box)
        return self._build_estimate(confidence, lost=lost)

    def _count_warm_up_frames(self) -> int:
        return 0
