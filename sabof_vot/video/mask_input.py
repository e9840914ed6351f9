"""The PNG that marks the objects in the start frame."""

from pathlib import Path

import cv2
import numpy as np

from sabof_vot.clips.label_images import read_label_image
from sabof_vot.core.mask import Mask

_MAX_UNCHECKED_LABEL = 16  # values up to this one are object numbers rather than antialiased gray levels
_SOLID_BLOCK = np.ones((2, 2), np.uint8)


def read_object_masks(path: Path) -> dict[int, Mask]:
    """Return the mask of each nonzero palette index or gray value, by that value minus 1.

    Raises:
        ValueError: The file is not a label image, is empty, or has antialiased edges.
    """
    labels = read_label_image(path, has_gray_void=False)
    frame_size = (labels.shape[1], labels.shape[0])
    values = [int(value) for value in np.unique(labels) if value]
    if not values:
        raise ValueError(f"the mask {path} is empty: every pixel is 0")
    masks = {value - 1: Mask.from_crop(labels == value, (0, 0), frame_size) for value in values}
    may_be_antialiased = values[-1] > _MAX_UNCHECKED_LABEL and len(values) > 1
    if may_be_antialiased and not all(map(_has_solid_block, masks.values())):
        raise ValueError(
            f"the mask {path} has {len(values)} nonzero values, some only in thin lines or single pixels, "
            "as after antialiasing or JPEG compression; save it as a PNG with one value per object"
        )
    return masks


def _has_solid_block(mask: Mask) -> bool:
    return bool(cv2.erode(mask.scores, _SOLID_BLOCK, borderValue=(0,)).any())
