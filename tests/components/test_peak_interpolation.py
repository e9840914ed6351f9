import numpy as np
import pytest

from sabof_vot.components.peak_interpolation import compute_parabolic_offset, interpolate_peak


def test_interpolate_peak_finds_subsample_maximum():
    y, x = np.indices((5, 5))
    assert interpolate_peak(-((x - 2.3) ** 2) - (y - 1.8) ** 2, 2, 2) == pytest.approx((2.3, 1.8))
    assert (compute_parabolic_offset(1, 1, 1), compute_parabolic_offset(0, 1, 5)) == (0, 1)
