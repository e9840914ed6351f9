"""One frame's crop, in the formats from which the cues are computed."""

from typing import NamedTuple, Self

import cv2

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array
from sabof_vot.segmentation.filters import DomainTransformFilter, convert_to_planes


class Observation(NamedTuple):
    """A crop as uint8 YCrCb with alpha 255, (S, S, 4), as float32 planes (3, S, S), and its edge filter."""

    region: CropRegion
    image: Array
    planes: Array
    edge_filter: DomainTransformFilter

    @classmethod
    def from_frame(cls, frame: Frame, region: CropRegion) -> Self:
        """Crop `region` from `frame`."""
        image = cv2.cvtColor(cv2.cvtColor(region.crop_frame(frame), cv2.COLOR_RGB2YCrCb), cv2.COLOR_RGB2RGBA)
        planes = convert_to_planes(image)
        return cls(region, image, planes, DomainTransformFilter(planes))
