import numpy as np
import pytest
from skimage import data, feature

from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.lbp import (
    NEIGHBOR_OFFSETS,
    compute_lbp_codes,
    map_to_four_neighbor_bins,
    map_to_uniform_bins,
)

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
GRAY = convert_to_gray(RGB)


@pytest.mark.parametrize(("radius", "margin"), [(1, 0), (2, 3)])
def test_lbp_codes_match_neighbor_comparisons(radius, margin):
    padded = np.pad(GRAY.astype(int), radius, "edge")
    expected = sum(
        (np.roll(padded, (-dy * radius, -dx * radius), (0, 1)) - padded >= margin) << bit
        for bit, (dy, dx) in enumerate(NEIGHBOR_OFFSETS)
    )
    np.testing.assert_array_equal(
        compute_lbp_codes(GRAY, radius, margin), expected[radius:-radius, radius:-radius]
    )


def test_four_neighbor_bins_match_scikit_image():
    expected = feature.local_binary_pattern(GRAY, 4, 1)
    np.testing.assert_array_equal(
        map_to_four_neighbor_bins(compute_lbp_codes(GRAY))[1:-1, 1:-1], expected[1:-1, 1:-1]
    )


def test_uniform_codes_get_one_bin_each_and_other_codes_share_one():
    labels = map_to_uniform_bins(np.arange(256, dtype=np.uint8)[None])[0]
    assert np.bincount(labels).tolist() == [1] * 58 + [198]
    assert labels[0b00111000] != 58
    assert labels[0b10000001] != 58
    assert labels[0b00101000] == 58
