"""The segmenter's state machine: it propagates, discards and reinitializes the mask of a tracked object."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Box, compute_overlap
from sabof_vot.core.mask import Mask, rasterize_box
from sabof_vot.core.tracker import Estimate
from sabof_vot.segmentation.appearance import AppearanceConfig, AppearanceModel, Assignment
from sabof_vot.segmentation.box_prior import BoxPrior
from sabof_vot.segmentation.classifier import PixelClassifier
from sabof_vot.segmentation.initialization import segment_box
from sabof_vot.segmentation.maps import (
    Cues,
    Extent,
    Map,
    build_mask,
    compute_sigmoid,
    compute_weighted_mean,
    create_crop_region,
    crop_mask,
    find_enclosing_box,
    shift_region,
)
from sabof_vot.segmentation.motion import FlowConfig
from sabof_vot.segmentation.observation import Observation
from sabof_vot.segmentation.propagation import LabelMemory, Propagation, propagate_labels

_MIN_BOX_FILL = 0.1  # a smaller first mask is a failure, and is replaced by the box


@dataclass(frozen=True)
class SegmenterConfig(ComponentConfig):
    margin: float = option(0.25, "margin of the crop around the mask, in target sizes", 0.05, 2)
    bias: float = option(0.6, "added to the log odds of the output; higher values grow the mask", -5, 5)
    label_rate: float = option(0.15, "update rate of each pixel's mean probability", 0, 1)
    update_interval: int = option(3, "frames between updates of the histograms and the box prior", 1, 100)
    box_rate: float = option(0.12, "update rate of the mean shape in the box, and of their overlap", 0, 1)
    score_rate: float = option(0.15, "update rate of the mask's mean color score", 0, 1)
    min_box_overlap: float = option(0.2, "overlap of box and mask below which they disagree", 0, 1)
    max_disagreement: int = option(
        3, "frames below `min_box_overlap` before the mask is reinitialized from the box", 1, 1000
    )
    max_jump: float = option(
        0.25, "largest box shift beyond the mask's velocity, in target sizes, without a color check", 0, 10
    )
    min_box_score_ratio: float = option(
        0.9, "relative color score that the box needs to move or reinitialize the mask", 0, 10
    )
    max_growth: float = option(
        3.0, "area ratio to both the flow's and the box's prediction that indicates leakage", 1, 1000
    )
    growth_decay: float = option(0.97, "decay factor per frame of the mask's accumulated log growth", 0, 1)
    absent_below: float = option(0.85, "relative color score that confirms the tracker's `absent`", 0, 10)
    appearance: AppearanceConfig = AppearanceConfig()
    flow: FlowConfig = FlowConfig()


class Segmenter:
    """Estimates the mask of one object from the frames and a box tracker's estimates.

    Args:
        config: The options.
        frame: The first frame.
        region: The object's mask, or its box.
        rng: Initializes the codebook.
        is_object_mask: Whether `region` holds the object's pixels. Otherwise it is a box, possibly rotated.
        classifier: The models that combine the cues.

    Attributes:
        initial_mask: The given mask, or the object as segmented inside the given box.
    """

    def __init__(
        self,
        config: SegmenterConfig,
        frame: Frame,
        region: Mask | Box,
        rng: np.random.Generator,
        *,
        is_object_mask: bool,
        classifier: PixelClassifier = PixelClassifier(),  # noqa: B008 - it has no state
    ) -> None:
        self._config, self._classifier = config, classifier
        self._model_name = "from_mask" if is_object_mask else "from_box"
        mask = region if isinstance(region, Mask) else rasterize_box(region, frame.size)
        box = region.box if isinstance(region, Mask) else region
        observation = self._observe_box(frame, mask.box)
        self._appearance = AppearanceModel(config.appearance, observation.planes, rng)
        assignment = self._appearance.assign_pixels(observation.planes)
        probability = crop_mask(mask, observation.region)
        if not is_object_mask:
            logits = segment_box(observation, probability, self._appearance, assignment, classifier)
            segmented_mask = build_mask(logits, observation.region, frame.size)
            if (logits > 0).sum() > _MIN_BOX_FILL * probability.sum() and segmented_mask.scores.size:
                mask, probability = segmented_mask, compute_sigmoid(logits)
        self.initial_mask = mask
        self._appearance.reset_histograms(assignment, probability)
        self._box_prior = BoxPrior(probability, Extent.from_box(box, observation.region))
        self._memory: LabelMemory | None = LabelMemory.from_labels(observation, probability)
        self._mask_box, self._tracker_box = mask.box, box
        self._velocity = np.zeros(2)
        self._mean_color_score = self._measure_color_score(observation, probability)
        self._color_score = self._mean_color_score
        self._log_growth = 0.0  # of the mask's area, beyond what the flow explains
        self._disagreement_count = self._frame_count = 0

    def update(self, frame: Frame, estimate: Estimate) -> Estimate:
        """Return the box tracker's `estimate` for `frame` with a mask.

        `absent` is cleared if the mask still matches the object's colors.
        """
        shift = self._predict_shift(frame, estimate)
        self._tracker_box = estimate.box
        if not estimate.absent and self._reinitialize_from_box(frame, estimate):
            shift = np.zeros(2)
        mask = Mask.create_empty(frame.size)
        if self._memory is not None:
            mask = self._propagate_mask(frame, self._memory, estimate, shift)
        if estimate.absent and mask.scores.size:
            return replace(estimate, box=mask.box, absent=False, mask=mask)
        return replace(estimate, mask=mask)

    def _propagate_mask(self, frame: Frame, memory: LabelMemory, estimate: Estimate, shift: Array) -> Mask:
        config = self._config
        box = Box(self._mask_box.x + shift[0], self._mask_box.y + shift[1], *self._mask_box[2:])
        box_overlap = 0.0 if estimate.lost else compute_overlap(box, estimate.box)
        overlaps_box = box_overlap > config.min_box_overlap
        observation = self._observe_box(frame, _enclose_boxes(box, estimate.box) if overlaps_box else box)
        region = observation.region
        propagation = propagate_labels(config.flow, memory, observation, shift)
        assignment = self._appearance.assign_pixels(observation.planes)
        box_extent = Extent.from_box(estimate.box, region)
        cues = self._collect_cues(propagation, assignment, box_extent, box_overlap)
        logits = self._classifier.classify_pixels(self._model_name, cues, observation)
        probability = compute_sigmoid(logits)
        self._color_score = _compute_color_score(cues, probability)
        matches_colors = self._color_score >= config.absent_below * self._mean_color_score
        has_leaked = self._detect_leak(probability, propagation, None if estimate.lost else box_extent)
        if logits.max() <= 0 or has_leaked or (estimate.absent and not matches_colors):
            self._memory = None
            return Mask.create_empty(frame.size)
        self._memory = propagation.memory.update_labels(observation, probability, config.label_rate)
        self._mask_box, self._velocity = find_enclosing_box(logits > 0, region), propagation.displacement
        self._disagreement_count = 0 if overlaps_box else self._disagreement_count + 1
        self._frame_count += 1
        if not estimate.lost and self._frame_count % config.update_interval == 0:
            self._appearance.update(assignment, probability)
            self._box_prior.update(probability, box_extent, box_overlap, config.box_rate)
            self._mean_color_score += config.score_rate * (self._color_score - self._mean_color_score)
        return build_mask(logits + config.bias, region, frame.size)

    def _detect_leak(self, probability: Map, propagation: Propagation, box_extent: Extent | None) -> bool:
        """Record the mask's growth, and return whether neither the flow nor the box accounts for it."""
        config = self._config
        area, warped_area = float(probability.sum()) + 1, float(propagation.memory.probability.sum()) + 1
        self._log_growth = config.growth_decay * self._log_growth + math.log(area / warped_area)
        box_area = self._box_prior.predict_area(box_extent) if box_extent else 0.0
        return self._log_growth > math.log(config.max_growth) and area > config.max_growth * box_area

    def _collect_cues(
        self, propagation: Propagation, assignment: Assignment, box_extent: Extent, box_overlap: float
    ) -> Cues:
        probability = propagation.memory.probability
        return (
            {"bias": 1.0}
            | propagation.cues
            | self._appearance.compute_log_odds(assignment, Extent.from_moments(probability))
            | self._box_prior.compute_cues(box_extent, box_overlap, probability)
        )

    def _predict_shift(self, frame: Frame, estimate: Estimate) -> Array:
        """Return the displacement of the tracker's box if it follows the mask, or the mask's velocity."""
        config, memory = self._config, self._memory
        if (
            memory is None
            or estimate.lost
            or compute_overlap(self._mask_box, self._tracker_box) <= config.min_box_overlap
        ):
            return self._velocity
        shift = _compute_center(estimate.box) - _compute_center(self._tracker_box)
        target_size = math.sqrt(self._mask_box.w * self._mask_box.h)
        if math.dist(shift, self._velocity) < config.max_jump * target_size:
            return shift
        box_score, velocity_score = (
            self._measure_color_score(
                Observation.from_frame(frame, shift_region(memory.region, candidate)), memory.probability
            )
            for candidate in (shift, self._velocity)
        )
        return shift if box_score >= config.min_box_score_ratio * velocity_score else self._velocity

    def _reinitialize_from_box(self, frame: Frame, estimate: Estimate) -> bool:
        """Replace the mask by the mean shape in `estimate.box` if necessary, and return whether it was.

        It is replaced if there is none, or after `max_disagreement` frames if the box's color score suffices.
        """
        config = self._config
        if self._memory is not None and (estimate.lost or self._disagreement_count < config.max_disagreement):
            return False
        self._disagreement_count = 0
        observation = self._observe_box(frame, estimate.box)
        shape = self._box_prior.project_shape(Extent.from_box(estimate.box, observation.region))
        if self._memory is not None:
            score = self._measure_color_score(observation, shape)
            if score < config.min_box_score_ratio * self._color_score:
                return False
        self._memory, self._mask_box = LabelMemory.from_labels(observation, shape), estimate.box
        self._log_growth = 0.0
        return True

    def _observe_box(self, frame: Frame, box: Box) -> Observation:
        return Observation.from_frame(frame, create_crop_region(box, self._config.margin, frame.size))

    def _measure_color_score(self, observation: Observation, probability: Map) -> float:
        assignment = self._appearance.assign_pixels(observation.planes)
        cues = self._appearance.compute_log_odds(assignment, Extent.from_moments(probability))
        return _compute_color_score(cues, probability)


def _compute_color_score(cues: Mapping[str, Map | float], weights: Map) -> float:
    """Return the color score: the mean probability of the pixels in `weights` under the local histograms.

    The first frame's histograms have half the weight, because the running ones adapt to a drifting mask.
    """
    log_odds = np.add(cues["first_local"], cues["running_local"])[::2, ::2] / 2
    return compute_weighted_mean(compute_sigmoid(log_odds), weights[::2, ::2].copy())


def _compute_center(box: Box) -> Array:
    return np.array([box.x + box.w / 2, box.y + box.h / 2])


def _enclose_boxes(box: Box, other: Box) -> Box:
    left, top = min(box.x, other.x), min(box.y, other.y)
    right, bottom = max(box.x + box.w, other.x + other.w), max(box.y + box.h, other.y + other.h)
    return Box(left, top, right - left, bottom - top)
