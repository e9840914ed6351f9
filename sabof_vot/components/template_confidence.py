"""A confidence measure for the trackers whose papers define none: IVT, SABoF and AIF."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.crop_region import crop_thumbnail
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Pose, scale_poses

_LEVELS = 8  # histogram bins per RGB channel
_DARK_LEVEL = 16  # gray levels; limits the amplification of noise in a dark target
_BIN_STRIDES = np.array([_LEVELS**2, _LEVELS, 1], np.float32)


@dataclass(frozen=True)
class TemplateConfidenceConfig(ComponentConfig):
    template_size: int = option(12, "side of the color template, in pixels", 2, 64)
    learning_rate: float = option(0.04, "update rate of the template", 0, 1)
    histogram_rate: float = option(0.02, "update rate of the color histogram", 0, 1)
    learn_above: float = option(0.8, "template correlation above which the histogram is updated", 0, 1)
    max_surround_increase: float = option(
        0.1, "increase in surround similarity that stops histogram updates", 0, 1
    )
    histogram_weight: float = option(
        1.25, "weight of 1 minus the histogram's Bhattacharyya coefficient", 0, 10
    )
    surround_weight: float = option(
        1.9, "weight of the increase in the target's similarity to its surround", 0, 10
    )
    lost_below: float = option(0.3, "confidence below which the target is lost; 0 disables it", 0, 1)
    recovery_threshold: float = option(0.45, "confidence that ends the lost state", 0, 1)


class _Observation(NamedTuple):
    patch: Array  # the target's pixels, with zero mean and about unit length
    histogram: Array  # of their colors, with sum 1
    surround_similarity: float  # its Bhattacharyya coefficient with the histogram around the target


class TemplateConfidenceEstimator:
    """The confidence is the smaller of a template correlation and a color score.

    A tracker's own score recovers once its model has drifted to the background. The template detects sudden
    changes, such as a cut, and is not updated while the target is lost. The color score detects gradual
    drift: it falls as the box's histogram diverges from the target's, and as it approaches its surround's.
    """

    def __init__(self, config: TemplateConfidenceConfig, frame: Frame, pose: Pose) -> None:
        self._config = config
        self._template, self._histogram, self._initial_surround_similarity = self._observe_pose(frame, pose)
        self._is_lost = False

    def update(self, frame: Frame, pose: Pose) -> tuple[float, bool]:
        """Return the confidence that `pose` contains the target, and whether the target is lost."""
        config, (patch, histogram, surround_similarity) = self._config, self._observe_pose(frame, pose)
        correlation = float(patch @ self._template / (np.linalg.norm(self._template) + 1e-6))
        surround_increase = surround_similarity - self._initial_surround_similarity
        histogram_distance = 1 - float(np.sqrt(histogram * self._histogram).sum())
        color_score = (
            1 - config.histogram_weight * histogram_distance - config.surround_weight * surround_increase
        )
        confidence = max(min(correlation, color_score), 0.0)
        threshold = max(config.lost_below, config.recovery_threshold if self._is_lost else 0.0)
        self._is_lost = config.lost_below > 0 and confidence < threshold
        if not self._is_lost:
            self._template += config.learning_rate * (patch - self._template)
        # Also while lost: an illumination change alters the colors, but not the pattern or its contrast.
        if correlation > config.learn_above and surround_increase < config.max_surround_increase:
            self._histogram += config.histogram_rate * (histogram - self._histogram)
        return confidence, self._is_lost

    def _observe_pose(self, frame: Frame, pose: Pose) -> _Observation:
        size = self._config.template_size
        margin = size // 2
        side = size + 2 * margin
        thumbnail = crop_thumbnail(frame, scale_poses(pose, side / size), (side, side))
        inner = np.s_[margin:-margin, margin:-margin]
        pixels = thumbnail[inner].ravel()
        brightness = pixels.sum() / len(pixels)
        # The target's mean brightness maps to the middle level, so that dimming does not change the bins.
        levels = np.minimum(np.floor(thumbnail * (_LEVELS / 2 / (brightness + _DARK_LEVEL))), _LEVELS - 1)
        bin_indices = (levels @ _BIN_STRIDES).astype(np.intp)
        counts = np.bincount(bin_indices[inner].ravel(), minlength=_LEVELS**3)
        surround_counts = np.bincount(bin_indices.ravel(), minlength=_LEVELS**3) - counts
        histogram = counts / size**2
        similarity = np.sqrt(histogram * surround_counts / (side**2 - size**2)).sum()
        pixels -= brightness
        return _Observation(pixels / (np.linalg.norm(pixels) + 1), histogram, float(similarity))
