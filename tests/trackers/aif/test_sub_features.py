import numpy as np
import pytest
from skimage import data

from sabof_vot.core.crop_region import CropRegion
from sabof_vot.features.grid_sampling import describe_poses
from sabof_vot.trackers.aif.sub_features import (
    FEATURE_NAMES,
    LocalFeatureConfig,
    compute_sub_features,
)

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
FULL_REGION = CropRegion(24.0, 20.0, 1.0, 1.0, 0.0, 48, 40)


@pytest.mark.parametrize("local", [LocalFeatureConfig(), None])
def test_each_sub_feature_has_256_values_of_unit_length(local):
    features = compute_sub_features(RGB, FEATURE_NAMES, (24.0, 24.0), local)
    vectors = describe_poses(features, FULL_REGION, np.array([[24.0, 20, 24, 24, 0, 0]])).reshape(5, 256)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
