"""DAVIS's region similarity J and boundary accuracy F (Perazzi et al., CVPR 2016)."""

import math

import cv2
import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.mask import Mask

_BOUNDARY_TOLERANCE = 0.008  # of the frame's diagonal


def score_mask(mask: Mask, true_mask: Mask) -> tuple[float, float]:
    """Return J and F. Both are 1 for two empty masks."""
    if not (mask.scores.size or true_mask.scores.size):
        return 1.0, 1.0
    pixels, true_pixels = _crop_to_common_region(mask, true_mask)
    overlap = np.count_nonzero(pixels & true_pixels) / np.count_nonzero(pixels | true_pixels)
    boundary, true_boundary = _find_boundary(pixels), _find_boundary(true_pixels)
    if not (boundary.any() and true_boundary.any()):  # an empty mask, or one that fills the frame
        return overlap, float(boundary.any() == true_boundary.any())
    tolerance = math.ceil(_BOUNDARY_TOLERANCE * math.hypot(*mask.frame_size))
    precision = _compute_matched_fraction(boundary, true_boundary, tolerance)
    recall = _compute_matched_fraction(true_boundary, boundary, tolerance)
    return overlap, 2 * precision * recall / (precision + recall) if precision else 0.0


def _crop_to_common_region(*masks: Mask) -> list[Array]:
    """Return the pixels in the box of all `masks`, with a border of one pixel where the frame has it."""
    boxes = np.array([mask.box for mask in masks if mask.scores.size], int)
    left, top = np.maximum(boxes[:, :2].min(axis=0) - 1, 0)
    right, bottom = (boxes[:, :2] + boxes[:, 2:]).max(axis=0) + 1
    return [mask.to_array()[top:bottom, left:right] for mask in masks]


def _find_boundary(pixels: Array) -> Array:
    """Return the pixels that differ from their right, lower or lower right neighbor."""
    padded = np.pad(pixels, (0, 1), "edge")
    return (pixels != padded[:-1, 1:]) | (pixels != padded[1:, :-1]) | (pixels != padded[1:, 1:])


def _compute_matched_fraction(boundary: Array, other_boundary: Array, tolerance: int) -> float:
    distances = cv2.distanceTransform((~other_boundary).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return float(np.mean(distances[boundary] <= tolerance + 1e-3))
