"""The probability that the box is on the target, by logistic regression.

A filter that has locked onto the background still has a high peak. It differs from the first frame,
hardly changes, does not stand out from its surround, and has often been reached by a jump.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.core.config import ComponentConfig, option


class ConfidenceCues(NamedTuple):
    """The measurements of one frame. `ConfidenceConfig` has a weight of the same name for each."""

    long_term_response: float
    hog_similarity: float
    color_similarity: float
    foreground_contrast: float
    texture_contrast: float
    co_motion_contrast: float
    template_similarity: float
    prediction_error: float
    scene_change: float


_HELD_CUES = slice(-2, None)  # these enter by their recent maximum


@dataclass(frozen=True)
class ConfidenceConfig(ComponentConfig):
    """`benchmarks/fit_confidence.py` fits the weights, the bias and both thresholds."""

    long_term_response: float = option(13.7, "log odds per response of the long-term filter", -50, 50)
    hog_similarity: float = option(-2.14, "log odds per HOG similarity to the first frame", -50, 50)
    color_similarity: float = option(1.66, "log odds per color similarity to the first frame", -50, 50)
    foreground_contrast: float = option(2.23, "log odds per foreground contrast of box and ring", -50, 50)
    texture_contrast: float = option(1.7, "log odds per texture contrast of box and ring", -50, 50)
    co_motion_contrast: float = option(1.83, "log odds per co-motion contrast of box and ring", -50, 50)
    template_similarity: float = option(-4.56, "log odds per HOG similarity to recent frames", -50, 50)
    prediction_error: float = option(-2.66, "log odds per recent error of the motion model", -50, 50)
    scene_change: float = option(-3.51, "log odds per recent change of both target and background", -50, 50)
    bias: float = option(-1.31, "intercept of the log odds", -50, 50)
    smoothing_rate: float = option(0.25, "update rate of each cue", 0.001, 1)
    hold_decay: float = option(0.003, "decay of a recent maximum per frame", 0, 1)
    verified_decay: float = option(0.1, "that decay while the target looks as in the first frame", 0, 1)
    lost_threshold: float = option(0.506, "probability below which `lost` is set", 0, 1)
    absent_threshold: float = option(0.282, "probability below which `absent` is set", 0, 1)
    max_weak_confidence: float = option(0.25, "largest confidence without a detection", 0, 1)


class ConfidenceEstimator:
    """Smooths the cues over time.

    Attributes:
        features: The regression's input after the latest frame, in the order of `ConfidenceCues`.
    """

    def __init__(self, config: ConfidenceConfig) -> None:
        self._config = config
        self._weights = np.array([getattr(config, name) for name in ConfidenceCues._fields])
        self.features = np.zeros(len(self._weights))
        self._smoothed_cues = ExponentialMovingAverage(config.smoothing_rate, self.features.copy())

    def update(
        self, cues: ConfidenceCues, deformation: float, blob_reliability: float, *, is_detected: bool
    ) -> tuple[float, bool, bool]:
        """Add one frame. Returns the confidence, whether the target is lost, and whether it is absent."""
        config = self._config
        self._smoothed_cues.update(np.array(cues))
        means = self._smoothed_cues.value
        is_verified = is_detected and deformation == 0
        decay = config.verified_decay if is_verified else config.hold_decay
        maxima = np.maximum(self.features[_HELD_CUES] * (1 - decay), means[_HELD_CUES])
        self.features = means.copy()
        self.features[_HELD_CUES] = maxima
        probability = 0.5 + 0.5 * math.tanh((self._weights @ self.features + config.bias) / 2)
        if not is_detected:
            return probability * config.max_weak_confidence, True, True
        # The other cues are low for a deforming target. After a scene cut, a blob may be any object.
        scene_change = ConfidenceCues(*self.features.tolist()).scene_change
        probability = max(probability, blob_reliability * (1 - scene_change))
        is_absent = probability < config.absent_threshold
        return probability, is_absent or probability < config.lost_threshold, is_absent
