import numpy as np
import pytest

from sabof_vot.components.particle_filter import ParticleFilter, ProcessNoise, sample_poses
from sabof_vot.components.pose_offsets import apply_pose_offsets

POSE = np.array([100.0, 80, 40, 40, 0, 0])


def test_pose_offsets_use_pose_axes():
    rotated_pose = np.array([100.0, 80, 40, 40, np.pi / 2, 0])
    result = apply_pose_offsets(rotated_pose, np.array([[0.5, 0, np.log(2), np.log(4), 0.1, 0.2]]))[0]
    assert result == pytest.approx([100, 100, 160, 40, np.pi / 2 + 0.1, 0.2])


def test_sampled_poses_have_requested_standard_deviations():
    poses = sample_poses(POSE, ProcessNoise(0.1, scale=0.05, angle=0.2), 4000, np.random.default_rng(0))
    assert poses.mean(axis=0)[:2] == pytest.approx(POSE[:2], abs=0.05)
    assert poses.std(axis=0) == pytest.approx([4, 4, 2, 2, 0.2, 0], rel=0.05)


def test_particles_are_resampled_by_likelihood():
    particle_filter = ParticleFilter(POSE, 100, np.random.default_rng(0))
    particle_filter.set_posterior(np.array([POSE, POSE + 1]), np.log([3.0, 1.0]) - 5000)
    assert (particle_filter.propose_particles(ProcessNoise(0.0))[:, 0] == 100).sum() == 75


@pytest.mark.parametrize("min_effective_size", [2, 10, 50])
def test_tempered_weights_have_requested_effective_size(min_effective_size):
    particle_filter, log_likelihoods = (
        ParticleFilter(POSE, 100, np.random.default_rng(0)),
        -5.0 * np.arange(100),
    )
    particle_filter.set_posterior(np.tile(POSE, (100, 1)), log_likelihoods, min_effective_size)
    assert min_effective_size <= 1 / np.square(particle_filter.weights).sum() < 1.03 * min_effective_size
    assert np.diff(np.log(particle_filter.weights[:20]), 2) == pytest.approx(0, abs=1e-6)
