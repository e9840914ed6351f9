import numpy as np
import pytest
from random_arrays import generate_noise

from sabof_vot.trackers.ivt.incremental_pca import IncrementalPCA


def test_incremental_pca_matches_batch_svd():
    samples = generate_noise(30, 6) @ generate_noise(6, 50, seed=1) + 3
    subspace = IncrementalPCA(samples[0], component_count=16, batch_size=5, forgetting=1.0)
    for sample in samples[1:]:
        subspace.add_sample(sample)
    _, singular_values, basis = np.linalg.svd(samples - samples.mean(axis=0))
    np.testing.assert_allclose(subspace.mean, samples.mean(axis=0), atol=1e-5)
    np.testing.assert_allclose(subspace.singular_values, singular_values[:6], rtol=1e-4)
    test_samples = generate_noise(9, 50, seed=2)
    squared_residuals = ((test_samples - samples.mean(axis=0)) @ basis[6:].T) ** 2
    np.testing.assert_allclose(
        subspace.compute_residuals(test_samples), squared_residuals.sum(axis=1), rtol=1e-3
    )


def test_forgetting_moves_mean_to_recent_samples():
    subspace = IncrementalPCA(np.zeros(4, np.float32), component_count=16, batch_size=5, forgetting=0.5)
    for value in [0] * 49 + [1] * 50:
        subspace.add_sample(np.full(4, value, np.float32))
    assert subspace.mean == pytest.approx(1, abs=0.01)
