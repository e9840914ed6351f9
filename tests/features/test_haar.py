import numpy as np
import pytest
from skimage import data, feature, transform

from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.haar import compute_haar_maps

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
GRAY = convert_to_gray(RGB)


@pytest.mark.parametrize(
    ("channel", "kind", "rectangles"),
    [
        (0, "type-2-x", [[(8, 12), (15, 15)], [(8, 16), (15, 19)]]),
        (1, "type-2-y", [[(8, 12), (11, 19)], [(12, 12), (15, 19)]]),
        (2, "type-4", [[(8, 12), (11, 15)], [(8, 16), (11, 19)], [(12, 16), (15, 19)], [(12, 12), (15, 15)]]),
    ],
)
def test_haar_maps_match_scikit_image(channel, kind, rectangles):
    coordinates = np.empty(1, object)
    coordinates[0] = rectangles
    sums = transform.integral_image(GRAY.astype(np.int64))
    expected = feature.haar_like_feature(sums, 0, 0, 48, 40, np.array([kind], object), coordinates)[0]
    assert compute_haar_maps(GRAY, 8)[11, 15, channel] == pytest.approx(expected / (255 * 64), abs=1e-6)


def test_haar_center_surround_matches_difference_of_means():
    inner, square = GRAY[10:14, 14:18].mean(), GRAY[8:16, 12:20].mean()
    assert compute_haar_maps(GRAY, 8)[11, 15, 3] == pytest.approx((inner - square) / 510, abs=1e-6)
