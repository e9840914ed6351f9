"""Resamples a search region's maps around the reported box, which is not rotated with the region."""

import cv2

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Box


def sample_around_box(
    maps: Array, region: CropRegion, box: Box, steps: tuple[float, float], size: int, border_mode: int
) -> Array:
    """Return `maps` on `size` x `size` samples, `steps` frame pixels apart and centered on `box`."""
    x, y, w, h = box
    grid = CropRegion(x + w / 2, y + h / 2, *steps, 0.0, size, size)
    return cv2.warpAffine(
        maps,
        grid.compute_transform_to(region),
        (grid.columns, grid.rows),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=border_mode,
    )
