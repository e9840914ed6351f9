"""SABoF's candidate selection with dense patches, spatial pooling and an online ranking model."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sabof_vot.components.color_edges import ColorEdgeRefiner
from sabof_vot.components.color_prior import ColorPrior
from sabof_vot.components.hard_negatives import HardNegativeMiner, ScoredCandidates
from sabof_vot.components.motion_predictor import MotionPredictor
from sabof_vot.components.particle_filter import ProcessNoise, sample_poses
from sabof_vot.components.pose_offsets import PoseFunction, compute_squared_distances
from sabof_vot.components.pose_refinement import PoseRefiner
from sabof_vot.components.ranking_model import LinearRankingModel
from sabof_vot.components.ring_search import RingSearch
from sabof_vot.components.update_gate import UpdateGate
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Box, Pose, Poses, clamp_poses, scale_poses
from sabof_vot.features.grid_sampling import GridFeature, apply_box_filter, describe_poses
from sabof_vot.trackers.ivt.subspace_model import ContrastNormalization, GrayCrop
from sabof_vot.trackers.sabof.base_tracker import PATCH_STRIDE, SABoFTracker, Selection
from sabof_vot.trackers.sabof.codebook_set import compute_transfer_matrix
from sabof_vot.trackers.sabof.occlusion_weights import OcclusionWeights
from sabof_vot.trackers.sabof.patch_descriptors import PatchDescriptorExtractor, PatchDescriptors
from sabof_vot.trackers.sabof.patch_sampling import build_lattice


class _RegionResult(NamedTuple):
    """The best candidate of one search region, and what its refinement and the model update need."""

    pose: Pose
    bags: Array
    score: float
    extractor: PatchDescriptorExtractor
    candidates: ScoredCandidates
    compute_color_scores: PoseFunction


class DenseSABoFTracker(SABoFTracker):
    """All candidates share a lattice of patches, from which each pools a grid of bags."""

    _uses_robust_descriptors = True

    def _get_aspect_exponent(self) -> float:
        return self.config.dense.aspect_exponent

    def _get_normalization(self) -> ContrastNormalization | None:
        dense = self.config.dense
        return (
            ContrastNormalization(dense.patch_contrast, dense.patch_noise)
            if self.config.residual_weight
            else None
        )

    def _initialize_reference(self, extractor: PatchDescriptorExtractor) -> None:
        config, pose = self.config, self._pose
        grid_rectangle = extractor.region.map_to_crop(scale_poses(pose[None], 1 + config.context))[0]
        self._cell_size = (grid_rectangle[2:4] / (config.grid * PATCH_STRIDE)).tolist()  # in patches
        self._bag_shape = (len(self._codebooks.codebooks), config.grid**2, config.words)
        self._occlusion_weights = OcclusionWeights(config)
        self._update_gate = UpdateGate(config.caution, config.dense.similarity_rate)
        self._motion_predictor = MotionPredictor(config.motion, pose)
        self._ring_search = RingSearch(config.redetection)
        self._color_prior = ColorPrior(config.color, extractor.rgb, extractor.region, pose)
        self._edge_refiner, self._initial_similarity = None, 1.0
        if config.borders and config.color.weight:
            maps, region = self._color_prior.compute_edge_maps(extractor.rgb, extractor.region)
            self._edge_refiner = ColorEdgeRefiner(config.edges, maps, region, pose)
        self._pose_refiner = PoseRefiner(config.refinement, scale=True, rotation=config.rotation)
        self._negative_miner = HardNegativeMiner(
            config.negatives, config.margin, scale=True, rotation=config.rotation
        )
        compute_vectors = self._build_vector_function(extractor)
        self._ranking_model = LinearRankingModel(
            config.ranking, compute_vectors(pose[None])[0], self._compute_feature_weights()
        )
        self._negative_miner.train_on_first_frame(
            self._ranking_model, compute_vectors, pose, self._sample_candidates(pose)
        )

    def _search_frame(self, frame: Frame) -> Selection:
        """Eq. 12 with the ranking model's score, then a local search over position, shape and angle."""
        config, model = self.config, self._ranking_model
        predicted_pose = clamp_poses(self._motion_predictor.predict_pose(), frame.size)
        search_region = partial(self._search_region, frame)
        result = search_region(predicted_pose)
        if redetection := self._ring_search.find_better_result(
            result.score, search_region, predicted_pose, frame.size
        ):
            result, self._motion_predictor = redetection, MotionPredictor(config.motion, redetection.pose)
        crop = GrayCrop.from_image(result.extractor.region, result.extractor.gray)

        def compute_scores(poses: Poses) -> Array:
            scores = model.compute_scores(result.candidates.compute_vectors(poses))
            return scores + result.compute_color_scores(poses)

        def compute_scores_with_ivt(poses: Poses) -> Array:
            residuals = self._ivt_refiner.model.compute_residuals(crop, poses) + config.dense.residual_floor
            return compute_scores(poses) - config.residual_weight * np.log(residuals)

        pose = self._pose_refiner.refine_pose(
            result.pose, compute_scores, compute_scores_with_ivt if config.residual_weight else None
        )
        distance = math.sqrt(max(2 - 2 * model.compute_similarities(result.bags), 0))
        return Selection(pose, distance, result.extractor, crop, result.candidates)

    def _search_region(self, frame: Frame, center: Pose) -> _RegionResult:
        extractor = self._create_extractor(frame, center)
        compute_vectors, poses = self._build_vector_function(extractor), self._sample_candidates(center)
        bags = compute_vectors(poses)
        candidates = ScoredCandidates(compute_vectors, poses, self._ranking_model.compute_scores(bags))
        compute_color_scores = self._color_prior.build_score_function(extractor.rgb, extractor.region, center)
        penalties = self.config.dense.distance_penalty * compute_squared_distances(center, poses, 0.0)
        scores = candidates.scores + compute_color_scores(poses) - penalties
        best_index = scores.argmax()
        return _RegionResult(
            poses[best_index],
            bags[best_index],
            float(scores[best_index]),
            extractor,
            candidates,
            compute_color_scores,
        )

    def _update_reference(self, selection: Selection) -> None:
        model, extractor = self._ranking_model, selection.extractor
        samples = self._negative_miner.collect_samples(selection.training_data, self._pose)
        gain = self._update_gate.update_gain(float(model.compute_similarities(samples.target)))
        model.update(*samples, gain * self.config.learning_rate, gain)
        self._occlusion_weights.update(
            samples.target.reshape(self._bag_shape), model.mean.reshape(self._bag_shape)
        )
        model.feature_weights = self._compute_feature_weights()
        self._color_prior.update(extractor.rgb, extractor.region, self._pose, gain)
        self._motion_predictor.update(self._pose)
        self._initial_similarity = model.compute_initial_similarity(samples.target)

    def _refine_box(self, frame: Frame, extractor: PatchDescriptorExtractor) -> Box | None:
        if not self._edge_refiner:
            return None
        maps, region = self._color_prior.compute_edge_maps(extractor.rgb, extractor.region)
        box = self._edge_refiner.refine_box(maps, region, self._pose, self._initial_similarity)
        return self._limit_output_box(box, frame.size)

    def _update_codewords(self, patches: PatchDescriptors, *, recluster: bool) -> None:
        """Update the codewords, and convert the reference bags and the ranking weights to them."""
        old_assignments = self._codebooks.assign_patches(patches)
        super()._update_codewords(patches, recluster=recluster)
        pairs = zip(old_assignments, self._codebooks.assign_patches(patches), strict=True)
        regularization = self.config.dense.transfer_regularization
        # Bags are square-rooted, so the matrices are fitted to square roots too.
        matrices = np.array(
            [compute_transfer_matrix(old**0.5, new**0.5, regularization) for old, new in pairs]
        )
        self._ranking_model.convert_vectors(
            lambda vector: (vector.reshape(self._bag_shape) @ matrices).ravel()
        )

    def _sample_candidates(self, center: Pose) -> Poses:
        return sample_poses(center, ProcessNoise(self.config.shift), self.config.candidates, self._rng)

    def _compute_feature_weights(self) -> Array:
        """Weight the descriptor types equally, and each cell by its occlusion weight."""
        descriptor_count, _, codeword_count = self._bag_shape
        cell_weights = self._occlusion_weights.cell_weights / descriptor_count
        return np.tile(np.repeat(cell_weights, codeword_count), descriptor_count)

    def _build_vector_function(self, extractor: PatchDescriptorExtractor) -> PoseFunction:
        """Assign the lattice's patches once, and return the function from poses to their grids of bags."""
        config, region = self.config, extractor.region
        descriptors = extractor.describe_patches(build_lattice(region.columns, region.rows, PATCH_STRIDE))
        map_shape = (region.rows // PATCH_STRIDE, region.columns // PATCH_STRIDE, -1)
        features = [
            GridFeature(
                apply_box_filter(weights.reshape(map_shape), *self._cell_size), config.grid, apply_sqrt=True
            )
            for weights in self._codebooks.assign_patches(descriptors)
        ]
        return lambda poses: describe_poses(features, region, scale_poses(poses, 1 + config.context))
