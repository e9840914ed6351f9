"""Image types and conversions that several modules use."""

from typing import TypeAlias

import cv2

from sabof_vot.core.geometry import Array

RgbImage: TypeAlias = Array  # uint8 (H, W, 3)
GrayImage: TypeAlias = Array  # uint8 (H, W)


def convert_to_gray(rgb: RgbImage) -> GrayImage:
    """Return the luma of `rgb`."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def downsample_2x(image: Array) -> Array:
    """Return the mean of each 2x2 block of `image`."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
