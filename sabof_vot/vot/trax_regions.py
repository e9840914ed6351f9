"""Conversion between TraX's regions and a tracker's input and output."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import trax

from sabof_vot.core.geometry import FrameSize
from sabof_vot.core.mask import Mask, resolve_overlaps
from sabof_vot.core.tracker import Estimate

# Without POLYGON in this list, TraX would convert a polygon to an empty mask.
REGION_FORMATS = [trax.Region.RECTANGLE, trax.Region.POLYGON, trax.Region.MASK]

_MAX_RLE_RUN_COUNT = 60_000  # the toolkit stores at most 65,535, and splits long runs


def decode_region(region: trax.Region, frame_size: FrameSize) -> dict[str, Any]:
    """Return `region` as the keyword argument of `Tracker.init`."""
    if region.type == trax.Region.MASK:
        pixels = region.array() > 0 if min(region.size()) > 0 else np.zeros((0, 0), bool)
        return {"mask": Mask.from_crop(pixels, region.offset(), frame_size)}
    return {"polygon": list(region)} if region.type == trax.Region.POLYGON else {"box": region.bounds()}


def encode_estimates(
    estimates: Sequence[Estimate], *, report_absence: bool
) -> list[tuple[trax.Region, dict[str, float]]]:
    """Return the reply for the objects of one frame. A pixel is in at most one of their masks.

    An object without a mask gets its box. With `report_absence`, an absent or fully occluded object gets
    an empty region.
    """
    masks = {
        index: mask
        for index, estimate in enumerate(estimates)
        if (mask := estimate.mask) and mask.scores.size
    }
    masks = dict(zip(masks, resolve_overlaps(list(masks.values())), strict=True))
    return [
        (_encode_region(estimate, masks.get(index), report_absence), {"confidence": estimate.confidence})
        for index, estimate in enumerate(estimates)
    ]


def _encode_region(estimate: Estimate, mask: Mask | None, report_absence: bool) -> trax.Region:
    is_occluded = mask is not None and not mask.scores.size  # by the other objects' masks
    if report_absence and (estimate.absent or is_occluded):
        return trax.Rectangle.create(0, 0, 0, 0)
    if mask is None or is_occluded:
        return trax.Rectangle.create(*estimate.box)
    pixels = np.ascontiguousarray(mask.pixels)  # TraX ignores strides
    if np.count_nonzero(np.diff(pixels.ravel())) > _MAX_RLE_RUN_COUNT:
        return trax.Rectangle.create(*mask.box)
    return trax.Mask.create(pixels.view(np.uint8), *mask.offset)
