"""Images whose pixel values are object numbers, as in DAVIS."""

from pathlib import Path

import numpy as np
from PIL import Image

from sabof_vot.core.frame import get_image_size
from sabof_vot.core.geometry import Array

VOID_LABEL = 255
# The PASCAL VOC colors, which DAVIS uses: the bits of a label fill R, G and B from the top.
_PALETTE = [
    sum((label >> (3 * level + channel) & 1) << (7 - level) for level in range(3))
    for label in range(256)
    for channel in range(3)
]


def read_label_image(path: Path, *, has_gray_void: bool = True) -> Array:
    """Return the object number of each pixel as uint8 (H, W), with 0 for the background.

    In a palette image, or a gray image with a value from 1 to 254, the values are the object numbers, and
    `VOID_LABEL` becomes 0. In a black and white image, white is object 1. An alpha channel is ignored.

    Args:
        has_gray_void: If it is False, white is object 255 in a gray image that has other objects.

    Raises:
        ValueError: The file is unreadable, too large, in color or deeper than 8 bits.
    """
    try:
        with Image.open(path) as image:
            get_image_size(image)  # rejects an oversized image before decoding it
            if image.mode not in ("1", "L", "LA", "P", "PA", "RGB", "RGBA"):
                raise ValueError(f"expected a palette or 8-bit gray image; got mode {image.mode}")
            mode = image.mode
            channels = np.atleast_3d(np.asarray(image.convert("L") if mode == "1" else image))
    except Exception as error:  # on corrupt data, the decoders raise exceptions of many types
        raise ValueError(f"cannot read the mask {path}: {error}") from None
    labels = channels[..., 0].copy()
    if mode.startswith("RGB") and (channels[..., 1:3] != channels[..., :1]).any():
        raise ValueError(f"cannot read the mask {path}: expected a palette or gray image; got RGB colors")
    is_void = labels == VOID_LABEL
    if not (has_gray_void or mode.startswith("P")) and labels[~is_void].any():
        return labels
    labels[is_void] = 0
    return labels if mode.startswith("P") or labels.any() else is_void.view(np.uint8)


def write_label_image(path: Path, labels: Array) -> None:
    """Write uint8 (H, W) `labels` as a palette PNG."""
    image = Image.fromarray(labels)
    image.putpalette(_PALETTE)
    image.save(path, "PNG", compress_level=3)
