"""The cues derived from the tracker's box."""

import math

import cv2
import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.segmentation.maps import Cues, Extent, Map, blur_map, warp_map

_SHAPE_SIZE = 48
_SHAPE_RADIUS = 1.5  # in half sides of the box


class BoxPrior:
    """The object's mean shape relative to the box, and the mean overlap of box and mask."""

    def __init__(self, probability: Map, extent: Extent) -> None:
        self._shape = self._extract_shape(probability, extent)
        self._mean_overlap = 0.8

    def project_shape(self, extent: Extent) -> Map:
        """Return the mean shape for a box at `extent`."""
        return warp_map(
            self._shape, cv2.invertAffineTransform(_compute_shape_transform(extent)), extend=False
        )

    def predict_area(self, extent: Extent) -> float:
        """Return the area of the mean shape for a box at `extent`, in crop pixels."""
        return float(cv2.mean(self._shape)[0] * (2 * _SHAPE_RADIUS) ** 2 * extent.radius.prod())

    def compute_cues(self, extent: Extent, overlap: float, probability: Map) -> Cues:
        """Return the cues of a box at `extent`, which has `overlap` with the box of `probability`."""
        xs, ys = ((4 * (np.abs(values) - 1)).clip(-1, 1) for values in extent.normalize_coordinates())
        outside = np.maximum(np.maximum(xs, 0), ys[:, None])
        expected_area = self.predict_area(extent)
        area_ratio = min(max(math.log((cv2.sumElems(probability)[0] + 1) / (expected_area + 1)), -1), 1)
        reliability = self._mean_overlap**2 * min(4 * overlap, 1)
        return {
            "box_overlap": overlap,
            "box_reliability": reliability,
            "box_outside": overlap * outside,
            "box_outside_reliable": reliability * outside,
            "box_area_ratio": reliability * area_ratio,
        }

    def update(self, probability: Map, extent: Extent, overlap: float, rate: float) -> None:
        """Blend one frame into the means. The shape's rate is proportional to `overlap`."""
        self._mean_overlap += rate * (overlap - self._mean_overlap)
        self._shape = self._shape + rate * overlap * (self._extract_shape(probability, extent) - self._shape)

    @staticmethod
    def _extract_shape(probability: Map, extent: Extent) -> Array:
        size = (_SHAPE_SIZE, _SHAPE_SIZE)
        return warp_map(blur_map(probability, 3), _compute_shape_transform(extent), size, extend=False)


def _compute_shape_transform(extent: Extent) -> Array:
    """Return the transform from the shape's pixel indices to the crop's."""
    steps = extent.radius * (2 * _SHAPE_RADIUS / _SHAPE_SIZE)
    return np.column_stack([np.diag(steps), extent.center - steps * (_SHAPE_SIZE - 1) / 2])
