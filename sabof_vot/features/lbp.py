"""Local binary patterns (Ojala et al.) on a pixel's eight neighbors."""

import cv2
import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile

UNIFORM_BINS = 59
# (dy, dx) of each bit's neighbor, counterclockwise from the right, as in scikit-image.
NEIGHBOR_OFFSETS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def _build_uniform_table() -> Array:
    codes = np.arange(256, dtype=np.uint8)
    transitions = (codes ^ (codes >> 1 | codes << 7)).astype(np.uint8)
    is_uniform = np.unpackbits(transitions[:, None], axis=1).sum(axis=1) <= 2
    return np.where(is_uniform, np.cumsum(is_uniform) - 1, UNIFORM_BINS - 1).astype(np.uint8)


_UNIFORM_TABLE = _build_uniform_table()
_FOUR_NEIGHBOR_TABLE = np.array(
    [sum((code >> 2 * bit & 1) << bit for bit in range(4)) for code in range(256)], np.uint8
)


def compute_lbp_codes(gray: Array, radius: int = 1, margin: int = 0) -> Array:
    """Return uint8 (H, W) codes. A bit is set if its neighbor is at least `margin` gray levels brighter."""
    return _compare_neighbors(
        cv2.copyMakeBorder(gray, radius, radius, radius, radius, cv2.BORDER_REPLICATE), radius, margin
    )


def map_to_uniform_bins(codes: Array) -> Array:
    """Return each code's bin: 0 to 57 for the codes with at most two circular transitions, else 58."""
    return cv2.LUT(codes, _UNIFORM_TABLE)


def map_to_four_neighbor_bins(codes: Array) -> Array:
    """Return each code's bin, 0 to 15, from the bits of its four horizontal and vertical neighbors."""
    return cv2.LUT(codes, _FOUR_NEIGHBOR_TABLE)


@jit_compile
def _compare_neighbors(padded: Array, radius: int, margin: int) -> Array:
    height, width = padded.shape[0] - 2 * radius, padded.shape[1] - 2 * radius
    codes = np.zeros((height, width), np.uint8)
    for bit in range(8):
        dy, dx = NEIGHBOR_OFFSETS[bit]
        bit_mask, threshold = np.uint8(1 << bit), np.int16(margin)
        for y in range(height):
            centers, out = padded[y + radius, radius:], codes[y]
            neighbors = padded[y + radius * (1 + dy), radius * (1 + dx) :]
            for x in range(width):
                out[x] |= (
                    bit_mask
                    if np.int16(np.int16(neighbors[x]) - np.int16(centers[x])) >= threshold
                    else np.uint8(0)
                )
    return codes
