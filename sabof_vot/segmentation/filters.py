"""Edge-aware filters. Images are float32 (3, S, S), as from `convert_to_planes`."""

import cv2
import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile
from sabof_vot.segmentation.maps import Map

_CHROMA_GAIN = np.float32(2.5)
_MARGIN = 8  # the distance of the farthest neighbor
_COLOR_PRECISION = np.float32(1 / 12**2)


class DomainTransformFilter:
    """Smooths maps except across the edges of `planes`: the recursive filter of Gastal and Oliveira (2011).

    OpenCV has this filter only in its contrib build.
    """

    def __init__(self, planes: Array) -> None:
        self._vertical_edges, self._horizontal_edges = _compute_edges(planes)
        self._horizontal_edges = cv2.transpose(self._horizontal_edges)

    def smooth_map(self, values: Map, distance: float, contrast: float) -> Map:
        """Return `values` smoothed with a decay of 1/e per `distance` pixels or `contrast` levels."""
        feedback = np.exp(np.arange(256, dtype=np.float32) / -contrast - 1 / distance)
        vertical, horizontal = (
            cv2.LUT(edges, feedback) for edges in (self._vertical_edges, self._horizontal_edges)
        )
        for _ in range(2):
            values = _smooth_columns(cv2.transpose(values), horizontal)
            values = _smooth_columns(cv2.transpose(values), vertical)
        return values


def average_similar_neighbors(planes: Array, reference_image: Array, labels: Map) -> Map:
    """Return the mean of `labels` over 5x5 neighbors, weighted by their color's similarity to the pixel's.

    A neighbor's color is read from `reference_image`. The result tends to 0 where none is similar.
    """
    padded_image, padded_labels = (
        cv2.copyMakeBorder(image, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_REPLICATE)
        for image in (reference_image, labels)
    )
    return _average_similar_neighbors(planes, convert_to_planes(padded_image), padded_labels)


@jit_compile
def convert_to_planes(image: Array) -> Array:
    """Return a uint8 YCrCb image with alpha as float32 (3, H, W), with amplified chroma."""
    pixels = image.reshape(-1)
    planes = np.empty((3, len(pixels) // 4), np.float32)
    luma, red, blue = planes[0], planes[1], planes[2]
    for i in range(len(luma)):
        luma[i] = pixels[4 * i]
        red[i] = np.float32(pixels[4 * i + 1]) * _CHROMA_GAIN
        blue[i] = np.float32(pixels[4 * i + 2]) * _CHROMA_GAIN
    return planes.reshape(3, image.shape[0], image.shape[1])


@jit_compile
def _compute_edges(planes: Array) -> tuple[Array, Array]:
    """Return the L1 color distance to the next row and to the next column, as uint8."""
    size = planes.shape[1]
    vertical, horizontal = np.empty((size - 1, size), np.uint8), np.empty((size, size - 1), np.uint8)
    a, b, c, limit = planes[0], planes[1], planes[2], np.float32(255)
    for y in range(size - 1):
        for x in range(size):
            distance = abs(a[y + 1, x] - a[y, x]) + abs(b[y + 1, x] - b[y, x]) + abs(c[y + 1, x] - c[y, x])
            vertical[y, x] = np.int32(min(distance, limit))
    for y in range(size):
        for x in range(size - 1):
            distance = abs(a[y, x + 1] - a[y, x]) + abs(b[y, x + 1] - b[y, x]) + abs(c[y, x + 1] - c[y, x])
            horizontal[y, x] = np.int32(min(distance, limit))
    return vertical, horizontal


@jit_compile
def _smooth_columns(values: Array, feedback: Array) -> Array:
    for row in range(1, len(values)):
        current, previous, weights = values[row], values[row - 1], feedback[row - 1]
        for column in range(len(current)):
            current[column] += weights[column] * (previous[column] - current[column])
    for row in range(len(values) - 2, -1, -1):
        current, previous, weights = values[row], values[row + 1], feedback[row]
        for column in range(len(current)):
            current[column] += weights[column] * (previous[column] - current[column])
    return values


@jit_compile
def _average_similar_neighbors(planes: Array, padded: Array, padded_labels: Array) -> Array:
    size, one, step = planes.shape[1], np.float32(1), _MARGIN // 2
    sums, totals = np.zeros((size, size), np.float32), np.full((size, size), 0.02, np.float32)
    for row in range(size):
        luma, red, blue = planes[0, row], planes[1, row], planes[2, row]
        row_sums, row_totals = sums[row], totals[row]
        for y in range(row, row + 5 * step, step):
            for x in range(0, 5 * step, step):
                other_luma, other_red = padded[0, y, x:], padded[1, y, x:]
                other_blue, labels = padded[2, y, x:], padded_labels[y, x:]
                for i in range(size):
                    a, b, c = luma[i] - other_luma[i], red[i] - other_red[i], blue[i] - other_blue[i]
                    weight = one / (one + _COLOR_PRECISION * (a * a + b * b + c * c))
                    row_sums[i] += weight * weight * labels[i]
                    row_totals[i] += weight * weight
    return sums / totals
