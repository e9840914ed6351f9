"""Color quantization."""

from functools import cache

import cv2
import numpy as np

from sabof_vot.core.geometry import Array


def quantize_hsv(rgb: Array, hue_bins: int, saturation_bins: int, value_bins: int) -> Array:
    """Return each pixel's bin, uint8 (H, W), in a uniform partition of HSV space into at most 256 bins.

    `rgb` is uint8 (H, W, 3). Gray pixels have hue and saturation 0, so they occupy only `value_bins` bins.
    """
    offsets = cv2.LUT(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), _build_bin_table(hue_bins, saturation_bins, value_bins)
    )
    return offsets[..., 0] + offsets[..., 1] + offsets[..., 2]


@cache
def _build_bin_table(hue_bins: int, saturation_bins: int, value_bins: int) -> Array:
    levels = np.arange(256)[:, None] * (hue_bins, saturation_bins, value_bins) // 256
    return (levels * (saturation_bins * value_bins, value_bins, 1)).astype(np.uint8)[None]
