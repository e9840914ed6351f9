"""IVT's particle filter, with which SABoF also initializes and refines."""

import numpy as np

from sabof_vot.components.particle_filter import ParticleFilter, ProcessNoise
from sabof_vot.core.geometry import FrameSize, Pose, clamp_poses
from sabof_vot.trackers.ivt.config import IVTModelConfig
from sabof_vot.trackers.ivt.subspace_model import GrayCrop, SubspaceAppearanceModel


class IVTParticleFilter(ParticleFilter):
    """Weights each particle by its reconstruction error."""

    def __init__(self, config: IVTModelConfig, pose: Pose, rng: np.random.Generator) -> None:
        super().__init__(pose, config.particles, rng)
        self._temperature = config.temperature
        self._noise = ProcessNoise(config.shift, config.scale, config.aspect, config.angle, config.skew)

    def locate_target(self, model: SubspaceAppearanceModel, crop: GrayCrop, frame_size: FrameSize) -> Pose:
        """Advance the filter by one frame, and return the most likely particle."""
        particles = clamp_poses(self.propose_particles(self._noise), frame_size)
        residuals = model.compute_residuals(crop, particles)
        self.set_posterior(particles, -residuals / self._temperature)
        return particles[residuals.argmin()]
