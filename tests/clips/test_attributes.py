import pytest
from clip_samples import write_clip
from vot.dataset import load_sequence

from sabof_vot.clips.attributes import AttributeReader
from sabof_vot.clips.layouts import find_clips


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def read_attributes(root, name):
    [clip] = find_clips(root, [name])
    return {key: mask.astype(int).tolist() for key, mask in AttributeReader().read_attributes(clip).items()}


@pytest.mark.parametrize(("name", "expected"), [("Car4", {"IV", "SV"}), ("Jogging-2", {"OCC", "DEF", "OPR"})])
def test_otb_attributes_come_from_the_table_of_vot_toolkit(tmp_path, name, expected):
    write_clip(tmp_path / name)
    assert read_attributes(tmp_path, name) == dict.fromkeys(expected, [1, 1, 1])  # noqa: RUF024


def test_reading_otb_attributes_does_not_break_the_sequence_loader_of_vot_toolkit(tmp_path, vot_dataset):
    write_clip(tmp_path / "Car4")
    read_attributes(tmp_path, "Car4")
    assert len(load_sequence(str(vot_dataset / "walk"))) == 20


def test_otb_flag_file_takes_precedence(tmp_path):
    write_clip(tmp_path / "Car4")
    write_text(tmp_path / "att/car4.txt", "0,1,0,0,0,0,0,0,0,0,1")
    assert set(read_attributes(tmp_path, "Car4")) == {"OPR", "LR"}


def test_dtb70_clip_with_an_otb_name_has_no_attributes(tmp_path):
    for name in ("Car4", "Animal1", "BMX2"):
        write_clip(tmp_path / name)
    assert read_attributes(tmp_path, "Car4") == {}


@pytest.fixture
def lasot_root(tmp_path):
    write_clip(tmp_path / "cat/cat-1", ground_truth="groundtruth.txt")
    write_text(tmp_path / "cat/cat-1/out_of_view.txt", "0,0,0")
    return tmp_path


def test_lasot_flags_are_in_the_order_of_its_toolkit(lasot_root):
    write_text(lasot_root / "att/cat-1.txt", "0,1,0,0,0,1,0,0,1,0,0,0,1,0\n")
    assert set(read_attributes(lasot_root, "cat-1")) == {"POC", "ROT", "SV", "LR"}


@pytest.mark.parametrize("text", ["0,1,0", "2" + ",0" * 13])
def test_flag_file_of_another_benchmark_is_rejected(lasot_root, text):
    write_text(lasot_root / "att/cat-1.txt", text)
    with pytest.raises(ValueError, match="must contain 14 flags"):
        read_attributes(lasot_root, "cat-1")


def test_uav123_flags_are_read_next_to_the_annotations(tmp_path):
    write_clip(tmp_path, 37, 37, "data_seq/UAV123_10fps/uav6/%06d.jpg", "anno/UAV123_10fps/uav6.txt")
    write_text(tmp_path / "anno/UAV123_10fps/att/uav6.txt", "1,0,0,0,0,0,0,0,0,0,0,1")
    assert set(read_attributes(tmp_path, "uav6")) == {"SV", "SOB"}


def test_got10k_labels_give_ranges_of_cover(tmp_path):
    write_clip(tmp_path / "clip", 4, ground_truth="groundtruth.txt")
    for name, text in {"cover": "8\n0\n2\n7", "absence": "0\n1\n0\n0", "cut_by_image": "0\n0\n1"}.items():
        write_text(tmp_path / f"clip/{name}.label", text)
    expected = {"cover 1-3": [0, 0, 1, 0], "cover 7-8": [1, 0, 0, 1], "cut_by_image": [0, 0, 1, 0]}
    assert read_attributes(tmp_path, "clip") == expected
