"""Object and background histograms of soft-assigned codewords, globally and in a grid of cells."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.components.codebook import Codebook
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile
from sabof_vot.segmentation.maps import CROP_SHAPE, Extent, Map

_GRID_SIZE = 10
_GRID_RADIUS = 1.5  # in object radii
_GRID_KERNEL = cv2.sepFilter2D(  # as a matrix, which smooths the cells along one axis
    np.eye(_GRID_SIZE, dtype=np.float32),
    -1,
    np.array([0.19, 0.62, 0.19]),
    np.ones(1),
    borderType=cv2.BORDER_REFLECT,
)
_TRAINING_STRIDE = 23  # coprime with the crop's side, so that the samples cover all columns


@dataclass(frozen=True)
class AppearanceConfig(ComponentConfig):
    words: int = option(48, "codewords for a pixel's color and texture", 2, 128)
    sigma: float = option(14.0, "sigma of the soft assignment, in gray levels", 1, 100)
    texture_gain: float = option(6.0, "weight of the local contrast in a pixel's descriptor", 0, 50)
    word_rate: float = option(0.25, "rate at which codewords move to their cluster means", 0, 1)
    learning_rate: float = option(0.2, "update rate of the running histograms", 0, 1)


class Assignment(NamedTuple):
    """The soft assignment of a crop's S x S pixels to their two nearest codewords."""

    descriptors: Array  # (4, S, S): Y, Cr, Cb and local contrast
    indices: Array  # (2, S, S)
    weights: Array  # (S, S), of the nearest codeword; the second has the remainder


class AppearanceModel:
    """Histograms of the first frame, and their running means. The grid moves and scales with the object."""

    def __init__(self, config: AppearanceConfig, planes: Array, rng: np.random.Generator) -> None:
        self._config = config
        samples = _sample_descriptors(self._compute_descriptors(planes))
        self._codebook = Codebook.from_descriptors(samples, config.words, rng)
        self._histograms = np.zeros((_GRID_SIZE, _GRID_SIZE, config.words, 2), np.float32)
        self._local_log_odds = np.zeros_like(self._histograms)  # of the first and of the running histograms
        self._global_log_odds = np.zeros(config.words, np.float32)

    def assign_pixels(self, planes: Array) -> Assignment:
        """Soft-assign every pixel to its nearest codewords."""
        descriptors = self._compute_descriptors(planes)
        precision = np.float32(1 / self._config.sigma**2)
        return Assignment(descriptors, *_assign_two_nearest(descriptors, self._codebook.codewords, precision))

    def reset_histograms(self, assignment: Assignment, probability: Map) -> None:
        """Replace all histograms by those of one frame."""
        self._set_histograms(self._count_codewords(assignment, probability))
        self._local_log_odds[..., 0] = self._local_log_odds[..., 1]

    def update(self, assignment: Assignment, probability: Map) -> None:
        """Blend one frame into the running histograms and the codewords."""
        rate, counts = self._config.learning_rate, self._count_codewords(assignment, probability)
        self._set_histograms((1 - rate) * self._histograms + rate * counts)
        self._codebook.update_means(_sample_descriptors(assignment.descriptors), self._config.word_rate)

    def compute_log_odds(self, assignment: Assignment, extent: Extent) -> dict[str, Map]:
        """Return each pixel's log odds under each set of histograms, for an object at `extent`."""
        log_odds = _interpolate_log_odds(
            self._local_log_odds,
            self._global_log_odds,
            assignment.indices,
            assignment.weights,
            *_locate_cells(extent),
        )
        return {"first_local": log_odds[0], "running_local": log_odds[1], "running_global": log_odds[2]}

    def _set_histograms(self, histograms: Array) -> None:
        self._histograms = histograms
        self._local_log_odds[..., 1] = _compute_log_odds(histograms, 0.3)
        self._global_log_odds = _compute_log_odds(histograms.sum(axis=(0, 1)), 3.0)

    def _compute_descriptors(self, planes: Array) -> Array:
        contrast = cv2.blur(cv2.absdiff(planes[0], cv2.blur(planes[0], (5, 5))), (5, 5))
        return np.array([*planes, self._config.texture_gain * np.sqrt(np.abs(contrast))])

    def _count_codewords(self, assignment: Assignment, probability: Map) -> Array:
        histograms = np.zeros_like(self._histograms)
        cells = _locate_cells(Extent.from_moments(probability))
        _accumulate_counts(histograms, assignment.indices, assignment.weights, probability, *cells)
        rows = (_GRID_KERNEL @ histograms.reshape(_GRID_SIZE, -1)).reshape(_GRID_SIZE, _GRID_SIZE, -1)
        return (_GRID_KERNEL @ rows).reshape(histograms.shape)


def _sample_descriptors(descriptors: Array) -> Array:
    return np.ascontiguousarray(descriptors.reshape(len(descriptors), -1).T[::_TRAINING_STRIDE])


def _compute_log_odds(histograms: Array, prior_count: float) -> Array:
    return np.log((histograms[..., 0] + prior_count) / (histograms[..., 1] + prior_count))


def _locate_cells(extent: Extent) -> list[Array]:
    """Return the grid coordinate of each column and each row."""
    return [
        np.clip((values / _GRID_RADIUS + 1) * ((_GRID_SIZE - 1) / 2), 0, _GRID_SIZE - 1.001)
        for values in extent.normalize_coordinates()
    ]


@jit_compile
def _assign_two_nearest(descriptors: Array, codewords: Array, precision: np.float32) -> tuple[Array, Array]:
    """Return the indices, (2, S, S), and the nearest codeword's normalized Gaussian weight, (S, S).

    `Codebook.find_nearest` is four times slower here, because its distance matrix exceeds the cache.
    """
    size = descriptors.shape[1]
    indices, weights = np.empty((2, size, size), np.uint8), np.empty((size, size), np.float32)
    first, second = np.empty(size, np.int32), np.empty(size, np.int32)  # distance * 256 + index
    for row in range(size):
        a, b, c, d = descriptors[0, row], descriptors[1, row], descriptors[2, row], descriptors[3, row]
        first[:] = second[:] = 2**31 - 1
        for word in range(len(codewords)):
            e, f, g, h = codewords[word, 0], codewords[word, 1], codewords[word, 2], codewords[word, 3]
            for i in range(size):
                distance = (a[i] - e) ** 2 + (b[i] - f) ** 2 + (c[i] - g) ** 2 + (d[i] - h) ** 2
                key = np.int32(np.int32(distance) << 8 | word)
                second[i] = min(second[i], max(first[i], key))
                first[i] = min(first[i], key)
        for i in range(size):
            indices[0, row, i], indices[1, row, i] = first[i] & 255, second[i] & 255
            gap = np.float32((second[i] >> 8) - (first[i] >> 8)) * precision
            ratio = np.float32(1) + gap + np.float32(0.5) * gap * gap  # approximates exp(gap)
            weights[row, i] = ratio / (ratio + np.float32(1))
    return indices, weights


@jit_compile
def _accumulate_counts(
    histograms: Array, indices: Array, weights: Map, probability: Map, xs: Array, ys: Array
) -> None:
    """Add the pixels of a checkerboard pattern, with doubled weights, to `histograms`."""
    for row in range(len(ys)):
        cells = histograms[int(ys[row] + 0.5)]
        for column in range(row % 2, len(xs), 2):
            cell, weight = np.uintp(xs[column] + 0.5), 2 * weights[row, column]
            for rank in range(2):
                word = indices[rank, row, column]
                cells[cell, word, 0] += weight * probability[row, column]
                cells[cell, word, 1] += weight - weight * probability[row, column]
                weight = 2 - weight


@jit_compile
def _interpolate_log_odds(
    tables: Array, global_log_odds: Array, indices: Array, weights: Map, xs: Array, ys: Array
) -> Array:
    """Return (3, S, S): the two local `tables`, (rows, columns, codewords, 2), and the global log odds."""
    values = np.empty((3, *CROP_SHAPE), np.float32)
    cells = np.empty(tables.shape[1:], np.float32)
    flat_cells = cells.reshape(-1)
    for row in range(len(ys)):
        top = int(ys[row])
        above, below = tables[top].reshape(-1), tables[top + 1].reshape(-1)
        fraction = np.float32(ys[row] - top)
        for i in range(len(flat_cells)):
            flat_cells[i] = above[i] + fraction * (below[i] - above[i])
        for column in range(len(xs)):
            left = np.uintp(xs[column])
            right, fraction = left + np.uintp(1), xs[column] - np.float32(left)
            first, second, weight = indices[0, row, column], indices[1, row, column], weights[row, column]
            values[2, row, column] = global_log_odds[second] + weight * (
                global_log_odds[first] - global_log_odds[second]
            )
            for table in range(2):
                a, b = cells[left, second, table], cells[right, second, table]
                a += weight * (cells[left, first, table] - a)
                b += weight * (cells[right, first, table] - b)
                values[table, row, column] = a + fraction * (b - a)
    return values
