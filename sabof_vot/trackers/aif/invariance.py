"""The invariance of each sub-feature, and the weights derived from it (Chen et al., Eq. 2-9)."""

from typing import NamedTuple

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile, jit_compile_helper
from sabof_vot.trackers.aif.config import AIFConfig


class Invariance(NamedTuple):
    """Two measures of how well a sample agrees with the components that Eq. 5 keeps."""

    correlation: float  # Eq. 8. An eigenvector's sign is arbitrary, so the projections' magnitudes are used
    residual: float  # the squared distance from the subspace


def build_augmentation_offsets(max_zoom: float, max_degrees: float) -> Array:
    """Eq. 2: return the pose offsets (25, 6) of five scales and five rotations."""
    steps = np.linspace(-1, 1, 5)
    log_scales, angles = np.log(max_zoom) * steps, np.radians(max_degrees * steps)
    return np.array([[0, 0, log_scale, 0, angle, 0] for log_scale in log_scales for angle in angles])


class CovarianceFreeIPCA:
    """One sub-feature's principal components, updated by covariance-free IPCA (Weng et al., 2003).

    Attributes:
        mean: The moving average on which samples are centered, (D,).
        vectors: One row per component, whose length is its eigenvalue.
    """

    def __init__(self, samples: Array, component_count: int) -> None:
        """Eq. 2 and 3: initialize with the batch eigenvectors of float32 `samples` (Q, D)."""
        self.mean = samples.mean(axis=0)
        _, singular_values, eigenvectors = np.linalg.svd(samples - self.mean, full_matrices=False)
        vectors = (eigenvectors * (singular_values**2 / len(samples))[:, None])[:component_count]
        self.vectors = np.pad(vectors, ((0, min(component_count, len(self.mean)) - len(vectors)), (0, 0)))

    def update(self, sample: Array, rate: float) -> None:
        """Apply Eq. 4 to each component, deflating `sample` by the preceding components."""
        deviation = sample - self.mean
        self.mean += np.float32(rate) * deviation
        _update_components(self.vectors, deviation, np.float32(rate))

    def compute_invariance(self, sample: Array, energy: float) -> Invariance:
        """Eq. 5-8: project `sample` on the largest components that hold the fraction `energy`."""
        return Invariance(*_compute_invariance(self.vectors, sample - self.mean, energy))


class FeatureWeights:
    """The sub-features' weights in Eq. 1.

    With `invariance=correlation` they follow Eq. 9. With `invariance=residual`, the invariance is the
    negative log residual, and Eq. 9 applies to the logarithm of a weight, which also decays to 0.

    Attributes:
        values: One positive weight per sub-feature. They sum to 1.
    """

    def __init__(self, config: AIFConfig) -> None:
        count = len(config.feature_names)
        self.values = np.full(count, 1 / count)
        self._config, self._log_weights = config, np.zeros(count)
        self._previous_invariances: Array | None = None

    def compute_dimension_weights(self, feature_lengths: list[int]) -> Array:
        """Return the float32 weight of each dimension in a product of two integrated features.

        Eq. 1 scales both vectors, so a sub-feature contributes its squared weight. With sub-features of unit
        length, the weighted product is the cosine of the two integrated features.
        """
        squared_weights = self.values**2
        return np.repeat((squared_weights / squared_weights.sum()).astype(np.float32), feature_lengths)

    def update(self, measures: list[Invariance]) -> None:
        """Add one frame's invariances. The floor, which the paper lacks, keeps the weights positive."""
        config, (correlations, residuals) = self._config, np.transpose(measures)
        uses_residuals = config.invariance == "residual"
        invariances = -np.log(residuals + config.residual.floor) if uses_residuals else correlations
        if self._previous_invariances is not None:
            changes = config.weight_rate * (invariances - self._previous_invariances)
            if uses_residuals:
                self._log_weights = (1 - config.residual.decay) * self._log_weights + changes
                unnormalized = np.exp(self._log_weights - np.logaddexp.reduce(self._log_weights))
            else:
                unnormalized = self.values + changes
            unnormalized = np.maximum(unnormalized, config.weight_floor)
            self.values = unnormalized / unnormalized.sum()
        self._previous_invariances = invariances


@jit_compile_helper
def _compute_dot_product(first: Array, second: Array) -> np.float32:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@jit_compile
def _update_components(vectors: Array, residual: Array, rate: np.float32) -> None:
    epsilon = np.float32(1e-20)
    for k in range(len(vectors)):
        vector = vectors[k]
        length = np.sqrt(_compute_dot_product(vector, vector) + epsilon)
        # A zero component has no direction, so it is initialized with the residual.
        projection = (
            _compute_dot_product(residual, vector) / length
            if length > 1e-9
            else np.sqrt(_compute_dot_product(residual, residual))
        )
        retention, gain = np.float32(1) - rate, rate * projection
        for i in range(len(vector)):
            vector[i] = retention * vector[i] + gain * residual[i]
        coefficient = _compute_dot_product(residual, vector) / (
            _compute_dot_product(vector, vector) + epsilon
        )
        for i in range(len(vector)):
            residual[i] -= coefficient * vector[i]


@jit_compile
def _compute_invariance(vectors: Array, deviation: Array, energy: float) -> tuple[float, float]:
    eigenvalues = np.empty(len(vectors))
    for k in range(len(vectors)):
        eigenvalues[k] = np.sqrt(_compute_dot_product(vectors[k], vectors[k]))
    remaining_energy = energy * eigenvalues.sum()
    product = eigenvalue_power = projection_power = 0.0
    residual = deviation.copy()
    for _ in range(len(vectors)):
        index = eigenvalues.argmax()
        vector, eigenvalue, eigenvalues[index] = vectors[index], eigenvalues[index], -1.0
        projection = abs(_compute_dot_product(vector, deviation)) / (eigenvalue + 1e-12)
        product += eigenvalue * projection
        eigenvalue_power += eigenvalue**2
        projection_power += projection**2
        # The components are only nearly orthogonal, so the residual is deflated by each in turn.
        coefficient = np.float32(_compute_dot_product(vector, residual) / (eigenvalue**2 + 1e-24))
        for i in range(len(residual)):
            residual[i] -= coefficient * vector[i]
        remaining_energy -= eigenvalue
        if remaining_energy < 0:
            break
    correlation = product / np.sqrt(eigenvalue_power * projection_power + 1e-24)
    return correlation, float(_compute_dot_product(residual, residual))
