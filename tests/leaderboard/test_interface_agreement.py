"""One input gives the same boxes through `compare`, got10k and the Python interface."""

import numpy as np
import pytest
from got10k.experiments import ExperimentGOT10k

import sabof_vot
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.got10k import NamedTracker
from sabof_vot.got10k.experiments import ExperimentOTB
from sabof_vot.leaderboard.comparison import Comparison

NAMES = ["fusion", "sabof", "aif", "ivt"]


@pytest.fixture(scope="module")
def comparison(tmp_path_factory, otb_dataset, got10k_dataset):
    comparison = Comparison(
        NAMES, [*find_clips(otb_dataset, ["walk"]), *find_clips(got10k_dataset, ["grow"])]
    )
    comparison.run(tmp_path_factory.mktemp("cache"), jobs=1)
    return comparison


def get_boxes(comparison, name, clip_index):
    [(_, trajectory)] = comparison.trajectories(name, comparison.clips[clip_index])
    return trajectory.boxes


@pytest.mark.parametrize("name", NAMES)
def test_python_interface_gives_the_boxes_of_compare(comparison, name):
    clip, tracker = comparison.clips[0], sabof_vot.create(name)
    tracker.init(read_frame(clip.frames[0]), clip.boxes[0])
    boxes = [tracker.update(np.asarray(read_frame(path))).box for path in clip.frames[1:]]
    np.testing.assert_allclose(boxes, get_boxes(comparison, name, 0)[1:], atol=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_got10k_experiments_give_the_boxes_of_compare(
    comparison, name, otb_dataset, got10k_dataset, tmp_path
):
    tracker = NamedTracker(name)
    ExperimentOTB(otb_dataset, result_dir=tmp_path, clips=["walk"]).run(tracker)
    ExperimentGOT10k(str(got10k_dataset), result_dir=str(tmp_path)).run(tracker)
    for clip_index, file_name in enumerate(["walk.txt", "grow_001.txt"]):
        [path] = tmp_path.rglob(file_name)
        expected = get_boxes(comparison, name, clip_index)
        np.testing.assert_allclose(np.loadtxt(path, delimiter=","), expected, atol=1.5e-3)
