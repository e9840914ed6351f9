"""Resampling to a fixed working size, which makes later costs independent of frame and target size."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Pose, Poses
from sabof_vot.core.image_ops import RgbImage, downsample_2x

_MAX_BILINEAR_STEP = 2.0  # frame pixels per crop pixel; above this, bilinear sampling aliases
_LARGE_FRAME_PIXELS = 1_000_000  # above this, converting every row under a large target is slow


class CropRegion(NamedTuple):
    """A rotated rectangle of the frame, resampled to an image of `columns` x `rows` pixels."""

    x: float  # center, in frame pixels
    y: float
    step_x: float  # frame pixels per crop pixel
    step_y: float
    angle: float
    columns: int
    rows: int

    @classmethod
    def from_pose(cls, pose: Pose, target_px: tuple[float, float], size_px: tuple[int, int]) -> "CropRegion":
        """Return the region of `size_px` in which `pose` is centered, axis-aligned and `target_px` large."""
        x, y, width, height, angle, _ = pose.tolist()
        return cls(x, y, width / target_px[0], height / target_px[1], angle, *size_px)

    @classmethod
    def from_margin(
        cls, pose: Pose, target_px: tuple[float, float], margin: float, cell_size: int = 1
    ) -> "CropRegion":
        """As `from_pose`, with `margin` target sizes on each side, rounded to multiples of `cell_size`."""
        padding = 2 * margin * math.sqrt(target_px[0] * target_px[1])
        columns, rows = (cell_size * round((side + padding) / cell_size) for side in target_px)
        return cls.from_pose(pose, target_px, (columns, rows))

    def map_to_frame(self, dx: Any, dy: Any) -> tuple[Any, Any]:
        """Return the frame coordinates of offsets from the region's center, given in crop pixels."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        dx, dy = dx * self.step_x, dy * self.step_y
        return self.x + cos * dx - sin * dy, self.y + sin * dx + cos * dy

    def map_to_crop(self, poses: Poses) -> Array:
        """Return `poses` as rectangles (N, 5) in crop pixels: center x, center y, width, height and angle."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        step_x, step_y = self.step_x, self.step_y
        transform = np.zeros((6, 5))
        transform[:2, :2] = (cos / step_x, -sin / step_y), (sin / step_x, cos / step_y)
        transform[2, 2], transform[3, 3], transform[4, 4] = 1 / step_x, 1 / step_y, 1
        crop_center = (self.columns / 2, self.rows / 2, 0, 0, 0)
        return (poses - (self.x, self.y, 0, 0, self.angle, 0)) @ transform + crop_center

    def compute_frame_transform(self) -> Array:
        """Return the 2x3 affine transform from crop pixel indices to frame pixel indices."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        origin_x, origin_y = self.map_to_frame((1 - self.columns) / 2, (1 - self.rows) / 2)
        return np.array(
            [
                [cos * self.step_x, -sin * self.step_y, origin_x - 0.5],
                [sin * self.step_x, cos * self.step_y, origin_y - 0.5],
            ]
        )

    def compute_transform_to(self, other: "CropRegion") -> Array:
        """Return the 2x3 affine transform from this region's pixel indices to those of `other`."""
        # Scalar arithmetic is faster than NumPy on matrices this small.
        origin_x, origin_y = self.map_to_frame((1 - self.columns) / 2, (1 - self.rows) / 2)
        dx, dy = origin_x - other.x, origin_y - other.y
        cos, sin = math.cos(other.angle), math.sin(other.angle)
        x = (cos * dx + sin * dy) / other.step_x + (other.columns - 1) / 2
        y = (cos * dy - sin * dx) / other.step_y + (other.rows - 1) / 2
        cos, sin = math.cos(self.angle - other.angle), math.sin(self.angle - other.angle)
        return np.array(
            [
                [cos * self.step_x / other.step_x, -sin * self.step_y / other.step_x, x],
                [sin * self.step_x / other.step_y, cos * self.step_y / other.step_y, y],
            ]
        )

    def scale_resolution(self, factor: float) -> "CropRegion":
        """Return the same part of the frame with `factor` times the pixels along each side."""
        columns, rows = round(self.columns * factor), round(self.rows * factor)
        step_x, step_y = self.step_x / factor, self.step_y / factor
        return CropRegion(self.x, self.y, step_x, step_y, self.angle, columns, rows)

    def crop_frame(self, frame: Frame) -> RgbImage:
        """Return the region's pixels, of shape (rows, columns, 3). The frame's border is replicated."""
        if self.step_x * self.step_y <= _MAX_BILINEAR_STEP**2:
            return self._resample_frame(frame, cv2.INTER_LINEAR, 1)
        # 2x2 supersampling removes most aliasing, at a cost that does not grow with the target.
        supersampled, stride = self.scale_resolution(2), 1
        if math.prod(frame.size) > _LARGE_FRAME_PIXELS:  # convert about one frame row per sample row
            stride = 2 ** max(round(math.log2(min(supersampled.step_x, supersampled.step_y))), 0)
        return downsample_2x(supersampled._resample_frame(frame, cv2.INTER_NEAREST, stride))

    def _resample_frame(self, frame: Frame, interpolation: int, stride: int) -> RgbImage:
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        width, height = self.columns * self.step_x, self.rows * self.step_y
        left, right = _compute_pixel_range(self.x, cos * width + sin * height, frame.size[0])
        top, bottom = _compute_pixel_range(self.y, sin * width + cos * height, frame.size[1])
        top -= top % stride
        transform = self.compute_frame_transform()
        transform[:, 2] -= left, top
        transform[1] /= stride
        return cv2.warpAffine(
            frame.read_region(left, top, right, bottom, stride),
            transform,
            (self.columns, self.rows),
            flags=interpolation | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def crop_thumbnail(frame: Frame, pose: Pose, size: tuple[int, int]) -> Array:
    """Return the target as a 2x2-supersampled float32 RGB image of (width, height) `size`."""
    double_size = (2 * size[0], 2 * size[1])
    rgb = CropRegion.from_pose(pose, double_size, double_size).crop_frame(frame)
    return downsample_2x(rgb).astype(np.float32)


def _compute_pixel_range(center: float, length: float, limit: int) -> tuple[int, int]:
    """Return the non-empty index range in [0, limit) that covers an interval, padded by one pixel."""
    start = min(max(math.floor(center - length / 2) - 1, 0), limit - 1)
    return start, max(min(math.ceil(center + length / 2) + 1, limit), start + 1)
