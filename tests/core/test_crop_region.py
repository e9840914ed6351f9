import numpy as np
import pytest
from PIL import Image

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame


@pytest.mark.parametrize("step", [2.5, 4.3, 9.1, 18.7])
@pytest.mark.parametrize("convert_image", [np.asarray, Image.fromarray])
def test_crop_of_large_frame_is_unshifted_and_independent_of_cached_region(convert_image, step):
    y, x = np.indices((1080, 1920))
    image = convert_image(np.dstack([x // 8, y // 5, 0 * y]).astype(np.uint8))
    region, frame = CropRegion(1000.5, 541.0, step, step, 0.2, 40, 40), Frame(image)
    crop = region.crop_frame(frame)
    assert crop.mean(axis=(0, 1))[:2] == pytest.approx([1000.5 / 8 - 0.5, 541 / 5 - 0.5], abs=0.4)
    for earlier_step in (0.5, 3.0, 40.0):
        CropRegion(900.0, 500.0, earlier_step, earlier_step, 0.0, 600, 600).crop_frame(frame)
        np.testing.assert_array_equal(region.crop_frame(frame), crop)
