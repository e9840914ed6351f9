"""Online training of a `LinearRankingModel` on perturbed poses and on hard negatives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sabof_vot.components.pose_offsets import (
    PoseFunction,
    apply_pose_offsets,
    build_axis_offsets,
    compute_squared_distances,
)
from sabof_vot.components.ranking_model import LinearRankingModel
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array, Pose, Poses


@dataclass(frozen=True)
class HardNegativeConfig(ComponentConfig):
    count: int = option(16, "hard negatives per frame", 1, 200)
    min_loss: float = option(0.5, "pose loss above which a candidate can be a hard negative", 0, 1)
    loss_sigma: float = option(0.17, "pose offset at which the loss is 0.39", 0.01, 2)
    shape_weight: float = option(0.3, "weight of shape and angle in the pose loss", 0, 10)
    near_shift: float = option(0.1, "shift of the near perturbed poses, in target sizes", 0.01, 1)
    far_shift: float = option(0.25, "shift of the far perturbed poses, in target sizes", 0.01, 1)
    scale_step: float = option(
        0.12, "log scale of the near perturbed poses; the other shape steps are twice this", 0.01, 0.5
    )
    initial_rounds: int = option(3, "rounds of mining on the first frame", 0, 20)
    initial_gain: float = option(3.0, "multiplier of the aggressiveness on the first frame", 0.1, 100)


class ScoredCandidates(NamedTuple):
    """The candidates of one frame."""

    compute_vectors: PoseFunction  # returns the feature vectors (N, D) of poses in that frame
    poses: Poses
    scores: Array


class TrainingSamples(NamedTuple):
    """The first arguments of `LinearRankingModel.update`."""

    target: Array  # (D,)
    negatives: Array  # (N, D)
    margins: Array  # (N,)


class HardNegativeMiner:
    """Selects negatives, and requires a score margin of `margin` times each one's pose loss."""

    def __init__(self, config: HardNegativeConfig, margin: float, *, scale: bool, rotation: bool) -> None:
        self._config, self._margin = config, margin
        near, far, step = config.near_shift, config.far_shift, config.scale_step
        self._perturbations = np.vstack(
            [
                build_axis_offsets(near, near, step * scale, 2 * step * scale, 2 * step * rotation),
                build_axis_offsets(far, far, 2 * step * scale)[1:],
            ]
        )

    def train_on_first_frame(
        self, model: LinearRankingModel, compute_vectors: PoseFunction, pose: Pose, candidates: Poses
    ) -> None:
        """Train in several rounds, because each update changes which candidates are hard."""
        vectors = compute_vectors(candidates)
        for _ in range(self._config.initial_rounds):
            scored_candidates = ScoredCandidates(compute_vectors, candidates, model.compute_scores(vectors))
            model.update(*self.collect_samples(scored_candidates, pose), 0.0, self._config.initial_gain)

    def collect_samples(self, candidates: ScoredCandidates, pose: Pose) -> TrainingSamples:
        """Return the vectors of the target at `pose`, its perturbations and the hardest `candidates`."""
        poses = pose[None]
        if self._margin:
            losses = self._compute_pose_loss(pose, candidates.poses)
            is_negative = losses > self._config.min_loss
            loss_augmented_scores = np.where(is_negative, candidates.scores + self._margin * losses, -np.inf)
            # Take every second one: candidates of adjacent rank are often adjacent in the frame.
            hardest_indices = np.argsort(-loss_augmented_scores)[: 2 * self._config.count : 2]
            poses = np.vstack(
                [apply_pose_offsets(pose, self._perturbations), candidates.poses[hardest_indices]]
            )
        vectors = candidates.compute_vectors(poses)
        return TrainingSamples(
            vectors[0], vectors[1:], self._margin * self._compute_pose_loss(pose, poses[1:])
        )

    def _compute_pose_loss(self, pose: Pose, other_poses: Poses) -> Array:
        """Return 0 for `pose` itself, rising to 1 for a distant pose."""
        squared_distances = compute_squared_distances(pose, other_poses, self._config.shape_weight)
        return 1 - np.exp(squared_distances / (-2 * self._config.loss_sigma**2))
