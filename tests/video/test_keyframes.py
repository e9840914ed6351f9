"""`--keyframes`, `--end` and `--reverse`."""

from pathlib import Path

import numpy as np
import pytest
from track_helpers import BOX, SCRIPTED_TRACKER, format_box, parse_boxes
from video_samples import SCENE

import sabof_vot
from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.core.geometry import Box
from sabof_vot.video.keyframes import Keyframe, read_keyframes

KEYFRAMES = "20,7,30,0,9,9\n2,7,10,0,9,9\n9,7,20,0,9,9\n5,3,50,0,9,9\n12,3,0,0,0,0\n25,3,60,0,9,9\n"


@pytest.fixture
def track_keyframes(run_track):
    """Return each object's x by frame. `ScriptedTracker` keeps the x of the keyframe that it started at."""

    def run_command(*arguments):
        Path("keys.csv").write_text(KEYFRAMES)
        exit_status, rows, errors = run_track(
            "in.mp4", "--keyframes", "keys.csv", *SCRIPTED_TRACKER, *arguments
        )
        assert (exit_status, errors) == (0, "")
        keys = [(int(row["frame"]), int(row["object"])) for row in rows]
        assert keys == sorted(set(keys))
        return {
            object_id: {int(row["frame"]): float(row["x"]) for row in rows if int(row["object"]) == object_id}
            for object_id in (3, 7)
        }

    return run_command


def build_positions(*spans):
    return {index: x for first_index, last_index, x in spans for index in range(first_index, last_index + 1)}


def test_each_frame_gets_the_more_confident_of_both_directions(track_keyframes):
    assert track_keyframes()[7] == build_positions((2, 5, 10), (6, 14, 20), (15, 29, 30))


def test_an_empty_box_ends_an_object_until_its_next_keyframe(track_keyframes):
    assert track_keyframes()[3] == build_positions((5, 11, 50), (25, 29, 60))


def test_reverse_extends_objects_before_their_first_keyframe(track_keyframes):
    assert track_keyframes("--reverse") == {
        3: build_positions((0, 11, 50), (25, 25, 60)),
        7: build_positions((0, 5, 10), (6, 14, 20), (15, 20, 30)),
    }


@pytest.mark.parametrize(("start", "end"), [(0, 0), (0, 7), (7, 7), (9, 9), (11, 16), (22, 99)])
def test_start_and_end_select_rows_of_the_whole_run(track_keyframes, start, end):
    expected = {
        object_id: {index: x for index, x in positions.items() if start <= index <= end}
        for object_id, positions in track_keyframes().items()
    }
    assert track_keyframes("--start", start, "--end", end) == expected


def test_a_second_keyframe_corrects_the_frames_before_it(run_track, tmp_path):
    """The first box is on the background, and the tracker stays there."""
    (tmp_path / "keys.csv").write_text(f"20,0,2,2,20,20\n29,0,{format_box(SCENE.boxes[29])}\n")
    rows = run_track("in.mp4", "--keyframes", "keys.csv")[1]
    np.testing.assert_allclose(parse_boxes(rows)[[0, -1]], [(2, 2, 20, 20), SCENE.boxes[29]], atol=0.006)
    np.testing.assert_allclose(parse_boxes(rows)[-2], SCENE.boxes[28], atol=4)


@pytest.mark.parametrize(
    ("options", "first_index", "last_index"), [("--end 24", 29, 24), ("--start 4", 4, 0)]
)
def test_reverse_equals_the_python_api_on_reversed_frames(run_track, options, first_index, last_index):
    box, tracker = SCENE.boxes[first_index], sabof_vot.create("ivt")
    arguments = [
        "--box",
        format_box(box),
        "--tracker",
        "ivt",
        "--reverse",
        "--video",
        "out.mp4",
        *options.split(),
    ]
    rows = run_track("in.mp4", *arguments)[1]
    frames = list(VideoReader(Path("in.mp4")).read_frames())[last_index : first_index + 1][::-1]
    tracker.init(frames[0], box)
    expected_boxes = [box, *(tracker.update(frame).box for frame in frames[1:])]
    assert [int(row["frame"]) for row in rows] == list(range(last_index, first_index + 1))
    np.testing.assert_allclose(parse_boxes(rows), expected_boxes[::-1], atol=0.006)
    assert len(list(VideoReader(Path("out.mp4")).read_frames())) == len(rows)


def test_end_is_the_last_tracked_frame(run_track):
    rows = run_track("in.mp4", "--box", BOX, *SCRIPTED_TRACKER, "--start", 3, "--end", 5)[1]
    assert [row["frame"] for row in rows] == ["3", "4", "5"]


@pytest.mark.parametrize(
    "text",
    [
        "3,1,10.5,20,30,40",
        "\ufeff# corrected\r\n3;1;10,5;20;30;40\r\n;;;;;\r\n3;1;10,5;20;30;40\r\n",
        "frame,object,x,y,w,h,confidence,lost\n3,1,10.50,20.00,30.00,40.00,0.912,0\n",
        "id\tframe\tx1\ty1\tx2\ty2\n1\t3.0\t10.5\t20\t40.5\t60\n",
    ],
)
def test_read_keyframes_accepts_comments_headers_and_other_delimiters(tmp_path, text):
    (tmp_path / "keys.csv").write_bytes(text.encode())
    assert read_keyframes(tmp_path / "keys.csv") == [Keyframe(3, 1, Box(10.5, 20, 30, 40))]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "contains no box"),
        ("1,2,3,4", "line 1: expected frame,object,x,y,w,h"),
        ("1,1,205,151,17,50,1,-1,-1,-1", "line 1: expected"),
        ("0,0,1,2,3,4\n-1,0,1,2,3,4", "line 2: expected"),
        ("0.5,0,1,2,3,4", "integers from 0"),
        ("0,0,1,2,-3,4", "positive size"),
        ("0,0,1,2,3,4\n0,0,1,2,3,5", "line 2: object 0 already has another box in frame 0"),
        ("x,y,w,h\n1,2,3,4", "must name the columns frame and object"),
        ("0,0,1,2,3,4\n9,1,500,2,3,4", "object 1 in frame 9: box 500,2,3,4 lies outside"),
        ("0,0,1,2,3,4\n30,0,1,2,3,4", "ends before frame 30"),
    ],
)
def test_track_rejects_invalid_keyframes_before_any_output(run_track, tmp_path, text, expected_message):
    (tmp_path / "keys.csv").write_text(text)
    exit_status, rows, errors = run_track("in.mp4", "--keyframes", "keys.csv", *SCRIPTED_TRACKER)
    assert (exit_status, rows) == (1, [])
    assert expected_message in errors


def test_track_reports_an_object_that_starts_after_the_last_frame(run_track, tmp_path):
    (tmp_path / "keys.csv").write_text("28,0,1,2,3,4\n40,1,1,2,3,4")
    exit_status, rows, errors = run_track("in.mp4", "--keyframes", "keys.csv", *SCRIPTED_TRACKER)
    assert (exit_status, len(rows)) == (1, 2)
    assert "ends before frame 40" in errors


def test_track_does_not_overwrite_the_keyframes(run_track, tmp_path):
    (tmp_path / "keys.csv").write_text(KEYFRAMES)
    assert "is the input" in run_track("in.mp4", "--keyframes", "keys.csv", "--out", "keys.csv")[2]
