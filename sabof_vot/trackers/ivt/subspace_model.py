"""IVT's appearance model: a subspace of the target's warped gray patches."""

from typing import NamedTuple

import numpy as np

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Pose, Poses
from sabof_vot.core.image_ops import GrayImage, convert_to_gray
from sabof_vot.features.grid_sampling import sample_grids
from sabof_vot.trackers.ivt.config import IVTModelConfig
from sabof_vot.trackers.ivt.incremental_pca import IncrementalPCA

_REFERENCE_PIXELS = 32 * 32  # residuals are scaled to the reference implementation's patch size
_BATCH_SIZE = 64  # patches that stay in the CPU cache between warping and projection


class GrayCrop(NamedTuple):
    """A part of one frame, as float32 intensities from 0 to 1."""

    region: CropRegion
    intensities: Array

    @classmethod
    def from_image(cls, region: CropRegion, gray: GrayImage) -> "GrayCrop":
        """Convert the uint8 pixels of `region`."""
        return cls(region, gray * np.float32(1 / 256))


class ContrastNormalization(NamedTuple):
    """Standard deviations, as intensities. Without normalization, a uniform patch has a small residual."""

    contrast: float  # of a normalized patch
    noise: float  # added to a patch's standard deviation before the division


class SubspaceAppearanceModel:
    """Measures how far the patch at a pose lies from the subspace of earlier patches."""

    def __init__(
        self,
        config: IVTModelConfig,
        frame: Frame,
        pose: Pose,
        normalization: ContrastNormalization | None = None,
    ) -> None:
        self._config, self._normalization = config, normalization
        first_patch = self._extract_patches(self.crop_frame(frame, pose), pose)[0]
        self._pca = IncrementalPCA(first_patch, config.basis, config.batch, config.forgetting)

    def crop_frame(self, frame: Frame, pose: Pose) -> GrayCrop:
        """Return the part of `frame` that covers the particles around `pose`."""
        side = self._config.crop.oversampling * self._config.patch
        region = CropRegion.from_margin(pose, (side, side), self._config.crop.margin)
        return GrayCrop.from_image(region, convert_to_gray(region.crop_frame(frame)))

    def compute_residuals(self, crop: GrayCrop, poses: Poses) -> Array:
        """Return each pose's squared reconstruction error, (N,)."""
        residuals = [
            self._pca.compute_residuals(self._extract_patches(crop, poses[start : start + _BATCH_SIZE]))
            for start in range(0, len(poses), _BATCH_SIZE)
        ]
        return np.concatenate(residuals) * (_REFERENCE_PIXELS / self._config.patch**2)

    def update(self, crop: GrayCrop, pose: Pose) -> None:
        """Add the patch at `pose` to the subspace."""
        self._pca.add_sample(self._extract_patches(crop, pose)[0])

    def get_basis_images(self) -> tuple[Array, Array]:
        """Return the mean (side, side) and the eigenvectors (K, side, side), by decreasing eigenvalue."""
        side = self._config.patch
        return self._pca.mean.reshape(side, side), self._pca.basis.reshape(-1, side, side)

    def _extract_patches(self, crop: GrayCrop, poses: Poses) -> Array:
        side = self._config.patch
        patches = sample_grids(crop.intensities, crop.region, poses, side)
        if self._normalization:
            patches -= patches.sum(axis=1, keepdims=True) / side**2
            deviations = np.sqrt(np.einsum("nd,nd->n", patches, patches)) / side
            patches *= (self._normalization.contrast / (deviations + self._normalization.noise))[:, None]
        return patches
