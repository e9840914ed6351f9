"""The edge model in SABoF and AIF."""

import cv2
import numpy as np
import pytest
import skimage.data
from tracker_runs import run_entry

parametrize_trackers = pytest.mark.parametrize("name", ["sabof", "aif"])


def render_ellipse(center_x, radius_x):
    frame = cv2.cvtColor(skimage.data.gravel()[:160, :240], cv2.COLOR_GRAY2RGB)
    return cv2.ellipse(frame, (center_x, 80), (radius_x, 20), 0, 0, 360, (230, 110, 20), -1)


@parametrize_trackers
def test_edges_follow_a_change_of_aspect_ratio_without_changing_the_confidence(name):
    frames = [render_ellipse(120, 20 + min(index, 10)) for index in range(60)]
    refined, plain = (
        run_entry(f"{name}:{options}", frames, (100, 60, 41, 41)).estimates[-1]
        for options in ("edges.rigid_similarity=1:edges.margin_penalty=15", "borders=false")
    )
    assert plain.box.w + 4 < refined.box.w < 64
    assert refined.confidence == plain.confidence


@parametrize_trackers
@pytest.mark.parametrize(("first_x", "is_clipped"), [(24, True), (14, False)])
def test_box_ends_at_the_frame_unless_the_first_box_crosses_it(name, first_x, is_clipped):
    frames = [render_ellipse(x, 20) for x in np.linspace(first_x, 10, 8).astype(int).tolist()]
    box = run_entry(name, frames, (first_x - 20, 60, 41, 41)).estimates[-1].box
    assert (box.x >= 0) == is_clipped
