"""Histograms of oriented gradients (Dalal and Triggs; Felzenszwalb et al.). OpenCV 5 has none."""

import math
from functools import lru_cache

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile, jit_compile_helper

HOG_CHANNELS = 31
_ORIENTATION_BINS = 18


def compute_orientation_histograms(image: Array, cell_size: int, bin_count: int) -> Array:
    """Return gradient magnitude by cell and bin, float32 (H // cell_size, bin_count, W // cell_size).

    `image` is uint8 (H, W). Each pixel contributes to its nearest orientation bin in [0, 2 pi), and
    bilinearly to its four nearest cells.
    """
    rows, columns = (side // cell_size for side in image.shape)
    cells = np.zeros((rows + 3, bin_count * (columns + 2)), np.float32)  # padded; the last row is a buffer
    buffer = np.zeros((3, image.shape[1]), np.float32)
    histograms = np.empty((rows, bin_count, columns), np.float32)
    _accumulate_orientations(
        np.ascontiguousarray(image),
        *_compute_cell_weights(max(rows, columns), cell_size),
        cell_size,
        cells,
        buffer,
        np.empty(image.shape[1], np.uint32),
        histograms,
    )
    return histograms


def compute_hog(image: Array, cell_size: int, energy_floor: float = 0.0) -> Array:
    """Return Felzenszwalb's 18 signed, 9 unsigned and 4 energy channels, float32 (31, rows, columns).

    `image` is uint8 (H, W). `energy_floor` times the image's mean energy is added to each block's energy,
    which attenuates low-contrast texture.
    """
    cells = compute_orientation_histograms(image, cell_size, _ORIENTATION_BINS)
    rows, _, columns = cells.shape
    energy, scales = np.zeros((2, rows + 1, columns + 2), np.float32)
    _compute_block_scales(cells, float(energy_floor), energy, scales)
    features = np.zeros((HOG_CHANNELS, rows, columns), np.float32)
    _normalize_blocks(cells, scales, energy[0], features)
    return features


@lru_cache(maxsize=64)
def _compute_cell_weights(cell_count: int, cell_size: int) -> tuple[Array, Array]:
    """Return the first of the two padded cells to which each pixel contributes, and the second's weight."""
    weights, indices = np.modf((np.arange(cell_count * cell_size) + 0.5) / cell_size + 0.5)
    return indices.astype(np.uint32), weights.astype(np.float32)


@jit_compile
def _accumulate_orientations(
    image: Array,
    first_cell: Array,
    to_next: Array,
    cell_size: int,
    cells: Array,
    buffer: Array,
    bin_offset: Array,
    histograms: Array,
) -> None:
    """Write `histograms`. `cells`, `buffer` and `bin_offset` are working memory."""
    rows, bin_count, columns = histograms.shape
    stride = columns + 2  # one padding cell on each side
    row_histograms, gradient_x, gradient_y, magnitude = cells[rows + 2], buffer[0], buffer[1], buffer[2]
    for y in range(rows * cell_size):
        _compute_row_gradients(image, y, gradient_x, gradient_y)
        _quantize_gradients(gradient_x, gradient_y, bin_count, stride, magnitude, bin_offset)
        for x in range(columns * cell_size):
            index, next_weight = np.uint64(bin_offset[x] + first_cell[x]), magnitude[x] * to_next[x]
            row_histograms[index] += magnitude[x] - next_weight
            row_histograms[index + np.uint64(1)] += next_weight
        upper_row = np.int64(first_cell[y])
        upper, lower, to_lower = cells[upper_row], cells[upper_row + 1], to_next[y]
        for i in range(len(row_histograms)):
            upper[i] += row_histograms[i] - row_histograms[i] * to_lower
            lower[i] += row_histograms[i] * to_lower
            row_histograms[i] = 0
    for row in range(rows):
        for bin_index in range(bin_count):
            source, target = cells[row + 1, bin_index * stride + 1 :], histograms[row, bin_index]
            for column in range(columns):
                target[column] = source[column]


@jit_compile_helper
def _compute_row_gradients(image: Array, y: int, gradient_x: Array, gradient_y: Array) -> None:
    """Write the central differences of row `y`, except for its first and last pixel."""
    height, width = image.shape
    left, right = image[y], image[y, 2:]
    above, below = image[max(y - 1, 0), 1:], image[min(y + 1, height - 1), 1:]
    inner_x, inner_y = gradient_x[1:], gradient_y[1:]
    for x in range(width - 2):
        inner_x[x] = np.float32(right[x]) - np.float32(left[x])
        inner_y[x] = np.float32(below[x]) - np.float32(above[x])


@jit_compile_helper
def _quantize_gradients(
    gradient_x: Array, gradient_y: Array, bin_count: int, stride: int, magnitude: Array, bin_offset: Array
) -> None:
    """Write each gradient's magnitude, and its orientation bin's offset in a row of histograms."""
    full_circle, epsilon = np.float32(bin_count), np.float32(1e-6)
    bins_per_radian = np.float32(bin_count / (2 * math.pi))
    for x in range(len(bin_offset)):
        abs_x, abs_y = abs(gradient_x[x]), abs(gradient_y[x])
        ratio = min(abs_x, abs_y) / (max(abs_x, abs_y) + epsilon)
        square = ratio * ratio
        # A polynomial arctangent, accurate to 0.04 degrees, which unlike libm's can be vectorized.
        angle = (
            bins_per_radian
            * ratio
            * (np.float32(0.995354) + square * (np.float32(-0.288679) + square * np.float32(0.079331)))
        )
        angle = full_circle * np.float32(0.25) - angle if abs_y > abs_x else angle
        angle = full_circle * np.float32(0.5) - angle if gradient_x[x] < 0 else angle
        angle = full_circle - angle if gradient_y[x] < 0 else angle
        nearest = np.floor(angle + np.float32(0.499))  # breaks ties independently of rounding
        nearest = np.float32(0) if nearest >= full_circle else nearest
        bin_offset[x] = np.int32(nearest * np.float32(stride))
        magnitude[x] = np.sqrt(abs_x * abs_x + abs_y * abs_y)


@jit_compile
def _normalize_blocks(cells: Array, scales: Array, unsigned: Array, features: Array) -> None:
    """Scale each cell by the energy of each of its four 2x2 blocks, clip at 0.2, and sum into `features`.

    `unsigned` is working memory for one row.
    """
    rows, bin_count, columns = cells.shape
    half = bin_count // 2
    clip, weight = np.float32(0.2), np.float32(0.5)
    for y in range(rows):
        a, b, c, d = scales[y], scales[y, 1:], scales[y + 1], scales[y + 1, 1:]
        for k in range(bin_count + half):
            if k >= bin_count:
                forward, backward = cells[y, k - bin_count], cells[y, k - bin_count + half]
                for x in range(columns):
                    unsigned[x] = forward[x] + backward[x]
            magnitudes, out = cells[y, k] if k < bin_count else unsigned, features[k, y]
            for x in range(columns):
                v = magnitudes[x]
                out[x] = weight * (
                    min(v * a[x], clip) + min(v * b[x], clip) + min(v * c[x], clip) + min(v * d[x], clip)
                )
            if k >= bin_count:
                for block in range(4):
                    scale, out = scales[y + block // 2, block % 2 :], features[bin_count + half + block, y]
                    for x in range(columns):
                        out[x] += np.float32(0.2357) * min(magnitudes[x] * scale[x], clip)


@jit_compile
def _compute_block_scales(cells: Array, energy_floor: float, energy: Array, scales: Array) -> None:
    """Write 1 / sqrt(energy) of every 2x2 block to `scales`. Border cells are replicated."""
    rows, bin_count, columns = cells.shape
    total = np.float32(0)
    for y in range(rows):
        inner = energy[y, 1:]
        for k in range(bin_count // 2):
            forward, backward = cells[y, k], cells[y, k + bin_count // 2]
            for x in range(columns):
                inner[x] += (forward[x] + backward[x]) * (forward[x] + backward[x])
        energy[y, 0], energy[y, -1] = energy[y, 1], energy[y, -2]
        for x in range(columns + 2):
            total += energy[y, x]
    floor = np.float32(1 + 4 * energy_floor * total / (rows * (columns + 2)))
    for y in range(rows + 1):
        above, below = energy[max(y - 1, 0)], energy[min(y, rows - 1)]
        for x in range(columns + 1):
            scales[y, x] = np.float32(1) / np.sqrt(above[x] + above[x + 1] + below[x] + below[x + 1] + floor)
