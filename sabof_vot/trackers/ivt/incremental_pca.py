"""Incremental PCA with mean update and forgetting (Ross, Lim, Lin and Yang, 2008)."""

import math

import numpy as np

from sabof_vot.core.geometry import Array

_MIN_ENERGY_FRACTION = 1e-6


class IncrementalPCA:
    """A mean and an orthonormal basis, updated after every `batch_size` samples.

    scikit-learn's class of this name has no forgetting factor.
    """

    def __init__(self, first_sample: Array, component_count: int, batch_size: int, forgetting: float) -> None:
        self.mean = first_sample.copy()
        self.basis = np.empty((0, len(first_sample)), np.float32)  # one row per component
        self.singular_values = np.empty(0, np.float32)
        self._component_count, self._batch_size, self._forgetting = component_count, batch_size, forgetting
        self._effective_count = 0.0
        self._pending_samples = [first_sample.copy()]

    def compute_residuals(self, samples: Array) -> Array:
        """Return the squared distances (N,) from the subspace of float32 `samples` (N, D)."""
        # Expanding the square avoids a centered copy of `samples`, which would double the cost.
        projections = samples @ self.basis.T - self.basis @ self.mean
        energies = np.einsum("nd,nd->n", samples, samples) - 2 * (samples @ self.mean) + self.mean @ self.mean
        return np.maximum(energies - np.einsum("nk,nk->n", projections, projections), 0)

    def add_sample(self, sample: Array) -> None:
        """Add one float32 sample (D,)."""
        self._pending_samples.append(sample.copy())
        if len(self._pending_samples) >= self._batch_size:
            self._merge_batch(np.array(self._pending_samples))
            self._pending_samples = []

    def _merge_batch(self, samples: Array) -> None:
        old_count, new_count = self._effective_count, len(samples)
        batch_mean = samples.mean(axis=0)
        mean_shift = math.sqrt(old_count * new_count / (old_count + new_count)) * (batch_mean - self.mean)
        old_rows = self._forgetting * self.singular_values[:, None] * self.basis
        rows = np.vstack([old_rows, samples - batch_mean, mean_shift]).astype(float)
        # With few rows, the eigendecomposition of the Gram matrix is much faster than an SVD.
        energies, eigenvectors = np.linalg.eigh(rows @ rows.T)
        is_significant = energies > _MIN_ENERGY_FRACTION * max(energies.sum(), 1e-3)
        kept_indices = np.flatnonzero(is_significant)[::-1][: self._component_count]
        singular_values = np.sqrt(energies[kept_indices])
        self.basis = ((eigenvectors[:, kept_indices] / singular_values).T @ rows).astype(np.float32)
        self.singular_values = singular_values.astype(np.float32)
        self._effective_count = self._forgetting * old_count + new_count
        self.mean += (batch_mean - self.mean) * (new_count / self._effective_count)
