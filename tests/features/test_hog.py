import numpy as np
import pytest
from skimage import data

from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.features.hog import compute_hog, compute_orientation_histograms

RGB = np.ascontiguousarray(data.astronaut()[80:120, 200:248])
GRAY = convert_to_gray(RGB)


def test_orientation_histograms_match_per_pixel_loop():
    padded = np.pad(GRAY.astype(float), 1, "edge")
    expected = np.zeros((12, 18, 14))
    for y in range(40):
        for x in range(1, 47):
            dx, dy = padded[y + 1, x + 2] - padded[y + 1, x], padded[y + 2, x + 1] - padded[y, x + 1]
            direction = int(np.arctan2(dy, dx) % (2 * np.pi) / (2 * np.pi) * 18 + 0.499) % 18
            (row, down), (column, right) = (divmod((position + 0.5) / 4 + 0.5, 1) for position in (y, x))
            weights = np.outer([1 - down, down], [1 - right, right]) * np.hypot(dx, dy)
            expected[int(row) : int(row) + 2, direction, int(column) : int(column) + 2] += weights
    expected = expected[1:-1, :, 1:-1]
    cells = compute_orientation_histograms(GRAY, 4, 18)
    np.testing.assert_allclose(cells.sum(axis=1), expected.sum(axis=1), rtol=1e-4)
    assert abs(cells - expected).sum() < 0.01 * expected.sum()  # a few angles lie on a bin's edge


@pytest.mark.parametrize("energy_floor", [0.0, 0.3])
def test_hog_matches_felzenszwalb_normalization(energy_floor):
    signed = compute_orientation_histograms(GRAY, 4, 18).transpose(1, 0, 2).astype(float)
    unsigned = signed[:9] + signed[9:]
    energy = np.pad((unsigned**2).sum(axis=0), 1, "edge")
    blocks = energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:]
    blocks += 1 + 4 * energy_floor * energy[1:-1].mean()
    scales = [blocks[y : y + 10, x : x + 12] ** -0.5 for y in (0, 1) for x in (0, 1)]
    directions = sum(np.minimum(np.vstack([signed, unsigned]) * scale, 0.2) for scale in scales) / 2
    texture = [0.2357 * np.minimum(unsigned * scale, 0.2).sum(axis=0) for scale in scales]
    np.testing.assert_allclose(
        compute_hog(GRAY, 4, energy_floor), np.vstack([directions, texture]), atol=1e-4
    )
