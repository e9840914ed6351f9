"""Each compiled kernel of the segmenter against a plain version."""

import numpy as np
import pytest

from sabof_vot.components.codebook import Codebook
from sabof_vot.segmentation.appearance import AppearanceConfig, AppearanceModel, _assign_two_nearest
from sabof_vot.segmentation.filters import DomainTransformFilter, average_similar_neighbors, convert_to_planes
from sabof_vot.segmentation.maps import CROP_SHAPE, CROP_SIZE, Extent
from sabof_vot.segmentation.motion import analyze_flow, transform_positions

YS, XS = np.indices(CROP_SHAPE, np.float32)
DISK = (np.hypot(XS - 50, YS - 70) < 20).astype(np.float32)
IMAGE = np.random.default_rng(0).integers(100, 140, (*CROP_SHAPE, 4), np.uint8)
TWO_TONE_PLANES = np.array([200 * DISK, 0 * DISK, 0 * DISK])


def test_convert_to_planes_amplifies_chroma():
    assert np.array_equal(convert_to_planes(IMAGE), np.moveaxis(IMAGE[..., :3] * (1, 2.5, 2.5), 2, 0))


def test_average_similar_neighbors_weights_labels_by_color_similarity():
    planes = convert_to_planes(IMAGE)
    window = np.s_[62:79:4, 24:41:4]
    weights = (1 + np.square(planes[:, *window] - planes[:, 70, 32, None, None]).sum(axis=0) / 144) ** -2
    expected = (weights * DISK[window]).sum() / (weights.sum() + 0.02)
    assert average_similar_neighbors(planes, IMAGE, DISK)[70, 32] == pytest.approx(expected, rel=1e-3)


def test_domain_transform_filter_removes_noise_and_keeps_edges():
    noisy = DISK + np.random.default_rng(0).normal(0, 0.3, CROP_SHAPE).astype(np.float32)
    smoothed = DomainTransformFilter(TWO_TONE_PLANES).smooth_map(noisy, 8, 10)
    assert np.array_equal(smoothed > 0.5, DISK > 0)


def test_assign_two_nearest_agrees_with_the_codebook():
    descriptors = np.moveaxis(IMAGE, 2, 0).astype(np.float32, order="C")
    rows = descriptors.reshape(4, -1).T
    indices, weights = _assign_two_nearest(descriptors, rows[:9].copy(), np.float32(1 / 14**2))
    expected = Codebook(rows[:9]).assign_soft(rows, 2, 14)[np.arange(CROP_SIZE**2), indices[0].ravel()]
    assert weights.ravel() == pytest.approx(expected, abs=0.08)


def test_local_histograms_separate_equal_colors_by_position():
    planes = TWO_TONE_PLANES.copy()
    planes[0, :, 100:] = 200  # background of the object's color
    model = AppearanceModel(AppearanceConfig(words=8), planes, np.random.default_rng(0))
    assignment = model.assign_pixels(planes)
    model.reset_histograms(assignment, DISK)
    log_odds = model.compute_log_odds(assignment, Extent.from_moments(DISK))
    assert log_odds["running_global"][70, 50] == log_odds["running_global"][70, 115]
    assert log_odds["first_local"][70, 50] > 2
    assert log_odds["first_local"][70, 115] < -2


def test_extent_of_a_disk_is_its_center_and_radius():
    assert np.ravel(Extent.from_moments(DISK)) == pytest.approx([50, 70, 20, 20], abs=0.1)


def test_analyze_flow_recovers_both_motions_despite_outliers():
    matrix = np.array([[0.02, -0.01, 1.0], [0.01, 0.03, -2.0]])
    flow = (np.dstack([XS, YS, np.ones(CROP_SHAPE)]) @ matrix.T).astype(np.float32)
    flow[DISK > 0], flow[:15, :30] = (5, -3), 9
    analysis = analyze_flow(flow, DISK)
    assert analysis.background_flow == pytest.approx(matrix, abs=0.02)
    assert analysis.object_flow == pytest.approx((5, -3), abs=0.05)
    assert analysis.cues["flow_ratio"][70, 50] > 0 > analysis.cues["flow_ratio"][110, 110]


def test_transform_positions_applies_the_flow_first():
    xs, ys = transform_positions(np.dstack([DISK, -DISK]), np.array([[2.0, 0, 3], [0, 4, 5]]))
    assert np.array_equal(xs, 2 * (XS + DISK) + 3)
    assert np.array_equal(ys, 4 * (YS - DISK) + 5)
