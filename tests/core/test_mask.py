import numpy as np
import pytest

import sabof_vot
from sabof_vot.core.mask import Mask, rasterize_polygon, resolve_overlaps, validate_mask

FRAME = np.zeros((30, 40, 3), np.uint8)


def build_array(*slices):
    array = np.zeros(FRAME.shape[:2], bool)
    for region in slices:
        array[region] = True
    return array


@pytest.mark.parametrize("scale", [True, np.uint8(255), 1.0])
def test_validate_mask_crops_and_restores_array(scale):
    array = build_array(np.s_[5:9, 10:12], np.s_[20, 39])
    mask = validate_mask(array * scale, (40, 30))
    assert mask.box == (10, 5, 30, 16)
    np.testing.assert_array_equal(mask.to_array(), array)


@pytest.mark.parametrize(("offset", "expected"), [((-3, 28), np.s_[28:, :2]), ((40, 0), np.s_[:0])])
def test_from_crop_drops_pixels_outside_frame(offset, expected):
    mask = Mask.from_crop(np.ones((5, 5), bool), offset, (40, 30))
    np.testing.assert_array_equal(mask.to_array(), build_array(expected))


def test_rasterize_polygon_covers_pixels_of_equal_box():
    mask = rasterize_polygon([(4, 5), (14, 5), (14, 11), (4, 11)], (40, 30))
    np.testing.assert_array_equal(mask.to_array(), build_array(np.s_[5:11, 4:14]))


@pytest.mark.parametrize(("small_score", "expected_areas"), [(100, [100, 12]), (200, [96, 16])])
def test_resolve_overlaps_prefers_higher_score_then_smaller_mask(small_score, expected_areas):
    large = Mask(np.full((10, 10), 200, np.uint8), (0, 0), (40, 30))
    small = Mask(np.full((4, 4), small_score, np.uint8), (8, 8), (40, 30))
    assert [mask.pixels.sum() for mask in resolve_overlaps([large, small])] == expected_areas


@pytest.mark.parametrize(
    "region", [{"mask": build_array(np.s_[5:11, 4:14])}, {"polygon": [4, 8, 9, 5, 14, 8, 9, 11]}]
)
def test_box_tracker_starts_on_enclosing_box(region):
    tracker = sabof_vot.create("ivt")
    tracker.init(FRAME, **region)
    assert tracker.initial_estimate.box == (4, 5, 10, 6)


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ({"mask": build_array()}, "mask is empty"),
        ({"mask": np.ones((40, 30), bool)}, "mask size 30x40 differs from frame size 40x30"),
        ({"mask": FRAME}, "shape"),
        ({"mask": np.arange(1200).reshape(30, 40)}, "several nonzero values"),
        ({"polygon": [1, 2, 3, 4]}, "three or more"),
        ({"polygon": [1, 2, 3, 4, np.nan, 6]}, "finite"),
        ({"polygon": [50, 0, 60, 0, 60, 9]}, "mask is empty"),
        ({"box": (1, 1, 5, 5), "mask": build_array(0)}, "only one of"),
    ],
)
def test_init_rejects_invalid_region(region, message):
    with pytest.raises(ValueError, match=message):
        sabof_vot.create("ivt").init(FRAME, **region)
