"""A linear ranking model: a template plus an offset that is trained online on negative samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile


@dataclass(frozen=True)
class RankingConfig(ComponentConfig):
    template_weight: float = option(
        0.45, "weight of the template relative to the discriminative offset", 0, 2
    )
    initial_weight: float = option(0.15, "fraction of the first frame in the template", 0, 1)
    offset_decay: float = option(0.002, "decay of the discriminative offset per frame", 0, 1)
    aggressiveness: float = option(0.25, "C of the passive-aggressive update", 0.001, 10)
    sweep_count: int = option(2, "coordinate ascent passes over the negatives per frame", 1, 20)


class LinearRankingModel:
    """Scores float32 feature vectors (N, D). A score is a weighted dot product with the coefficients.

    Attributes:
        feature_weights: The weight of each dimension in a dot product, (D,).
        mean: The moving average of the target's vector, (D,).
    """

    def __init__(self, config: RankingConfig, initial_vector: Array, feature_weights: Array) -> None:
        self._config = config
        self.feature_weights = feature_weights
        self._initial_vector, self.mean = initial_vector.copy(), initial_vector.copy()
        self._discriminative_offset = np.zeros_like(initial_vector)
        self._coefficients = config.template_weight * initial_vector

    def compute_scores(self, vectors: Array) -> Array:
        """Return the ranking score of each row, (N,)."""
        return vectors @ (self._coefficients * self.feature_weights)

    def compute_similarities(self, vectors: Array) -> Array:
        """Return the correlation of each row with `mean`, (N,)."""
        weighted_mean = self.mean * self.feature_weights
        return vectors @ weighted_mean / np.sqrt(weighted_mean @ self.mean + 1e-9)

    def compute_initial_similarity(self, vector: Array) -> float:
        """Return the cosine between `vector` and the first frame's."""
        initial = self._initial_vector
        return float(vector @ initial / np.sqrt((vector @ vector) * (initial @ initial) + 1e-9))

    def update(
        self, target: Array, negatives: Array, margins: Array, learning_rate: float, gain: float = 1.0
    ) -> None:
        """Blend `target` into the template, then rank it above each row of `negatives` by its margin.

        `gain` multiplies the configured aggressiveness.
        """
        config = self._config
        self.mean += np.float32(learning_rate) * (target - self.mean)
        self._discriminative_offset *= np.float32(1 - config.offset_decay)
        template = self.mean + config.initial_weight * (self._initial_vector - self.mean)
        template = config.template_weight * template
        self._coefficients = template + self._discriminative_offset
        _apply_passive_aggressive_update(
            self._coefficients,
            self.feature_weights,
            target - negatives,
            margins,
            config.aggressiveness * gain,
            config.sweep_count,
        )
        self._discriminative_offset = self._coefficients - template

    def convert_vectors(self, convert_vector: Callable[[Array], Array]) -> None:
        """Map the model to another feature space by the linear function `convert_vector`, (D,) to (D,).

        The coefficients are a linear combination of earlier vectors, so the same map applies to them.
        """
        self._initial_vector, self.mean = convert_vector(self._initial_vector), convert_vector(self.mean)
        self._discriminative_offset = convert_vector(self._discriminative_offset)
        self._coefficients = convert_vector(self._coefficients)


@jit_compile
def _apply_passive_aggressive_update(
    coefficients: Array,
    feature_weights: Array,
    differences: Array,
    margins: Array,
    aggressiveness: float,
    sweep_count: int,
) -> None:
    """PA-II (Crammer et al., 2006) with several constraints, in place, by dual coordinate ascent."""
    duals = np.zeros(len(margins))
    for _ in range(sweep_count):
        for n in range(len(margins)):
            difference, score_gap, energy = differences[n], np.float32(0), np.float32(0)
            for i in range(len(coefficients)):
                score_gap += feature_weights[i] * difference[i] * coefficients[i]
                energy += feature_weights[i] * difference[i] * difference[i]
            violation = margins[n] - score_gap - duals[n] / aggressiveness
            step = max(violation / (energy + 1 / aggressiveness), -duals[n])
            if step != 0:
                duals[n] += step
                for i in range(len(coefficients)):
                    coefficients[i] += np.float32(step) * difference[i]
