"""The mixin that adds the segmenter to a box tracker."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sabof_vot.core.config import Config
from sabof_vot.core.frame import Frame
from sabof_vot.core.mask import Mask
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.segmentation.segmenter import Segmenter, SegmenterConfig


@dataclass(frozen=True)
class MaskConfig(Config):
    """Adds the options `mask.*` to a box tracker's config."""

    mask: SegmenterConfig = SegmenterConfig()


class MaskTracker(Tracker[Any]):
    """Sets `Estimate.mask`. List it before a box tracker's class, and `MaskConfig` before its config.

    The segmenter does not affect the box tracker's state.
    """

    _segmenter: Segmenter
    _is_rotated_box: bool

    def init(self, frame: Any, box: Any = None, *, mask: Any = None, polygon: Any = None) -> None:
        """Start tracking, with the arguments and exceptions of `Tracker.init`.

        The object is segmented inside a `box`, or a `polygon` of four vertices. A `mask` or any other
        `polygon` is used as the first mask.
        """
        self._is_rotated_box = polygon is not None and np.size(polygon) == 8
        super().init(frame, box, mask=mask, polygon=polygon)

    def _initialize_from_region(self, frame: Frame, mask: Mask | None) -> None:
        super()._initialize_from_region(frame, mask)
        self._segmenter = Segmenter(
            self.config.mask,
            frame,
            self.initial_estimate.box if mask is None else mask,
            np.random.default_rng(self.config.seed),
            is_object_mask=mask is not None and not self._is_rotated_box,
        )
        self.initial_estimate = replace(self.initial_estimate, mask=self._segmenter.initial_mask)

    def _track(self, frame: Frame) -> Estimate:
        return self._segmenter.update(frame, super()._track(frame))  # type: ignore[safe-super]
