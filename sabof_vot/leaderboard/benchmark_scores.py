"""The measures that only DAVIS, GOT-10k, LaSOT or TrackingNet defines, computed as by its toolkit."""

import numpy as np
from got10k.utils.metrics import rect_iou
from scipy.integrate import trapezoid

from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.clips.clip_directory import read_absence_flags, read_resolution
from sabof_vot.core.geometry import Array

NORMALIZED_ERROR_THRESHOLDS = np.arange(51) / 100

_LASOT_THRESHOLD_INDEX = 20
_TRACKINGNET_THRESHOLDS = np.linspace(0, 0.5, 21)


def compute_benchmark_values(
    clip: Clip, frame_indices: Array, boxes: Array, is_initial: Array, mask_scores: Array
) -> dict[str, Array]:
    """Return the values of the benchmark of `clip`, which are averaged over clips element by element.

    Args:
        clip: The clip.
        frame_indices: (N,) indices of the scored frames of all runs.
        boxes: (N, 4) results. NaN is a miss.
        is_initial: Boolean (N,), set on the first frame of a run.
        mask_scores: (N, 2) J and F, NaN where they are not scored.

    Returns:
        A measure as a numerator and a denominator, so that it may pool frames; or a curve, named `*_curve`.
    """
    benchmark, ground_truth = clip.benchmark, clip.boxes[frame_indices]
    if benchmark is Benchmark.DAVIS:
        scored_rows = mask_scores[~np.isnan(mask_scores[:, 0])]
        j, f = scored_rows.sum(axis=0) / max(len(scored_rows), 1)
        means = {"j": j, "f": f, "j_and_f": (j + f) / 2}
        return {name: np.array([mean, len(scored_rows) > 0]) for name, mean in means.items()}
    if benchmark is Benchmark.GOT10K:
        is_scored = ~is_initial & ~read_absence_flags(clip.directory, len(clip.frames))[frame_indices]
        # Boolean indexing copies the arrays, which `rect_iou` clips in place.
        overlaps = np.nan_to_num(rect_iou(boxes[is_scored], ground_truth[is_scored], read_resolution(clip)))
        terms = {"ao": overlaps, "sr50": overlaps > 0.5, "sr75": overlaps > 0.75}
        return {name: np.array([values.sum(), len(values)]) for name, values in terms.items()}
    if benchmark is Benchmark.LASOT:
        curve = _compute_normalized_precisions(boxes, ground_truth, NORMALIZED_ERROR_THRESHOLDS)
        precision = curve[_LASOT_THRESHOLD_INDEX]
    elif benchmark is Benchmark.TRACKINGNET:
        boxes, ground_truth = boxes.round(), ground_truth.round()
        curve = _compute_normalized_precisions(boxes, ground_truth, NORMALIZED_ERROR_THRESHOLDS)
        precisions = _compute_normalized_precisions(boxes, ground_truth, _TRACKINGNET_THRESHOLDS)
        precision = trapezoid(precisions, dx=1 / (len(precisions) - 1))
    else:
        return {}
    return {"normalized_precision": np.array([precision, 1]), "normalized_precision_curve": curve}


def _compute_normalized_precisions(boxes: Array, ground_truth: Array, thresholds: Array) -> Array:
    offsets = boxes[:, :2] - ground_truth[:, :2] + (boxes[:, 2:] - ground_truth[:, 2:]) / 2
    errors = np.linalg.norm(offsets / ground_truth[:, 2:], axis=1)
    return (errors[:, None] <= thresholds).mean(axis=0)
