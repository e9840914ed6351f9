"""Operations on the square maps in which all segmentation runs."""

import math
from typing import NamedTuple, Self, TypeAlias

import cv2
import numpy as np

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box, FrameSize
from sabof_vot.core.jit import jit_compile
from sabof_vot.core.mask import Mask

CROP_SIZE = 128  # the cue weights are fitted at this resolution
CROP_SHAPE = (CROP_SIZE, CROP_SIZE)
PIXEL_INDICES = np.arange(CROP_SIZE, dtype=np.float32)
_SCORES_PER_LOGIT = 16

Map: TypeAlias = Array  # float32 of CROP_SHAPE
Cues: TypeAlias = dict[str, Map | float]


class Extent(NamedTuple):
    """The x and y of an object's center and half size, in crop pixel indices."""

    center: Array
    radius: Array

    @classmethod
    def from_box(cls, box: Box, region: CropRegion) -> Self:
        """Return the extent of `box`, which is in frame pixels."""
        steps, radius = np.array([region.step_x, region.step_y]), np.array(box[2:]) / 2
        center = (box[:2] + radius - (region.x, region.y)) / steps + (CROP_SIZE - 1) / 2
        return cls(center, np.maximum(radius / steps, 0.5))

    @classmethod
    def from_moments(cls, probability: Map) -> Self:
        """Return the centroid and two standard deviations, which are the radii of an ellipse."""
        return cls(*_compute_moments(probability))

    def normalize_coordinates(self) -> tuple[Array, Array]:
        """Return the x of each column and the y of each row, in radii from the center."""
        xs, ys = ((PIXEL_INDICES - self.center[:, None]) / self.radius[:, None]).astype(np.float32)
        return xs, ys


def create_crop_region(box: Box, margin: float, frame_size: FrameSize) -> CropRegion:
    """Return the part of the frame that is within `margin` target sizes of `box`."""
    padding = margin * math.sqrt(box.w * box.h) + 4
    centers, steps = [], []
    for start, length, limit in zip(box[:2], box[2:], frame_size, strict=True):
        low = min(max(start - padding, 0), limit - 1)
        high = min(max(start + length + padding, low + 1), limit)
        centers.append(float(low + high) / 2)
        steps.append(float(high - low) / CROP_SIZE)
    return CropRegion(centers[0], centers[1], steps[0], steps[1], 0.0, *CROP_SHAPE)


def shift_region(region: CropRegion, shift: Array) -> CropRegion:
    """Return `region` moved by the x and y in `shift`, in frame pixels."""
    return region._replace(x=region.x + float(shift[0]), y=region.y + float(shift[1]))


def warp_map(image: Array, transform: Array, size: tuple[int, int] = CROP_SHAPE, *, extend: bool) -> Array:
    """Sample `image` at `transform` of each output pixel. Outside it, `extend` its border or return 0."""
    border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
    return cv2.warpAffine(
        image, transform, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )


def blur_map(image: Array, size: int) -> Array:
    """Return `image` filtered with a triangular kernel whose half width is the odd number `size`."""
    return cv2.blur(cv2.blur(image, (size, size)), (size, size))


def compute_sigmoid(logits: Map) -> Map:
    """Return the probabilities of `logits`."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def compute_weighted_mean(values: Map, weights: Map) -> float:
    """Return the mean of `values` under `weights`, which tends to 0 if these sum to less than one pixel."""
    return float(np.vdot(values, weights)) / (cv2.sumElems(weights)[0] + 1)


def combine_cues(cues: Cues, weights: dict[str, float]) -> Map:
    """Return the logits of a logistic model: the weighted sum of `cues`."""
    logits, bias = np.zeros(CROP_SHAPE, np.float32), 0.0
    for name, weight in weights.items():
        if isinstance(cue := cues[name], np.ndarray):
            cv2.scaleAdd(cue, weight, logits, logits)
        else:
            bias += weight * float(cue)
    return logits + bias


def crop_mask(mask: Mask, region: CropRegion) -> Map:
    """Return the fraction of each pixel of `region` that `mask` covers."""
    transform = region.scale_resolution(2).compute_frame_transform()
    transform[:, 2] -= mask.offset
    padded = np.pad(mask.pixels.astype(np.float32), 1)
    transform[:, 2] += 1
    samples = warp_map(padded, transform, (2 * CROP_SIZE, 2 * CROP_SIZE), extend=False)
    return cv2.resize(samples, CROP_SHAPE, interpolation=cv2.INTER_AREA)


def find_enclosing_box(is_object: Array, region: CropRegion) -> Box:
    """Return the box of the pixels of a boolean map, in frame pixels."""
    x, y, w, h = cv2.boundingRect(is_object.view(np.uint8))
    left, top = region.map_to_frame(x - CROP_SIZE / 2, y - CROP_SIZE / 2)
    return Box(left, top, w * region.step_x, h * region.step_y)


def build_mask(logits: Map, region: CropRegion, frame_size: FrameSize) -> Mask:
    """Interpolate `logits` at the frame's resolution, and return the pixels where they are positive."""
    box = find_enclosing_box(logits > 0, region)
    left, top = math.floor(box.x), math.floor(box.y)
    size = (math.ceil(box.x + box.w) - left, math.ceil(box.y + box.h) - top)
    if not box.w:
        return Mask.create_empty(frame_size)
    transform: Array = cv2.invertAffineTransform(region.compute_frame_transform())
    transform[:, 2] += transform[:, :2] @ (left, top)
    scores = cv2.addWeighted(logits, _SCORES_PER_LOGIT, logits, 0, 127.5, dtype=cv2.CV_8U)
    scores = cv2.threshold(warp_map(scores, transform, size, extend=True), 127, 0, cv2.THRESH_TOZERO)[1]
    return Mask.from_crop(scores, (left, top), frame_size)


@jit_compile
def _compute_moments(probability: Map) -> tuple[Array, Array]:
    marginals = np.full((2, len(probability)), 1e-6, np.float32)
    for row in range(len(probability)):
        row_sum = np.float32(0)
        for column in range(len(probability)):
            marginals[0, column] += probability[row, column]
            row_sum += probability[row, column]
        marginals[1, row] += row_sum
    center, radius = np.empty(2), np.empty(2)
    for axis in range(2):
        total = first_moment = second_moment = 0.0
        for index, weight in enumerate(marginals[axis]):
            total += weight
            first_moment += weight * index
            second_moment += weight * index * index
        center[axis] = first_moment / total
        radius[axis] = 2 * math.sqrt(second_moment / total - center[axis] ** 2 + 1)
    return center, radius
