"""Boxes and affine poses. Pixel i covers [i, i + 1), so the box (0, 0, W, H) is the whole frame."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pose: TypeAlias = Array  # float64 (6,): center x, center y, width, height (pixels), angle (radians), skew
Poses: TypeAlias = Array  # float64 (N, 6)
FrameSize: TypeAlias = tuple[int, int]  # width, height

X, Y, WIDTH, HEIGHT, ANGLE, SKEW = range(6)
CENTER = slice(X, Y + 1)
SIZE = slice(WIDTH, HEIGHT + 1)

MAX_BOX_SIDE = 65_536
MIN_TRACKED_SIDE = 4.0  # pixels; a smaller patch has too little texture to match


class Box(NamedTuple):
    """An axis-aligned rectangle: left, top, width and height in pixels, origin 0."""

    x: float
    y: float
    w: float
    h: float


class InvalidBoxError(ValueError):
    """A box is non-finite, empty, oversized or outside the frame."""


def format_size(size: FrameSize) -> str:
    """Return `size` as text for a message, such as "640x480"."""
    return f"{size[0]}x{size[1]}"


def validate_box(values: Any, frame_size: FrameSize) -> Box:
    """Return `values`, which are x, y, w, h in pixels, as a `Box`.

    Raises:
        InvalidBoxError: The box is non-finite, empty, larger than `MAX_BOX_SIDE` or outside the frame.
        ValueError: `values` is not four numbers.
    """
    try:
        box = Box(*np.asarray(values, dtype=float).ravel().tolist())
    except (TypeError, ValueError):
        raise ValueError(f"box must be four numbers x, y, w, h; got {values!r}") from None
    label = "box " + ",".join(f"{value:g}" for value in box)
    width, height = frame_size
    if not all(map(math.isfinite, box)):
        raise InvalidBoxError(f"{label} is not finite")
    if box.w <= 0 or box.h <= 0:
        raise InvalidBoxError(f"{label} needs a positive width and height")
    if max(box.w, box.h) > MAX_BOX_SIDE:
        raise InvalidBoxError(f"{label} exceeds the limit of {MAX_BOX_SIDE} px per side")
    if box.x >= width or box.y >= height or box.x + box.w <= 0 or box.y + box.h <= 0:
        raise InvalidBoxError(f"{label} lies outside the {width}x{height} frame")
    return box


def box_to_pose(box: Box) -> Pose:
    """Return the unrotated pose that covers `box`."""
    return np.array([box.x + box.w / 2, box.y + box.h / 2, box.w, box.h, 0.0, 0.0])


def pose_to_box(pose: Pose) -> Box:
    """Return the bounding box of the ellipse inscribed in `pose`.

    The bounding box of the pose's corners would overestimate most rotated objects.
    """
    x, y, width, height, angle, _ = pose.tolist()
    cos, sin = math.cos(angle), math.sin(angle)
    width, height = math.hypot(width * cos, height * sin), math.hypot(width * sin, height * cos)
    return Box(x - width / 2, y - height / 2, width, height)


def clip_box(box: Box, frame_size: FrameSize) -> Box:
    """Return the intersection of the frame with `box`, whose center must lie in the frame."""
    overhangs = (-box.x, -box.y, box.x + box.w - frame_size[0], box.y + box.h - frame_size[1])
    # The upper bound keeps rounding errors from reducing a subpixel box to zero size.
    left, top, right, bottom = (
        min(max(overhang, 0.0), side / 2) for overhang, side in zip(overhangs, box[2:] * 2, strict=True)
    )
    return Box(box.x + left, box.y + top, box.w - left - right, box.h - top - bottom)


def compute_overlap(box: Box, other: Box) -> float:
    """Return the intersection over union."""
    width = min(box.x + box.w, other.x + other.w) - max(box.x, other.x)
    height = min(box.y + box.h, other.y + other.h) - max(box.y, other.y)
    intersection = max(width, 0) * max(height, 0)
    return float(intersection / (box.w * box.h + other.w * other.h - intersection))


def get_target_size(pose: Pose) -> float:
    """Return the geometric mean of the width and height of `pose`: the unit called "target size"."""
    return math.sqrt(pose[WIDTH] * pose[HEIGHT])


def scale_poses(poses: Poses, factor: float) -> Poses:
    """Return one pose or a stack of poses with width and height multiplied by `factor`."""
    return poses * (1, 1, factor, factor, 1, 1)


def build_rotation_matrix(angle: float) -> Array:
    """Return the 2x2 matrix that rotates (x, y) by `angle` radians, clockwise on screen."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def compute_working_size(pose: Pose, side: float, aspect_exponent: float) -> tuple[float, float]:
    """Return the width and height to which the target is resampled.

    The area is `side` squared. The aspect ratio is that of `pose` to the power `aspect_exponent`, limited
    to 4:1.
    """
    stretch = min(max(float(pose[WIDTH] / pose[HEIGHT]) ** (aspect_exponent / 2), 0.5), 2.0)
    return side * stretch, side / stretch


def clamp_poses(poses: Poses, frame_size: FrameSize) -> Poses:
    """Clamp the center to the frame, and each side from `MIN_TRACKED_SIDE` to twice the frame's longer side.

    `poses` is one pose or a stack.
    """
    max_side = max(2.0 * max(frame_size), MIN_TRACKED_SIDE)
    lower_bounds = (0.0, 0.0, MIN_TRACKED_SIDE, MIN_TRACKED_SIDE, -math.inf, -1.0)
    return np.minimum(np.maximum(poses, lower_bounds), (*frame_size, max_side, max_side, math.inf, 1.0))
