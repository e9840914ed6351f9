"""The lost state of the trackers that use `TemplateConfidenceEstimator`."""

import numpy as np
import pytest
import skimage.data
from tracker_runs import run_entry

from sabof_vot.components.template_confidence import TemplateConfidenceConfig, TemplateConfidenceEstimator
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box, box_to_pose
from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=6)
FRAMES, BOX = list(SCENE.frames()), SCENE.boxes[0]
POSE = box_to_pose(Box(*BOX))


@pytest.mark.parametrize("photo", ["rocket", "chelsea"])
@pytest.mark.parametrize("name", ["sabof", "aif", "ivt"])
def test_lost_is_set_from_scene_cut_onward(name, photo):
    other_scene = getattr(skimage.data, photo)()[:240, :320]
    estimates = run_entry(name, FRAMES + [other_scene] * 15, BOX).estimates
    assert [estimate.lost for estimate in estimates] == [False] * 5 + [True] * 15


def test_color_score_detects_drift_that_template_follows():
    def is_lost_after_drift(**options):
        estimator = TemplateConfidenceEstimator(TemplateConfidenceConfig(**options), Frame(FRAMES[0]), POSE)
        poses = (np.add(POSE, (0.5 * step, 0, 0, 0, 0, 0)) for step in range(150))
        return [estimator.update(Frame(FRAMES[0]), pose)[1] for pose in poses][-1]

    assert is_lost_after_drift(learning_rate=0.3)
    assert not is_lost_after_drift(learning_rate=0.3, histogram_weight=0, surround_weight=0)


def test_dimming_keeps_confidence_high():
    estimator = TemplateConfidenceEstimator(TemplateConfidenceConfig(), Frame(FRAMES[0]), POSE)
    assert estimator.update(Frame(FRAMES[0] // 2), POSE)[0] > 0.7
