"""Haar-like rectangle features (Viola and Jones), as maps."""

import cv2
import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile


def compute_haar_maps(gray: Array, side: int) -> Array:
    """Return four contrasts in the square of `side` pixels around each inner pixel corner.

    `gray` is uint8 (H, W), and `side` is a multiple of 4. The result is float32 (H - 1, W - 1, 4): right
    minus left, bottom minus top, one diagonal pair of quadrants minus the other, and center minus surround.
    """
    padding = side // 2 - 1
    return _compute_contrasts(
        cv2.integral(cv2.copyMakeBorder(gray, padding, padding, padding, padding, cv2.BORDER_REPLICATE)), side
    )


@jit_compile
def _compute_contrasts(integral: Array, side: int) -> Array:
    rows, columns = integral.shape[0] - side, integral.shape[1] - side
    half, quarter, scale = side // 2, side // 4, np.float32(1 / (255 * side * side))
    maps = np.empty((rows, columns, 4), np.float32)
    for y in range(rows):
        top, middle, bottom = integral[y], integral[y + half], integral[y + side]
        inner_top, inner_bottom = integral[y + quarter, quarter:], integral[y + half + quarter, quarter:]
        for x in range(columns):
            top_left = middle[x + half] - middle[x] - top[x + half] + top[x]
            top_right = middle[x + side] - middle[x + half] - top[x + side] + top[x + half]
            bottom_left = bottom[x + half] - bottom[x] - middle[x + half] + middle[x]
            bottom_right = bottom[x + side] - bottom[x + half] - middle[x + side] + middle[x + half]
            inner = inner_bottom[x + half] - inner_bottom[x] - inner_top[x + half] + inner_top[x]
            maps[y, x, 0] = scale * (top_right + bottom_right - top_left - bottom_left)
            maps[y, x, 1] = scale * (bottom_left + bottom_right - top_left - top_right)
            maps[y, x, 2] = scale * (top_right + bottom_left - top_left - bottom_right)
            maps[y, x, 3] = scale * (4 * inner - top_left - top_right - bottom_left - bottom_right) / 2
    return maps
