import pytest
from clip_samples import write_clip
from vot.analysis import is_special
from vot.dataset import Sequence
from vot.region.io import parse_region

from sabof_vot.clips.layouts import find_clips
from sabof_vot.clips.vot_regions import find_object_file_stem, read_region_lines

ABSENT, UNKNOWN = "0,0,0,0", "nan,nan,nan,nan"


def read_lines(root):
    (clip,) = find_clips(root)
    return read_region_lines(clip)


@pytest.mark.parametrize(
    ("row", "expected_line", "is_unknown"),
    [
        ("0\t0\t0\t0", ABSENT, False),
        ("-1,-1,-1,-1", ABSENT, False),
        ("0,0,0,0,0,0,0,0", ABSENT, False),
        ("m0,0,0,0,0", "m0,0,0,0,0", False),
        ("1", "1", False),
        ("2", "2", False),
        ("0", "0", True),
        ("NaN,NaN,NaN,NaN", UNKNOWN, True),
    ],
)
def test_read_region_lines_distinguishes_absent_from_unknown(tmp_path, row, expected_line, is_unknown):
    write_clip(tmp_path, 2, ground_truth="groundtruth.txt")
    (tmp_path / "groundtruth.txt").write_text(f"1 2 3.5 4\n{row}\n")
    assert read_lines(tmp_path) == ["1,2,3.5,4", expected_line]
    assert is_special(parse_region(expected_line), Sequence.UNKNOWN) == is_unknown


def test_read_region_lines_keeps_polygons_and_masks(tmp_path):
    write_clip(tmp_path, 2, ground_truth="groundtruth.csv")
    (tmp_path / "groundtruth.csv").write_text("10;20;40,5;20;40,5;60;10;60\nm5,6,2,2,1,3\n")
    assert read_lines(tmp_path) == ["10,20,40.5,20,40.5,60,10,60", "m5,6,2,2,1,3"]


def test_read_region_lines_converts_the_columns_of_a_header(tmp_path):
    write_clip(tmp_path, 1, ground_truth="groundtruth.csv")
    (tmp_path / "groundtruth.csv").write_text("frame,id,x1,y1,x2,y2,score,class\n1,1,10,20,40,60,1,1\n")
    assert read_lines(tmp_path) == ["10,20,30,40"]


@pytest.mark.parametrize(
    ("name", "labels"),
    [("cover.label", "8\n0\n1\n"), ("out_of_view.txt", "0,1,0"), ("full_occlusion.txt", "1,1,0")],
)
def test_read_region_lines_marks_a_frame_with_an_absence_label_as_absent(tmp_path, name, labels):
    write_clip(tmp_path, ground_truth="groundtruth.txt")
    (tmp_path / name).write_text(labels)
    assert read_lines(tmp_path) == ["0,2,30,40", ABSENT, "2,2,30,40"]


def test_read_region_lines_marks_nan_in_uav123_as_absent(tmp_path):
    write_clip(tmp_path, 2, pattern="data_seq/UAV123/bike1/%06d.jpg", ground_truth="anno/UAV123/bike1.txt")
    (tmp_path / "anno/UAV123/bike1.txt").write_text("1,2,3,4\nNaN,NaN,NaN,NaN\n")
    assert read_lines(tmp_path) == ["1,2,3,4", ABSENT]


def test_read_region_lines_omits_the_skipped_frames_of_tiger1(tmp_path):
    lines = read_lines(write_clip(tmp_path / "Tiger1", 354))
    assert lines == [f"{index},2,30,40" for index in range(5, 354)]


def test_find_object_file_stem_returns_only_the_files_of_vot_objects(tmp_path):
    for object_id in ("1", "2"):
        write_clip(tmp_path / "Jogging", ground_truth=f"groundtruth_rect.{object_id}.txt")
        write_clip(tmp_path / "pets", ground_truth=f"groundtruth_{object_id}.txt")
    write_clip(tmp_path / "single")
    expected = [None, None, "groundtruth_1", "groundtruth_2", None]
    assert [find_object_file_stem(clip) for clip in find_clips(tmp_path)] == expected
