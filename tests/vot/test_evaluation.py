"""Evaluation by the toolkit. `vot` exits with 0 after most failures, so these tests read its files."""

import os
import re
import shutil
import sys
import venv
import zipfile

import pytest
import yaml
from vot.region import Special, calculate_overlap
from vot.region.io import read_trajectory
from vot.tracker import Registry
from workspace_helpers import (
    CHECKOUT,
    TINY_SCENE,
    evaluate_in_process,
    get_box,
    read_result,
    run_analysis,
    run_workspace_command,
)

from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.demo.scenes import Scene
from sabof_vot.vot.launcher import inherit_environment
from sabof_vot.vot.registry import add_preset_entries, record_python_path
from sabof_vot.vot.workspace import set_up_workspace


def pack_results(workspace, name):
    """Return the file names and the manifest of the archive that `vot pack` writes."""
    run_vot(workspace, "pack", name)
    with zipfile.ZipFile(next(workspace.glob(f"{name}_*.zip"))) as archive:
        return archive.namelist(), yaml.load(archive.read("manifest.yml"), yaml.BaseLoader)


def list_initializations(regions):
    return [index for index, region in enumerate(regions) if isinstance(region, Special) and region.code == 1]


def test_committed_workspace_evaluates_analyzes_reports_and_packs(workspace):
    shutil.copytree(CHECKOUT / "workspace", workspace, ignore=shutil.ignore_patterns("results", "cache"))
    run_vot(workspace, "evaluate", "ivt")
    scores = run_analysis(workspace)
    assert set(scores) == {"unsupervised", "supervised", "multistart", "realtime"}
    for experiment in ("supervised", "multistart"):
        assert 0.5 < scores[experiment][0][0][0] <= 1  # accuracy
        assert 0.5 < scores[experiment][1][0][0] <= 1  # EAO
    confidences = (workspace / "results/ivt/unsupervised/sample/sample_001_confidence.value").read_text()
    assert len(confidences.split()) == 23
    run_vot(workspace, "report", "--name", "report")
    headings = re.findall(r"<p>(.*?)_\d+</p>", (workspace / "reports/report/report.html").read_text())
    assert headings[:3] == ["unsupervised_Success", "supervised_Accuracy-robustness", "supervised_EAO-curve"]
    assert "None" not in "".join(headings)
    assert "supervised/sample/sample_001.bin" in pack_results(workspace, "ivt")[0]


def test_long_term_stack_evaluates_reports_and_packs_under_its_stock_name(stub_workspace, tmp_path):
    Scene(length=16, absence="hidden", absent_frames=range(12, 14), speed_px=0).write(tmp_path / "data/clip")
    set_up_workspace(stub_workspace, tmp_path / "data", "vot2022/longterm")
    evaluate_in_process(stub_workspace, "stub")
    run_vot(stub_workspace, "report", "--name", "report")
    file_names, manifest = pack_results(stub_workspace, "stub")
    assert "average_tpr" in (stub_workspace / "reports/report/report.html").read_text()
    assert "longterm/clip/clip_001.bin" in file_names
    assert manifest["stack"] == "vot2022/longterm"


@pytest.mark.parametrize(("stack", "result_count"), [("vot2018/shortterm", 3), ("vot2022/shorttermbox", 2)])
def test_short_term_stacks_evaluate_otb_clips(stack, result_count, stub_workspace, otb_dataset):
    set_up_workspace(stub_workspace, otb_dataset / "grow", stack)
    evaluate_in_process(stub_workspace, "stub")
    assert len(list(stub_workspace.glob("results/stub/baseline/grow/*.bin"))) == result_count
    assert len(list(stub_workspace.glob("results/stub/*/grow"))) == 3


def test_vot_test_passes_with_the_root_registry(tmp_path):
    if " " in sys.executable:
        pytest.skip("the root trackers.ini cannot quote the interpreter's path")
    shutil.copy(CHECKOUT / "trackers.ini", tmp_path)
    assert "Test concluded successfuly" in run_vot(tmp_path, "test", "ivt").stdout


def test_real_clip_with_polygons_is_tracked(workspace, shared_data):
    set_up_workspace(workspace, shared_data / "native/vot")
    evaluate_in_process(workspace, "ivt", ["unsupervised"])
    regions = read_result(workspace, "ivt/unsupervised/bag/*")
    ground_truth = read_trajectory(str(shared_data / "native/vot/bag/groundtruth.txt"))
    assert len(regions) == len(ground_truth)
    assert calculate_overlap(regions[1], ground_truth[1]) > 0.2


def test_supervised_restart_skips_absent_frames_under_unsafe_paths(tmp_path, stub_entry, monkeypatch):
    interpreter = tmp_path / "my venv 100%" / "python"
    interpreter.parent.mkdir()
    interpreter.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    interpreter.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(interpreter))
    Scene(length=30, absence="hidden", absent_frames=range(12, 24), speed_px=0).write(
        tmp_path / "données" / "été"
    )
    workspace = tmp_path / "l'atelier é [1] 5%"
    workspace.mkdir()
    (workspace / "trackers.ini").write_text(stub_entry)
    set_up_workspace(workspace, tmp_path / "données")
    set_up_workspace(workspace)
    evaluate_in_process(workspace, "stub", ["supervised"])
    assert list_initializations(read_result(workspace, "stub/supervised/ete-*/*")) == [0, 24]


@pytest.mark.parametrize("empty_line", ["0", "1", "0,0,0,0"])
@pytest.mark.parametrize("stack", ["vots2023", "otb100"])
def test_object_is_initialized_on_its_first_visible_frame(stack, empty_line, stub_workspace, clip_directory):
    (clip_directory / "groundtruth.txt").rename(clip_directory / "groundtruth_face.txt")
    (clip_directory / "groundtruth_cup.txt").write_text(f"{empty_line}\n" * 3 + "m10,20,30,40,0,1200\n" * 3)
    set_up_workspace(stub_workspace, clip_directory, stack)
    evaluate_in_process(stub_workspace, "stub")
    face_region, cup_region = (
        read_result(stub_workspace, f"stub/baseline/*/clip_{name}_001")[-1] for name in ("face", "cup")
    )
    assert get_box(face_region) == pytest.approx(TINY_SCENE.boxes[0])
    assert get_box(cup_region) == (10, 20, 30, 40)


def test_default_stack_analyzes_a_sequence_with_a_late_object(stub_workspace, clip_directory):
    (clip_directory / "groundtruth.txt").rename(clip_directory / "groundtruth_face.txt")
    (clip_directory / "groundtruth_cup.txt").write_text("0,0,0,0\n" * 2 + "10,20,30,40\n" * 4)
    set_up_workspace(stub_workspace, clip_directory)
    evaluate_in_process(stub_workspace, "stub")
    scores = run_analysis(stub_workspace)
    assert len(scores) == 4
    assert scores["unsupervised"][0][0][0] > 0.7


@pytest.mark.parametrize("is_recorded", [False, True])
def test_packages_reachable_only_through_python_path_give_results(
    is_recorded, tmp_path, workspace, clip_directory, stack_path, monkeypatch
):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bare/bin/python"))
    python_path = os.pathsep.join([str(CHECKOUT), *(path for path in sys.path if path.endswith("-packages"))])
    if is_recorded:  # `vot test` loads no stack, so it depends on what setup recorded
        monkeypatch.setenv("PYTHONPATH", python_path)
    run_workspace_command(workspace, "--sequences", clip_directory, "--stack", stack_path)
    monkeypatch.setenv("PYTHONPATH", python_path)
    if is_recorded:
        assert (
            "Test concluded successfuly"
            in run_vot(workspace, "test", "ivt", "--sequence", "sequences/clip").stdout
        )
    else:
        run_vot(workspace, "evaluate", "ivt")
        assert len(read_result(workspace, "ivt/baseline/clip/*")) == 6


def test_module_search_order_is_entry_paths_then_current_then_recorded(tmp_path, monkeypatch):
    text = add_preset_entries().replace("[ivt]\n", "[ivt]\npaths = /entry\n")
    for directories in (["/obsolete"], ["/recorded1", "/recorded2"]):
        text = record_python_path(text, directories)
    (tmp_path / "trackers.ini").write_text(text)
    monkeypatch.setenv("PYTHONPATH", "/current1:/current2")
    monkeypatch.setenv("LD_LIBRARY_PATH", "/libraries")
    variables = inherit_environment(Registry([str(tmp_path)])["ivt"]).runtime()._envvars
    assert variables["PYTHONPATH"] == "/entry:/current1:/current2:/recorded1:/recorded2"
    assert variables["LD_LIBRARY_PATH"].startswith("/libraries")
