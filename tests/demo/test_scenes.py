"""Generated clips and their ground truth."""

import numpy as np
import pytest

from sabof_vot.demo.scenes import Scene


@pytest.mark.parametrize("target_size", [(48, 56), (150, 8)])
def test_boxes_enclose_the_rendered_target(target_size):
    scene = Scene(target_size=target_size, zoom=1.5)
    background = Scene(absence="out-of-view").frame(40)
    rows, columns = np.nonzero((scene.frame(40) != background).any(axis=2))
    rendered_box = (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
    assert rendered_box == pytest.approx(scene.boxes[40], abs=2)


@pytest.mark.parametrize("absence", ["hidden", "out-of-view"])
def test_absent_target_has_nan_boxes_and_reappears_at_another_position(absence):
    boxes = Scene(length=90, absence=absence).boxes
    assert np.flatnonzero(np.isnan(boxes[:, 0])).tolist() == list(range(30, 80))
    assert np.hypot(*(boxes[80] - boxes[29])[:2]) > 2 * boxes[80, 2]


def test_frame_depends_on_the_seed_and_not_on_the_call_order():
    scene = Scene(length=4)
    assert np.array_equal(list(scene.frames())[3], Scene(length=4).frame(3))
    assert not np.array_equal(scene.frame(3), Scene(length=4, seed=1).frame(3))
