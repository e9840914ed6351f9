import math
from pathlib import Path

import numpy as np
import pytest
from got10k.experiments import ExperimentUAV123

from sabof_vot.clips.clip import Clip
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.scores import Scores, score_clip
from sabof_vot.leaderboard.trajectory import Failure, Trajectory

BOX = (10.0, 10.0, 30.0, 30.0)
BENCHMARK_FILES = ["groundtruth_rect.txt", "full_occlusion.txt"]  # of OTB and LaSOT


def create_clip(directory, frame_count):
    return Clip("clip", directory, [Path("unread.jpg")] * frame_count, np.tile(BOX, (frame_count, 1)))


def create_run(x_offsets, start_index=0, seconds=None):
    boxes = np.array(BOX) + np.outer(x_offsets, (1, 0, 0, 0))
    trajectory = Trajectory(boxes, None if seconds is None else np.array(seconds))
    return Initialization("clip", start_index, BOX), trajectory


def test_score_clip_matches_a_worked_example(tmp_path):
    scores = score_clip(create_clip(tmp_path, 4), [create_run([99, 6, 20, 30])])  # the first row is ignored
    assert scores.overlap == pytest.approx((1 + 24 / 36 + 10 / 50 + 0) / 4)
    assert (scores.precision, scores.success, scores.valid_frames, scores.error) == (0.75, 0.5, 2, 14)


def test_score_clip_pools_the_frames_of_all_runs(tmp_path):
    scores = score_clip(create_clip(tmp_path, 6), [create_run([0] * 6), create_run([0, 50], start_index=4)])
    assert (scores.success, scores.valid_frames) == (7 / 8, 3.5)


def test_fps_is_total_updates_over_total_time(tmp_path):
    short_scores = score_clip(create_clip(tmp_path, 2), [create_run([0, 0], seconds=[9, 0.001])])
    long_scores = score_clip(create_clip(tmp_path, 4), [create_run([0] * 4, seconds=[9, 1, 0.5, 0.499])])
    assert Scores.compute_mean([short_scores, long_scores]).fps == pytest.approx(2)


def test_absent_frames_are_excluded_by_default_as_in_got10k(tmp_path):
    clip, (start, trajectory) = create_clip(tmp_path, 5), create_run([0, 3, 50, 50, 25])
    clip.boxes[2:4] = np.nan
    overlaps, errors = ExperimentUAV123._calc_metrics(None, trajectory.boxes, clip.boxes)
    scores = score_clip(clip, [(start, trajectory)])
    assert (scores.overlap, scores.error) == pytest.approx((overlaps.mean(), errors.mean()))


@pytest.mark.parametrize("benchmark_file", BENCHMARK_FILES)
def test_absent_frames_are_misses_on_otb_and_lasot(tmp_path, benchmark_file):
    (tmp_path / benchmark_file).touch()
    clip = create_clip(tmp_path, 5)
    clip.boxes[2] = np.nan
    scores = score_clip(clip, [create_run([0] * 5)])
    assert (scores.auc, scores.precision, scores.error) == pytest.approx((0.8 * 20 / 21, 0.8, 0))


@pytest.mark.parametrize("invalid_box", [[np.nan] * 4, [0, 0, 0, 0], [10, 10, -30, -30]])
@pytest.mark.parametrize(("benchmark_file", "expected"), [("other", 0.5), *((n, 1) for n in BENCHMARK_FILES)])
def test_invalid_box_repeats_the_previous_one_only_on_otb_and_lasot(
    tmp_path, invalid_box, benchmark_file, expected
):
    (tmp_path / benchmark_file).touch()
    start, trajectory = create_run([0, 8, 0, 0])
    trajectory.boxes[2:] = invalid_box
    scores = score_clip(create_clip(tmp_path, 4), [(start, trajectory)])
    assert (scores.precision, scores.success, scores.error) == (expected, expected, 6)


def test_failed_run_scores_zero_and_makes_error_and_fps_unknown(tmp_path):
    clip, (start, trajectory) = create_clip(tmp_path, 3), create_run([0, 0, 0], seconds=[1, 1, 1])
    overall = Scores.compute_mean([score_clip(clip, [(start, item)]) for item in (trajectory, Failure(""))])
    assert overall.auc == pytest.approx(10 / 21)
    assert math.isnan(overall.error)
    assert math.isnan(overall.fps)
