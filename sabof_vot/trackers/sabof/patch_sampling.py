"""Positions of SABoF's circular patches (Ren et al., sections 4.2 and 4.3).

Positions are (x, y) in crop pixels. A rectangle is center x, center y, width, height and angle.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile


def predict_size(size_history: Sequence[Array]) -> Array:
    """Eq. 4: return the next width and height, from those of the last N_R frames, oldest first."""
    count = len(size_history)
    return np.maximum(size_history[-1] + (size_history[-1] - size_history[0]) * count / (count - 1), 1.0)


def compute_patch_radius(size: Array, patch_count: int) -> float:
    """Eq. 5: return the radius at which `patch_count` patches have the area of a target of `size`."""
    return math.sqrt(size[0] * size[1] / (math.pi * patch_count))


def compute_sampling_radius(center: Array, rectangles: Array) -> float:
    """Eq. 9: return the radius around `center` (x, y) within which the shared patches are sampled."""
    max_shift = abs(rectangles[:, :2] - center).max(axis=0)
    return float((max_shift + rectangles[:, 2:4].max(axis=0) / 2).max())


def count_shared_patches(sampling_radius: float, patch_radius: float) -> int:
    """Eq. 10 and 11: return the number of shared patches that gives each candidate about N_P."""
    return math.ceil((sampling_radius / patch_radius) ** 2)


def sample_inside_patches(rectangle: Array, radius: float, count: int, rng: np.random.Generator) -> Array:
    """Return the centers (count, 2) of random patches of `radius` inside `rectangle`."""
    return select_candidate_patches(np.empty((0, 2)), rectangle[None], radius, count, rng, True)[0]


def sample_outside_patches(
    rectangle: Array, radius: float, count: int, ring_width: float, rng: np.random.Generator
) -> Array:
    """Return the centers of random patches in a ring around `rectangle`, `ring_width` half-sides wide."""
    x, y, width, height, angle = rectangle
    unit_x, unit_y = rng.uniform(-1, 1, (2, count))
    distances = 1 + ring_width * rng.random(count)
    stretch = distances / np.maximum(np.maximum(abs(unit_x), abs(unit_y)), 1e-9)
    points = (unit_x * (width / 2 + radius) + 1j * unit_y * (height / 2 + radius)) * stretch
    points = points * np.exp(1j * angle) + complex(x, y)
    return np.column_stack([points.real, points.imag])


def sample_circle_points(x: float, y: float, radius: float, count: int, rng: np.random.Generator) -> Array:
    """Return `count` centers that are uniformly distributed in a circle."""
    distances, angles = radius * np.sqrt(rng.random(count)), rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([x + distances * np.cos(angles), y + distances * np.sin(angles)])


@lru_cache(maxsize=64)
def build_lattice(columns: int, rows: int, stride: int) -> Array:
    """Return the center of each `stride` x `stride` block, in row-major order. `stride` is odd."""
    blocks = np.indices((rows // stride, columns // stride))[::-1].reshape(2, -1).T
    return np.ascontiguousarray(blocks * stride + stride // 2, np.int32)


@jit_compile
def select_candidate_patches(
    shared_centers: Array,
    rectangles: Array,
    radius: float,
    count: int,
    rng: np.random.Generator,
    reuse_added_patches: bool,
) -> tuple[Array, Array]:
    """Give each rectangle exactly `count` patches that lie entirely inside it (section 4.3).

    A rectangle takes a random subset of the `shared_centers` that it covers. If there are too few it adds
    patches, which later rectangles can use if `reuse_added_patches` is set.

    Returns:
        All centers, and each rectangle's indices into them, (len(rectangles), count).
    """
    centers, total = np.empty((len(shared_centers) + len(rectangles) * count, 2)), len(shared_centers)
    centers[:total] = shared_centers
    patch_indices = np.empty((len(rectangles), count), np.int64)
    for n in range(len(rectangles)):
        x, y, width, height, angle = rectangles[n]
        max_dx, max_dy = max(width / 2 - radius, 0.5), max(height / 2 - radius, 0.5)
        cos, sin, covered_count = math.cos(angle), math.sin(angle), 0
        for patch in range(total if reuse_added_patches else len(shared_centers)):
            dx, dy = centers[patch, 0] - x, centers[patch, 1] - y
            if abs(cos * dx + sin * dy) <= max_dx and abs(cos * dy - sin * dx) <= max_dy:
                # Reservoir sampling
                slot = covered_count if covered_count < count else int(rng.random() * (covered_count + 1))
                if slot < count:
                    patch_indices[n, slot] = patch
                covered_count += 1
        for slot in range(covered_count, count):
            dx, dy = max_dx * (2 * rng.random() - 1), max_dy * (2 * rng.random() - 1)
            centers[total, 0], centers[total, 1] = x + cos * dx - sin * dy, y + sin * dx + cos * dy
            patch_indices[n, slot] = total
            total += 1
    return centers[:total], patch_indices
