"""Local search over position, scale, aspect ratio and angle, by a parabolic fit along each axis."""

import math
from dataclasses import dataclass

import numpy as np

from sabof_vot.components.peak_interpolation import compute_parabolic_offset
from sabof_vot.components.pose_offsets import PoseFunction, apply_pose_offsets, build_axis_offsets
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import ANGLE, Array, Pose


@dataclass(frozen=True)
class AxisSearchConfig(ComponentConfig):
    scale_step: float = option(0.025, "log scale between the probed poses", 0.001, 0.2)
    scale_gain: float = option(0.35, "fraction of the estimated scale change that is applied", 0, 2)
    angle_step: float = option(0.08, "angle between the probed poses, in radians", 0.001, 0.5)
    angle_gain: float = option(0.5, "fraction of the estimated rotation that is applied", 0, 2)
    angle_decay: float = option(0.01, "decay of the angle toward 0 per search", 0, 1)
    damping: float = option(0.001, "curvature added to each parabola", 1e-6, 1)


class AxisSearch:
    """One Newton step along each enabled axis. `shift_step` is in target sizes; 0 fixes the position.

    Attributes:
        probe_offsets: The pose offsets whose scores `compute_offset` takes, (N, 6).
    """

    def __init__(
        self,
        config: AxisSearchConfig,
        shift_step: float,
        *,
        scale: bool = False,
        rotation: bool = False,
        aspect_step: float = 0.0,
        aspect_gain: float = 0.0,
    ) -> None:
        self._config = config
        self._gains = np.array([1, 1, config.scale_gain, aspect_gain, config.angle_gain, 0])
        self.probe_offsets = build_axis_offsets(
            shift_step,
            shift_step,
            config.scale_step * scale,
            aspect_step * scale,
            config.angle_step * rotation,
        )

    def compute_offset(self, pose: Pose, scores: Array) -> Array:
        """Return the offset (6,) from `pose` toward the maximum of the probes' `scores`."""
        center, *neighbors = scores.tolist()
        axis_count = len(neighbors) // 2
        steps = [
            compute_parabolic_offset(before, center, after, self._config.damping)
            for after, before in zip(neighbors[:axis_count], neighbors[axis_count:], strict=True)
        ]
        offset = steps @ self.probe_offsets[1 : axis_count + 1] * self._gains
        offset[ANGLE] -= self._config.angle_decay * math.sin(pose[ANGLE])
        return offset

    def refine_pose(self, pose: Pose, compute_scores: PoseFunction) -> Pose:
        """Return `pose` after one ascent step on `compute_scores`."""
        scores = compute_scores(apply_pose_offsets(pose, self.probe_offsets))
        return apply_pose_offsets(pose, self.compute_offset(pose, scores)[None])[0]


@dataclass(frozen=True)
class PoseRefinerConfig(AxisSearchConfig):
    aspect_step: float = option(0.06, "log aspect ratio between the probed poses", 0.001, 0.5)
    aspect_gain: float = option(0.1, "fraction of the estimated aspect ratio change that is applied", 0, 2)
    coarse_step: float = option(
        0.06, "shift between the probes of the first step, in target sizes", 0.001, 0.5
    )
    fine_step: float = option(
        0.03, "shift between the probes of the second step, in target sizes", 0.001, 0.5
    )


class PoseRefiner:
    """A coarse step in position, then a fine step in position, scale, aspect ratio and angle."""

    def __init__(self, config: PoseRefinerConfig, *, scale: bool, rotation: bool) -> None:
        self._coarse_search = AxisSearch(config, config.coarse_step)
        self._fine_search = AxisSearch(
            config,
            config.fine_step,
            scale=scale,
            rotation=rotation,
            aspect_step=config.aspect_step,
            aspect_gain=config.aspect_gain,
        )

    def refine_pose(
        self, pose: Pose, compute_scores: PoseFunction, compute_fine_scores: PoseFunction | None = None
    ) -> Pose:
        """Return the refined pose. `compute_fine_scores`, if given, is used in the second step."""
        pose = self._coarse_search.refine_pose(pose, compute_scores)
        return self._fine_search.refine_pose(pose, compute_fine_scores or compute_scores)
