import cv2
import numpy as np
from random_arrays import generate_noise

from sabof_vot.trackers.fusion.center_surround import CenterSurroundFilter


def test_center_surround_matches_difference_of_blurs():
    cue = generate_noise(32, 32)
    center = cv2.GaussianBlur(cue, (9, 13), sigmaX=6 / 3.5, sigmaY=10 / 3.5)
    expected = center - 0.7 * cv2.blur(cue, (15, 23))
    np.testing.assert_allclose(
        CenterSurroundFilter(32, (6.0, 10.0), 0.7).filter_map(cue), expected, atol=1e-5
    )
