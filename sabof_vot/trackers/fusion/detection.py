"""The detector's results."""

from typing import NamedTuple

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Array, Pose


class CueMaps(NamedTuple):
    """The per-pixel cues of one search region, at two pixels per cell."""

    region: CropRegion
    gray: Array
    color_bins: Array
    frame_difference: Array
    cues: Array  # (len(Cue), rows, columns)
    camera_shift: tuple[float, float]  # of the background, in cells
    full_gray: Array  # uint8, at twice this resolution


class Detection(NamedTuple):
    """The peak of the response in one search region."""

    pose: Pose
    peak_response: float  # 0 if the region has no texture
    filter_response: float  # of the filter without the cues, at the peak
    long_term_response: float  # of the long-term filter alone, at the peak
    peak_cell: tuple[int, int]  # row, column
    response: Array  # (cells, cells)
    spectrum: Array  # of the filter's channels
    cue_maps: CueMaps
