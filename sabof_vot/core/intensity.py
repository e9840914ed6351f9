"""Mapping of frames that are not uint8, such as thermal, depth and microscopy frames, to 8 bits."""

import math
from typing import NamedTuple

import numpy as np

from sabof_vot.core.geometry import Array, Box

_SAMPLES_PER_SIDE = 96
_OUTLIER_PERCENT = 1.0  # at each end of the histogram; excludes stuck pixels
_MIN_USED_FRACTION = 1 / 8  # of the previous range; if a frame spans less, the range is fitted again


class IntensityRange(NamedTuple):
    """The values from `low` to `low + width` map linearly to the 256 gray levels."""

    low: float
    width: float

    def map_to_uint8(self, pixels: Array) -> Array:
        """Return `pixels` as uint8. Values outside the range saturate, and NaN maps to 0."""
        with np.errstate(over="ignore", invalid="ignore"):
            levels = (pixels.astype(np.promote_types(pixels.dtype, np.float32)) - self.low) / self.width * 256
        return np.fmin(np.fmax(levels, 0), 255).astype(np.uint8)


def fit_intensity_range(
    pixels: Array, target_box: Box | None = None, previous_range: IntensityRange | None = None
) -> IntensityRange:
    """Return the range of values that a frame uses.

    The width is a power of two and the range starts at 0 where possible, so 8-bit data that was scaled to
    16 bits or to [0, 1] maps back exactly.

    Args:
        pixels: An integer or floating-point array of shape (H, W) or (H, W, C), without alpha.
        target_box: A region that must not saturate, even if it is a small part of the frame.
        previous_range: The previous frame's range. It is kept while it still fits the frame, because a
            range that changed in every frame would make a constant target flicker.
    """
    regions = [pixels]
    if target_box is not None:
        x, y, w, h = (max(math.floor(value), 0) for value in target_box)
        regions.append(pixels[y : y + h + 1, x : x + w + 1])
    samples = [values for values in map(_sample_valid_values, regions) if values.size]
    if not samples:
        return previous_range or IntensityRange(0.0, 1.0)
    lows, medians, highs = np.transpose([_compute_robust_statistics(values) for values in samples])
    low, high = float(lows.min()), float(highs.max())
    if previous_range is not None:
        positions = (medians - previous_range.low) / previous_range.width
        has_enough_contrast = high == low or high - low >= _MIN_USED_FRACTION * previous_range.width
        if has_enough_contrast and positions.min() >= 0 and positions.max() <= 1:
            return previous_range
    if high == low:  # a uniform or binary frame
        low, high = min(low, 0.0), max(high, 0.0)
    width = 2.0 ** math.ceil(math.log2(high - low))
    return IntensityRange(0.0 if low >= 0 and high <= width else low, width)


def _sample_valid_values(pixels: Array) -> Array:
    """Subsample `pixels`, without the no-data values: 0, NaN, infinity and the dtype's limits."""
    row_step, column_step = (side // _SAMPLES_PER_SIDE + 1 for side in pixels.shape[:2])
    values = pixels[::row_step, ::column_step].ravel()
    limits = np.finfo(values.dtype) if values.dtype.kind == "f" else np.iinfo(values.dtype)
    is_nonzero = np.isfinite(values) & (values != 0)
    is_valid = is_nonzero & (values > limits.min) & (values < limits.max)
    return values[is_valid if is_valid.any() else is_nonzero].astype(float)


def _compute_robust_statistics(values: Array) -> tuple[float, float, float]:
    """Return the minimum, median and maximum of `values`, without far outliers."""
    low, median, high = np.percentile(values, (_OUTLIER_PERCENT, 50, 100 - _OUTLIER_PERCENT))
    inliers = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
    return inliers.min(initial=low), median, inliers.max(initial=high)
