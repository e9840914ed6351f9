"""SABoF's codebooks, one per descriptor type, and their training patches (sections 4.2 and 4.4)."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from sabof_vot.components.codebook import Codebook
from sabof_vot.core.geometry import Array
from sabof_vot.trackers.sabof.config import SABoFConfig
from sabof_vot.trackers.sabof.patch_descriptors import PatchDescriptors

_MAX_HELLINGER_DISTANCE = 2**0.5  # between two square-rooted histograms


class CodebookSet:
    """Clusters the descriptors of the last N_R frames.

    With `normalize`, descriptors are square-rooted histograms, `sigma` is in median quantization errors,
    and a patch's soft assignment weights sum to 1.
    """

    def __init__(
        self,
        config: SABoFConfig,
        training_frames: Sequence[PatchDescriptors],
        rng: np.random.Generator,
        *,
        normalize: bool,
    ) -> None:
        self._config, self._normalize = config, normalize
        self._training_frames = deque(training_frames, maxlen=config.history)
        training_sets = self._stack_training_frames()
        self.codebooks = [Codebook.from_descriptors(rows, config.words, rng) for rows in training_sets]
        self._sigmas = [config.sigma] * len(self.codebooks)
        if normalize:
            errors = map(Codebook.compute_quantization_error, self.codebooks, training_sets)
            self._sigmas = [
                config.sigma * max(error, config.dense.min_quantization_error) for error in errors
            ]

    def assign_patches(self, descriptors: PatchDescriptors) -> list[Array]:
        """Return each patch's assignment weights, (N, codewords) for each descriptor type."""
        return list(map(self._assign_descriptors, self.codebooks, descriptors, self._sigmas))

    def add_training_patches(self, descriptors: PatchDescriptors) -> None:
        """Replace the oldest frame's patches."""
        self._training_frames.append(descriptors)

    def update_codewords(self, *, recluster: bool) -> None:
        """Run k-means on the training patches, or only move the codewords toward their cluster means."""
        config = self._config
        for codebook, rows in zip(self.codebooks, self._stack_training_frames(), strict=True):
            if recluster:
                codebook.run_k_means(
                    rows, config.codebook.recluster_iterations, config.codebook.recluster_rate
                )
            else:
                codebook.update_means(rows, config.word_rate)

    def _stack_training_frames(self) -> PatchDescriptors:
        return [np.vstack(frames) for frames in zip(*self._training_frames, strict=True)]

    def _assign_descriptors(self, codebook: Codebook, descriptors: Array, sigma: float) -> Array:
        if self._config.assignment == "hard":
            return codebook.assign_hard(descriptors)
        if self._config.assignment == "weighted":
            return codebook.assign_weighted(descriptors, _MAX_HELLINGER_DISTANCE if self._normalize else 1.0)
        return codebook.assign_soft(descriptors, self._config.nearest_words, sigma, normalize=self._normalize)


def compute_transfer_matrix(old_weights: Array, new_weights: Array, regularization: float) -> Array:
    """Return the matrix (K, K) that converts a bag of the old codewords to one of the new codewords.

    It is the ridge regression, toward the identity, between the assignment weights (N, K) of the same patches
    before and after an update. `regularization` is in patches.
    """
    prior = regularization * np.eye(old_weights.shape[1], dtype=np.float32)
    return np.linalg.solve(old_weights.T @ old_weights + prior, old_weights.T @ new_weights + prior)
