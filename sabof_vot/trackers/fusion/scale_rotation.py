"""Scale and rotation, estimated from the HOG of slightly scaled and rotated views of the target."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.components.edge_model import compute_deformation
from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.components.pose_refinement import AxisSearch, AxisSearchConfig
from sabof_vot.core.config import option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import ANGLE, HEIGHT, SIZE, WIDTH, Array, Pose
from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.core.jit import jit_compile
from sabof_vot.features.hog import compute_hog
from sabof_vot.trackers.fusion.feature_extractor import CELL_SIZE

_EPSILON = 1e-3
_SCALE_MARGIN = 1.1  # the crop covers a view at the largest `scale_step`
_LOG_SCALE = 2  # index in a pose offset


@dataclass(frozen=True)
class ScaleRotationConfig(AxisSearchConfig):
    scale_step: float = option(0.045, "log scale between the probed poses", 0.001, 0.1)
    scale_gain: float = option(0.74, "fraction of the estimated scale change that is applied", 0, 2)
    angle_step: float = option(0.082, "angle between the probed poses, in radians", 0.001, 0.5)
    angle_gain: float = option(0.92, "fraction of the estimated rotation that is applied", 0, 2)
    angle_decay: float = option(0.037, "decay of the angle toward 0 per search", 0, 1)
    aspect_decay: float = option(0.031, "decay of the aspect ratio toward the first per search", 0, 1)
    damping: float = option(0.0068, "curvature added to each parabola", 1e-6, 1)
    oversampling: float = option(1.2, "resolution of the crop, so that all views are blurred equally", 1, 2)
    initial_weight: float = option(0.18, "fraction of the first frame in the template", 0, 1)
    learning_rate: float = option(0.062, "update rate of the template", 0, 1)
    similarity_rate: float = option(0.084, "update rate of the HOG similarity to the first frame", 0, 1)
    rigid_similarity: float = option(0.52, "that similarity above which the deformation is 0", 0.1, 1)
    mask_falloff: float = option(0.45, "decrease of the template's weight toward the edge", 0, 4)


class ScaleRotationEstimator:
    """Scores the views with a HOG template, whose scale drifts less than the correlation filter's.

    Attributes:
        initial_similarity: The moving average of the target's HOG correlation with the first frame.
        mismatch: From 0 to 1: the latest drop of the correlation with the template below its average.
    """

    def __init__(
        self,
        config: ScaleRotationConfig,
        frame: Frame,
        pose: Pose,
        target_cells: tuple[float, float],
        *,
        rotation: bool,
    ) -> None:
        self._config = config
        self._search = AxisSearch(config, 0.0, scale=True, rotation=rotation)
        self._columns, self._rows = (2 * int(side / 2 + 1) + 1 for side in target_cells)
        self._target_px = (
            target_cells[0] * CELL_SIZE * config.oversampling,
            target_cells[1] * CELL_SIZE * config.oversampling,
        )
        self._initial_aspect = pose[WIDTH] / pose[HEIGHT]
        rotation_margin = rotation * config.angle_step * max(self._columns, self._rows)
        width, height = (
            round(CELL_SIZE * config.oversampling * (_SCALE_MARGIN * side + rotation_margin))
            for side in (self._columns, self._rows)
        )
        self._crop_px = (width, height)
        self._sampling_maps = self._build_sampling_maps()
        x, y = np.meshgrid(
            np.arange(self._columns) - self._columns // 2, np.arange(self._rows) - self._rows // 2
        )
        radius_squared = (2 * x / target_cells[0]) ** 2 + (2 * y / target_cells[1]) ** 2
        self._mask = np.exp(-((config.mask_falloff * radius_squared) ** 2)).astype(np.float32)
        self._initial_views = self._extract_views(frame, pose)
        self.initial_similarity, self.mismatch = config.rigid_similarity, 0.0
        self._mean_similarity = ExponentialMovingAverage(config.learning_rate, config.rigid_similarity, 2)
        self._templates = self._initial_views.copy()

    @property
    def deformation(self) -> float:
        """From 0 for a target whose HOG is as in the first frame, to 1 for no similarity."""
        return compute_deformation(self.initial_similarity, self._config.rigid_similarity)

    @property
    def template_similarity(self) -> float:
        """The moving average of the target's HOG correlation with the template."""
        return self._mean_similarity.value

    def update_pose(self, frame: Frame, pose: Pose) -> Pose:
        """Return `pose` with a refined scale and angle, and blend the views around it into the templates."""
        config, views = self._config, self._extract_views(frame, pose)
        scores, template_scores = views @ self._templates[0], self._templates @ self._templates[0]
        # A larger and a smaller view of an unchanged target differ in score. That would make the box drift.
        positive, negative = template_scores[1:].reshape(2, -1)
        scores[1:] -= np.concatenate([positive - negative, negative - positive]) / 2
        self._update_templates(views)
        offset = self._search.compute_offset(pose, scores)
        refined_pose = pose.copy()
        stretch = (self._initial_aspect * pose[HEIGHT] / pose[WIDTH]) ** (config.aspect_decay / 2)
        refined_pose[SIZE] *= math.exp(offset[_LOG_SCALE]) * stretch, math.exp(offset[_LOG_SCALE]) / stretch
        refined_pose[ANGLE] += offset[ANGLE]
        return refined_pose

    def _update_templates(self, views: Array) -> None:
        rate, initial_weight = self._config.learning_rate, self._config.initial_weight
        template_similarity = float(views[0] @ self._templates[0])
        relative_similarity = template_similarity / max(self._mean_similarity.value, _EPSILON)
        self.mismatch = min(max(1 - relative_similarity, 0.0), 1.0)
        self._mean_similarity.update(template_similarity)
        similarity = float(views[0] @ self._initial_views[0])
        self.initial_similarity += self._config.similarity_rate * (similarity - self.initial_similarity)
        sample = cv2.addWeighted(views, 1 - initial_weight, self._initial_views, initial_weight, 0)
        cv2.accumulateWeighted(sample, self._templates, rate)

    def _build_sampling_maps(self) -> tuple[Array, Array]:
        """Return the crop coordinates of the views, side by side: unchanged, scaled and rotated."""
        config, width, height = self._config, CELL_SIZE * self._columns, CELL_SIZE * self._rows
        x, y = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
        # In a complex logarithm, the real part scales and the imaginary part rotates.
        logarithms = self._search.probe_offsets[:, _LOG_SCALE] + 1j * self._search.probe_offsets[:, ANGLE]
        points = np.hstack([(x + 1j * y) * config.oversampling * np.exp(value) for value in logarithms])
        points += complex(self._crop_px[0] - 1, self._crop_px[1] - 1) / 2
        return points.real.astype(np.float32), points.imag.astype(np.float32)

    def _extract_views(self, frame: Frame, pose: Pose) -> Array:
        crop = convert_to_gray(CropRegion.from_pose(pose, self._target_px, self._crop_px).crop_frame(frame))
        mosaic = cv2.remap(crop, *self._sampling_maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _split_views(compute_hog(mosaic, CELL_SIZE), self._mask)


@jit_compile
def _split_views(mosaic: Array, mask: Array) -> Array:
    """Return a row per view, with zero-mean channels, masked, and of unit length."""
    rows, columns = mask.shape
    count, weights = mosaic.shape[2] // columns, mask.ravel()
    views = np.empty((count, len(mosaic) * mask.size), np.float32)
    for view in range(count):
        power = np.float32(0)
        for channel in range(len(mosaic)):
            cells, total = views[view, channel * mask.size :], np.float32(0)
            for row in range(rows):
                source, target = mosaic[channel, row, view * columns :], cells[row * columns :]
                for column in range(columns):
                    target[column] = source[column]
            for i in range(mask.size):
                total += cells[i]
            mean = total / np.float32(mask.size)
            for i in range(mask.size):
                cells[i] = (cells[i] - mean) * weights[i]
                power += cells[i] * cells[i]
        values, scale = views[view], np.float32(1 / (np.sqrt(power) + _EPSILON))
        for i in range(len(values)):
            values[i] *= scale
    return views
