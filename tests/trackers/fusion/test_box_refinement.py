import numpy as np
import pytest
from random_arrays import generate_noise

from sabof_vot.components.edge_scores import EdgeFeature, compute_edge_features, extract_strips
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.geometry import Box, box_to_pose
from sabof_vot.trackers.fusion.box_refinement import BoxEdgeConfig, BoxEdgeRefiner

REGION, BOX = CropRegion(40.0, 40.0, 1.0, 1.0, 0.0, 80, 80), Box(28, 28, 24, 24)


def draw_maps(x, y, w, h):
    maps = np.full((80, 80, 3), (0.1, 0.1, 60), np.float32)
    maps[y : y + h, x : x + w] = (0.9, 0.9, 180)
    return maps


@pytest.mark.parametrize("expected", [BOX, (28, 28, 29, 24), (28, 33, 24, 19), (24, 24, 32, 32)])
def test_edges_converge_to_deformed_target(expected):
    pose = box_to_pose(BOX)
    refiner = BoxEdgeRefiner(BoxEdgeConfig(), draw_maps(*BOX), REGION, pose)
    for _ in range(10):
        pose = refiner.refine_edges(draw_maps(*expected), REGION, pose, 0.7, np.zeros(4), 0.0)
    assert refiner.compute_box(pose) == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize(("deformation", "min_aspect", "max_aspect"), [(0, 1, 1), (0.7, 1.15, 1.25)])
def test_aspect_enters_pose_only_under_deformation(deformation, min_aspect, max_aspect):
    pose = box_to_pose(BOX)
    refiner = BoxEdgeRefiner(BoxEdgeConfig(), draw_maps(*BOX), REGION, pose)
    for _ in range(100):
        pose = refiner.refine_edges(draw_maps(25, 28, 29, 24), REGION, pose, deformation, np.zeros(4), 0.0)
    assert min_aspect <= pose[2] / pose[3] <= max_aspect


def test_right_edge_features_match_numpy():
    maps, initial_maps = (
        abs(generate_noise(48, 48, 3, seed=seed)) * np.float32([1, 1, 50]) for seed in (0, 1)
    )
    features = compute_edge_features(*extract_strips(maps), *extract_strips(initial_maps), 0.01)[1, 9]
    band = maps[12:36]  # candidate 9 lies between columns 37 and 38
    step = band[:, 36:38, 0].mean() - band[:, 38:40, 0].mean()
    covariance = np.cov(band[:, 33:40, 2].ravel(), initial_maps[12:36, 31:38, 2].ravel(), bias=True)
    correlation = covariance[0, 1] / np.sqrt(np.prod(np.diag(covariance) + 20))
    assert features[EdgeFeature.FOREGROUND_STEP] == pytest.approx(step, abs=1e-4)
    assert features[EdgeFeature.GRAY_CORRELATION] == pytest.approx(correlation, abs=1e-4)


def test_each_feature_peaks_at_displaced_edge():
    strips, initial_strips = (extract_strips(draw_maps(28, 28, w, 24)[16:64, 16:64]) for w in (27, 24))
    features = compute_edge_features(*strips, *initial_strips, 0.01)[1]
    assert abs(features.argmax(axis=0) - 10).max() <= 1
