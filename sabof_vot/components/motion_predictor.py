"""A damped constant-velocity model of the target's position and scale."""

import math
from dataclasses import dataclass

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import CENTER, Pose, get_target_size, scale_poses


@dataclass(frozen=True)
class MotionConfig(ComponentConfig):
    position_gain: float = option(0.68, "fraction of the velocity that predicts the next position", 0, 1)
    position_rate: float = option(0.4, "update rate of the velocity", 0, 1)
    scale_gain: float = option(0.9, "fraction of the scale velocity that predicts the next size", 0, 0.99)
    scale_rate: float = option(0.3, "update rate of the scale velocity", 0, 1)
    scale_dead_zone: float = option(0.003, "scale velocity per frame that is attributed to noise", 0, 1)


class MotionPredictor:
    """Extrapolates moving averages of the displacement and of the change in log scale per frame."""

    def __init__(self, config: MotionConfig, pose: Pose) -> None:
        self._config, self._pose = config, pose
        self._velocity, self._scale_velocity = np.zeros(2), 0.0

    def predict_pose(self) -> Pose:
        """Return the expected pose in the next frame."""
        speed = max(abs(self._scale_velocity) - self._config.scale_dead_zone, 0.0)
        log_scale = self._config.scale_gain * math.copysign(speed, self._scale_velocity)
        pose = scale_poses(self._pose, math.exp(log_scale))
        pose[CENTER] += self._config.position_gain * self._velocity
        return pose

    def update(self, pose: Pose) -> None:
        """Record the tracked pose of one frame."""
        config, previous_pose, self._pose = self._config, self._pose, pose
        self._velocity += config.position_rate * (pose[CENTER] - previous_pose[CENTER] - self._velocity)
        log_scale = math.log(get_target_size(pose) / get_target_size(previous_pose))
        self._scale_velocity += config.scale_rate * (log_scale - self._scale_velocity)
