from pathlib import Path

import numpy as np
import pytest
from clip_samples import find_clip_names, write_clip
from got10k import datasets

from sabof_vot.clips.clip import Benchmark
from sabof_vot.clips.layouts import find_clips


def assert_equal_to_got10k(clips, dataset):
    assert clips
    assert sorted(clip.name.partition("@")[0] for clip in clips) == sorted(dataset.seq_names)
    for clip in clips:
        frame_paths, boxes = dataset[clip.name.partition("@")[0]]
        assert list(map(str, clip.frames)) == frame_paths
        np.testing.assert_array_equal(clip.boxes, boxes)


def test_find_clips_gives_equal_clips_in_the_three_main_layouts(otb_dataset, vot_dataset, got10k_dataset):
    expected_clips = find_clips(otb_dataset)
    assert [(clip.name, len(clip.frames)) for clip in expected_clips] == [("walk", 20), ("grow", 16)]
    for root in (vot_dataset, got10k_dataset, got10k_dataset / "val"):
        for clip, expected_clip in zip(find_clips(root), expected_clips, strict=True):
            np.testing.assert_array_equal(clip.boxes, expected_clip.boxes)
            assert clip.frames[-1].read_bytes() == expected_clip.frames[-1].read_bytes()


def test_benchmark_follows_the_layout(otb_dataset, vot_dataset, got10k_dataset):
    benchmarks = [find_clips(root)[0].benchmark for root in (otb_dataset, vot_dataset, got10k_dataset)]
    assert benchmarks == [Benchmark.OTB, None, Benchmark.GOT10K]


def test_find_clips_equals_got10k_on_otb_special_cases(tmp_path, caplog):
    write_clip(tmp_path / "David", 770, 471)
    write_clip(tmp_path / "Football1", 81, 74)
    write_clip(tmp_path / "Human4", ground_truth="groundtruth_rect.2.txt")
    (tmp_path / "Human4" / "groundtruth_rect.1.txt").touch()
    for number in (1, 2):
        write_clip(tmp_path / "Jogging", ground_truth=f"groundtruth_rect.{number}.txt")
    assert_equal_to_got10k(find_clips(tmp_path), datasets.OTB(str(tmp_path), download=False))
    assert find_clip_names(tmp_path, ["jogging"]) == ["Jogging.1", "Jogging.2"]
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("name", "frame_count", "row_count"), [("mine", 5, 4), ("David", 5, 4), ("bare", 0, 3)]
)
def test_find_clips_rejects_different_counts_only_in_a_selected_clip(tmp_path, name, frame_count, row_count):
    write_clip(tmp_path / name, frame_count, row_count)
    write_clip(tmp_path / "valid")
    with pytest.raises(ValueError, match=f"clip {name} has {frame_count} frames but {row_count} annotations"):
        find_clips(tmp_path)
    assert find_clip_names(tmp_path, ["valid"]) == ["valid"]


def test_find_clips_reads_the_working_directory_as_one_clip(tmp_path, monkeypatch):
    monkeypatch.chdir(write_clip(tmp_path / "my clip [é]"))
    (clip,) = find_clips(Path())
    assert clip.name == "my clip [é]"
    assert clip.frames[0].is_absolute()


@pytest.fixture
def listed_dataset(tmp_path):
    root = tmp_path / "workspace" / "sequences"
    for name in ("a", "Dog", "unlisted"):
        write_clip(root / name)
    external_directory = write_clip(tmp_path / "c")
    (root / "list.txt").write_bytes(
        f"\ufeffdog\r\nmissing\r\n# note\r\na/ \r\n{external_directory}\r\n\r\n".encode()
    )
    return root


def test_list_txt_selects_and_orders_clips_ignoring_case(listed_dataset):
    assert find_clip_names(listed_dataset) == ["Dog", "a", "c"]
    assert find_clip_names(listed_dataset.parent) == ["Dog", "a", "c"]


def test_find_clips_logs_missing_and_unlisted_clips(listed_dataset, caplog):
    find_clips(listed_dataset)
    assert caplog.messages == [
        "left out missing (in list.txt, but not found)",
        "left out unlisted (not in list.txt)",
    ]


def test_names_select_unlisted_clips_without_a_warning(listed_dataset, caplog):
    assert find_clip_names(listed_dataset, ["unl*", "a", "a"]) == ["unlisted", "a"]
    assert caplog.messages == []


def test_find_clips_rejects_an_unknown_name(listed_dataset):
    with pytest.raises(ValueError, match="no clip named 'd'; there are Dog, a, c"):
        find_clips(listed_dataset, ["d"])


def test_list_txt_rejects_a_name_that_matches_two_directories(tmp_path):
    if write_clip(tmp_path / "Dog").samefile(write_clip(tmp_path / "DOG")):
        pytest.skip("the file system ignores case")
    (tmp_path / "list.txt").write_text("Dog\n")
    assert find_clip_names(tmp_path) == ["Dog"]
    (tmp_path / "list.txt").write_text("dog\n")
    with pytest.raises(ValueError, match="matches DOG and Dog"):
        find_clips(tmp_path)


@pytest.mark.parametrize(
    "name", ["groundtruth.csv", "GroundTruth.TXT", "groundtruth_rect.csv", "clip_gt.csv"]
)
def test_find_clips_reads_every_ground_truth_name(tmp_path, name):
    assert len(find_clips(write_clip(tmp_path / "clip", ground_truth=name))[0].boxes) == 3


@pytest.mark.parametrize("names", [None, ["*"]])
@pytest.mark.parametrize(
    ("path", "ground_truth", "expected_warning"),
    [
        ("other", "labels.json", "left out other (no groundtruth.txt"),
        ("other/nested", "groundtruth.txt", "left out other (no groundtruth.txt"),
        ("valid", "groundtruth_old.txt", "left out valid/groundtruth_old.txt (another ground-truth file"),
    ],
)
def test_find_clips_logs_unusable_directories_and_files(
    tmp_path, caplog, names, path, ground_truth, expected_warning
):
    write_clip(tmp_path / "valid")
    write_clip(tmp_path / path, ground_truth=ground_truth)
    (tmp_path / "notes").mkdir()
    assert find_clip_names(tmp_path, names) == ["valid"]
    assert [message[: len(expected_warning)] for message in caplog.messages] == [expected_warning]


def test_find_clips_gives_the_reason_for_a_requested_clip_without_ground_truth(tmp_path):
    write_clip(tmp_path / "cat", ground_truth="labels.json")
    with pytest.raises(ValueError, match=r"no clips in .* left out cat \(no groundtruth"):
        find_clips(tmp_path)
    write_clip(tmp_path / "dog")
    with pytest.raises(ValueError, match=r"cannot use cat \(no groundtruth"):
        find_clips(tmp_path, ["cat"])


def test_a_vot_sequence_gives_a_clip_per_object_with_the_declared_frames(tmp_path):
    for object_id in ("cat", "dog", "_ignore"):
        write_clip(tmp_path / "pets", pattern="rgb/%08d.png", ground_truth=f"groundtruth_{object_id}.txt")
    (tmp_path / "pets" / "groundtruth.txt").write_text("1,2,3,4\n")
    (tmp_path / "pets" / "sequence").write_text("channels.color = rgb/%08d.png\n")
    clips = find_clips(tmp_path)
    assert [(clip.name, clip.frames[0].parent.name) for clip in clips] == [
        ("pets.cat", "rgb"),
        ("pets.dog", "rgb"),
    ]


def test_a_vot_sequence_may_declare_its_ground_truth_file(tmp_path):
    write_clip(tmp_path, pattern="color/%08d.jpg", ground_truth="boxes.txt")
    (tmp_path / "sequence").write_text("groundtruth=boxes.txt\n")
    assert len(find_clips(tmp_path)[0].boxes) == 3


@pytest.mark.parametrize(
    ("pattern", "properties"),
    [
        ("depth/%08d.png", "channels.depth=depth/%08d.png"),
        ("thermal/%08d.png", "channels.ir=thermal\\%08d.png"),
        ("thermal/%08d.png", 'Channels.IR = "thermal"'),
        ("ir/%08d.png", ""),
    ],
)
def test_a_sequence_without_color_gives_the_frames_of_its_other_channel(tmp_path, pattern, properties):
    write_clip(tmp_path, pattern=pattern, ground_truth="groundtruth.txt")
    (tmp_path / "sequence").write_text(properties)
    assert find_clips(tmp_path)[0].frames == [tmp_path / (pattern % number) for number in (1, 2, 3)]


def test_the_color_channel_takes_precedence_in_a_shared_directory(tmp_path):
    for pattern in ("ir_%d.png", "rgb_%d.png"):
        write_clip(tmp_path, pattern=pattern, ground_truth="groundtruth.txt")
    (tmp_path / "sequence").write_text("channels.ir=ir_%d.png\nchannels.color=rgb_%d.png\n")
    assert [path.name for path in find_clips(tmp_path)[0].frames] == ["rgb_1.png", "rgb_2.png", "rgb_3.png"]


def test_a_missing_color_channel_is_not_replaced_by_depth(tmp_path):
    write_clip(tmp_path, pattern="depth/%08d.png", ground_truth="groundtruth.txt")
    (tmp_path / "sequence").write_text("channels.color=color/%08d.jpg\nchannels.depth=depth/%08d.png\n")
    with pytest.raises(ValueError, match="has 0 frames"):
        find_clips(tmp_path)


def test_got10k_frames_with_zero_cover_are_absent(tmp_path):
    directory = write_clip(tmp_path / "val" / "one", pattern="%08d.jpg", ground_truth="groundtruth.txt")
    (directory / "cover.label").write_text("8\n0\n1\n")
    assert np.isnan(find_clips(tmp_path)[0].boxes[:, 0]).tolist() == [False, True, False]


def test_find_clips_equals_got10k_on_dtb70(tmp_path):
    write_clip(tmp_path / "Animal1", pattern="img/%05d.jpg")
    assert_equal_to_got10k(find_clips(tmp_path), datasets.DTB70(str(tmp_path)))


def test_find_clips_equals_got10k_on_tcolor128(tmp_path):
    directory = write_clip(tmp_path / "Ball_ce1", 9, 4, ground_truth="Ball_ce1_gt.txt")
    (directory / "Ball_ce1_frames.txt").write_text("3,6\n")
    assert_equal_to_got10k(find_clips(tmp_path), datasets.TColor128(str(tmp_path), download=False))


def test_find_clips_equals_got10k_on_a_partial_uav123(tmp_path, caplog):
    pattern = "data_seq/UAV123/bird1/%06d.jpg"
    write_clip(tmp_path, 2437, 253, pattern, "anno/UAV123/bird1_1.txt")
    write_clip(tmp_path, 0, 703, pattern, "anno/UAV123/bird1_2.txt")
    write_clip(tmp_path, 0, 2437, pattern, "anno/UAV20L/bird1.txt")
    (tmp_path / "anno/UAV123/bike1.txt").write_text("1,2,3,4\n")
    clips, long_clips = find_clips(tmp_path), find_clips(tmp_path, ["*@20L"])
    assert caplog.messages == [
        "left out bike1 (no frame directory)",
        "left out bird1_3 (no ground-truth file)",
        "left out bird1@20L (UAV20L is selected with '*@20L')",
    ]
    (tmp_path / "anno/UAV123/bike1.txt").unlink()
    for name in ("ReadMe.txt", "configSeqs.m"):
        (tmp_path / name).touch()
    assert_equal_to_got10k(clips, datasets.UAV123(str(tmp_path)))
    assert_equal_to_got10k(long_clips, datasets.UAV123(str(tmp_path), "UAV20L"))


def test_find_clips_equals_got10k_on_nfs_at_both_frame_rates(tmp_path):
    for fps, frame_count in ((30, 3), (240, 24)):
        directory = write_clip(tmp_path / "bee" / str(fps), frame_count, None, "bee/%05d.jpg", "bee.txt")
        rows = [f'0 {index} 20 {index + 30} 60 {index} 0 0 1 "bee"\n' for index in range(24)]
        (directory / "bee.txt").write_text("".join(rows))
    assert find_clips(tmp_path)[0].boxes.tolist() == [[0, 20, 30, 40], [8, 20, 30, 40], [16, 20, 30, 40]]
    assert_equal_to_got10k(find_clips(tmp_path, ["*@240"]), datasets.NfS(str(tmp_path), 240))
    for path in sorted((directory / "bee").iterdir())[20:]:
        path.unlink()
    with pytest.raises(ValueError, match="clip bee has 20 frames but 24 annotations"):
        find_clips(tmp_path, ["*@240"])


def test_lasot_defaults_to_its_test_set_and_applies_its_absence_labels(tmp_path, caplog):
    for name in ("airplane-1", "airplane-10"):
        directory = write_clip(tmp_path / "airplane" / name, 4, None, "img/%08d.jpg", "groundtruth.txt")
        (directory / "full_occlusion.txt").write_text("0,1,0,0")
        (directory / "out_of_view.txt").write_text("0,0,0,1")
    (clip,) = find_clips(tmp_path)
    assert (clip.name, clip.benchmark) == ("airplane-1", Benchmark.LASOT)
    assert np.isnan(clip.boxes[:, 0]).tolist() == [False, True, False, True]
    assert find_clip_names(tmp_path, ["*"]) == ["airplane-1", "airplane-10"]
    assert caplog.messages == ["left out airplane-10 (not in LaSOT's test set)"]


def test_find_clips_rejects_an_empty_or_missing_directory(tmp_path):
    with pytest.raises(ValueError, match="no clips in"):
        find_clips(tmp_path)
    with pytest.raises(ValueError, match="is not a directory"):
        find_clips(tmp_path / "missing")


def test_find_clips_equals_got10k_on_real_clips(shared_data):
    otb_root, got10k_root = shared_data / "native" / "otb", shared_data / "native" / "got10k"
    assert_equal_to_got10k(find_clips(otb_root), datasets.OTB(str(otb_root), download=False))
    assert_equal_to_got10k(find_clips(got10k_root), datasets.GOT10k(str(got10k_root), "val"))


def test_find_clips_gives_the_bounding_boxes_of_real_vot_polygons(shared_data):
    (clip,) = find_clips(shared_data / "native" / "vot")
    vertices = np.loadtxt(clip.directory / "groundtruth.txt", delimiter=",").reshape(-1, 4, 2)
    np.testing.assert_allclose(clip.boxes[:, :2], vertices.min(axis=1))
    np.testing.assert_allclose(clip.boxes[:, :2] + clip.boxes[:, 2:], vertices.max(axis=1))


def test_uav123_at_10_fps_has_the_frame_ranges_of_its_toolkit(tmp_path):
    write_clip(tmp_path, 813, 235, "data_seq/UAV123_10fps/bird1/%06d.jpg", "anno/UAV123_10fps/bird1_2.txt")
    write_clip(tmp_path, 107, 107, "data_seq/UAV123_10fps/car2_s/%06d.jpg", "anno/UAV123_10fps/car2_s.txt")
    ranges = {
        clip.name: (int(clip.frames[0].stem), int(clip.frames[-1].stem)) for clip in find_clips(tmp_path)
    }
    assert ranges == {"bird1_2": (259, 493), "car2_s": (1, 107)}


def test_uav123_at_10_fps_has_a_suffix_next_to_the_30_fps_clips(tmp_path):
    for version, frame_count in (("UAV123", 109), ("UAV123_10fps", 37)):
        write_clip(
            tmp_path, frame_count, None, f"data_seq/{version}/uav6/%06d.jpg", f"anno/{version}/uav6.txt"
        )
    assert find_clip_names(tmp_path) == ["uav6"]
    assert find_clip_names(tmp_path, ["*@10fps"]) == ["uav6@10fps"]


def test_trackingnet_root_without_test_gives_all_chunks_and_names_unextracted_clips(tmp_path, caplog):
    for chunk, name in (("TRAIN_0", "-a_0"), ("TRAIN_1", "b_1")):
        write_clip(tmp_path / chunk, 11, None, f"frames/{name}/%d.jpg", f"anno/{name}.txt")
    (tmp_path / "TRAIN_1/anno/c_0.txt").touch()
    clips = find_clips(tmp_path)
    assert [(clip.name, clip.benchmark, clip.frames[-1].name) for clip in clips] == [
        ("-a_0", "TrackingNet", "11.jpg"),
        ("b_1", "TrackingNet", "11.jpg"),
    ]
    assert caplog.messages == ["left out c_0 (no frame directory; extract zips/CLIP.zip to frames/CLIP)"]


@pytest.mark.parametrize(
    ("chunk", "message_suffix"), [("TEST", "server's archive"), ("TRAIN_0", "1 annotations")]
)
def test_find_clips_rejects_a_clip_with_only_its_first_box(tmp_path, chunk, message_suffix):
    write_clip(tmp_path / chunk, 3, 1, "frames/a/%d.jpg", "anno/a.txt")
    with pytest.raises(ValueError, match=f"{message_suffix}$"):
        find_clips(tmp_path)
