"""Dense optical flow between two crops, and its comparison with the background's motion."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.image_ops import downsample_2x
from sabof_vot.core.jit import jit_compile
from sabof_vot.segmentation.maps import CROP_SHAPE, Cues, Extent, Map, blur_map, compute_weighted_mean

_SAMPLE_STRIDE = 6
_FIT_ITERATIONS = 4


@dataclass(frozen=True)
class FlowConfig(ComponentConfig):
    patch_size: int = option(6, "side of DIS's patches, at half the crop's resolution", 4, 12)
    patch_stride: int = option(4, "distance between DIS's patches", 1, 4)
    descent_iterations: int = option(8, "gradient descent iterations per patch", 1, 50)


class FlowAnalysis(NamedTuple):
    """The background's flow as a 2x3 matrix of (x, y, 1), the object's mean flow, and the motion cues."""

    background_flow: Array
    object_flow: Array
    cues: Cues


def compute_flow(config: FlowConfig, gray: Array, previous_gray: Array) -> Array:
    """Return the offset from each pixel of `gray` to its position in `previous_gray`, float32 (S, S, 2)."""
    # Created in each call, because a stored estimator could not be pickled.
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1)
    estimator.setPatchSize(config.patch_size)
    estimator.setPatchStride(config.patch_stride)
    estimator.setGradientDescentIterations(config.descent_iterations)
    return estimator.calc(gray, previous_gray, None)  # type: ignore[call-overload]


def analyze_flow(flow: Array, probability: Map) -> FlowAnalysis:
    """Compare `flow` with affine motions of the background and of the object that `probability` marks."""
    object_weights = downsample_2x(probability)  # the resolution at which DIS works
    background_weights = np.maximum(1 - 5 * blur_map(object_weights, 5), 0)
    background_flow, object_flow = (
        fit_affine_flow(flow, background_weights),
        fit_affine_flow(flow, object_weights),
    )
    residual, object_residual = (
        np.log(_compute_residuals(flow, matrix) + 0.3) for matrix in (background_flow, object_flow)
    )
    mean_on_object = compute_weighted_mean(residual, object_weights)
    mean_on_background = compute_weighted_mean(residual, background_weights)
    separation = max(mean_on_object - mean_on_background, 0.0)
    cues: Cues = {
        "flow_ratio": cv2.resize(residual - object_residual, CROP_SHAPE),
        "flow_residual": cv2.resize(
            separation * np.tanh(residual - (mean_on_object + mean_on_background) / 2), CROP_SHAPE
        ),
    }
    return FlowAnalysis(background_flow, object_flow @ (*Extent.from_moments(probability).center, 1), cues)


@jit_compile
def fit_affine_flow(flow: Array, weights: Map) -> Array:
    """Return the 2x3 matrix that maps (x, y, 1) to `flow`, by iteratively reweighted least squares.

    `weights` has half the resolution of `flow`.
    """
    matrix = np.zeros((2, 3))
    for iteration in range(_FIT_ITERATIONS):
        moments = np.zeros((3, 5))  # the weighted sums of (1, x, y) times (1, x, y, u, v)
        for y in range(_SAMPLE_STRIDE // 2, len(flow), _SAMPLE_STRIDE):
            for x in range(_SAMPLE_STRIDE // 2, len(flow), _SAMPLE_STRIDE):
                u, v = np.float64(flow[y, x, 0]), np.float64(flow[y, x, 1])
                error_u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] - u
                error_v = matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] - v
                weight = (weights[y // 2, x // 2] + 1e-6) / (
                    0.25 + (error_u**2 + error_v**2 if iteration else 0.0)
                )
                terms = (1.0, float(x), float(y), u, v)
                for i in range(3):
                    for j in range(5):
                        moments[i, j] += weight * terms[i] * terms[j]
        mean_x, mean_y = moments[0, 1] / moments[0, 0], moments[0, 2] / moments[0, 0]
        for j in range(1, 5):  # center, so that rows 1 and 2 hold covariances
            moments[1, j] -= mean_x * moments[0, j]
            moments[2, j] -= mean_y * moments[0, j]
        xx, xy, yy = moments[1, 1] + moments[0, 0], moments[1, 2], moments[2, 2] + moments[0, 0]
        for axis in range(2):
            slope_x = (yy * moments[1, 3 + axis] - xy * moments[2, 3 + axis]) / (xx * yy - xy * xy)
            slope_y = (xx * moments[2, 3 + axis] - xy * moments[1, 3 + axis]) / (xx * yy - xy * xy)
            matrix[axis, 0], matrix[axis, 1] = slope_x, slope_y
            matrix[axis, 2] = moments[0, 3 + axis] / moments[0, 0] - slope_x * mean_x - slope_y * mean_y
    return matrix


@jit_compile
def transform_positions(flow: Array, transform: Array) -> tuple[Map, Map]:
    """Return the x and y to which `flow`, followed by a 2x3 scaling and translation, maps each pixel."""
    xs, ys = np.empty(flow.shape[:2], np.float32), np.empty(flow.shape[:2], np.float32)
    scale_x, shift_x = np.float32(transform[0, 0]), np.float32(transform[0, 2])
    scale_y, shift_y = np.float32(transform[1, 1]), np.float32(transform[1, 2])
    for y in range(len(flow)):
        for x in range(len(flow)):
            xs[y, x] = scale_x * (np.float32(x) + flow[y, x, 0]) + shift_x
            ys[y, x] = scale_y * (np.float32(y) + flow[y, x, 1]) + shift_y
    return xs, ys


@jit_compile
def _compute_residuals(flow: Array, matrix: Array) -> Array:
    """Return the distance between `flow` and the affine flow `matrix`, at every second row and column."""
    residuals = np.empty((len(flow) // 2, len(flow) // 2), np.float32)
    for row in range(len(residuals)):
        for column in range(len(residuals)):
            x, y = 2 * column, 2 * row
            error_u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] - flow[y, x, 0]
            error_v = matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] - flow[y, x, 1]
            residuals[row, column] = np.sqrt(np.float32(error_u**2 + error_v**2))
    return residuals
