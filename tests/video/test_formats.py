"""`--format`, on four frames of 100x50 in which every object is lost in frame 2."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from track_helpers import SCRIPTED_TRACKER


@pytest.fixture
def export_boxes(run_track):
    Path("frames").mkdir()
    for index, brightness in enumerate((99, 99, 0, 99)):
        Image.fromarray(np.full((50, 100), brightness, np.uint8)).save(f"frames/image{index + 7}.png")

    def run_command(box_format, path, *arguments):
        boxes = ["--box", "10,20,30,10", "--box", "-10,40,30,20"]
        result = run_track(
            "frames", *boxes, *SCRIPTED_TRACKER, "--format", box_format, "--out", path, *arguments
        )
        assert result == (0, [], "")

    return run_command


def read_tracks(path):
    return {
        (track.get("id"), track.get("label")): [
            (int(box.get("frame")), int(box.get("outside"))) for box in track
        ]
        for track in ElementTree.parse(path).iter("track")
    }


def test_mot_counts_from_1_and_omits_lost_objects(export_boxes):
    export_boxes("mot", "out.txt")
    rows = Path("out.txt").read_text().splitlines()
    assert rows[:2] == [
        "1,1,11.00,21.00,30.00,10.00,1.000,-1,-1,-1",
        "1,2,-9.00,41.00,30.00,20.00,1.000,-1,-1,-1",
    ]
    assert [row[0] for row in rows] == list("112244")


def test_yolo_writes_normalized_clipped_boxes_under_the_names_of_the_frames(export_boxes):
    export_boxes("yolo", "labels", "--label", "car", "--label", "vélo")
    assert Path("labels/classes.txt").read_text("utf-8") == "car\nvélo\n"
    expected_rows = [[0, 0.25, 0.5, 0.3, 0.2], [1, 0.1, 0.9, 0.2, 0.2]]
    np.testing.assert_array_equal(np.loadtxt("labels/image10.txt"), expected_rows)
    assert Path("labels/image9.txt").read_text() == ""


def test_yolo_replaces_its_earlier_labels_and_keeps_other_files(export_boxes):
    export_boxes("yolo", "labels")
    Path("labels/notes.txt").write_text("mine")
    export_boxes("yolo", "labels", "--end", 0)
    assert {path.name for path in Path("labels").glob("*.txt")} == {"classes.txt", "image7.txt", "notes.txt"}


def test_cvat_marks_the_start_of_a_gap_as_outside_and_escapes_labels(export_boxes):
    label = '<b>"é" & {x}'
    export_boxes("cvat", "out.xml", "--label", label)
    expected_boxes = [(0, 0), (1, 0), (2, 1), (3, 0)]
    assert read_tracks("out.xml") == {("0", label): expected_boxes, ("1", label): expected_boxes}
    root = ElementTree.parse("out.xml")
    assert [name.text for name in root.iterfind("meta/task/labels/label/name")] == [label]
    box = root.findall("track")[1][0]
    assert [float(box.get(name)) for name in ("xtl", "ytl", "xbr", "ybr")] == [0, 40, 20, 50]


def test_cvat_ends_a_track_that_stops_before_the_last_frame(export_boxes):
    export_boxes("cvat", "out.xml", "--end", 0)
    assert read_tracks("out.xml")["0", "object"] == [(0, 0), (1, 1)]
