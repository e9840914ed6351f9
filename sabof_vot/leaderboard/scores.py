"""Scores of boxes against ground truth. Overlaps, center errors and curves are computed by got10k."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from got10k.experiments import ExperimentOTB
from got10k.utils.metrics import center_error, rect_iou

from sabof_vot.clips.annotations import replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.benchmark_scores import compute_benchmark_values
from sabof_vot.leaderboard.measures import BENCHMARK_MEASURES
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.trajectory import Failure, Outcome

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS_PX = np.arange(51)

# The toolkits of these benchmarks divide by all frames, so a frame without ground truth is a miss. They
# also replace an invalid result box with the previous one.
_OTB_STYLE_BENCHMARKS = (Benchmark.OTB, Benchmark.LASOT)


class _CurveCalculator(ExperimentOTB):
    def __init__(self) -> None:  # the parent's constructor downloads OTB
        self.nbins_iou, self.nbins_ce = len(OVERLAP_THRESHOLDS), len(ERROR_THRESHOLDS_PX)


@dataclass(frozen=True, eq=False)
class Scores:
    """The measures of one clip, or their mean over seeds or clips. An unknown measure is NaN.

    Attributes:
        success_curve: The fraction of frames whose overlap exceeds each of `OVERLAP_THRESHOLDS`.
        precision_curve: The fraction of frames whose center error is within each of `ERROR_THRESHOLDS_PX`.
        overlap: The mean intersection over union.
        error: The mean center error in pixels.
        valid_frames: The number of frames per run with overlap above 0.5.
        update_count: The number of `update` calls.
        seconds, cpu_seconds: Their total wall-clock and processor time.
        benchmark_values: The result of `compute_benchmark_values`. Each name in `BENCHMARK_MEASURES`, such as
            `ao`, is an attribute that derives from it.
    """

    success_curve: Array
    precision_curve: Array
    overlap: float
    error: float
    valid_frames: float
    update_count: float
    seconds: float
    cpu_seconds: float
    benchmark_values: dict[str, Array] = field(default_factory=dict)

    def __getattr__(self, name: str) -> float:
        if name not in BENCHMARK_MEASURES:
            raise AttributeError(f"Scores has no measure {name!r}")
        numerator, denominator = self.benchmark_values.get(name, (0, 0))
        return float(numerator / denominator) if denominator else math.nan

    @classmethod
    def compute_mean(cls, items: Sequence[Self]) -> Self:
        """Return the unweighted mean of each attribute of `items`."""
        return cls(**_compute_mean_by_key([vars(item) for item in items]))

    @property
    def auc(self) -> float:
        """The area under the success curve. A perfect tracker gets 20/21."""
        return float(self.success_curve.mean())

    @property
    def precision(self) -> float:
        """The fraction of frames with a center error of at most 20 px."""
        return float(self.precision_curve[20])

    @property
    def success(self) -> float:
        """The fraction of frames with overlap above 0.5."""
        return float(self.success_curve[10])

    @property
    def fps(self) -> float:
        """Total updates over total time. got10k's mean of 1 / time would underweight slow frames."""
        return self.update_count / self.seconds if self.seconds > 0 else math.nan

    @property
    def cpu_fps(self) -> float:
        """As `fps`, in processor time, which depends less on other processes."""
        return self.update_count / self.cpu_seconds if self.cpu_seconds > 0 else math.nan


def frame_scores(clip: Clip, start: Initialization, boxes: Array) -> tuple[Array, Array]:
    """Return the overlap and the center error in pixels of each frame of a run.

    The initial frame is scored with its ground truth. On OTB and LaSOT, a box that is NaN or empty is
    replaced with the previous one.

    Args:
        clip: The clip.
        start: The run's initialization.
        boxes: (N, 4) x, y, w, h for the run's frames, in the order of tracking.

    Returns:
        Two (N,) arrays, NaN where the ground truth or the box is missing.
    """
    ground_truth = clip.boxes[start.get_frame_indices(clip)]
    boxes = _apply_benchmark_rules(clip, start, boxes)
    with np.errstate(invalid="ignore", over="ignore"):
        return rect_iou(boxes, ground_truth), center_error(boxes, ground_truth)


def score_clip(
    clip: Clip, runs: Sequence[tuple[Initialization, Outcome]], frame_mask: Array | None = None
) -> Scores:
    """Return the scores of the pooled frames of `runs`, as in the OTB toolkit.

    A failed run misses every frame, and makes the center error and the speed NaN. A test clip has only
    a speed. `frame_mask`, a boolean for each frame of `clip`, restricts all measures but the speed.
    """
    update_count, seconds, cpu_seconds = np.sum(
        [_compute_update_totals(run[1]) for run in runs], axis=0
    ).tolist()
    timings = (update_count, seconds, cpu_seconds)
    if clip.is_test_clip:
        return Scores(OVERLAP_THRESHOLDS * np.nan, ERROR_THRESHOLDS_PX * np.nan, *(math.nan,) * 3, *timings)
    columns = [
        np.concatenate(arrays)
        for arrays in zip(*(_build_frame_columns(clip, *run) for run in runs), strict=True)
    ]
    frame_indices, boxes, filled_boxes, is_initial, mask_scores = (
        columns if frame_mask is None else [column[frame_mask[columns[0]]] for column in columns]
    )
    ground_truth = clip.boxes[frame_indices]
    is_present = np.isfinite(ground_truth).all(axis=1)
    is_scored = is_present | (clip.benchmark in _OTB_STYLE_BENCHMARKS)
    with np.errstate(all="ignore"):
        overlaps = np.nan_to_num(rect_iou(boxes, ground_truth)[is_scored])
        errors = center_error(boxes, ground_truth)[is_scored]
        success_curve, precision_curve = _CurveCalculator()._calc_curves(overlaps, errors)
        return Scores(
            success_curve,
            precision_curve,
            float(overlaps.mean()),
            float(center_error(filled_boxes, ground_truth)[is_present].mean()),
            int((overlaps > 0.5).sum()) / len(runs),
            *timings,
            compute_benchmark_values(clip, frame_indices, boxes, is_initial, mask_scores),
        )


def _build_frame_columns(clip: Clip, start: Initialization, outcome: Outcome) -> tuple[Array, ...]:
    """Return each frame's index, scored box, that box with gaps filled, whether it is the first, J and F."""
    frame_indices = np.array(start.get_frame_indices(clip))
    mask_scores = np.zeros((len(frame_indices), 2))
    if isinstance(outcome, Failure):
        boxes = filled_boxes = np.full((len(frame_indices), 4), np.nan)
    else:
        boxes = _apply_benchmark_rules(clip, start, outcome.boxes)
        # Without the fill, omitting a box would lower the mean center error.
        filled_boxes = _apply_benchmark_rules(clip, start, _forward_fill_boxes(outcome.boxes, start))
        mask_scores = mask_scores * np.nan if outcome.mask_scores is None else outcome.mask_scores
    return frame_indices, boxes, filled_boxes, frame_indices == start.frame, mask_scores


def _apply_benchmark_rules(clip: Clip, start: Initialization, boxes: Array) -> Array:
    if clip.benchmark in _OTB_STYLE_BENCHMARKS:
        boxes = _forward_fill_boxes(boxes, start)
    return np.vstack([clip.boxes[start.frame], replace_empty_boxes_with_nan(boxes[1:])])


def _compute_update_totals(outcome: Outcome) -> tuple[float, ...]:
    """Return the number of updates, and their wall-clock and processor time."""
    if isinstance(outcome, Failure):
        return (math.nan,) * 3
    return len(outcome.boxes) - 1, *map(_sum_update_times, (outcome.seconds, outcome.cpu_seconds))


def _compute_mean_by_key(items: list[Any]) -> Any:
    """Return the mean of numbers or arrays, or of dicts under each key that all of them have."""
    if not isinstance(items[0], dict):
        return np.mean(items, axis=0)
    keys = [key for key in items[0] if all(key in item for item in items)]
    return {key: _compute_mean_by_key([item[key] for item in items]) for key in keys}


def _forward_fill_boxes(boxes: Array, start: Initialization) -> Array:
    boxes = np.vstack([start.box, replace_empty_boxes_with_nan(boxes[1:])])
    return boxes[np.maximum.accumulate(np.arange(len(boxes)) * np.isfinite(boxes).all(axis=1))]


def _sum_update_times(seconds: Array | None) -> float:
    return math.nan if seconds is None else float(seconds[1:].sum())
