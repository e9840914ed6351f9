"""Pose offsets: changes of a pose in units that do not depend on the target's size.

An offset has six values: dx and dy along the pose's own axes, log scale, log aspect ratio, angle and skew.
The unit of dx is the geometric mean of the target size and the width; that of dy uses the height.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from sabof_vot.core.geometry import Array, Pose, Poses
from sabof_vot.core.jit import jit_compile

PoseFunction: TypeAlias = Callable[[Poses], Array]  # returns one row or one number per pose


def apply_pose_offsets(poses: Poses, offsets: Array) -> Poses:
    """Apply `offsets` (N, 6) to one pose or to N poses."""
    return _apply_offsets(np.ascontiguousarray(poses).reshape(-1, 6), np.ascontiguousarray(offsets))


def build_axis_offsets(*steps: float) -> Array:
    """Return the zero offset, one offset along each axis that has a nonzero step, and their negatives."""
    axes = np.diag([*steps, *[0.0] * (6 - len(steps))])[np.flatnonzero(steps)]
    return np.vstack([np.zeros(6), axes, -axes])


@jit_compile
def compute_squared_distances(pose: Pose, other_poses: Poses, shape_weight: float) -> Array:
    """Return the squared offset from `pose` to each other pose. `shape_weight` weights shape and angle."""
    distances, size = np.empty(len(other_poses)), math.sqrt(pose[2] * pose[3])
    cos, sin = math.cos(pose[4]), math.sin(pose[4])
    for n in range(len(other_poses)):
        x, y = other_poses[n, 0] - pose[0], other_poses[n, 1] - pose[1]
        shift = (cos * x + sin * y) ** 2 / (size * pose[2]) + (cos * y - sin * x) ** 2 / (size * pose[3])
        log_area_ratio = math.log(other_poses[n, 2] * other_poses[n, 3] / size**2)
        log_aspect_ratio = math.log(other_poses[n, 2] * pose[3] / (other_poses[n, 3] * pose[2]))
        shape = (log_area_ratio**2 + log_aspect_ratio**2) / 2 + (other_poses[n, 4] - pose[4]) ** 2
        distances[n] = shift + shape_weight * shape
    return distances


@jit_compile
def _apply_offsets(poses: Poses, offsets: Array) -> Poses:
    result = np.empty((len(offsets), 6))
    for n in range(len(offsets)):
        x, y, width, height, angle, skew = poses[n % len(poses)]
        size = math.sqrt(width * height)
        dx, dy = offsets[n, 0] * math.sqrt(size * width), offsets[n, 1] * math.sqrt(size * height)
        cos, sin = math.cos(angle), math.sin(angle)
        result[n, 0], result[n, 1] = x + cos * dx - sin * dy, y + sin * dx + cos * dy
        result[n, 2] = width * math.exp(offsets[n, 2] + offsets[n, 3] / 2)
        result[n, 3] = height * math.exp(offsets[n, 2] - offsets[n, 3] / 2)
        result[n, 4], result[n, 5] = angle + offsets[n, 4], skew + offsets[n, 5]
    return result
