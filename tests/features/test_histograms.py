import numpy as np
from skimage import data

from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.histograms import compute_cell_histograms, compute_patch_histograms

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
GRAY = convert_to_gray(RGB)


def test_patch_histograms_count_disk_and_stay_inside_image():
    labels = GRAY // 8
    y, x = np.indices(labels.shape)
    centers, clamped_centers = np.array([[20, 15], [-50, 900]]), [(20, 15), (3, 36)]
    disks = [labels[np.hypot(x - cx, y - cy) <= 3.5] for cx, cy in clamped_centers]
    expected = np.array([np.bincount(disk, minlength=32) / disk.size for disk in disks])
    np.testing.assert_allclose(
        compute_patch_histograms(labels, 32, centers, 3.5, apply_sqrt=False), expected, atol=1e-6
    )
    np.testing.assert_allclose(
        compute_patch_histograms(labels, 32, centers, 3.5, apply_sqrt=True), expected**0.5, atol=1e-6
    )


def test_cell_histograms_match_block_means():
    expected = np.eye(32)[GRAY // 8].reshape(10, 4, 12, 4, 32).mean(axis=(1, 3))
    np.testing.assert_allclose(compute_cell_histograms(GRAY // 8, 32, 4), expected, atol=1e-6)
