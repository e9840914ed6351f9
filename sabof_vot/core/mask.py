"""Segmentation masks, stored as crops so that their cost does not depend on the frame's size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Self

import cv2
import numpy as np

from sabof_vot.core.geometry import MAX_BOX_SIDE, Array, Box, FrameSize, InvalidBoxError, format_size

_POLYGON_SHIFT = 4  # fractional bits of OpenCV's vertex coordinates


@dataclass(frozen=True, eq=False)
class Mask:
    """The pixels of one object in one frame.

    Attributes:
        scores: A uint8 crop of the frame, (h, w): 0 outside the object, and inside it a value that rises
            with the pixel's probability. It is the smallest such crop, and (0, 0) for an empty mask.
        offset: The x and y of the crop's top left pixel.
        frame_size: The frame's width and height.
    """

    scores: Array
    offset: tuple[int, int]
    frame_size: FrameSize

    @classmethod
    def from_crop(cls, scores: Array, offset: tuple[int, int], frame_size: FrameSize) -> Self:
        """Return the part of a boolean or uint8 crop at `offset` that lies inside the frame."""
        left, top = max(offset[0], 0), max(offset[1], 0)
        scores = scores[top - offset[1] :, left - offset[0] :]
        scores = scores[: max(frame_size[1] - top, 0), : max(frame_size[0] - left, 0)]
        scores = scores * np.uint8(255) if scores.dtype == bool else scores
        x, y, w, h = cv2.boundingRect(scores) if scores.size else (0, 0, 0, 0)
        return cls(scores[y : y + h, x : x + w].copy(), (left + x, top + y) if w else (0, 0), frame_size)

    @classmethod
    def create_empty(cls, frame_size: FrameSize) -> Self:
        """Return the mask of an absent object."""
        return cls(np.zeros((0, 0), np.uint8), (0, 0), frame_size)

    @property
    def pixels(self) -> Array:
        """The boolean crop."""
        return self.scores > 0

    @property
    def box(self) -> Box:
        """The enclosing box, which is (0, 0, 0, 0) for an empty mask."""
        return Box(*map(float, (*self.offset, *self.scores.shape[::-1])))

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and columns of the frame that the crop covers."""
        (x, y), (h, w) = self.offset, self.scores.shape
        return slice(y, y + h), slice(x, x + w)

    def to_array(self) -> Array:
        """Return a boolean array of the frame's shape, (H, W)."""
        array = np.zeros(self.frame_size[::-1], bool)
        array[self.slices] = self.pixels
        return array

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mask):
            return NotImplemented
        return self.box == other.box and np.array_equal(self.scores, other.scores)


def validate_mask(mask: Any, frame_size: FrameSize) -> Mask:
    """Return `mask`, which is a `Mask` or an (H, W) array or image with one nonzero value, as a `Mask`.

    Raises:
        InvalidBoxError: The mask is empty.
        ValueError: Its size is not `frame_size`, or it has several nonzero values.
    """
    if not isinstance(mask, Mask):
        array = np.asarray(mask)
        if array.ndim != 2 or array.dtype.kind not in "buif":
            raise ValueError(f"mask must be a boolean array of shape (H, W); got {array.dtype} {array.shape}")
        values = array[array != 0]
        if values.size and not (values == values[0]).all():
            raise ValueError(
                f"mask has several nonzero values, from {values.min()} to {values.max()}; "
                "pass a boolean array such as `labels == 1`"
            )
        mask = Mask.from_crop(array != 0, (0, 0), (array.shape[1], array.shape[0]))
    if mask.frame_size != frame_size:
        raise ValueError(
            f"mask size {format_size(mask.frame_size)} differs from frame size {format_size(frame_size)}"
        )
    if not mask.scores.size:
        raise InvalidBoxError("mask is empty")
    return mask


def rasterize_box(box: Any, frame_size: FrameSize) -> Mask:
    """Return the pixels of the finite `box` in the frame. Any overlap gives at least one pixel."""
    start, stop = np.asarray(box[:2], float), np.add(box[:2], box[2:])
    if not ((start < stop) & (start < frame_size) & (stop > 0)).all():
        return Mask.create_empty(frame_size)
    start = np.clip(np.round(start), 0, np.subtract(frame_size, 1)).astype(int)
    stop = np.clip(np.round(stop), start + 1, frame_size).astype(int)
    return Mask(np.full((stop - start)[::-1], 255, np.uint8), (int(start[0]), int(start[1])), frame_size)


def rasterize_polygon(polygon: Any, frame_size: FrameSize) -> Mask:
    """Return the mask of the polygon whose vertices are the (x, y) pairs in `polygon`.

    Raises:
        InvalidBoxError: A coordinate is not finite or exceeds `MAX_BOX_SIDE`.
        ValueError: `polygon` is not three or more pairs.
    """
    coordinates = np.asarray(polygon, float).ravel()
    if coordinates.size < 6 or coordinates.size % 2:
        raise ValueError(f"polygon must be three or more (x, y) pairs; got {coordinates.size} numbers")
    if not (np.abs(coordinates) <= MAX_BOX_SIDE).all():
        raise InvalidBoxError(f"polygon coordinates must be finite and at most {MAX_BOX_SIDE}")
    vertices = coordinates.reshape(-1, 2)
    start = np.clip(np.round(vertices.min(axis=0)), 0, frame_size).astype(int)
    stop = np.clip(np.maximum(np.round(vertices.max(axis=0)), start + 1), 0, frame_size).astype(int)
    scores = np.zeros((stop - start + 1)[::-1], np.uint8)
    fixed_point_vertices = np.round((vertices - start - 0.5) * 2**_POLYGON_SHIFT).astype(np.int32)
    cv2.fillPoly(scores, [fixed_point_vertices], (255,), shift=_POLYGON_SHIFT)
    return Mask.from_crop(scores[:-1, :-1], (int(start[0]), int(start[1])), frame_size)


def resolve_overlaps(masks: Sequence[Mask]) -> list[Mask]:
    """Return disjoint masks: a shared pixel goes to the highest score, and on a tie to the smallest crop."""
    scores = [mask.scores.copy() for mask in masks]
    for (index, mask), (other_index, other) in permutations(enumerate(masks), 2):
        (x, y), (other_x, other_y) = mask.offset, other.offset
        other_part = other.scores[max(y - other_y, 0) :, max(x - other_x, 0) :]
        part = scores[index][max(other_y - y, 0) :, max(other_x - x, 0) :]
        rows, columns = map(min, part.shape, other_part.shape)
        part, other_part = part[:rows, :columns], other_part[:rows, :columns]
        wins_ties = (mask.scores.size, index) < (other.scores.size, other_index)
        part[part < other_part if wins_ties else part <= other_part] = 0
    return [
        Mask.from_crop(crop, mask.offset, mask.frame_size) for crop, mask in zip(scores, masks, strict=True)
    ]
