"""Rendering of estimates on a frame."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from sabof_vot.core.frame import Frame
from sabof_vot.core.image_ops import RgbImage
from sabof_vot.core.mask import Mask
from sabof_vot.core.tracker import Estimate

LOST_COLOR = (255, 40, 40)
OBJECT_COLORS = ((0, 230, 80), (0, 200, 255), (255, 220, 0), (200, 140, 255), (255, 255, 255))  # RGB, no red
_MASK_OPACITY = 0.4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def copy_as_rgb(image: Any) -> RgbImage:
    """Return a writable, contiguous RGB uint8 copy of any image that `Frame` accepts."""
    return np.array(Frame(image).to_rgb(), order="C")


def draw_estimates(rgb: RgbImage, estimates: Mapping[int, Estimate]) -> RgbImage:
    """Return a copy of `rgb` with each object's mask, box, id and confidence.

    The box and the label of a lost object are in `LOST_COLOR`.
    """
    canvas = copy_as_rgb(rgb)
    font_scale = max(min(canvas.shape[:2]) / 1000, 0.4)
    thickness = round(2 * font_scale)
    for object_id, estimate in estimates.items():
        if estimate.mask and estimate.mask.scores.size:
            _draw_mask(canvas, estimate.mask, _get_object_color(object_id), thickness)
    for object_id, estimate in estimates.items():
        color = LOST_COLOR if estimate.lost else _get_object_color(object_id)
        x, y, w, h = estimate.box
        cv2.rectangle(
            canvas, (round(x), round(y)), (round(x + w) - 1, round(y + h) - 1), color, thickness + 1
        )
        label = f"#{object_id} {estimate.confidence:.2f}" + (" lost" if estimate.lost else "")
        (width, height), descent = cv2.getTextSize(label, _FONT, font_scale, thickness)
        left = max(min(round(x), canvas.shape[1] - width), 0)
        top = max(min(round(y), canvas.shape[0]) - height - descent - thickness, 0)
        cv2.rectangle(canvas, (left, top), (left + width, top + height + descent), color, cv2.FILLED)
        text_origin = (left, top + height + thickness)
        cv2.putText(canvas, label, text_origin, _FONT, font_scale, (0, 0, 0), thickness, cv2.LINE_AA)
    return canvas


def _get_object_color(object_id: int) -> tuple[int, int, int]:
    return OBJECT_COLORS[object_id % len(OBJECT_COLORS)]


def _draw_mask(canvas: RgbImage, mask: Mask, color: tuple[int, int, int], thickness: int) -> None:
    crop = canvas[mask.slices]
    blend = np.column_stack([np.eye(3) * (1 - _MASK_OPACITY), np.multiply(color, _MASK_OPACITY)])
    cv2.copyTo(cv2.transform(crop, blend), mask.scores, crop)
    contours, _ = cv2.findContours(mask.scores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(crop, contours, -1, color, thickness)
