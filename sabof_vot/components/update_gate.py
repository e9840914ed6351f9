"""A learning rate gain that decreases when the similarity is below its mean, as under an occlusion."""

import math

from sabof_vot.components.moving_average import ExponentialMovingAverage

_MIN_MEAN_SIMILARITY = 0.05  # keeps the ratio finite on a uniform image


class UpdateGate:
    """The gain is exp(-`sensitivity` x the similarity's relative drop below its moving average)."""

    def __init__(self, sensitivity: float, similarity_rate: float) -> None:
        self._sensitivity, self._mean_similarity = sensitivity, ExponentialMovingAverage(similarity_rate, 0.0)

    def update_gain(self, similarity: float) -> float:
        """Record the tracked pose's `similarity` to the template, and return the gain from 0 to 1."""
        self._mean_similarity.update(similarity)
        ratio = similarity / max(self._mean_similarity.value, _MIN_MEAN_SIMILARITY)
        return math.exp(-self._sensitivity * min(max(1 - ratio, 0.0), 1.0))
