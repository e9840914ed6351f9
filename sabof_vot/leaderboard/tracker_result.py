"""One tracker's scores in a comparison, and their statistics over seeds and clips."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.scores import Scores
from sabof_vot.leaderboard.significance import compute_bootstrap_interval, compute_pairwise_p_values
from sabof_vot.leaderboard.trajectory import Failure


@dataclass(frozen=True)
class TrackerResult:
    """One row of a leaderboard.

    Attributes:
        label: The tracker's name in tables.
        by_seed: For each repetition, the scores by clip name.
        failures: The failed runs by clip name, repetition index and run name.
        is_imported: Whether the boxes and times were read from a result directory.
    """

    label: str
    by_seed: list[dict[str, Scores]]
    failures: dict[tuple[str, int, str], Failure]
    is_imported: bool = False

    @cached_property
    def by_clip(self) -> dict[str, Scores]:
        """The mean over seeds, by clip name."""
        return {name: Scores.compute_mean([seed[name] for seed in self.by_seed]) for name in self.by_seed[0]}

    @cached_property
    def overall(self) -> Scores:
        """The mean over seeds and clips."""
        return Scores.compute_mean(list(self.by_clip.values()))

    def __repr__(self) -> str:
        return f"<TrackerResult {self.label!r}: AUC {self.overall.auc:.3f}, {len(self.failures)} failed runs>"

    def spread(self, measure: str, clip: str | None = None) -> float:
        """Return the sample standard deviation over seeds, or NaN for one seed.

        Args:
            measure: An attribute of `Scores`, such as "auc".
            clip: A clip name, or None for the mean over clips.
        """
        if len(self.by_seed) < 2:
            return math.nan
        scores = [seed[clip] if clip else Scores.compute_mean(list(seed.values())) for seed in self.by_seed]
        return float(np.std([getattr(seed_scores, measure) for seed_scores in scores], ddof=1))

    def describe_failures(self) -> Iterator[str]:
        """Yield one line for each failed run."""
        for (_, _, run_name), failure in self.failures.items():
            yield f"{self.label} failed on {run_name}: {failure.reason}"

    def get_clip_values(self, measure: str) -> Array:
        """Return `measure`, an attribute of `Scores`, for each clip in the comparison's order."""
        return np.array([getattr(scores, measure) for scores in self.by_clip.values()])

    def compute_auc_difference(self, other: "TrackerResult") -> tuple[float, float, float]:
        """Return this AUC minus that of `other`, and the bounds of its 95% interval, paired by clip."""
        differences = [scores.auc - other.by_clip[name].auc for name, scores in self.by_clip.items()]
        return float(np.mean(differences)), *compute_bootstrap_interval(differences)


def compute_auc_p_values(results: Sequence[TrackerResult]) -> Array:
    """Return `compute_pairwise_p_values` for the AUC of all `results` of one comparison."""
    return compute_pairwise_p_values(np.array([result.get_clip_values("auc") for result in results]))
