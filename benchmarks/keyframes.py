"""The accuracy that `track --keyframes` gains from further boxes, and from tracking in both directions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from benchmark_settings import Settings
from got10k.utils.metrics import rect_iou
from markdown_tables import Table

import sabof_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.core.geometry import Array, Box
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.trackers.session_pool import SessionPool
from sabof_vot.video.keyframes import Keyframe
from sabof_vot.video.planning import TrackingPlan, plan_segments
from sabof_vot.video.sources import ImageSource
from sabof_vot.video.tracking import track_objects

_KEYFRAME_INTERVAL = 100  # frames
_CLIP_STEP = 2


def measure_keyframes(settings: Settings) -> Iterator[Table]:
    """The mean overlap between keyframes on every second clip of `train`, with the first selected tracker."""
    scores = [_score_clip(settings.trackers[0], clip) for clip in settings.load_clips("train")[1::_CLIP_STEP]]
    rows, reference = [], np.array([clip_scores["Both directions"] for clip_scores in scores])
    for method in scores[0]:
        differences = np.array([clip_scores[method] for clip_scores in scores]) - reference
        standard_error = differences.std(ddof=1) / np.sqrt(len(differences))
        difference = f"{differences.mean():+.3f} ({standard_error:.3f})" if differences.any() else ""
        overlap = f"{reference.mean() + differences.mean():.3f}"
        rows.append({"Method": method, "Mean overlap": overlap, "Difference (standard error)": difference})
    yield Table("keyframes", rows)


def _score_clip(name: str, clip: Clip) -> dict[str, float]:
    """Return each method's mean overlap on the frames that have a true box and are not keyframes."""
    visible_indices = np.flatnonzero(np.isfinite(clip.boxes).all(axis=1))
    last_index = int(visible_indices[-1])
    indices = np.union1d(visible_indices[::_KEYFRAME_INTERVAL], last_index)
    keyframes = [Keyframe(int(index), 0, Box(*clip.boxes[index])) for index in indices]
    plan = plan_segments(keyframes, 0, None, reverse=False)
    interpolated_columns = [
        np.interp(range(last_index + 1), indices, column) for column in clip.boxes[indices].T
    ]
    boxes_by_method = {
        "Both directions": _run_plan(name, clip, plan),
        "Forward from each keyframe": _run_plan(name, clip, plan._replace(backward_segments=[])),
        "Forward from the first box alone": _run_plan(
            name, clip, plan_segments(keyframes[:1], 0, None, reverse=False)
        ),
        "Linear interpolation of the keyframes": np.column_stack(interpolated_columns),
    }
    scored_indices = np.setdiff1d(visible_indices, indices)
    return {
        method: rect_iou(boxes[scored_indices], clip.boxes[scored_indices]).mean()
        for method, boxes in boxes_by_method.items()
    }


def _run_plan(name: str, clip: Clip, plan: TrackingPlan) -> Array:
    source, create_tracker = ImageSource(clip.directory, clip.frames), partial(sabof_vot.create, name)
    with limit_to_one_thread(), SessionPool[int]() as pool:
        results = track_objects(plan, source, create_tracker, pool, needs_images=False)
        return np.array([result.estimates[0].box for result in results])
