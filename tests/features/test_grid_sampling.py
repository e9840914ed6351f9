import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.grid_sampling import GridFeature, apply_box_filter, describe_poses, sample_grids

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
GRAY = convert_to_gray(RGB)
FULL_REGION = CropRegion(24.0, 20.0, 1.0, 1.0, 0.0, 48, 40)


@pytest.mark.parametrize("channels", [1, 3])
def test_sample_grids_matches_scipy_bilinear_interpolation(channels):
    maps = np.ascontiguousarray(RGB[..., :channels], np.float32)
    poses = np.array([[25.0, 18, 20, 12, 0.4, 0.1], [2, 39, 30, 30, 0, 0]])
    grid_x, grid_y = np.meshgrid(*[(np.arange(5) + 0.5) / 5 - 0.5] * 2)
    for (x, y, width, height, angle, skew), row in zip(
        poses, sample_grids(maps, FULL_REGION, poses, 5), strict=True
    ):
        points = (grid_x * width + (skew + 1j) * grid_y * height) * np.exp(1j * angle) + complex(
            x - 0.5, y - 0.5
        )
        planes = [
            ndimage.map_coordinates(plane, [points.imag, points.real], order=1, mode="nearest")
            for plane in maps.transpose(2, 0, 1)
        ]
        np.testing.assert_allclose(row, np.dstack(planes).ravel(), atol=0.3)


def test_sample_grids_is_independent_of_crop_rotation_and_scale():
    smooth = ndimage.gaussian_filter(data.camera(), 3)
    pose = np.array([250.0, 200, 40, 60, 0.2, 0])
    regions = [
        CropRegion(256.0, 256.0, 1.0, 1.0, 0.0, 512, 512),
        CropRegion(245.0, 207.0, 0.8, 1.3, 0.5, 140, 100),
    ]
    first, second = (
        sample_grids(convert_to_gray(region.crop_frame(Frame(smooth))).astype("f"), region, pose, 8)
        for region in regions
    )
    np.testing.assert_allclose(first, second, atol=2)


def test_box_filter_matches_scipy_uniform_filter():
    maps = GRAY.astype(np.float32)
    np.testing.assert_allclose(
        apply_box_filter(maps, 5, 3), ndimage.uniform_filter(maps, (3, 5), mode="mirror"), atol=1e-3
    )


def test_describe_poses_applies_sqrt_centering_and_unit_length():
    maps, pose = GRAY.astype(np.float32), np.array([[24.0, 20, 20, 20, 0, 0]])
    roots = np.sqrt(sample_grids(maps, FULL_REGION, pose, 3)[0])
    features = [GridFeature(maps, 2), GridFeature(maps, 3, apply_sqrt=True)]
    [vector] = describe_poses(features, FULL_REGION, pose)
    np.testing.assert_allclose(vector[4:], (roots - roots.mean()) / (3 * roots.std()), atol=1e-5)
