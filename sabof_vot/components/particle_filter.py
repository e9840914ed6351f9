"""A particle filter over affine poses."""

import math
from typing import NamedTuple

import numpy as np

from sabof_vot.components.pose_offsets import apply_pose_offsets
from sabof_vot.core.geometry import Array, Pose, Poses
from sabof_vot.core.jit import jit_compile

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_BISECTION_STEPS = 11


class ProcessNoise(NamedTuple):
    """Standard deviations of the pose offset between two frames, in the units of `pose_offsets`."""

    shift: float
    scale: float = 0.0
    aspect: float = 0.0
    angle: float = 0.0
    skew: float = 0.0


def sample_poses(poses: Poses, noise: ProcessNoise, count: int, rng: np.random.Generator) -> Poses:
    """Return `count` Gaussian samples around one pose, or one around each of `count` poses.

    The shifts are quasi-random, on a randomly rotated Vogel spiral, which covers the plane more evenly
    than independent samples do.
    """
    offsets = np.zeros((count, 6))
    if any(noise[1:]):
        offsets[:, 2:] = rng.standard_normal((count, 4)) * noise[1:]
    _write_spiral_shifts(rng.permutation(count), rng.random(2), noise.shift, offsets)
    return apply_pose_offsets(poses, offsets)


class ParticleFilter:
    """Condensation (Isard and Blake, 1998), with systematic resampling in every frame.

    Attributes:
        particles: The poses of the posterior, (N, 6).
        weights: Their weights (N,), which sum to 1.
    """

    particles: Poses
    weights: Array

    def __init__(self, pose: Pose, particle_count: int, rng: np.random.Generator) -> None:
        self._particle_count = particle_count
        self._rng = rng
        self.reset_to_pose(pose)

    def propose_particles(self, noise: ProcessNoise) -> Poses:
        """Resample the particles by weight, and return them with `noise` added."""
        quantiles = (np.arange(self._particle_count) + self._rng.random()) / self._particle_count
        cumulative_weights = np.cumsum(self.weights)
        parent_indices = np.searchsorted(cumulative_weights, quantiles * cumulative_weights[-1])
        return sample_poses(self.particles[parent_indices], noise, self._particle_count, self._rng)

    def set_posterior(self, particles: Poses, log_likelihoods: Array, min_effective_size: float = 1) -> None:
        """Set the weighted particles from which the next proposal is drawn.

        The likelihoods are tempered, by the largest exponent up to 1 at which the effective sample size,
        1 / sum(weights**2), is at least `min_effective_size`.
        """
        self.particles = particles
        log_ratios = (log_likelihoods - log_likelihoods.max()).astype(float)
        self.weights = _compute_tempered_weights(log_ratios, float(min_effective_size))

    def reset_to_pose(self, pose: Pose) -> None:
        """Put all weight on `pose`."""
        self.set_posterior(pose[None], np.zeros(1))


@jit_compile
def _compute_tempered_weights(log_ratios: Array, min_effective_size: float) -> Array:
    """Find the exponent by bisection of its logarithm: the effective sample size decreases with it."""
    weights = np.empty(len(log_ratios))
    low, high, log_exponent, total = -20.0, 0.0, 0.0, 1.0
    for step in range(_BISECTION_STEPS + 1):
        exponent, total, energy = math.exp(log_exponent), 0.0, 0.0
        for n in range(len(weights)):
            weights[n] = math.exp(max(exponent * log_ratios[n], -100.0))
            total += weights[n]
            energy += weights[n] ** 2
        if total**2 < min_effective_size * energy:
            high = log_exponent
        elif step == 0:
            break
        else:
            low = log_exponent
        log_exponent = (low + high) / 2 if step < _BISECTION_STEPS - 1 else low
    return weights / total


@jit_compile
def _write_spiral_shifts(order: Array, phases: Array, sigma: float, offsets: Array) -> None:
    for n in range(len(order)):
        radius = sigma * math.sqrt(-2 * math.log(1 - (order[n] + 0.99 * phases[0]) / len(order)))
        angle = order[n] * GOLDEN_ANGLE + 2 * math.pi * phases[1]
        offsets[n, 0], offsets[n, 1] = radius * math.cos(angle), radius * math.sin(angle)
