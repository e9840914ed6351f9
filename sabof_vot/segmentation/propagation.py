"""The cues derived from the previous frame: its labels warped by optical flow, and motion."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array
from sabof_vot.segmentation.filters import average_similar_neighbors
from sabof_vot.segmentation.maps import Cues, Map, blur_map, compute_weighted_mean, shift_region, warp_map
from sabof_vot.segmentation.motion import FlowConfig, analyze_flow, compute_flow, transform_positions
from sabof_vot.segmentation.observation import Observation

_DIFFERENCE_WEIGHTS = np.array([[1, 2, 2, 0]], np.float32)  # of Y, Cr, Cb and alpha
_LOG_DIFFERENCES = np.log(0.1 * np.arange(256, dtype=np.float32) + 0.3)
_BACKGROUND_DECAY = (0, 0, 0, 8)  # of alpha per frame


class LabelMemory(NamedTuple):
    """The state that is propagated between frames. All maps are in the pixels of `region`.

    Attributes:
        image: The crop, as in `Observation`.
        probability: The probability that each pixel belongs to the object.
        mean_probability: Its running mean along the flow.
        first_mask: The first mask, warped by the flow and never re-estimated.
        background: The last observed background color of each pixel, also behind the object, in the format
            of `image`. Alpha decays with the age of that observation.
    """

    region: CropRegion
    image: Array
    probability: Map
    mean_probability: Map
    first_mask: Map
    background: Array

    @classmethod
    def from_labels(cls, observation: Observation, probability: Map) -> Self:
        """Return the memory of a first frame."""
        background = _store_background(np.zeros_like(observation.image), observation, probability)
        return cls(observation.region, observation.image, probability, probability, probability, background)

    def update_labels(self, observation: Observation, probability: Map, rate: float) -> Self:
        """Return this memory, which is warped to `observation`, with that frame's `probability` added."""
        return type(self)(
            observation.region,
            observation.image,
            probability,
            cv2.addWeighted(self.mean_probability, 1 - rate, probability, rate, 0),
            (1.1 * self.first_mask - 0.05).clip(0, 1),  # undoes the blur of interpolation
            _store_background(cv2.subtract(self.background, _BACKGROUND_DECAY), observation, probability),  # type: ignore[call-overload]
        )


class Propagation(NamedTuple):
    """The previous frame's memory warped to this frame, its cues, and the object's x and y displacement."""

    memory: LabelMemory
    cues: Cues
    displacement: Array


def propagate_labels(
    config: FlowConfig, memory: LabelMemory, observation: Observation, shift: Array
) -> Propagation:
    """Warp `memory` to `observation`. `shift` is the object's expected displacement, in frame pixels."""
    region = observation.region
    transform = shift_region(region, -shift).compute_transform_to(memory.region)
    previous_gray = warp_map(cv2.extractChannel(memory.image, 0), transform, extend=True)
    flow = compute_flow(config, cv2.extractChannel(observation.image, 0), previous_gray)
    sources = transform_positions(flow, transform)
    image, probability, mean_probability, first_mask = (
        cv2.remap(values, *sources, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for values in (memory.image, memory.probability, memory.mean_probability, memory.first_mask)
    )
    motion = analyze_flow(flow, probability)
    background_transform = transform[:, :2] @ motion.background_flow + transform
    background = warp_map(memory.background, background_transform, extend=False)
    warped = LabelMemory(region, image, probability, mean_probability, first_mask, background)
    cues = (
        motion.cues | _compute_label_cues(warped, observation) | _compute_background_cues(warped, observation)
    )
    return Propagation(warped, cues, shift - motion.object_flow * (region.step_x, region.step_y))


def _store_background(background: Array, observation: Observation, probability: Map) -> Array:
    is_background = cv2.blur(probability, (5, 5)) < 0.2
    return cv2.copyTo(observation.image, is_background.view(np.uint8), background)


def _compute_log_difference(image: Array, other_image: Array) -> Map:
    """Return the logarithm of the local color difference, which is about 0 for a typical match."""
    difference = cv2.transform(cv2.absdiff(image, other_image), _DIFFERENCE_WEIGHTS)
    return cv2.LUT(cv2.blur(difference, (3, 3)), _LOG_DIFFERENCES)


def _compute_label_cues(warped: LabelMemory, observation: Observation) -> Cues:
    labels, first_mask_labels = 2 * warped.probability - 1, 2 * warped.first_mask - 1
    flow_error = _compute_log_difference(observation.image, warped.image)
    mean_error = compute_weighted_mean(flow_error, warped.probability)
    precision = compute_weighted_mean(warped.first_mask, warped.probability)
    recall = compute_weighted_mean(warped.probability, warped.first_mask)
    return {
        "previous": labels,
        "previous_blurred": blur_map(labels, 3),
        "previous_by_error": labels * flow_error,
        "previous_by_mean_error": labels * mean_error,
        "previous_mean": warped.mean_probability - 0.5,
        "first_mask": first_mask_labels * (precision * recall) ** 2,
        "flow_error": flow_error,
        "mean_flow_error": mean_error,
        "neighbors": average_similar_neighbors(observation.planes, warped.image, labels),
    }


def _compute_background_cues(warped: LabelMemory, observation: Observation) -> Cues:
    weight = cv2.extractChannel(warped.background, 3) * np.float32(1 / 255)
    error = _compute_log_difference(observation.image, warped.background)
    object_error = compute_weighted_mean(error, warped.probability * weight)
    return {
        "background_weight": weight,
        "background_error": weight * error,
        "background_match": weight * np.maximum(object_error - 0.5 - error, 0),
    }
