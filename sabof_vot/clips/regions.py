"""One frame's annotation: a box, a polygon, a VOT mask or a VOT code."""

import math
import re
from typing import NamedTuple

import cv2
import numpy as np

from sabof_vot.core.frame import MAX_FRAME_SIDE
from sabof_vot.core.geometry import Array
from sabof_vot.core.mask import Mask

_NAN_BOX = (math.nan,) * 4
_FIELD = re.compile(r'[^\s,;"]+')
_MASK = re.compile(r"m-?\d")
_EMPTY_FIELD = re.compile(r'\d"?(\s*[,;]){2,}\s*"?[-\d]')
_UNSPACED_COMMA = re.compile(r"\d,\d")
_OTHER_SEPARATOR = re.compile(r'\d[\s"]+,?["\d-]')


class Region(NamedTuple):
    """A parsed annotation.

    Attributes:
        box: The bounding box x, y, w, h, or four NaN if the region is empty or unknown.
        vot_text: The region in vot-toolkit's syntax.
    """

    box: tuple[float, ...]
    vot_text: str


ABSENT_REGION = Region(_NAN_BOX, "0,0,0,0")  # vot-toolkit scores the frame, and expects an empty region
UNKNOWN_REGION = Region(_NAN_BOX, "nan,nan,nan,nan")  # vot-toolkit skips the frame


def split_fields(line: str) -> list[str]:
    """Return the non-empty fields of `line`. Between semicolons, a comma is a decimal separator."""
    if line[:1] + line[-1:] in ("[]", "()"):  # a printed list or tuple
        line = line[1:-1]
    return _FIELD.findall(line.replace(",", ".") if ";" in line.rstrip(";") else line)


def parse_region(line: str) -> Region:
    """Parse a line of a file that has no header.

    Raises:
        ValueError: `line` is not a box, a polygon of at least four vertices, a mask or a code.
    """
    if _MASK.match(line):
        return _parse_mask([int(field) for field in split_fields(line[1:])])
    values = [float(field) for field in split_fields(line)]
    if values in ([0], [1], [2]):  # in ground truth, vot-toolkit reads 0 as unknown and 1 as invisible
        return Region(_NAN_BOX, f"{values[0]:.0f}")
    if all(map(math.isnan, values)):
        return UNKNOWN_REGION
    # Four numbers with decimal commas would otherwise parse as a polygon.
    has_decimal_commas = len(values) > 4 and _UNSPACED_COMMA.search(line) and _OTHER_SEPARATOR.search(line)
    if _EMPTY_FIELD.search(line) or has_decimal_commas:
        raise ValueError
    return create_region(values)


def create_region(values: list[float]) -> Region:
    """Return the region of x, y, w, h or of a polygon's x1, y1, x2, y2, ... Raises ValueError otherwise."""
    if len(values) != 4 and (len(values) < 8 or len(values) % 2):
        raise ValueError
    if not all(map(math.isfinite, values)):
        return UNKNOWN_REGION
    box = tuple(values)
    if len(values) > 4:
        xs, ys = values[::2], values[1::2]
        box = (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    if box[2] <= 0 or box[3] <= 0:
        return ABSENT_REGION
    return Region(box, ",".join([f"{value:.10g}" for value in values]))


def decode_vot_mask(vot_text: str) -> tuple[Array, tuple[int, int]]:
    """Return the boolean crop and the offset of a mask that `parse_region` has validated."""
    from vot.region.io import create_mask_from_string  # deferred: importing vot-toolkit is slow

    pixels, offset = create_mask_from_string([int(field) for field in vot_text[1:].split(",")])
    return pixels > 0, offset


def encode_vot_mask(mask: Mask) -> str:
    """Return `mask` in vot-toolkit's syntax."""
    from vot.region.io import mask_to_rle

    if not mask.scores.size:
        return ABSENT_REGION.vot_text
    run_lengths = mask_to_rle(mask.pixels.view(np.uint8))
    return "m" + ",".join(map(str, [*map(int, mask.box), *run_lengths]))


def _parse_mask(values: list[int]) -> Region:
    """Parse x, y, w, h followed by alternating run lengths of background and object pixels."""
    _, _, width, height, *run_lengths = values
    # The toolkit's compiled decoder does not check bounds.
    if min(values[2:]) < 0 or max(width, height) > MAX_FRAME_SIDE or sum(run_lengths) > width * height:
        raise ValueError
    vot_text = "m" + ",".join(map(str, values))
    if not any(run_lengths[1::2]):
        return Region(_NAN_BOX, vot_text)
    mask, (left, top) = decode_vot_mask(vot_text)
    # The toolkit's Mask.bounds omits the last row and column.
    x, y, w, h = cv2.boundingRect(mask.view(np.uint8))
    return Region((left + x, top + y, w, h), vot_text)
