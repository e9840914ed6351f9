"""One-pass accuracy, and how well `lost` indicates a tracking failure."""

from collections.abc import Iterator

import numpy as np
from benchmark_settings import DATASET_HEADINGS, Settings
from markdown_tables import Row, Table

from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.scores import frame_scores

_VALIDATION_SEED_COUNT = 3
_OFF_TARGET_OVERLAP, _ON_TARGET_OVERLAP = 0.1, 0.5


def measure_accuracy(settings: Settings) -> Iterator[Table]:
    """Mean AUC by tracker and dataset, and failure detection."""
    for dataset in settings.datasets:
        seeds = _VALIDATION_SEED_COUNT if dataset == "val" else 1
        comparison = settings.run_comparison(settings.trackers, settings.load_clips(dataset), seeds=seeds)
        rows = [
            {"Tracker": f"`{label}`", DATASET_HEADINGS[dataset]: f"{result.overall.auc:.3f}"}
            for label, result in comparison.standings.items()
        ]
        yield Table("accuracy", rows, is_partial=True)
        if dataset in ("val", "train"):
            rows = [_score_failure_detection(comparison, label, dataset) for label in comparison.labels]
            yield Table("failure-detection", rows, is_partial=True)


def _score_failure_detection(comparison: Comparison, label: str, dataset: str) -> Row:
    runs = [
        (frame_scores(clip, start, trajectory.boxes)[0][1:], trajectory.lost[1:])
        for clip in comparison.clips
        for start, trajectory in comparison.trajectories(label, clip)
    ]
    overlaps, is_lost = np.hstack(runs)
    is_off_target = overlaps < _OFF_TARGET_OVERLAP
    flags_by_heading = {f"Off target, `{dataset}`": is_off_target[np.isfinite(overlaps)]}
    if dataset == "train":
        flags_by_heading["`lost` while off target"] = is_lost[is_off_target]
        flags_by_heading["`lost` while on target"] = is_lost[overlaps > _ON_TARGET_OVERLAP]
    return {"Tracker": f"`{label}`"} | {
        heading: f"{flags.mean():.1%}" if flags.size else "" for heading, flags in flags_by_heading.items()
    }
