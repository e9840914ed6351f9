import numpy as np
import pytest
from random_arrays import generate_noise
from scipy import spatial
from sklearn.cluster import KMeans

from sabof_vot.components.codebook import Codebook


def test_assignments_follow_equations_1_2_3_6_and_7():
    codewords, patches = 0.2 * generate_noise(20, 7), 0.2 * generate_noise(101, 7, seed=1)
    distances = spatial.distance.cdist(patches, codewords)
    ranks = distances.argsort(axis=1).argsort(axis=1)
    codebook = Codebook(codewords)
    np.testing.assert_array_equal(codebook.assign_hard(patches), ranks == 0)
    np.testing.assert_allclose(
        codebook.assign_weighted(patches), (ranks == 0) * np.maximum(1 - distances, 0), atol=1e-4
    )
    soft = (ranks < 3) * np.exp(-(distances**2) / 0.5**2)
    np.testing.assert_allclose(codebook.assign_soft(patches, 3, 0.5, normalize=False), soft, atol=1e-4)
    np.testing.assert_allclose(
        codebook.assign_soft(patches, 3, 0.5), soft / soft.sum(axis=1)[:, None], atol=1e-4
    )


def test_normalized_weights_sum_to_one_for_distant_descriptor():
    weights = Codebook(generate_noise(5, 3)).assign_soft(100 + generate_noise(4, 3), 3, 0.01)
    assert weights.sum(axis=1) == pytest.approx(1)


def test_update_means_equals_one_k_means_iteration():
    patches = generate_noise(200, 4)
    codebook = Codebook(patches[:6])
    codebook.update_means(patches)
    expected = KMeans(6, init=patches[:6], n_init=1, max_iter=1).fit(patches).cluster_centers_
    np.testing.assert_allclose(codebook.codewords, expected, atol=1e-5)


def test_run_k_means_moves_codewords_toward_cluster_means_and_keeps_empty_cluster():
    codebook = Codebook(np.array([[0.0], [10], [100]]))
    codebook.run_k_means(np.array([[1], [3], [12], [16]], np.float32), 1, rate=0.5)
    assert codebook.codewords.ravel() == pytest.approx([1, 12, 100])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("row_count", [3, 300])
def test_from_descriptors_finds_clusters_with_fewer_distinct_rows_than_codewords(row_count):
    descriptors = np.resize(np.eye(3, dtype=np.float32), (row_count, 3))
    codebook = Codebook.from_descriptors(descriptors, 8, np.random.default_rng(0))
    assert codebook.codewords.shape == (8, 3)
    assert codebook.compute_quantization_error(descriptors) < 1e-3
