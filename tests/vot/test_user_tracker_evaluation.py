"""Other packages' trackers in a VOT workspace."""

import shutil

import pytest
import user_trackers
from workspace_helpers import (
    TINY_SCENE,
    evaluate_in_process,
    get_box,
    read_result,
    replace_text,
    run_workspace_command,
)

import sabof_vot
from sabof_vot.vot import execution, server_cache
from sabof_vot.vot.registry import add_preset_entries, parse_entries

ENTRY = (
    "[walk]\nprotocol = traxpython\ncommand = sabof_vot.vot\nenv_sabof_tracker = walk.py:RandomWalk:scale=2\n"
)


def test_got10k_tracker_in_the_workspace_is_evaluated_and_rerun_after_an_edit(
    workspace, clip_directory, stack_path
):
    workspace.mkdir()
    (workspace / "trackers.ini").write_text(ENTRY)
    shutil.copy(user_trackers.__file__, workspace / "walk.py")
    run_workspace_command(workspace, "--sequences", clip_directory, "--stack", stack_path)
    evaluate_in_process(workspace, "walk")
    tracker = sabof_vot.create("user_trackers:RandomWalk", scale=2)
    tracker.init(TINY_SCENE.frame(0), TINY_SCENE.boxes[0])
    first_box = get_box(read_result(workspace, "walk/baseline/clip/clip_001")[1])
    assert first_box == pytest.approx(tracker.update(TINY_SCENE.frame(1)).box, abs=0.01)

    replace_text(workspace / "walk.py", "return self.box", "return self.box + 1")
    evaluate_in_process(workspace, "walk")
    second_box = get_box(read_result(workspace, "walk/baseline/clip/clip_001")[1])
    assert second_box == pytest.approx([value + 1 for value in first_box], abs=0.01)


@pytest.mark.parametrize(("entry_keys", "expected_count"), [("", 1), ("restart = true\n", 2)])
def test_sequences_share_one_server_unless_the_entry_restarts_it(
    workspace, clip_directory, stack_path, monkeypatch, entry_keys, expected_count
):
    monkeypatch.setattr(server_cache, "_IDLE_TIMEOUT", 600)
    workspace.mkdir()
    entry = ENTRY.replace("RandomWalk:scale=2", "ProcessIdReporter")
    (workspace / "trackers.ini").write_text(entry + entry_keys)
    shutil.copy(user_trackers.__file__, workspace / "walk.py")
    TINY_SCENE.write(clip_directory.with_name("other"))
    run_workspace_command(workspace, "--sequences", clip_directory.parent, "--stack", stack_path)
    try:
        evaluate_in_process(workspace, "walk")
    finally:
        execution._server_cache.close()
    boxes = {get_box(read_result(workspace, f"walk/baseline/{name}/*_001")[1]) for name in ("clip", "other")}
    assert len(boxes) == expected_count


def test_trackers_ini_gets_an_entry_for_each_plugin(installed_plugin):
    assert parse_entries(add_preset_entries())["large-step"]["env_sabof_tracker"] == "large-step"
