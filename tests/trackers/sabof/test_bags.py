import numpy as np
import pytest
from random_arrays import generate_noise

from sabof_vot.trackers.sabof.codebook_set import compute_transfer_matrix
from sabof_vot.trackers.sabof.paper_tracker import compute_bag_distances


def test_bag_distances_follow_equations_8_and_12():
    assignments = [np.array([[1, 0], [0.5, 0.5], [0, 2]]), np.array([[3, 0], [0, 4], [0, 0]])]
    references = [np.array([1.5, 0.5]), np.array([0, 0])]
    distances = compute_bag_distances(assignments, np.array([[0, 1], [1, 2]]), references)
    assert distances == pytest.approx([0 + 5, np.hypot(1, 2) + 4])


def test_transfer_matrix_recovers_permutation_and_keeps_unused_codeword():
    old_weights, order = abs(generate_noise(500, 4)), [1, 2, 0, 3]
    old_weights[:, 3] = 0
    matrix = compute_transfer_matrix(old_weights, old_weights[:, order], 0.01)
    np.testing.assert_allclose(matrix, np.eye(4)[:, order], atol=1e-3)
