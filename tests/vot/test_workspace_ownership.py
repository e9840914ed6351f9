"""Repeated setup keeps the user's files, also in a workspace of release 0.1.0, which has no manifest."""

import dataclasses
import shutil
import signal
from pathlib import Path

import pytest
from workspace_helpers import (
    TINY_SCENE,
    evaluate_in_process,
    load_workspace,
    read_files,
    read_result,
    replace_text,
    run_analysis,
    run_workspace_command,
)

from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.storage.ownership import MANIFEST_NAME

RELEASED_WORKSPACE = Path(__file__).with_name("fixtures") / "workspace-0.1.0"


@pytest.fixture(params=["manifest", "no manifest"])
def linked_workspace(request, workspace, clip_directory):
    run_workspace_command(workspace, "--sequences", clip_directory)
    if request.param == "no manifest":
        for path in workspace.rglob(MANIFEST_NAME):
            path.unlink()
    return workspace


@pytest.fixture
def released_workspace(workspace):
    return shutil.copytree(RELEASED_WORKSPACE, workspace)


def test_repeated_setup_without_edits_makes_no_backup(linked_workspace, clip_directory, capsys):
    assert run_workspace_command(linked_workspace, "--sequences", clip_directory) == 0
    assert capsys.readouterr().err == ""
    assert list(linked_workspace.rglob("*.bak*")) == []


def test_repeated_setup_keeps_added_files_and_backs_up_edited_ones(linked_workspace, clip_directory, capsys):
    sequence_directory = linked_workspace / "sequences/clip"
    (sequence_directory / "blur.tag").write_text("0\n1\n")
    (sequence_directory / "notes.txt").write_text("check frame 2")
    (sequence_directory / "groundtruth.txt").write_text("1,2,3,4\n" * 6)
    replace_text(linked_workspace / "stack.yaml", "repetitions: 1", "repetitions: 3")

    assert run_workspace_command(linked_workspace, "--sequences", clip_directory) == 0

    assert load_workspace(linked_workspace).dataset["clip"].tags(1) == ["blur"]
    assert load_workspace(linked_workspace).stack["supervised"].repetitions == 3
    assert (sequence_directory / "notes.txt").read_text() == "check frame 2"
    assert (sequence_directory / "groundtruth.txt.bak1").read_text() == "1,2,3,4\n" * 6
    assert "groundtruth.txt.bak1" in capsys.readouterr().err


def test_shorter_clip_of_the_same_name_leaves_no_obsolete_frames(linked_workspace, tmp_path):
    (linked_workspace / "sequences/clip/notes.txt").touch()
    other_directory = dataclasses.replace(TINY_SCENE, length=4).write(tmp_path / "other/clip")
    assert run_workspace_command(linked_workspace, "--sequences", other_directory) == 0
    assert len(load_workspace(linked_workspace).dataset["clip"]) == 4
    assert len(list(linked_workspace.glob("sequences/*/notes.txt"))) == 1


def test_repeated_setup_does_not_write_through_a_linked_channel_directory(linked_workspace, clip_directory):
    """Release 0.1.0 linked whole depth and infrared directories."""
    depth_directory = shutil.copytree(clip_directory / "color", clip_directory / "depth")
    replace_text(clip_directory / "sequence", "fps", "channels.depth=depth/%08d.jpg\nfps")
    (linked_workspace / "sequences/clip/depth").symlink_to(depth_directory)
    files_before = read_files(clip_directory)
    assert run_workspace_command(linked_workspace, "--sequences", clip_directory) == 0
    assert read_files(clip_directory) == files_before
    assert "depth" in load_workspace(linked_workspace).dataset["clip"].channels()


@pytest.mark.parametrize("max_file_size", [100, 2000])
def test_full_disk_leaves_the_old_files_intact(max_file_size, linked_workspace, clip_directory, capsys):
    """The smaller limit interrupts the sequences, and the larger one trackers.ini."""
    resource = pytest.importorskip("resource")
    (linked_workspace / "trackers.ini").write_text("[mine]\ncommand = mine\n")
    files_before = read_files(linked_workspace)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, limits[1]))
    try:
        exit_status = run_workspace_command(linked_workspace, "--sequences", clip_directory)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert exit_status == 1
    assert "File too large" in capsys.readouterr().err
    assert files_before.items() <= read_files(linked_workspace).items()


def test_released_workspace_gives_its_original_scores_after_repeated_setup(released_workspace):
    files_before = read_files(released_workspace)
    del files_before[released_workspace / "trackers.ini"]  # it gains the presets that are new

    assert run_workspace_command(released_workspace) == 0

    assert files_before.items() <= read_files(released_workspace).items()
    scores = {name: analyses[0][0][0] for name, analyses in run_analysis(released_workspace).items()}
    expected = {
        "unsupervised": 0.962422,
        "supervised": 0.945158,
        "multistart": 0.901808,
        "realtime": 0.945158,
    }
    assert scores == pytest.approx(expected, abs=1e-6)
    run_vot(released_workspace, "report", "--name", "released")
    assert "0.962" in (released_workspace / "reports/released/report.html").read_text()


def test_released_workspace_keeps_its_files_after_setup_and_evaluation(released_workspace, clip_directory):
    old_contents = {
        content for path, content in read_files(released_workspace).items() if path.name != "trackers.ini"
    }
    assert run_workspace_command(released_workspace, "--sequences", clip_directory) == 0
    evaluate_in_process(released_workspace, "ivt", ["unsupervised"])
    assert len(read_result(released_workspace, "ivt/unsupervised/clip/*")) == 6
    assert old_contents <= set(read_files(released_workspace).values())


def test_released_copy_of_a_long_term_stack_is_repaired(released_workspace):
    stack_text = (
        "# A copy whose experiment types never reuse outdated results of sabof-vot's trackers.\n"
        "experiments:\n  longterm: {type: sabof_vot.vot.experiments.Unsupervised}\n"
        "  redetection: {type: sabof_vot.vot.experiments.Unsupervised, transformers: [{type: redetection}]}\n"
    )
    (released_workspace / "vot2022").mkdir()
    (released_workspace / "vot2022/longterm.yaml").write_text(stack_text)
    replace_text(released_workspace / "config.yaml", "stack.yaml", "vot2022/longterm.yaml")
    assert run_workspace_command(released_workspace) == 0
    assert list(load_workspace(released_workspace).stack.experiments) == ["longterm"]
    assert load_workspace(released_workspace).dump()["stack"] == "vot2022/longterm"
    assert (released_workspace / "vot2022/longterm.yaml.bak1").read_text() == stack_text
