"""SABoF's candidate selection as published (Ren et al., section 4.3)."""

import numpy as np
from scipy.sparse import csr_array

from sabof_vot.components.particle_filter import ProcessNoise, sample_poses
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array
from sabof_vot.trackers.ivt.subspace_model import GrayCrop
from sabof_vot.trackers.sabof.base_tracker import SABoFTracker, Selection
from sabof_vot.trackers.sabof.patch_descriptors import PatchDescriptorExtractor, PatchDescriptors
from sabof_vot.trackers.sabof.patch_sampling import (
    compute_sampling_radius,
    count_shared_patches,
    sample_circle_points,
    sample_inside_patches,
    select_candidate_patches,
)


class PaperSABoFTracker(SABoFTracker):
    """Random patches, one bag per candidate and descriptor type, and the previous frame as the reference."""

    _uses_robust_descriptors = False
    _reference_patches: PatchDescriptors

    def _initialize_reference(self, extractor: PatchDescriptorExtractor) -> None:
        rectangle = extractor.region.map_to_crop(self._pose[None])[0]
        centers = sample_inside_patches(rectangle, extractor.patch_radius, self.config.patches, self._rng)
        self._reference_patches = extractor.describe_patches(centers)

    def _search_frame(self, frame: Frame) -> Selection:
        extractor = self._create_extractor(frame, self._pose)
        config, shape_noise = self.config, self.config.random
        noise = ProcessNoise(
            config.shift, shape_noise.scale, shape_noise.aspect, shape_noise.angle * config.rotation
        )
        candidates = sample_poses(self._pose, noise, config.candidates, self._rng)
        rectangles = extractor.region.map_to_crop(candidates)
        is_shared = config.sampling == "shared"
        centers = self._sample_shared_patches(extractor, rectangles) if is_shared else np.empty((0, 2))
        centers, patch_indices = select_candidate_patches(
            centers, rectangles, extractor.patch_radius, config.patches, self._rng, is_shared
        )
        descriptors = extractor.describe_patches(centers)
        # The reference is encoded again, because the codewords have moved.
        references = [
            weights.sum(axis=0) for weights in self._codebooks.assign_patches(self._reference_patches)
        ]
        distances = compute_bag_distances(
            self._codebooks.assign_patches(descriptors), patch_indices, references
        )
        best_index = distances.argmin()
        relative_distance = float(distances[best_index] / (np.linalg.norm(references, axis=1).sum() + 1e-12))
        crop = GrayCrop.from_image(extractor.region, extractor.gray)
        patches = [rows[patch_indices[best_index]] for rows in descriptors]
        return Selection(candidates[best_index], relative_distance, extractor, crop, patches)

    def _update_reference(self, selection: Selection) -> None:
        if np.array_equal(self._pose, selection.pose):
            self._reference_patches = selection.training_data
        else:  # Eq. 12 compares with the tracked result, which refinement has moved
            self._initialize_reference(selection.extractor)

    def _sample_shared_patches(self, extractor: PatchDescriptorExtractor, rectangles: Array) -> Array:
        center = extractor.region.map_to_crop(self._pose[None])[0, :2]
        radius = compute_sampling_radius(center, rectangles)
        count = min(count_shared_patches(radius, extractor.patch_radius), extractor.gray.size)
        return sample_circle_points(center[0], center[1], radius, count, self._rng)


def compute_bag_distances(assignments: list[Array], patch_indices: Array, references: list[Array]) -> Array:
    """Eq. 8 and 12: return each candidate's sum of Euclidean distances from the reference bags, (N_T,).

    Args:
        assignments: For each descriptor, the patches' assignment weights, (patches, N_C).
        patch_indices: The indices of each candidate's patches, (N_T, N_P).
        references: For each descriptor, the previous result's bag, (N_C,).
    """
    row_starts = np.arange(0, patch_indices.size + 1, patch_indices.shape[1])
    membership = csr_array(
        (np.ones(patch_indices.size, np.float32), patch_indices.ravel(), row_starts),
        (len(patch_indices), len(assignments[0])),
    )
    pairs = zip(assignments, references, strict=True)
    return np.sum([np.linalg.norm(membership @ weights - bag, axis=1) for weights, bag in pairs], axis=0)
