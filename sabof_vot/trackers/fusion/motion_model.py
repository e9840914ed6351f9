"""Prediction of the target's next pose."""

import math
from dataclasses import dataclass

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import CENTER, Array, get_target_size


@dataclass(frozen=True)
class MotionConfig(ComponentConfig):
    velocity_rate: float = option(0.47, "update rate of the velocity, and its extrapolated fraction", 0, 1)
    error_rate: float = option(0.1, "update rate of the mean prediction error", 0, 1)
    min_prior_width: float = option(0.25, "width of the prior without errors, in target sizes", 0.01, 2)
    error_gain: float = option(3.4, "width of the prior per unit of mean prediction error", 0, 10)


class ConstantVelocityModel:
    """A damped velocity, and the moving average of the prediction error.

    Attributes:
        mean_prediction_error: In target sizes.
    """

    def __init__(self, config: MotionConfig) -> None:
        self._config = config
        self._velocity = np.zeros(2)
        self.mean_prediction_error = config.min_prior_width

    def predict_pose(self, pose: Array) -> Array:
        """Return `pose` extrapolated by one frame."""
        predicted_pose = pose.copy()
        predicted_pose[CENTER] += self._config.velocity_rate * self._velocity
        return predicted_pose

    def compute_prior(self, exponent: float, squared_distances: Array) -> Array:
        """Return a Student-t weight for each squared distance from the prediction, in target sizes."""
        width = self._config.min_prior_width + self._config.error_gain * self.mean_prediction_error
        return (1 + squared_distances / width**2) ** -exponent

    def update(self, previous_pose: Array, pose: Array) -> None:
        """Add one frame's change of pose."""
        displacement = pose[CENTER] - previous_pose[CENTER]
        residual = displacement - self._config.velocity_rate * self._velocity
        prediction_error = math.hypot(*residual.tolist()) / get_target_size(pose)
        self.mean_prediction_error += self._config.error_rate * (
            prediction_error - self.mean_prediction_error
        )
        self._velocity += self._config.velocity_rate * (displacement - self._velocity)
