"""Fit the logistic regression of fusion's confidence and its two thresholds, and print them."""

import argparse
from pathlib import Path

import cv2
import joblib
import numpy as np
from got10k.utils.metrics import rect_iou
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import sabof_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.leaderboard.protocols import Initialization, compute_initializations
from sabof_vot.trackers.fusion.confidence_estimator import ConfidenceCues

OFF_TARGET_OVERLAP, ON_TARGET_OVERLAP = 0.1, 0.5
CUT_INTERVAL, CUT_FRAME_COUNT = 3, 30  # runs per appended scene cut, and its frames
# The fractions of the on-target frames that may be flagged.
FALSE_ALARM_RATES = {"lost_threshold": 0.022, "absent_threshold": 0.005}


def record_run(name: str, clip: Clip, start: Initialization, cut_clip: Clip | None) -> Array:
    """Return a row per frame: the features, whether the peak alone sets `lost`, and the overlap.

    Benchmarks have no scene cuts, so frames of `cut_clip` are appended, with an overlap of -1.
    """
    tracker = sabof_vot.create(name, **{f"confidence.{option}": 0 for option in FALSE_ALARM_RATES})
    rows = []
    with limit_to_one_thread():
        tracker.init(read_frame(clip.frames[start.frame]), start.box)
        for index in start.get_frame_indices(clip)[1:]:
            estimate = tracker.update(read_frame(clip.frames[index]))
            overlap = rect_iou(np.array([estimate.box]), clip.boxes[[index]])[0]
            rows.append([*tracker._confidence_estimator.features, estimate.lost, overlap])
        for path in cut_clip.frames[:CUT_FRAME_COUNT] if cut_clip else []:
            estimate = tracker.update(cv2.resize(Frame(read_frame(path)).to_rgb(), clip.frame_size))
            rows.append([*tracker._confidence_estimator.features, estimate.lost, -1])
    return np.array(rows)


def fit_options(rows: Array, clip_names: Array) -> dict[str, float]:
    """Return the options. Prints the detection rate, cross-validated over clips."""
    is_labelled = (rows[:, -1] < OFF_TARGET_OVERLAP) | (rows[:, -1] > ON_TARGET_OVERLAP)
    rows, clip_names = rows[is_labelled], clip_names[is_labelled]
    features, is_weak, is_on_target = rows[:, :-2], rows[:, -2] > 0, rows[:, -1] > ON_TARGET_OVERLAP
    model = LogisticRegression(C=0.1, max_iter=1000).fit(features, is_on_target)
    probabilities = model.predict_proba(features)[:, 1]
    held_out = cross_val_predict(
        model, features, is_on_target, groups=clip_names, cv=GroupKFold(4), method="predict_proba"
    )[:, 1]
    held_out[is_weak] = 0
    is_flagged = held_out <= np.quantile(held_out[is_on_target], FALSE_ALARM_RATES["lost_threshold"])
    for label, is_selected in (
        ("off target", ~is_on_target & (rows[:, -1] >= 0)),
        ("after a cut", rows[:, -1] < 0),
    ):
        print(f"flagged {label}, cross-validated: {is_flagged[is_selected].mean():.1%}")
    print(
        f"false alarms: {is_flagged[is_on_target].mean():.1%}, by the peak {is_weak[is_on_target].mean():.1%}"
    )
    scores = (probabilities * ~is_weak)[is_on_target]
    return {
        **dict(zip(ConfidenceCues._fields, model.coef_[0], strict=True)),
        "bias": model.intercept_[0],
        **{name: np.quantile(scores, rate) for name, rate in FALSE_ALARM_RATES.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", type=Path, help="tuning clips; never a validation split")
    parser.add_argument("--tracker", choices=["fusion", "fusion-fast"], default="fusion")
    arguments = parser.parse_args()
    clips = [clip for dataset in arguments.datasets for clip in find_clips(dataset)]
    runs = [(clip, start) for clip in clips for start in compute_initializations(clip, "short")]
    recordings = joblib.Parallel(n_jobs=-1)(
        joblib.delayed(record_run)(
            arguments.tracker, *run, None if index % CUT_INTERVAL else runs[index - len(runs) // 2][0]
        )
        for index, run in enumerate(runs)
    )
    clip_names = np.repeat([clip.name for clip, _ in runs], [len(rows) for rows in recordings])
    for name, value in fit_options(np.vstack(recordings), clip_names).items():
        print(f"confidence.{name}={value:.3g}")


if __name__ == "__main__":
    main()
