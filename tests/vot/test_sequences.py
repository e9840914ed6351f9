"""`--sequences`, checked with the toolkit's loaders."""

from pathlib import Path

import numpy as np
import pytest
from vot.region import Mask, Polygon
from workspace_helpers import TINY_SCENE, get_box, load_workspace, read_files, run_workspace_command

from sabof_vot.demo.scenes import Scene


@pytest.fixture
def link_clip(workspace, clip_directory):
    def link_and_load(*arguments):
        assert run_workspace_command(workspace, "--sequences", clip_directory, *arguments) == 0
        return load_workspace(workspace).dataset["clip"]

    return link_and_load


@pytest.mark.parametrize("layout", ["vot", "otb", "got10k"])
def test_each_layout_loads_and_is_not_modified(layout, request, workspace):
    dataset_directory = request.getfixturevalue(f"{layout}_dataset")
    files_before = read_files(dataset_directory)
    for _ in range(2):
        assert run_workspace_command(workspace, "--sequences", dataset_directory) == 0
    dataset = load_workspace(workspace).dataset
    boxes = np.array([get_box(region) for region in dataset["walk"].groundtruth()])
    assert dataset.list() == ["walk", "grow"]
    assert boxes == pytest.approx(Scene(length=20).boxes, abs=0.006)
    assert read_files(dataset_directory) == files_before


def test_unpadded_frame_names_and_tab_separated_boxes_load_in_order(tmp_path, workspace):
    scene = Scene(length=11)
    directory = scene.write(tmp_path / "data" / "clip", "otb")
    for number, path in enumerate(sorted((directory / "img").iterdir()), 1):
        path.rename(path.with_name(f"{number}.JPG"))
    (directory / "img" / "._1.jpg").touch()
    rows = ["\t".join(f"{value:.2f}" for value in box) for box in scene.boxes]
    (directory / "groundtruth_rect.txt").write_bytes(("\r\n".join(rows) + "\r\n\r\n").encode("utf-8-sig"))
    assert run_workspace_command(workspace, "--sequences", directory.parent) == 0
    sequence = load_workspace(workspace).dataset["clip"]
    assert [int(Path(frame.filename()).resolve().stem) for frame in sequence] == list(range(1, 12))
    assert get_box(sequence.groundtruth(10)) == pytest.approx(scene.boxes[10], abs=0.006)


def test_polygons_masks_objects_tags_and_anchors_are_preserved(clip_directory, link_clip):
    (clip_directory / "groundtruth.txt").unlink()
    (clip_directory / "groundtruth_a.txt").write_text("1,2,9,1,10,8,2,9\n" * 6)
    (clip_directory / "groundtruth_b.txt").write_text("m4,5,3,2,1,4,1\n" * 6)
    (clip_directory / "occlusion.tag").write_text("0\n1\n")
    (clip_directory / "anchor.value").write_text("0\n1\n0\n\n")
    sequence = link_clip()
    polygon, mask = sequence.object("a", 0), sequence.object("b", 2)
    assert (type(polygon), type(mask)) == (Polygon, Mask)
    assert polygon.points() == [(1, 2), (9, 1), (10, 8), (2, 9)]
    assert mask.mask.tolist() == [[0, 1, 1], [1, 1, 0]]
    assert sequence.tags(1) == ["occlusion"]
    assert [frame.values()["anchor"] for frame in sequence] == [0, 1, 0, 0, 0, 0]


def test_absent_and_unknown_frames_stay_distinct(clip_directory, link_clip):
    (clip_directory / "groundtruth.txt").write_text("1,2,30,40\n0,0,0,0\n1\nnan,nan,nan,nan\n0\n1,2,30,40\n")
    sequence = link_clip()
    regions = sequence.groundtruth()
    assert get_box(regions[1]) == (0, 0, 0, 0)
    assert [region.code for region in regions[2:5]] == [sequence.INVISIBLE] + [sequence.UNKNOWN] * 2
    assert [index for index in range(6) if "absent" in sequence.tags(index)] == [1, 2, 3, 4]
    assert [frame.values()["anchor"] for frame in sequence] == [1, 0, 0, 0, 0, -1]


def test_sequence_properties_follow_the_frames(clip_directory, link_clip, capsys):
    (clip_directory / "sequence").write_text(
        "channels.color=color/%08d.jpg\nchannels.ir=color/%08d.jpg\nchannels.depth=depth/%08d.png\n"
        "fps=11.97\nwidth=72\nheight=96\nlength=99\n"
    )
    sequence = link_clip()
    assert (sequence.metadata("fps"), sequence.size, len(sequence)) == (12, (96, 72), 6)
    assert set(sequence.channels()) == {"color", "ir"}
    assert "omitted the depth channel" in capsys.readouterr().err


def test_challenge_sequence_may_have_only_its_first_annotation(clip_directory, link_clip):
    (clip_directory / "groundtruth.txt").write_text("m4,5,3,2,1,4,1\n")
    assert len(link_clip("--stack", "vots2023")) == 6


def test_unsafe_clip_names_become_ascii_and_stay_distinct(tmp_path, workspace):
    names = ["a%b", "a[b", "a_b", "<b>x", "café", "=1+1"]
    for name in names:
        TINY_SCENE.write(tmp_path / "data" / name)
    assert run_workspace_command(workspace, "--sequences", tmp_path / "data") == 0
    dataset = load_workspace(workspace).dataset
    assert [len(sequence) for sequence in dataset] == [6] * len(names)
    assert "".join(dataset.list()).isascii()
    assert not set("".join(dataset.list())) & set("%[<=")


def test_empty_configuration_values_get_their_defaults(workspace, link_clip):
    workspace.mkdir()
    (workspace / "config.yaml").write_text("stack:\nsequences:\nregistry:\n")
    assert len(link_clip()) == 6
    assert "ivt" in load_workspace(workspace).registry


def test_unsafe_sequences_path_in_the_configuration_is_linked(tmp_path, workspace):
    dataset_directory = TINY_SCENE.write(tmp_path / "données [1]" / "clip").parent
    (dataset_directory / "list.txt").write_text("clip\n")
    workspace.mkdir()
    (workspace / "config.yaml").write_text(f"stack: otb50\nsequences: {dataset_directory}\n", "utf-8")
    for _ in range(2):
        assert run_workspace_command(workspace) == 0
    path = load_workspace(workspace).dataset["clip"].frame(0).filename()
    assert path.isascii()
    assert Path(path).samefile(dataset_directory / "clip/color/00000001.jpg")


def test_invalid_sequences_are_refused_and_nothing_changes(tmp_path, clip_directory, workspace, capsys):
    user_workspace = TINY_SCENE.write(tmp_path / "theirs/sequences/clip").parents[1]
    short_directory = TINY_SCENE.write(tmp_path / "short" / "clip", "otb")
    (short_directory / "groundtruth_rect.txt").write_text("1,1,9,9\n" * 2)
    files_before = read_files(tmp_path)
    for directory, clips_path, cause in [
        (user_workspace, clip_directory, "already contains the sequence clip"),
        (workspace, tmp_path / "missing", "missing"),
        (workspace, short_directory, "6 frames but 2"),
        (clip_directory / "workspace", clip_directory, "overlaps the input"),
    ]:
        assert run_workspace_command(directory, "--sequences", clips_path) == 1
        assert cause in capsys.readouterr().err
    assert read_files(tmp_path) == files_before
