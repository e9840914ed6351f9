"""The decision whether a peak is the target."""

import math
from dataclasses import dataclass

from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import CENTER, Pose, get_target_size
from sabof_vot.trackers.fusion.detection import Detection


@dataclass(frozen=True)
class ClassifierConfig(ComponentConfig):
    initial_fraction: float = option(0.67, "initial mean peak, relative to the first frame's peak", 0.1, 1)
    mean_rate: float = option(0.014, "update rate of the mean peak response", 0, 1)
    lost_decay: float = option(0.003, "decay of the mean peak response per lost frame", 0, 0.5)
    min_mean_peak: float = option(0.1, "lower bound of the mean peak response", 0.01, 1)
    filter_gain: float = option(0.86, "factor of the filter's relative peak when it is used alone", 0, 2)
    max_short_gap: int = option(2, "lost frames after which `recovery_threshold` applies", 1, 100)
    recovery_threshold: float = option(0.68, "relative peak that ends a longer lost state", 0, 1)
    max_weak_jump: float = option(1.0, "jump, in target sizes, from which it applies at once", 0, 10)


class DetectionClassifier:
    """Compares each peak response with its moving average, which differs from target to target."""

    def __init__(self, config: ClassifierConfig, detection: Detection, lost_below: float) -> None:
        self._config, self._lost_below = config, lost_below
        mean_peak = config.initial_fraction * detection.peak_response
        self._mean_peak = ExponentialMovingAverage(config.mean_rate, mean_peak, initial_count=2)
        self._mean_filter_peak = ExponentialMovingAverage(config.mean_rate, detection.filter_response, 1)
        self.lost_frame_count = 0  # consecutive frames without an accepted peak

    def normalize_peak(self, detection: Detection) -> float:
        """Return the peak response divided by its moving average."""
        return detection.peak_response / max(self._mean_peak.value, self._config.min_mean_peak)

    def is_continuous(self, detection: Detection, previous_pose: Pose) -> bool:
        """Return whether `detection` follows neither a longer gap nor a jump from `previous_pose`."""
        jump = math.hypot(*(detection.pose - previous_pose)[CENTER].tolist()) / get_target_size(previous_pose)
        return self.lost_frame_count < self._config.max_short_gap and jump <= self._config.max_weak_jump

    def is_target(self, detection: Detection, previous_pose: Pose) -> bool:
        """Return whether the relative peak reaches `lost_below`.

        A detection that is not continuous may be another object, and also needs `recovery_threshold`.
        """
        config = self._config
        # A change of light removes the color's part of the peak, but not the filter's.
        filter_peak = detection.filter_response / max(self._mean_filter_peak.value, config.min_mean_peak)
        relative_peak = max(self.normalize_peak(detection), config.filter_gain * filter_peak)
        threshold = 0.0 if self.is_continuous(detection, previous_pose) else config.recovery_threshold
        return not self._lost_below or relative_peak >= max(self._lost_below, threshold)

    def update(self, detection: Detection, *, is_detected: bool) -> None:
        """Record the result of one frame."""
        self.lost_frame_count = 0 if is_detected else self.lost_frame_count + 1
        if is_detected:
            self._mean_peak.update(detection.peak_response)
            self._mean_filter_peak.update(detection.filter_response)
        else:  # the decay lets a target whose appearance has changed be accepted again
            self._mean_peak.value *= 1 - self._config.lost_decay
