"""Eq. 1-10 of the AIF paper, each against a worked example or a NumPy oracle."""

import numpy as np
import pytest
from random_arrays import generate_noise
from scipy import spatial

from sabof_vot.components.ranking_model import LinearRankingModel, RankingConfig
from sabof_vot.trackers.aif.config import AIF_PAPER_CONFIG, AIFConfig
from sabof_vot.trackers.aif.invariance import (
    CovarianceFreeIPCA,
    FeatureWeights,
    Invariance,
    build_augmentation_offsets,
)

SAMPLES = 3 + generate_noise(100, 8) * np.arange(1, 9, dtype=np.float32)
SAMPLE = generate_noise(8, seed=1)


def compute_batch_components(samples):
    values, vectors = np.linalg.eigh(np.cov(samples.T, bias=True))
    return values[::-1], vectors.T[::-1]


def test_similarities_are_cosines_of_integrated_features_of_equations_1_and_10():
    weights = FeatureWeights(AIFConfig(features="hog+lbp+raw"))
    assert weights.values == pytest.approx(1 / 3)
    weights.values = np.array([0.5, 0.3, 0.2])
    sub_features = generate_noise(6, 3, 4)
    sub_features /= np.linalg.norm(sub_features, axis=2, keepdims=True)
    template, *observations = (sub_features * weights.values[:, None]).reshape(6, 12)
    vectors = sub_features.reshape(6, 12)
    model = LinearRankingModel(RankingConfig(), vectors[0], weights.compute_dimension_weights([4, 4, 4]))
    expected = [1 - spatial.distance.cosine(template, observation) for observation in observations]
    assert model.compute_similarities(vectors[1:]) == pytest.approx(expected, abs=1e-5)


def test_paper_preset_samples_scales_and_rotations_of_equation_2():
    config = AIF_PAPER_CONFIG
    offsets = build_augmentation_offsets(config.start_zoom, config.augmentation.max_angle)
    expected = [(scale, angle) for scale in (0.25, 0.5, 1, 2, 4) for angle in (-10, -5, 0, 5, 10)]
    np.testing.assert_allclose(np.column_stack([np.exp(offsets[:, 2]), np.degrees(offsets[:, 4])]), expected)


def test_initial_components_are_eigenvectors_of_equation_3():
    values, vectors = compute_batch_components(SAMPLES)
    products = CovarianceFreeIPCA(SAMPLES, 8).vectors @ vectors.T
    np.testing.assert_allclose(abs(products), np.diag(values), atol=1e-3)


def test_update_follows_equation_4_with_deflation():
    subspace, rate = CovarianceFreeIPCA(SAMPLES, 3), 0.2
    residual, expected = SAMPLE - SAMPLES.mean(axis=0), []
    for vector in subspace.vectors:
        updated = (1 - rate) * vector + rate * np.outer(residual, residual) @ vector / np.linalg.norm(vector)
        residual = residual - (residual @ updated) * updated / (updated @ updated)
        expected.append(updated)
    subspace.update(SAMPLE, rate)
    np.testing.assert_allclose(subspace.vectors, expected, atol=1e-3)


def test_covariance_free_ipca_converges_to_centered_batch_components():
    samples = 5 + generate_noise(6000, 5) * np.array([4, 2, 1, 0.3, 0.1], np.float32)
    subspace = CovarianceFreeIPCA(generate_noise(50, 5, seed=1), 3)
    for sample in samples:
        subspace.update(sample, 0.002)
    np.testing.assert_allclose(np.linalg.norm(subspace.vectors, axis=1), [16, 4, 1], rtol=0.2)
    assert abs(subspace.vectors).argmax(axis=1).tolist() == [0, 1, 2]


def test_invariance_follows_equations_5_to_8():
    values, vectors = compute_batch_components(SAMPLES)
    count = np.argmax(np.cumsum(values) / values.sum() > 0.9) + 1
    assert 1 < count < 8
    projections = vectors @ (SAMPLE - SAMPLES.mean(axis=0))
    expected = 1 - spatial.distance.cosine(values[:count], abs(projections[:count]))
    invariance = CovarianceFreeIPCA(SAMPLES, 8).compute_invariance(SAMPLE, 0.9)
    assert invariance.correlation == pytest.approx(expected, abs=1e-4)
    assert invariance.residual == pytest.approx(np.square(projections[count:]).sum(), rel=1e-3)


def test_weights_follow_equation_9_and_stay_positive():
    weights = FeatureWeights(AIF_PAPER_CONFIG.replace_options(features="hog+lbp"))
    for correlations in ([0.9, 0.9], [0.91, 0.9]):
        weights.update([Invariance(correlation, 0.0) for correlation in correlations])
    assert weights.values == pytest.approx([0.6 / 1.1, 0.5 / 1.1])
    weights.update([Invariance(0.0, 0.0)] * 2)
    assert weights.values == pytest.approx([0.5, 0.5])


def test_residual_weights_follow_power_law_and_decay():
    options = {"weight_rate": 0.5, "residual.floor": 0.1, "residual.decay": 0.5}
    weights = FeatureWeights(AIFConfig(features="hog+lbp").replace_options(**options))
    for residual, expected_ratio in [(0.1, 1), (0.7, 4**-0.5), (0.7, 4**-0.25)]:
        weights.update([Invariance(0.0, residual), Invariance(0.0, 0.3)])
        assert weights.values[0] / weights.values[1] == pytest.approx(expected_ratio)
