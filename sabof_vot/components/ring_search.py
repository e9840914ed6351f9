"""Local re-detection: while the match is weak, one more region near the target is searched per frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from sabof_vot.components.moving_average import ExponentialMovingAverage
from sabof_vot.components.particle_filter import GOLDEN_ANGLE
from sabof_vot.components.pose_offsets import apply_pose_offsets
from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import FrameSize, Pose, clamp_poses


@dataclass(frozen=True)
class RingSearchConfig(ComponentConfig):
    weak_below: float = option(
        0.65, "fraction of the mean score below which rings are searched; 0 disables it", 0, 1
    )
    accept_above: float = option(0.6, "fraction of the mean score that a detection in a ring needs", 0, 2)
    min_improvement: float = option(
        0.15, "fraction of the mean score by which a ring's score must exceed the local one", 0, 2
    )
    ring_count: int = option(2, "number of rings", 1, 10)
    ring_spacing: float = option(1.2, "distance between rings, in target sizes", 0.1, 5)
    score_rate: float = option(0.02, "update rate of the mean score", 0, 1)


class _SearchResult(Protocol):
    @property
    def score(self) -> float: ...


Result = TypeVar("Result", bound=_SearchResult)


class RingSearch:
    """Searches one point per frame on concentric rings, cycling through them in golden-angle steps."""

    def __init__(self, config: RingSearchConfig) -> None:
        self._config = config
        self._mean_score = ExponentialMovingAverage(config.score_rate, 0.0)
        self._search_count = 0

    def find_better_result(
        self, local_score: float, search_region: Callable[[Pose], Result], pose: Pose, frame_size: FrameSize
    ) -> Result | None:
        """Advance by one frame. Return an accepted result of `search_region` near `pose`, or None.

        `local_score` is the best score in the search region at `pose`.
        """
        config, mean_score = self._config, self._mean_score.value
        self._mean_score.update(local_score)
        if not config.weak_below or mean_score <= 0 or local_score >= config.weak_below * mean_score:
            return None
        radius = config.ring_spacing * (1 + self._search_count % config.ring_count)
        angle = GOLDEN_ANGLE * self._search_count
        self._search_count += 1
        offset = np.array([[radius * math.cos(angle), radius * math.sin(angle), 0, 0, 0, 0]])
        result = search_region(clamp_poses(apply_pose_offsets(pose, offset)[0], frame_size))
        threshold = max(config.accept_above * mean_score, local_score + config.min_improvement * mean_score)
        return result if result.score > threshold else None
