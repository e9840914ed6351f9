"""Partial occlusion, estimated from the residuals of the target's grid of bags."""

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.trackers.sabof.config import SABoFConfig


class OcclusionWeights:
    """Lowers the weights of the cells with large residuals.

    Attributes:
        cell_weights: float32 (cells,), with mean 1.
    """

    def __init__(self, config: SABoFConfig) -> None:
        self._config = config
        self.cell_weights = np.ones(config.grid**2, np.float32)

    def update(self, bags: Array, reference_bags: Array) -> None:
        """Blend in the weights for the residuals between `bags` and `reference_bags`.

        Both are float32 (descriptors, cells, codewords), with unit length per descriptor.
        """
        config = self._config
        residuals = np.square(bags - reference_bags).sum(axis=(0, 2))
        median_residual = np.sort(residuals)[len(residuals) // 2] + 1e-6
        weights = 1 / (1 + config.muting * (residuals / median_residual) ** 2)
        weights = weights * (len(weights) / weights.sum())
        self.cell_weights += config.dense.cell_weight_rate * (weights - self.cell_weights)
