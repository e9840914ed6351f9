"""Sampling of feature maps on a regular grid inside each of many poses."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile, jit_compile_helper

_MAX_OPENCV_CHANNELS = 128  # per image, in OpenCV 5


class GridFeature(NamedTuple):
    """A feature map, and the grid on which a pose's feature vector is sampled from it."""

    maps: Array
    grid_size: int
    apply_sqrt: bool = False  # the Hellinger mapping, so that a histogram's largest bins do not dominate

    @property
    def length(self) -> int:
        """The number of values per pose."""
        return int(self.grid_size**2 * self.maps[0, 0].size)


def apply_box_filter(maps: Array, width: float, height: float) -> Array:
    """Return the local mean of float32 `maps` over `width` x `height` pixels, which may be fractional."""
    if maps.ndim == 3 and maps.shape[2] > _MAX_OPENCV_CHANNELS:
        return np.dstack([apply_box_filter(half, width, height) for half in np.array_split(maps, 2, axis=2)])
    return cv2.sepFilter2D(maps, -1, _build_box_kernel(width), _build_box_kernel(height)).reshape(maps.shape)


@lru_cache(maxsize=256)
def _build_box_kernel(length: float) -> Array:
    radius = math.ceil(length / 2 - 0.5)
    coefficients = np.clip(length / 2 + 0.5 - np.abs(np.arange(-radius, radius + 1)), 0, 1)
    return (coefficients / coefficients.sum()).astype(np.float32)


def describe_poses(
    features: Sequence[GridFeature], region: CropRegion, poses: Array, *, subtract_mean: bool = True
) -> Array:
    """Return each pose's concatenated features, float32 (N, D). Each feature has unit length.

    The maps of `features` span `region`. With `subtract_mean`, each feature also has zero mean.
    """
    lengths = [feature.length for feature in features]
    vectors = np.empty((len(poses), sum(lengths)), np.float32)
    for index, (maps, grid_size, apply_sqrt) in enumerate(features):
        _normalize_rows(
            sample_grids(maps, region, poses, grid_size),
            apply_sqrt,
            subtract_mean,
            vectors,
            sum(lengths[:index]),
        )
    return vectors


def sample_grids(maps: Array, region: CropRegion, poses: Array, grid_size: int) -> Array:
    """Return bilinear samples at the centers of `grid_size` x `grid_size` cells in each pose.

    `maps` is float32 (H, W) or (H, W, C), at least 2x2, and spans `region` at any resolution.
    The result is float32 (N, grid_size * grid_size * C), channels last. The border is replicated.
    """
    rows, columns = maps.shape[:2]
    scale_x, scale_y = columns / (region.columns * region.step_x), rows / (region.rows * region.step_y)
    map_geometry = np.array([region.x, region.y, scale_x, scale_y, region.angle], float)
    return _sample_poses(
        maps.reshape(rows, columns, -1), map_geometry, np.ascontiguousarray(poses).reshape(-1, 6), grid_size
    )


@jit_compile
def _sample_poses(maps: Array, map_geometry: Array, poses: Array, grid_size: int) -> Array:
    rows, columns, channels = maps.shape
    point_count = grid_size * grid_size
    grid_x = ((np.arange(point_count) % grid_size + 0.5) / grid_size - 0.5).astype(np.float32)
    grid_y = ((np.arange(point_count) // grid_size + 0.5) / grid_size - 0.5).astype(np.float32)
    corner_indices = np.empty(point_count, np.uint32)
    fractions = np.empty((2, point_count), np.float32)
    neighbors = np.empty((4, point_count), np.float32)
    samples = np.empty((len(poses), point_count * channels), np.float32)
    for n in range(len(poses)):
        _locate_grid_points(poses[n], map_geometry, rows, columns, grid_x, grid_y, corner_indices, fractions)
        if channels == 1:
            _interpolate_single_channel(
                maps.ravel(), columns, corner_indices, fractions, neighbors, samples[n]
            )
        else:
            _interpolate_channels(maps.ravel(), columns, channels, corner_indices, fractions, samples[n])
    return samples


@jit_compile_helper
def _locate_grid_points(
    pose: Array,
    map_geometry: Array,
    rows: int,
    columns: int,
    grid_x: Array,
    grid_y: Array,
    corner_indices: Array,
    fractions: Array,
) -> None:
    """Write each point's top-left map index to `corner_indices`, and its subpixel offset to `fractions`."""
    x, y, scale_x, scale_y, angle = (
        map_geometry[0],
        map_geometry[1],
        map_geometry[2],
        map_geometry[3],
        map_geometry[4],
    )
    cos, sin = math.cos(angle), math.sin(angle)
    center_x = np.float32((cos * (pose[0] - x) + sin * (pose[1] - y)) * scale_x + (columns - 1) / 2)
    center_y = np.float32((cos * (pose[1] - y) - sin * (pose[0] - x)) * scale_y + (rows - 1) / 2)
    cos, sin, skew = math.cos(pose[4] - angle), math.sin(pose[4] - angle), pose[5]
    xx, xy = np.float32(cos * pose[2] * scale_x), np.float32((skew * cos - sin) * pose[3] * scale_x)
    yx, yy = np.float32(sin * pose[2] * scale_y), np.float32((skew * sin + cos) * pose[3] * scale_y)
    zero, last_x, last_y = np.float32(0), np.float32(columns - 1.001), np.float32(rows - 1.001)
    for p in range(len(corner_indices)):
        map_x = min(max(center_x + xx * grid_x[p] + xy * grid_y[p], zero), last_x)
        map_y = min(max(center_y + yx * grid_x[p] + yy * grid_y[p], zero), last_y)
        left, top = np.floor(map_x), np.floor(map_y)
        fractions[0, p] = map_x - left
        fractions[1, p] = map_y - top
        corner_indices[p] = np.int32(top * np.float32(columns) + left)


@jit_compile_helper
def _interpolate_single_channel(
    flat_maps: Array, columns: int, corner_indices: Array, fractions: Array, neighbors: Array, out: Array
) -> None:
    # A separate gather loop lets the interpolation loop be vectorized.
    one, row_stride = np.uint64(1), np.uint64(columns)
    for p in range(len(corner_indices)):
        source = np.uint64(corner_indices[p])
        neighbors[0, p], neighbors[1, p], neighbors[2, p], neighbors[3, p] = (
            flat_maps[source],
            flat_maps[source + one],
            flat_maps[source + row_stride],
            flat_maps[source + row_stride + one],
        )
    for p in range(len(corner_indices)):
        upper = neighbors[0, p] + fractions[0, p] * (neighbors[1, p] - neighbors[0, p])
        lower = neighbors[2, p] + fractions[0, p] * (neighbors[3, p] - neighbors[2, p])
        out[p] = upper + fractions[1, p] * (lower - upper)


@jit_compile_helper
def _interpolate_channels(
    flat_maps: Array, columns: int, channels: int, corner_indices: Array, fractions: Array, out: Array
) -> None:
    # Unsigned indices remove numba's negative-index check, which prevents vectorization.
    pixel_stride, row_stride = np.uint64(channels), np.uint64(columns * channels)
    for p in range(len(corner_indices)):
        source, destination = np.uint64(corner_indices[p]) * pixel_stride, np.uint64(p) * pixel_stride
        fraction_x, fraction_y = fractions[0, p], fractions[1, p]
        for c in range(pixel_stride):
            upper = flat_maps[source + c] + fraction_x * (
                flat_maps[source + pixel_stride + c] - flat_maps[source + c]
            )
            lower = flat_maps[source + row_stride + c] + fraction_x * (
                flat_maps[source + row_stride + pixel_stride + c] - flat_maps[source + row_stride + c]
            )
            out[destination + c] = upper + fraction_y * (lower - upper)


@jit_compile
def _normalize_rows(
    samples: Array, apply_sqrt: bool, subtract_mean: bool, vectors: Array, start: int
) -> None:
    for n in range(len(samples)):
        row, out = samples[n], vectors[n, start:]
        if apply_sqrt:
            for i in range(len(row)):
                row[i] = np.sqrt(abs(row[i]))
        total, energy = np.float32(0), np.float32(1e-6)
        for i in range(len(row)):
            total += row[i]
        mean = total / np.float32(len(row)) if subtract_mean else np.float32(0)
        for i in range(len(row)):
            energy += (row[i] - mean) * (row[i] - mean)
        scale = np.float32(1) / np.sqrt(energy)
        for i in range(len(row)):
            out[i] = (row[i] - mean) * scale
