import pytest
from clip_samples import find_clip_names, write_clip

from sabof_vot.clips.layouts import find_clips, find_entries, get_name_variants


def write_two_targets(directory):
    """Write an OTB video whose target 1 has width 10 and whose target 2 has width 20."""
    for number in (1, 2):
        write_clip(directory, ground_truth=f"groundtruth_rect.{number}.txt")
        is_empty = number == 1 and directory.name.startswith("Human4")
        (directory / f"groundtruth_rect.{number}.txt").write_text(
            "" if is_empty else f"1,1,{number}0,9\n" * 3
        )


def find_widths(root):
    return {clip.name: clip.boxes[0, 2] for clip in find_clips(root)}


def test_tiger1_starts_at_its_sixth_frame(tmp_path):
    (clip,) = find_clips(write_clip(tmp_path / "Tiger1", 354))
    assert (len(clip.frames), clip.frames[0].name, clip.boxes[0, 0]) == (349, "0006.jpg", 5)
    assert clip.skipped_frame_count == 5


def test_tiger1_keeps_its_first_frames_on_request(tmp_path):
    (entry,) = find_entries(write_clip(tmp_path / "Tiger1", 354))
    assert len(entry.load_clip(keep_skipped_frames=True).frames) == 354


def test_tiger1_with_349_annotations_starts_at_its_sixth_frame(tmp_path):
    (clip,) = find_clips(write_clip(tmp_path / "Tiger1", 354, 349))
    assert (len(clip.frames), clip.frames[0].name, clip.boxes[0, 0]) == (349, "0006.jpg", 0)


@pytest.mark.parametrize(
    ("name", "frame_count", "ground_truth"),
    [
        ("David", 400, "groundtruth_rect.txt"),
        ("Tiger1", 20, "groundtruth_rect.txt"),
        ("Tiger1", 354, "Tiger1_gt.txt"),
    ],
)
def test_another_clip_with_an_otb_name_keeps_all_frames(tmp_path, name, frame_count, ground_truth):
    (clip,) = find_clips(write_clip(tmp_path / name, frame_count, ground_truth=ground_truth))
    assert len(clip.frames) == frame_count


def test_a_directory_per_target_gives_each_target_once(tmp_path, caplog):
    for name in ("Human4-2", "Jogging-1", "Jogging-2", "Skating2_1", "Skating2_2"):
        write_two_targets(tmp_path / name)
    expected = {"Human4-2": 20, "Jogging-1": 10, "Jogging-2": 20, "Skating2_1": 10, "Skating2_2": 20}
    assert find_widths(tmp_path) == expected
    assert caplog.messages == []


def test_the_original_directory_takes_precedence_over_its_copies(tmp_path, caplog):
    for name in ("Human4", "Human4-2", "Jogging", "Jogging-1", "Jogging_2"):
        write_two_targets(tmp_path / name)
    assert find_widths(tmp_path) == {"Human4": 20, "Jogging.1": 10, "Jogging.2": 20}
    assert "left out Human4-2, Jogging-1, Jogging_2 (duplicate" in caplog.text
    assert find_clip_names(tmp_path, ["Jogging-1"]) == ["Jogging.1"]


def test_a_listed_copy_takes_precedence_over_the_original_directory(tmp_path):
    for name in ("Jogging", "Jogging-1", "Jogging-2"):
        write_two_targets(tmp_path / name)
    (tmp_path / "list.txt").write_text("Jogging-2\nJogging-1\n")
    assert find_clip_names(tmp_path) == ["Jogging-2", "Jogging-1"]


def test_list_txt_may_name_targets_as_vot_toolkit_does(tmp_path):
    for name in ("Jogging", "Skating2"):
        write_two_targets(tmp_path / name)
    (tmp_path / "list.txt").write_text("Skating2_2\nJogging1\n")
    assert find_clip_names(tmp_path) == ["Skating2.2", "Jogging.1"]


def test_numbered_directories_of_other_videos_keep_both_targets(tmp_path):
    write_two_targets(tmp_path / "take-1")
    assert find_clip_names(tmp_path) == ["take-1.1", "take-1.2"]


def test_get_name_variants_returns_the_spellings_of_other_toolkits(tmp_path):
    for name in ("Human4", "Jogging", "Skating2-1", "pair"):
        write_two_targets(tmp_path / name)
    write_clip(tmp_path / "run.2")
    assert {clip.name: set(get_name_variants(clip)) for clip in find_clips(tmp_path)} == {
        "Human4": {"Human4-2", "Human4_2", "Human4.2"},
        "Jogging.1": {"Jogging-1", "Jogging_1", "Jogging1"},
        "Jogging.2": {"Jogging-2", "Jogging_2", "Jogging2"},
        "Skating2-1": {"Skating2.1", "Skating2_1"},
        "pair.1": {"pair-1", "pair_1"},
        "pair.2": {"pair-2", "pair_2"},
        "run.2": set(),
    }
