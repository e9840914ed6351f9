"""`vot evaluate` reuses results only while the tracker's fingerprint and the inputs are unchanged."""

import inspect
import os
import shutil
import tomllib
from pathlib import Path

import pytest
from vot.tracker import Registry
from workspace_helpers import (
    CHECKOUT,
    evaluate_in_process,
    replace_text,
    run_analysis,
    run_workspace_command,
)

import sabof_vot
from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.vot.launcher import inherit_environment, query_fingerprint
from sabof_vot.vot.registry import add_preset_entries
from sabof_vot.vot.result_stamps import remove_stamp

RESULT_PATH = "results/stub/baseline/clip/clip_001.bin"


@pytest.fixture
def evaluated_workspace(stub_workspace, clip_directory, stack_path):
    run_workspace_command(stub_workspace, "--sequences", clip_directory, "--stack", stack_path)
    evaluate_in_process(stub_workspace, "stub")
    return stub_workspace


def list_archived_results(workspace):
    return list(workspace.glob("outdated/**/*.bin"))


def install_entry_points(directory, monkeypatch):
    """Publish the entry points of pyproject.toml, which the metadata of an editable install may predate."""
    groups = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["entry-points"]
    metadata_directory = directory / "sabof_vot-0.dist-info"
    metadata_directory.mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Name: sabof-vot\nVersion: 0\n")
    lines = [f"{name} = {target}" for name, target in groups["vot_experiment"].items()]
    (metadata_directory / "entry_points.txt").write_text("\n".join(["[vot_experiment]", *lines]))
    monkeypatch.setenv("PYTHONPATH", str(directory))


def test_option_edit_in_a_copied_entry_reruns_under_a_stock_stack(
    tmp_path, workspace, clip_directory, monkeypatch
):
    workspace.mkdir()
    (workspace / "config.yaml").write_text("registry: [./trackers.ini]\nstack: otb100\n")
    run_workspace_command(workspace, "--sequences", clip_directory)
    with (workspace / "trackers.ini").open("a") as file:
        file.write("[mine]\nprotocol = traxpython\ncommand = sabof_vot.vot\nenv_sabof_tracker = ivt\n")
    install_entry_points(tmp_path / "metadata", monkeypatch)
    result_path = workspace / "results/mine/baseline/clip/clip_001.bin"
    run_vot(workspace, "evaluate", "mine")
    first_result, first_scores = result_path.read_bytes(), run_analysis(workspace)

    replace_text(workspace / "trackers.ini", "[mine]\n", "[mine]\nenv_sabof_options = seed=1\n")
    run_vot(workspace, "evaluate", "mine")

    assert result_path.read_bytes() != first_result
    assert run_analysis(workspace) != first_scores
    assert [path.read_bytes() for path in list_archived_results(workspace)] == [first_result]


def test_fingerprint_depends_only_on_the_code_that_the_entry_runs(tmp_path):
    package_directory = Path(sabof_vot.__file__).parent
    shutil.copytree(package_directory, tmp_path / "sabof_vot")
    (tmp_path / "trackers.ini").write_text(add_preset_entries())  # its directory is the server's PYTHONPATH
    tracker = inherit_environment(Registry([str(tmp_path)])["ivt"])

    def query_after_editing(name):
        path = Path(inspect.getfile(type(sabof_vot.create(name)))).relative_to(package_directory.parent)
        with (tmp_path / path).open("a") as file:
            file.write("\nEDITED = True\n")
        return query_fingerprint(tracker)

    original_fingerprint = query_fingerprint(tracker)
    assert query_after_editing("fusion") == original_fingerprint
    assert query_after_editing("ivt") != original_fingerprint


def test_current_results_are_reused_after_repeated_setup(evaluated_workspace, clip_directory):
    modification_time = (evaluated_workspace / RESULT_PATH).stat().st_mtime_ns
    run_workspace_command(evaluated_workspace, "--sequences", clip_directory)
    replace_text(evaluated_workspace / "one-pass.yaml", "burnin: 1", "burnin: 2")
    replace_text(evaluated_workspace / "trackers.ini", "[stub]\n", "[stub]\nlabel = Renamed\n")
    evaluate_in_process(evaluated_workspace, "stub")
    assert (evaluated_workspace / RESULT_PATH).stat().st_mtime_ns == modification_time
    assert list_archived_results(evaluated_workspace) == []


@pytest.mark.parametrize("change", ["options", "protocol", "ground truth", "frame", "interruption", "force"])
def test_stale_results_are_archived_and_computed_again(change, evaluated_workspace):
    sequence_directory = evaluated_workspace / "sequences/clip"
    (evaluated_workspace / "cache/analysis/stale").mkdir(parents=True)
    if change == "options":
        replace_text(evaluated_workspace / "trackers.ini", "stub=1", "stub=2")
    elif change == "protocol":
        replace_text(evaluated_workspace / "one-pass.yaml", "Unsupervised", "Supervised")
    elif change == "ground truth":
        (sequence_directory / "groundtruth.txt").write_text("1,2,30,40\n" * 6)
    elif change == "frame":
        os.utime(sequence_directory / "color/00000003.jpg", (0, 0))
    elif change == "interruption":
        remove_stamp((evaluated_workspace / RESULT_PATH).parent)

    evaluate_in_process(evaluated_workspace, "stub", force=change == "force")

    assert (evaluated_workspace / RESULT_PATH).is_file()
    assert len(list_archived_results(evaluated_workspace)) == 1
    assert not (evaluated_workspace / "cache/analysis/stale").exists()


def test_added_repetition_keeps_the_earlier_ones(evaluated_workspace):
    replace_text(evaluated_workspace / "one-pass.yaml", "    analyses:", "    repetitions: 2\n    analyses:")
    evaluate_in_process(evaluated_workspace, "stub")
    assert len(list(evaluated_workspace.glob("results/**/*.bin"))) == 2
    assert list_archived_results(evaluated_workspace) == []


def test_results_of_other_packages_trackers_are_not_archived(evaluated_workspace):
    replace_text(evaluated_workspace / "trackers.ini", "vot\npaths", "vot.__main__\npaths")
    replace_text(evaluated_workspace / "trackers.ini", "stub=1", "stub=2")
    evaluate_in_process(evaluated_workspace, "stub")
    assert list_archived_results(evaluated_workspace) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [("env_sabof_options = sed=1", "unknown option 'sed'"), ("arg_seed = 1", "use env_sabof_options")],
)
def test_invalid_entry_raises_and_keeps_the_results(line, cause, workspace, clip_directory):
    run_workspace_command(workspace, "--sequences", clip_directory)
    (workspace / "results/ivt/unsupervised").mkdir(parents=True)
    replace_text(workspace / "trackers.ini", "= ivt\nenv_sabof_options =", f"= ivt\n{line}")
    with pytest.raises(ValueError, match=cause):
        evaluate_in_process(workspace, "ivt")
    assert (workspace / "results/ivt/unsupervised").is_dir()
