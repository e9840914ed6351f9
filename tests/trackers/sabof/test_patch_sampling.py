import numpy as np
import pytest

from sabof_vot.trackers.sabof.patch_sampling import (
    compute_patch_radius,
    compute_sampling_radius,
    count_shared_patches,
    predict_size,
    sample_circle_points,
    sample_inside_patches,
    sample_outside_patches,
    select_candidate_patches,
)


def test_select_candidate_patches_shares_patches_and_gives_each_candidate_its_count():
    rng = np.random.default_rng(0)
    rectangles = np.column_stack([rng.normal(50, 3, (100, 2)), np.tile([40, 30, 0.3], (100, 1))])
    centers, patch_indices = select_candidate_patches(
        sample_circle_points(50, 50, 30, 95, rng), rectangles, 3.0, 40, rng, True
    )
    assert all(len(set(row)) == 40 for row in patch_indices.tolist())
    offsets = ((centers[patch_indices] - rectangles[:, None, :2]) @ [1, 1j]) * np.exp(-0.3j)
    assert abs(offsets.real).max() <= 17
    assert abs(offsets.imag).max() <= 12
    assert len(centers) < 200
    assert len(select_candidate_patches(np.empty((0, 2)), rectangles, 3.0, 40, rng, False)[0]) == 4000


def test_sampled_patches_lie_inside_or_outside_rectangle():
    rng = np.random.default_rng(0)
    rectangle = np.array([24.0, 20, 16, 12, 0])
    assert (abs(sample_inside_patches(rectangle, 2.0, 50, rng) - (24, 20)) <= (6, 4)).all()
    assert (abs(sample_outside_patches(rectangle, 2.0, 50, 0.8, rng) - (24, 20)) >= (10, 8)).any(axis=1).all()


def test_predicted_size_follows_equation_4():
    history = [np.array(size) for size in [(20, 40), (99, 99), (1, 1), (5, 5), (24, 32)]]
    assert predict_size(history) == pytest.approx([24 + 4 * 5 / 4, 32 - 8 * 5 / 4])


def test_patch_radius_follows_equation_5():
    assert compute_patch_radius(np.array([40, 9 * np.pi]), 40) == pytest.approx(3)


def test_sampling_radius_follows_equation_9():
    rectangles = np.array([[53.0, 50, 22, 30, 0], [49, 48, 20, 36, 0]])
    assert compute_sampling_radius(np.array([50, 50]), rectangles) == max(3 + 22 / 2, 2 + 36 / 2)


def test_shared_patches_have_density_of_equations_10_and_11():
    count = count_shared_patches(50.0, compute_patch_radius(np.array([30, 20]), 40))
    assert count / (np.pi * 50**2) == pytest.approx(40 / (30 * 20), rel=0.002)
