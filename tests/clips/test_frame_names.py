import pytest

from sabof_vot.clips.frame_names import list_frame_files

FRAME_NAMES = [f"{number:04d}.jpg" for number in range(1, 13)]


@pytest.fixture
def list_names(tmp_path):
    def create_and_list(names):
        for name in names:
            (tmp_path / name).touch()
        return [path.name for path in list_frame_files(tmp_path)]

    return create_and_list


@pytest.mark.parametrize(
    "pattern",
    ["{}.jpg", "{}.JPG", "{:04d}.png", "take 2 frame_{}.jpeg", "clip.{}.jpg", "cam1.{}.jpg", "img ({}).jpg"],
)
def test_list_frame_files_orders_integers_by_value(list_names, pattern):
    names = [pattern.format(number) for number in range(1, 12)]
    assert list_names(names) == names


@pytest.mark.parametrize(
    "stems",
    [
        ["1700000000.0004282", "1700000000.041184", "1700000000.1229107", "1700000000.52", "1700000001.0"],
        ["0", "0.04", "0.08", "0.12", "0.4", "0.8", "1", "1.04", "10"],
        ["t_0.25s", "t_0.5s", "t_0.75s", "t_1.0s"],
        ["1700000000123456789", "1700000000123456790", "1700000000123456791"],
        ["1700000000.123456789", "1700000000.123456790", "1700000000.123456791"],
        ["2024-01-09 23.59.59.9", "2024-01-10 00.00.00.0", "2024-01-10 00.00.00.1"],
        ["frame_9_jpg.rf.f3a9", "frame_10_jpg.rf.0b7c1", "frame_11_jpg.rf.ce", "frame_12_jpg.rf.77d"],
        ["alpha", "Beta", "gamma"],
    ],
)
def test_list_frame_files_orders_timestamps_and_other_names(list_names, stems):
    names = [f"{stem}.jpg" for stem in stems]
    assert list_names(names) == names


def test_list_frame_files_ignores_hidden_and_non_image_files_without_a_warning(list_names, caplog):
    assert list_names([*FRAME_NAMES, "Thumbs.db", "._0001.jpg", ".DS_Store", "1.txt"]) == FRAME_NAMES
    assert caplog.messages == []


@pytest.mark.parametrize(
    "stray_name",
    ["0001_mask.png", "0001 (1).jpg", "plot1.png", "Folder.jpg", "0001 - Copy.jpg", "0002 copy 2.jpg"],
)
def test_list_frame_files_ignores_and_logs_a_stray_image(list_names, caplog, stray_name):
    assert list_names([*FRAME_NAMES, stray_name]) == FRAME_NAMES
    assert stray_name in caplog.text


def test_list_frame_files_ignores_a_copy_of_every_frame(list_names):
    assert list_names(FRAME_NAMES + [name.replace(".", " - Copy.") for name in FRAME_NAMES]) == FRAME_NAMES


@pytest.mark.parametrize(
    ("other_names", "other_pattern"),
    [
        ([name.replace(".jpg", "_mask.png") for name in FRAME_NAMES], "#_mask"),
        (["take2_1.jpg", "take2_2.jpg", "take2_3.jpg"], "take#_#"),
        (["img_0013.jpg"], "img_#"),
        (["0013 - Copy.jpg"], "# - copy"),
    ],
)
def test_list_frame_files_rejects_two_plausible_patterns_and_names_both(
    list_names, other_names, other_pattern
):
    with pytest.raises(ValueError, match=rf"name patterns '#' \(12 files.* and '{other_pattern}'"):
        list_names(FRAME_NAMES + other_names)


@pytest.mark.parametrize("names", [["stack.tif", "preview.png"], ["a.jpg", "b.jpg", "plot1.png"]])
def test_list_frame_files_rejects_other_images_next_to_unnumbered_frames(list_names, names):
    with pytest.raises(ValueError, match="mixes the name patterns"):
        list_names(names)


@pytest.mark.parametrize("duplicate_name", ["1.png", "0001.jpg"])
def test_list_frame_files_rejects_two_files_for_one_frame(list_names, duplicate_name):
    with pytest.raises(ValueError, match="two images for one frame"):
        list_names(["1.jpg", "2.jpg", duplicate_name])
