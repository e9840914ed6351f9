"""The first mask of an object that is marked only by a box."""

import cv2
import numpy as np

from sabof_vot.segmentation.appearance import AppearanceModel, Assignment
from sabof_vot.segmentation.classifier import PixelClassifier
from sabof_vot.segmentation.maps import Cues, Extent, Map, blur_map, compute_sigmoid
from sabof_vot.segmentation.observation import Observation

_ROUND_COUNT = 3
_OUTSIDE_LOGIT = -8.0


def segment_box(
    observation: Observation,
    coverage: Map,
    appearance: AppearanceModel,
    assignment: Assignment,
    classifier: PixelClassifier,
) -> Map:
    """Return the logits of the object inside an upright or rotated box, which `coverage` marks.

    As in GrabCut, histograms and labels are estimated alternately. `appearance`'s histograms are reset.
    """
    is_inside = coverage > 0.5
    padded_box = np.pad(is_inside, 1).view(np.uint8)
    border_distance: Map = cv2.distanceTransform(padded_box, cv2.DIST_L2, 3)[1:-1, 1:-1]
    border_distance = border_distance / max(float(border_distance.max()), 1.0)
    xs, ys = Extent.from_moments(coverage).normalize_coordinates()
    smooth_map = observation.edge_filter.smooth_map
    box_cues: Cues = {
        "bias": 1.0,
        "border_distance": border_distance,
        "sqrt_border_distance": np.sqrt(border_distance),
        "corner_proximity": np.abs(xs * ys[:, None]),
        # Edge-aware smoothing leaves the coverage near 1 where edges separate a pixel from the outside.
        "smoothed_coverage_near": smooth_map(coverage, 30, 15),
        "smoothed_coverage_far": smooth_map(coverage, 200, 40),
        "log_smoothed_outside": np.log(1.001 - smooth_map(coverage, 200, 15)),
        "smoothed_border_distance": smooth_map(border_distance, 60, 30),
    }
    probability = coverage
    for round_index in range(_ROUND_COUNT):
        appearance.reset_histograms(assignment, probability)
        log_odds = appearance.compute_log_odds(assignment, Extent.from_moments(probability))
        global_log_odds = log_odds["running_global"]
        cues: Cues = {
            **box_cues,
            "local": log_odds["first_local"],
            "global": global_log_odds,
            "mean_global": float(global_log_odds[is_inside].mean()) if is_inside.any() else 0.0,
            "blurred_global": blur_map(global_log_odds, 5),
            "smoothed_global": smooth_map(global_log_odds, 20, 40),
            "mean_probability": float(probability.sum() / (coverage.sum() + 1)),
        }
        logits = classifier.classify_pixels(f"box_round_{round_index}", cues, observation)
        logits[~is_inside] = _OUTSIDE_LOGIT
        probability = compute_sigmoid(logits)
    return logits
