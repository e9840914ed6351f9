"""Moves each edge of the reported box to the expectation of a softmax over candidate positions.

A tracked pose follows the part of the target whose appearance is stable, at a nearly fixed aspect ratio. The
reported box is kept as four margins around the pose's box, so that evidence accumulates over frames.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.components.box_sampling import sample_around_box
from sabof_vot.components.edge_scores import (
    BOX_SAMPLES,
    CANDIDATE_SHIFTS,
    EdgeFeature,
    compute_edge_features,
    extract_strips,
)
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box, Pose, pose_to_box
from sabof_vot.core.jit import jit_compile

_MIN_MARGIN, _MAX_MARGIN = -0.38, 1.5  # in sides of the pose's box


@dataclass(frozen=True)
class EdgeModelConfig(ComponentConfig):
    foreground_step: float = option(1.48, "logit per drop of the foreground map at the edge", 0, 20)
    foreground_contrast: float = option(1.21, "logit per drop of its maximum across a wide band", 0, 20)
    foreground_gain: float = option(0.56, "logit per enclosed foreground, times the deformation", 0, 20)
    foreground_match: float = option(0.72, "logit per match with the first frame's foreground profile", 0, 20)
    color_gain: float = option(0.42, "logit per enclosed target color, times the deformation", 0, 20)
    texture_ridge: float = option(0.57, "logit per gradient magnitude on the edge", 0, 20)
    texture_contrast: float = option(3.1, "logit per drop of the gradient magnitude at the edge", 0, 20)
    texture_match: float = option(0.59, "logit per match with the first frame's gradient profile", 0, 20)
    gray_correlation: float = option(1.39, "logit per gray correlation with the first frame's edge", 0, 20)
    color_correlation: float = option(0.8, "logit per color correlation with the first frame's edge", 0, 20)
    growth_penalty: float = option(0.61, "penalty per outward shift, in box sides", 0, 20)
    shift_penalty: float = option(14.0, "penalty per squared shift, in box sides", 0, 500)
    margin_penalty: float = option(24.0, "penalty per distance from the pose's box, in box sides", 0, 200)
    margin_relief: float = option(0.68, "fraction of that penalty that full deformation removes", 0, 1)
    contrast_floor: float = option(0.01, "squared contrast at which a map has half weight", 1e-4, 1)


class EdgeModel:
    """`maps` is float32 (rows, columns, 3) on `region`: foreground probability, color likelihood and gray.

    `deformation` is 0 for a target that looks as in the first frame, and at most 1.
    """

    def __init__(self, config: EdgeModelConfig, maps: Array, region: CropRegion, pose: Pose) -> None:
        self._config = config
        self._margins = np.zeros(4)  # left, right, top, bottom; outward, in sides of the pose's box
        self._initial_strips = _sample_strips(maps, region, pose_to_box(pose))
        self._weights = np.array(
            [getattr(config, feature.name.lower()) for feature in EdgeFeature], np.float32
        )
        self._deformation_weights = np.zeros_like(self._weights)
        for feature in (EdgeFeature.FOREGROUND_GAIN, EdgeFeature.COLOR_GAIN):
            self._deformation_weights[feature], self._weights[feature] = self._weights[feature], 0

    def compute_box(self, pose: Pose) -> Box:
        """Return the box of `pose` with the current margins."""
        (x, y, w, h), (left, right, top, bottom) = pose_to_box(pose), self._margins.tolist()
        return Box(x - left * w, y - top * h, w * (1 + left + right), h * (1 + top + bottom))

    def update_margins(self, maps: Array, region: CropRegion, pose: Pose, deformation: float) -> None:
        """Move each edge of `compute_box(pose)` by its expected shift."""
        config, strips = self._config, _sample_strips(maps, region, self.compute_box(pose))
        features = compute_edge_features(*strips, *self._initial_strips, config.contrast_floor)
        weights = self._weights + np.float32(deformation) * self._deformation_weights
        _shift_margins(
            self._margins,
            features @ weights - config.growth_penalty * CANDIDATE_SHIFTS,
            CANDIDATE_SHIFTS,
            config.shift_penalty,
            config.margin_penalty * (1 - config.margin_relief * deformation),
        )
        self._limit_margins()

    def _limit_margins(self) -> None:
        np.minimum(np.maximum(self._margins, _MIN_MARGIN), _MAX_MARGIN, out=self._margins)


def compute_deformation(initial_similarity: float, rigid_similarity: float) -> float:
    """Return 0 for a similarity to the first frame of at least `rigid_similarity`, and 1 for none."""
    return min(max(1 - initial_similarity / rigid_similarity, 0.0), 1.0)


def _sample_strips(maps: Array, region: CropRegion, box: Box) -> tuple[Array, Array]:
    steps = (box.w / BOX_SAMPLES, box.h / BOX_SAMPLES)
    return extract_strips(sample_around_box(maps, region, box, steps, 2 * BOX_SAMPLES, cv2.BORDER_REPLICATE))


@jit_compile
def _shift_margins(
    margins: Array, logits: Array, shifts: Array, shift_penalty: float, margin_penalty: float
) -> None:
    """Add the priors to `logits` (4, candidates), and move each margin by its expected shift."""
    sides = (1 + margins[0] + margins[1], 1 + margins[2] + margins[3])
    for edge in range(4):
        side, scores, best, total, expected = sides[edge // 2], logits[edge], -1e30, 0.0, 0.0
        for i, shift in enumerate(shifts):
            scores[i] += -shift_penalty * shift * shift - margin_penalty * abs(shift + margins[edge] / side)
            best = max(best, scores[i])
        for i, shift in enumerate(shifts):
            weight = math.exp(scores[i] - best)
            total, expected = total + weight, expected + weight * shift
        margins[edge] += side * expected / total
