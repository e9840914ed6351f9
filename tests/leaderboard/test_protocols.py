import dataclasses

import numpy as np
import pytest
from PIL import Image

from sabof_vot.clips.clip import Clip
from sabof_vot.leaderboard.protocols import compute_initializations


def create_static_clip(directory, frame_count, box=(50, 40, 25, 15), first_number=1):
    frames = [directory / f"{first_number + index:04}.jpg" for index in range(frame_count)]
    Image.new("RGB", (100, 80)).save(frames[0])
    return Clip("static", directory, frames, np.tile(np.array(box, float), (frame_count, 1)))


def compute_initial_frames(clip, protocol="tre"):
    return [start.frame for start in compute_initializations(clip, protocol)]


def compute_sre_boxes(clip):
    return [start.box for start in compute_initializations(clip, "sre")]


def test_tre_selects_the_frames_of_the_otb_toolkit(tmp_path):
    # Of 71 frames, 52 is the last with 20 frames left, and the others are floor(1 + 52 k / 19).
    frame_numbers = [1, 3, 6, 9, 11, 14, 17, 20, 22, 25, 28, 31, 33, 36, 39, 42, 44, 47, 50, 52]
    assert compute_initial_frames(create_static_clip(tmp_path, 71)) == [n - 1 for n in frame_numbers]


def test_tre_skips_absent_and_omitted_frames(tmp_path):
    clip = create_static_clip(tmp_path, 49, first_number=300)
    clip.boxes[3:8] = np.nan
    (tmp_path / "init_omit.txt").write_text("310 314\n")
    assert compute_initial_frames(clip) == [0, 1, 2, 8, 9, *range(15, 30)]


def test_tre_skips_boxes_at_x_0_only_in_the_otb_layout(tmp_path):
    clip = create_static_clip(tmp_path, 39, box=(0, 40, 25, 15))
    assert compute_initial_frames(clip) == list(range(20))
    (tmp_path / "groundtruth_rect.txt").touch()
    assert set(compute_initial_frames(dataclasses.replace(clip))) == {0}


def test_tre_on_a_short_clip_repeats_the_ope_run(tmp_path):
    assert set(compute_initial_frames(create_static_clip(tmp_path, 5))) == {0}


def test_ope_starts_at_the_first_annotated_frame(tmp_path):
    clip = create_static_clip(tmp_path, 9, box=(0, 0, 5, 5))
    clip.boxes[:2] = np.nan
    assert compute_initial_frames(clip, "ope") == [2]


def test_sre_shifts_enlarges_and_scales_the_initial_box(tmp_path):
    assert compute_sre_boxes(create_static_clip(tmp_path, 3)) == [
        *[(47, 40, 25, 15), (53, 40, 25, 15), (50, 38, 25, 15), (50, 42, 25, 15)],
        *[(48, 39, 27, 16), (50, 39, 28, 16), (48, 40, 27, 17), (50, 40, 28, 17)],
        *[(53, 42, 20, 12), (51, 41, 23, 14), (49, 39, 28, 17), (48, 39, 30, 18)],
    ]


def test_sre_clamps_boxes_to_the_frame(tmp_path):
    boxes = np.array(compute_sre_boxes(create_static_clip(tmp_path, 3, box=(1, 1, 100, 80))))
    assert boxes[:2].tolist() == [[1, 1, 100, 80], [11, 1, 90, 80]]
    assert (boxes[:, :2] >= 1).all()
    assert (boxes[:, :2] + boxes[:, 2:] <= (101, 81)).all()


def test_compute_initializations_rejects_a_clip_with_one_annotation(tmp_path):
    clip = create_static_clip(tmp_path, 9)
    clip.boxes[1:] = np.nan
    with pytest.raises(ValueError, match="static has no ground truth"):
        compute_initializations(clip, "ope")


def compute_short_runs(clip):
    return [start.get_frame_indices(clip) for start in compute_initializations(clip, "short")]


def test_short_protocol_limits_four_runs_in_both_directions(tmp_path):
    expected = [range(700), range(900, 700, -1), range(300, 430), range(600, 470, -1)]
    assert compute_short_runs(create_static_clip(tmp_path, 901)) == expected


def test_short_protocol_starts_only_on_annotated_frames(tmp_path):
    clip = create_static_clip(tmp_path, 10)
    clip.boxes[[0, 3, 4, 5, 8, 9]] = np.nan
    assert compute_short_runs(clip) == [range(1, 10), range(7, -1, -1), range(2, 10), range(6, -1, -1)]
