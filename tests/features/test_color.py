import numpy as np
from skimage import color

from sabof_vot.features.color import quantize_hsv


def test_quantize_hsv_matches_scikit_image():
    rgb = np.random.default_rng(0).integers(0, 256, (50, 50, 3), np.uint8)
    bins = np.minimum(color.rgb2hsv(rgb) * (4, 2, 4), (3, 1, 3)).astype(int) @ (8, 4, 1)
    assert (quantize_hsv(rgb, 4, 2, 4) == bins).mean() > 0.97  # OpenCV rounds to 8 bits first
