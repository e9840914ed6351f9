import numpy as np
import pytest

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Box
from sabof_vot.trackers.fusion.blob import BlobConfig, BlobEstimator

REGION, BOX = CropRegion(40.0, 40.0, 1.0, 1.0, 0.0, 80, 80), Box(30, 30, 20, 20)


def find_blob(*rectangles):
    foreground = np.zeros((80, 80), np.float32)
    for x, y, w, h in rectangles:
        foreground[y : y + h, x : x + w] = 1
    return BlobEstimator(BlobConfig()).find_blob(foreground, REGION, BOX)


def test_find_blob_returns_edge_shifts_share_and_area():
    blob = find_blob((35, 20, 10, 40), (8, 8, 10, 10))
    assert blob.shifts == pytest.approx([-0.25, -0.25, 0.5, 0.5])
    assert (blob.distinctness, blob.area) == pytest.approx((0.8, 400))


@pytest.mark.parametrize(
    ("rectangles", "expected"),
    [
        pytest.param([(35, 20, 10, 40)], True, id="deformed"),
        pytest.param([(30, 30, 10, 20)], False, id="half occluded"),
        pytest.param([BOX, (8, 8, 20, 20)], False, id="distractor"),
        pytest.param([(38, 0, 5, 80)], False, id="reaches the border"),
        pytest.param([], False, id="no foreground"),
    ],
)
def test_only_isolated_blob_of_equal_area_is_target(rectangles, expected):
    estimator = BlobEstimator(BlobConfig())
    estimator.update(find_blob(BOX))
    assert estimator.is_target(find_blob(*rectangles)) == expected


def test_blob_that_merges_with_a_neighbor_loses_its_weight():
    estimator = BlobEstimator(BlobConfig())
    for _ in range(20):
        estimator.update(find_blob(BOX))
    assert estimator.box_weight == pytest.approx(1)
    estimator.update(find_blob(BOX, (50, 30, 20, 20)))
    assert estimator.reliability > 0.9
    assert estimator.box_weight < 0.2
