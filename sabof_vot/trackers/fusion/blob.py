"""The bounding box of the foreground map's main connected component.

The edge model moves an edge by a few percent per frame. On a clean background, this component follows a
target that turns or spreads within a few frames.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.components.box_sampling import sample_around_box
from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box

_TARGET_SAMPLES, _GRID_SAMPLES = 20, 72  # per target size, and per side of the grid around the box


@dataclass(frozen=True)
class BlobConfig(ComponentConfig):
    threshold: float = option(0.6, "foreground probability above which a pixel is in a blob", 0.05, 0.95)
    learning_rate: float = option(0.02, "update rate of the mean overlap and distinctness", 0, 1)
    min_overlap: float = option(
        0.34, "mean overlap with the box for a weight of 0; twice it gives 1", 0.01, 0.5
    )
    exponent: float = option(2.3, "power of the distinctness in the weight", 0.1, 10)
    area_rate: float = option(0.15, "update rate of the blob's mean area", 0, 1)
    growth_exponent: float = option(4.0, "decrease of the weight of a blob that exceeds that area", 0, 20)
    detection_threshold: float = option(0.5, "reliability at which a blob overrules a weak peak", 0, 1)
    min_area_ratio: float = option(0.75, "ratio to the previous blob's area that this also needs", 0, 1)


class Blob(NamedTuple):
    """The connected component that covers most of a box."""

    shifts: Array  # from the box's left, right, top and bottom edge to the blob's; outward, in box sides
    distinctness: float  # its fraction of all foreground; 0 if there is none, or it reaches the grid's border
    area: float  # in frame pixels


class BlobEstimator:
    """Trusts a blob that holds nearly all the foreground, if earlier blobs did and agreed with the box.

    Attributes:
        reliability: That of the latest recorded blob.
        box_weight: The reliability, reduced after a sudden growth, such as a merge with a neighbor.
    """

    def __init__(self, config: BlobConfig) -> None:
        self._config, self._previous_area, self.reliability, self.box_weight = config, 0.0, 0.0, 0.0
        self._mean_area = ExponentialMovingAverage(config.area_rate, 0.0)
        self._mean_overlap = ExponentialMovingAverage(config.learning_rate, 0.0)
        self._mean_distinctness = ExponentialMovingAverage(config.learning_rate, 0.0)

    def find_blob(self, foreground: Array, region: CropRegion, box: Box) -> Blob:
        """Return the blob under `box` in the probability map `foreground`, which covers `region`."""
        step = math.sqrt(box.w * box.h) / _TARGET_SAMPLES
        # A thin target that turns leaves its narrow region. A replicated border would extend its blob.
        grid = sample_around_box(foreground, region, box, (step, step), _GRID_SAMPLES, cv2.BORDER_CONSTANT)
        is_foreground = (grid > self._config.threshold).view(np.uint8)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(is_foreground, ltype=cv2.CV_16U)
        center, box_width, box_height = _GRID_SAMPLES / 2, box.w / step, box.h / step
        left, top = (max(int(center - side / 2), 0) for side in (box_width, box_height))
        areas = np.bincount(labels[top : _GRID_SAMPLES - top, left : _GRID_SAMPLES - left].ravel())[1:]
        if len(areas):
            x, y, width, height, area = stats[areas.argmax() + 1].tolist()
            if min(x, y) > 0 and max(x + width, y + height) < _GRID_SAMPLES:
                extents = np.array([center - x, x + width - center, center - y, y + height - center])
                shifts = extents / (box_width, box_width, box_height, box_height) - 0.5
                return Blob(shifts, area / cv2.countNonZero(is_foreground), area * step**2)
        return Blob(np.zeros(4), 0.0, 0.0)

    def compute_reliability(self, blob: Blob) -> float:
        """Return a weight from 0 to 1."""
        config = self._config
        agreement = min(max(self._mean_overlap.value / config.min_overlap - 1, 0), 1)
        return agreement * (blob.distinctness * self._mean_distinctness.value) ** config.exponent

    def is_target(self, blob: Blob) -> bool:
        """Return whether `blob` is reliable and has kept its area, which a partly occluded target has not."""
        smaller_area, larger_area = sorted((blob.area, self._previous_area))
        return (
            self.compute_reliability(blob) > self._config.detection_threshold
            and smaller_area > self._config.min_area_ratio * larger_area
        )

    def update(self, blob: Blob) -> None:
        """Record the blob of a frame in which the target is tracked."""
        left, right, top, bottom = blob.shifts.tolist()
        intersection = max(1 + min(left, 0) + min(right, 0), 0) * max(1 + min(top, 0) + min(bottom, 0), 0)
        overlap = intersection / ((1 + left + right) * (1 + top + bottom) + 1 - intersection)
        self._mean_overlap.update(overlap if blob.distinctness else 0.0)
        self._mean_distinctness.update(blob.distinctness)
        self._previous_area, self.reliability = blob.area, self.compute_reliability(blob)
        if blob.area:
            self._mean_area.update(blob.area)
        area_ratio = self._mean_area.value / max(blob.area, self._mean_area.value, 1e-9)
        self.box_weight = self.reliability * area_ratio**self._config.growth_exponent
