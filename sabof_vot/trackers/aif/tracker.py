"""The AIF tracker."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from sabof_vot.components.color_edges import ColorEdgeRefiner
from sabof_vot.components.color_prior import ColorPrior
from sabof_vot.components.hard_negatives import HardNegativeMiner, ScoredCandidates
from sabof_vot.components.motion_predictor import MotionPredictor
from sabof_vot.components.particle_filter import ParticleFilter, ProcessNoise, sample_poses
from sabof_vot.components.pose_offsets import PoseFunction, apply_pose_offsets, compute_squared_distances
from sabof_vot.components.pose_refinement import PoseRefiner
from sabof_vot.components.ranking_model import LinearRankingModel
from sabof_vot.components.ring_search import RingSearch
from sabof_vot.components.template_confidence import TemplateConfidenceEstimator
from sabof_vot.components.update_gate import UpdateGate
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import (
    CENTER,
    WIDTH,
    Array,
    Box,
    FrameSize,
    Pose,
    Poses,
    clamp_poses,
    compute_working_size,
    scale_poses,
)
from sabof_vot.core.image_ops import RgbImage
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.features.grid_sampling import GridFeature, describe_poses
from sabof_vot.trackers.aif.config import AIFConfig
from sabof_vot.trackers.aif.invariance import CovarianceFreeIPCA, FeatureWeights, build_augmentation_offsets
from sabof_vot.trackers.aif.sub_features import CELL_SIZE, compute_sub_features
from sabof_vot.trackers.user_functions import load_user_functions


class _RegionResult(NamedTuple):
    """The particles of one search region, and what the estimate and the model update need."""

    rgb: RgbImage
    region: CropRegion
    candidates: ScoredCandidates  # with the ranking model's scores
    observations: Array  # the particles' feature vectors, (N, D)
    compute_color_scores: PoseFunction
    scores: Array  # including the color prior and the distance penalty

    @property
    def score(self) -> float:
        return float(self.scores.max())


class AIFTracker(Tracker[AIFConfig]):
    """Weights HOG, LBP, Haar, color and raw features in each frame by their invariance."""

    def __init__(self, config: AIFConfig) -> None:
        super().__init__(config)
        user_functions = load_user_functions(config.feature_names)
        self._features = [user_functions.get(name, name) for name in config.feature_names]

    @property
    def weights(self) -> dict[str, float]:
        """The current weight of each sub-feature. The weights sum to 1."""
        return dict(zip(self.config.feature_names, self._weights.values.tolist(), strict=True))

    def _initialize_models(self, frame: Frame) -> None:
        config, pose = self.config, self._pose
        self._target_px = compute_working_size(pose, config.search.target_size, config.search.aspect_exponent)
        region = CropRegion.from_margin(pose, self._target_px, config.search.padding, CELL_SIZE)
        self._feature_lengths = [feature.length for feature in self._compute_maps(region.crop_frame(frame))]
        self._weights, self._learning_rate = FeatureWeights(config), 0.0
        self._initial_samples: list[Array] = []
        self._subspaces: list[CovarianceFreeIPCA] = []
        if config.adapts_weights:
            self._collect_initial_samples(frame)
        self._particle_filter = ParticleFilter(pose, config.particles, self._rng)
        self._motion_predictor = MotionPredictor(config.motion, pose)
        self._ring_search = RingSearch(config.redetection)
        self._update_gate = UpdateGate(config.caution, config.similarity_rate)
        self._confidence_estimator = TemplateConfidenceEstimator(config.confidence, frame, pose)
        axes = {"scale": config.sharpen and config.scale, "rotation": config.sharpen and config.rotation}
        self._pose_refiner = PoseRefiner(config.refinement, **axes)
        self._negative_miner = HardNegativeMiner(config.negatives, config.margin, **axes)
        rgb, region = self._crop_search_region(frame, pose)
        self._color_prior = ColorPrior(config.color, rgb, region, pose)
        self._edge_refiner = None
        if config.borders and config.color.weight:
            self._edge_refiner = ColorEdgeRefiner(
                config.edges, *self._color_prior.compute_edge_maps(rgb, region), pose
            )
        compute_vectors = self._build_vector_function(rgb, region)
        self._ranking_model = LinearRankingModel(
            config.ranking,
            compute_vectors(pose[None])[0],
            self._weights.compute_dimension_weights(self._feature_lengths),
        )
        candidates = self._sample_particles(pose, frame.size)
        self._negative_miner.train_on_first_frame(self._ranking_model, compute_vectors, pose, candidates)

    def _track(self, frame: Frame) -> Estimate:
        config, model = self.config, self._ranking_model
        predicted_pose = clamp_poses(self._motion_predictor.predict_pose(), frame.size)
        result = self._search_region(
            frame, predicted_pose, self._propose_particles(predicted_pose, frame.size)
        )
        search_region = partial(self._search_region, frame)
        if redetection := self._ring_search.find_better_result(
            result.score, search_region, predicted_pose, frame.size
        ):
            result = redetection
        self._pose = self._estimate_pose(result, frame.size)
        if redetection:  # its displacement must not enter the velocity estimate
            self._motion_predictor = MotionPredictor(config.motion, self._pose)
        self._motion_predictor.update(self._pose)

        samples = self._negative_miner.collect_samples(result.candidates, self._pose)
        gain = self._update_gate.update_gain(float(model.compute_similarities(samples.target)))
        self._learning_rate = gain * config.learning_rate * self._compute_mean_similarity(result.observations)
        model.update(*samples, self._learning_rate, gain)
        self._color_prior.update(result.rgb, result.region, self._pose, gain)
        if self._subspaces:
            self._update_feature_weights(samples.target, self._learning_rate)
        elif config.adapts_weights:
            self._collect_initial_samples(frame)
        confidence, lost = self._confidence_estimator.update(frame, self._pose)
        return self._build_estimate(
            confidence, lost=lost, box=self._refine_box(frame, result, samples.target)
        )

    def _refine_box(self, frame: Frame, result: _RegionResult, target_vector: Array) -> Box | None:
        if not self._edge_refiner:
            return None
        maps, region = self._color_prior.compute_edge_maps(result.rgb, result.region)
        similarity = self._ranking_model.compute_initial_similarity(target_vector)
        return self._limit_output_box(
            self._edge_refiner.refine_box(maps, region, self._pose, similarity), frame.size
        )

    def _propose_particles(self, predicted_pose: Pose, frame_size: FrameSize) -> Poses:
        """Return particles that differ only in position, all moved by the predicted displacement."""
        particles = self._particle_filter.propose_particles(ProcessNoise(self.config.shift))
        particles[:, CENTER] += predicted_pose[CENTER] - self._pose[CENTER]
        particles[:, WIDTH:] = predicted_pose[WIDTH:]
        return clamp_poses(particles, frame_size)

    def _search_region(self, frame: Frame, center: Pose, particles: Poses | None = None) -> _RegionResult:
        """Score `particles`, or new samples around `center`."""
        config = self.config
        if particles is None:
            particles = self._sample_particles(center, frame.size)
        rgb, region = self._crop_search_region(frame, center)
        compute_vectors = self._build_vector_function(rgb, region)
        observations = compute_vectors(particles)
        candidates = ScoredCandidates(
            compute_vectors, particles, self._ranking_model.compute_scores(observations)
        )
        compute_color_scores = self._color_prior.build_score_function(rgb, region, center)
        penalties = config.search.distance_penalty * compute_squared_distances(center, particles, 0.0)
        scores = candidates.scores + compute_color_scores(particles) - penalties
        return _RegionResult(rgb, region, candidates, observations, compute_color_scores, scores)

    def _sample_particles(self, center: Pose, frame_size: FrameSize) -> Poses:
        particles = sample_poses(center, ProcessNoise(self.config.shift), self.config.particles, self._rng)
        return clamp_poses(particles, frame_size)

    def _estimate_pose(self, result: _RegionResult, frame_size: FrameSize) -> Pose:
        """Section 2.4: weight the particles, and return the estimate after the optional local search."""
        config, particles, best_index = self.config, result.candidates.poses.copy(), result.scores.argmax()
        self._particle_filter.set_posterior(
            particles, result.scores / config.temperature, config.effective_size
        )
        pose = particles[best_index].copy()
        if config.estimator == "mean":
            pose[CENTER] = self._particle_filter.weights @ particles[:, CENTER]

        def compute_scores(poses: Poses) -> Array:
            scores = self._ranking_model.compute_scores(result.candidates.compute_vectors(poses))
            return scores + result.compute_color_scores(poses)

        if config.sharpen:
            pose = particles[best_index] = clamp_poses(
                self._pose_refiner.refine_pose(pose, compute_scores), frame_size
            )
        return pose

    def _crop_search_region(self, frame: Frame, pose: Pose) -> tuple[RgbImage, CropRegion]:
        margin = self.config.search.padding + self.config.search.noise_coverage * self.config.shift
        region = CropRegion.from_margin(pose, self._target_px, margin, CELL_SIZE)
        return region.crop_frame(frame), region

    def _compute_maps(self, rgb: RgbImage) -> list[GridFeature]:
        config = self.config
        width, height = (side * (1 - config.inset) for side in self._target_px)
        local = config.local_features if config.local else None
        features = compute_sub_features(rgb, self._features, (width, height), local)
        return features if config.hellinger else [feature._replace(apply_sqrt=False) for feature in features]

    def _build_vector_function(self, rgb: RgbImage, region: CropRegion) -> PoseFunction:
        """Compute the maps of `rgb` once, and return the function from poses to their feature vectors."""
        config, features = self.config, self._compute_maps(rgb)
        return lambda poses: describe_poses(
            features, region, scale_poses(poses, 1 - config.inset), subtract_mean=config.subtract_mean
        )

    def _split_features(self, vectors: Array) -> list[Array]:
        bounds = pairwise(accumulate(self._feature_lengths, initial=0))
        return [vectors[..., start:stop] for start, stop in bounds]

    def _compute_mean_similarity(self, observations: Array) -> float:
        """Eq. 10 without alpha: return the mean similarity of `observations` (N, D) to the template."""
        if not self.config.confident_rate:
            return 1.0
        return max(float(self._ranking_model.compute_similarities(observations).mean()), 0.0)

    def _update_feature_weights(self, target_vector: Array, learning_rate: float) -> None:
        """Eq. 4-9: update the weights from the invariance of `target_vector`, then the subspaces."""
        pairs = list(zip(self._subspaces, self._split_features(target_vector), strict=True))
        self._weights.update(
            [subspace.compute_invariance(vector, self.config.energy) for subspace, vector in pairs]
        )
        self._ranking_model.feature_weights = self._weights.compute_dimension_weights(self._feature_lengths)
        for subspace, vector in pairs:
            subspace.update(vector, learning_rate)

    def _collect_initial_samples(self, frame: Frame) -> None:
        """Eq. 2 and 3: build the subspaces once `start_frames` frames have supplied samples."""
        self._initial_samples.append(self._generate_augmented_samples(frame))
        if len(self._initial_samples) == self.config.start_frames:
            samples = self._split_features(np.vstack(self._initial_samples))
            self._subspaces = [CovarianceFreeIPCA(rows, self.config.components) for rows in samples]
            self._initial_samples = []

    def _generate_augmented_samples(self, frame: Frame) -> Array:
        """Eq. 2: describe the target at five scales and five rotations, as tiles of one image."""
        augmentation = self.config.augmentation
        offsets = build_augmentation_offsets(self.config.start_zoom, augmentation.max_angle)
        tiles = [
            CropRegion.from_margin(pose, self._target_px, augmentation.margin, CELL_SIZE).crop_frame(frame)
            for pose in apply_pose_offsets(self._pose, offsets)
        ]
        rows, columns, _ = tiles[0].shape
        mosaic_region = CropRegion(
            columns * len(tiles) / 2, rows / 2, 1.0, 1.0, 0.0, columns * len(tiles), rows
        )
        tile_poses = np.array(
            [[(i + 0.5) * columns, rows / 2, *self._target_px, 0, 0] for i in range(len(tiles))]
        )
        return self._build_vector_function(np.hstack(tiles), mosaic_region)(tile_poses)

    def _collect_diagnostics(self) -> dict[str, Any]:
        subspaces = zip(self.config.feature_names, self._subspaces, strict=False)
        return {
            "feature_weights": self.weights,
            "eigenvalues": {name: np.linalg.norm(subspace.vectors, axis=1) for name, subspace in subspaces},
            "learning_rate": self._learning_rate,
            "particles": self._particle_filter.particles,
            "particle_weights": self._particle_filter.weights,
        }

    def _count_warm_up_frames(self) -> int:
        return self.config.start_frames + 2
