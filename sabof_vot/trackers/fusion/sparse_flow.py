"""The target's zoom between consecutive frames, from Lucas-Kanade flow on a grid of points.

Flow needs no appearance model, so it follows a target that approaches and deforms at once. Its errors
accumulate, so it only predicts the size, which the scale search then corrects.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box
from sabof_vot.core.jit import jit_compile
from sabof_vot.trackers.fusion.detection import CueMaps

_GRID_SIZE, _WINDOW_SIZE = 6, 8  # points per box side; pixels per side of a point's window
_GRID_OFFSETS = (np.arange(_GRID_SIZE) + 0.5) / _GRID_SIZE - 0.5  # in box sides
_POINTS = np.array([(x, y, 1.0) for y in _GRID_OFFSETS for x in _GRID_OFFSETS])
_GRID_POINTS = _POINTS[None, :, :2].astype(np.float32)
_TERMINATION_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05)
_FIT_ITERATIONS = 5
_INITIAL_DISTANCE_FACTOR = 3  # the fit anneals from this multiple of `inlier_distance`


@dataclass(frozen=True)
class FlowConfig(ComponentConfig):
    zoom_gain: float = option(1.69, "factor of the estimated zoom", 0, 4)
    zoom_rate: float = option(0.52, "update rate of the stretch along each axis", 0, 1)
    zoom_dead_zone: float = option(0.0066, "zoom per frame that is attributed to noise", 0, 1)
    inlier_distance: float = option(0.019, "residual at which a point has half weight, in box sides", 1e-3, 1)
    ridge: float = option(0.0091, "regularization of the affine fit", 1e-4, 1)


class SparseFlowEstimator:
    """Fits an affine motion to the flow inside the previous frame's box."""

    def __init__(self, config: FlowConfig) -> None:
        self._config, self._mean_stretch = config, np.zeros(2)

    def estimate_log_zoom(
        self, previous_maps: CueMaps, maps: CueMaps, previous_box: Box, shift: Array
    ) -> float:
        """Return the log zoom of a target that has moved by about `shift` pixels.

        A target that turns out of the image plane stretches along one axis only, which is not a zoom.
        """
        config, affine = self._config, np.zeros((3, 2))
        flow, is_found = _compute_flow(previous_maps, maps, previous_box, shift)
        _fit_affine(_POINTS, flow, is_found, config.inlier_distance, config.ridge, affine)
        self._mean_stretch += config.zoom_rate * (affine.diagonal() - self._mean_stretch)
        stretch_x, stretch_y = self._mean_stretch.tolist()
        zoom = max(min(abs(stretch_x), abs(stretch_y)) - config.zoom_dead_zone, 0.0)
        return config.zoom_gain * math.copysign(zoom, stretch_x) if stretch_x * stretch_y > 0 else 0.0


def _compute_flow(previous_maps: CueMaps, maps: CueMaps, box: Box, shift: Array) -> tuple[Array, Array]:
    """Return each point's flow relative to `shift`, in box sides, and whether it is valid."""
    (x, y, w, h), (dx, dy) = box, shift.tolist()
    to_previous, to_current = (
        CropRegion(left + w / 2, top + h / 2, w, h, 0.0, 1, 1).compute_transform_to(
            region.scale_resolution(2)
        )
        for left, top, region in ((x, y, previous_maps.region), (x + dx, y + dy, maps.region))
    )
    predicted_points = cv2.transform(_GRID_POINTS, to_current)
    points, is_found, _ = cv2.calcOpticalFlowPyrLK(
        previous_maps.full_gray,
        maps.full_gray,
        cv2.transform(_GRID_POINTS, to_previous),
        predicted_points.copy(),
        winSize=(_WINDOW_SIZE, _WINDOW_SIZE),
        maxLevel=1,
        criteria=_TERMINATION_CRITERIA,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return cv2.transform(points - predicted_points, cv2.invertAffineTransform(to_current)[:, :2])[0], is_found


@jit_compile
def _fit_affine(
    points: Array, residuals: Array, is_found: Array, inlier_distance: float, ridge: float, affine: Array
) -> None:
    """Add to `affine` (3, 2) the robust fit of `residuals` (N, 2), and subtract that fit from them.

    This is coordinate descent with Cauchy weights. It converges quickly, as the grid's axes are orthogonal.
    """
    for iteration in range(_FIT_ITERATIONS):
        distance = inlier_distance * max(_INITIAL_DISTANCE_FACTOR / (iteration + 1), 1.0)
        for term in range(2, -1, -1):
            power, sum_x, sum_y = ridge, -ridge * affine[term, 0], -ridge * affine[term, 1]
            for n in range(len(points)):
                x, y, basis = residuals[n, 0], residuals[n, 1], points[n, term]
                weight = basis * is_found[n, 0] / len(points) / (1 + (x * x + y * y) / (distance * distance))
                power, sum_x, sum_y = power + weight * basis, sum_x + weight * x, sum_y + weight * y
            affine[term, 0] += sum_x / power
            affine[term, 1] += sum_y / power
            for n in range(len(points)):
                residuals[n, 0] -= points[n, term] * sum_x / power
                residuals[n, 1] -= points[n, term] * sum_y / power
