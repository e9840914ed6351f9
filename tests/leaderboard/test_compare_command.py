import shutil
import sys

import numpy as np
import pytest
from comparison_helpers import (
    PERFECT_AUC,
    STUBS,
    read_csv_rows,
    read_leaderboard,
    run_command,
    write_clip,
    write_dataset,
    write_lines,
)
from got10k.datasets import OTB
from got10k.experiments import ExperimentOTB

pytestmark = pytest.mark.usefixtures("skip_plots")


def test_ope_scores_equal_the_got10k_report(tmp_path, otb_dataset, capsys):
    dataset, output_directory = tmp_path / "my données", tmp_path / "out put"
    shutil.copytree(otb_dataset / "walk", dataset / "Board")
    shutil.copytree(otb_dataset / "grow", dataset / "Deer")
    ground_truth_path = dataset / "Board/groundtruth_rect.txt"
    write_lines(ground_truth_path, [*ground_truth_path.read_text().splitlines()[:-1], "0,0,0,0"])  # as in OTB
    assert run_command(dataset, "ivt,ivt:particles=5:label=few", output_directory) == 0
    leaderboard = read_leaderboard(output_directory)
    assert f"{float(leaderboard['ivt']['auc']):.3f}" in capsys.readouterr().out

    experiment = ExperimentOTB.__new__(ExperimentOTB)  # its constructor downloads the dataset
    experiment.dataset = OTB(str(dataset), download=False)
    experiment.result_dir = str(output_directory / "results/ope")
    experiment.report_dir = str(tmp_path / "reports")
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    report = experiment.report(["ivt", "few"])
    rows = [*leaderboard.values(), *read_csv_rows(output_directory / "clips.csv")]
    assert len(rows) == 6
    for row in rows:
        tracker_report = report[row["tracker"]]
        scores = tracker_report["seq_wise"][row["clip"]] if "clip" in row else tracker_report["overall"]
        expected = [scores[name] for name in ("success_score", "precision_score", "success_rate")]
        assert [float(row[name]) for name in ("auc", "precision", "success")] == pytest.approx(expected)
    confidence_path = output_directory / "results/ope/ivt/confidence/Deer_confidence.txt"
    assert np.loadtxt(confidence_path, delimiter=",").shape == (16, 2)

    assert run_command(dataset, output_directory / "results/ope/few", tmp_path / "rescored") == 0
    rescored_row = read_leaderboard(tmp_path / "rescored")["few"]
    assert rescored_row["auc"] == leaderboard["few"]["auc"]
    assert float(rescored_row["fps"]) == pytest.approx(float(leaderboard["few"]["fps"]), rel=1e-3)


def test_exceptions_are_reported_and_fail_only_their_runs(tmp_path, capsys):
    trackers = [
        f"{STUBS}:FaultyTracker:fault=exception:stage={stage}:label={stage}"
        for stage in ("update", "constructor")
    ]
    trackers.append(f"{STUBS}:DriftTracker")
    assert run_command(write_dataset(tmp_path / "data"), ",".join(trackers), tmp_path / "out") == 1
    stderr = capsys.readouterr().err
    assert "update failed on long: at frame 0007.png: RuntimeError: no weights" in stderr
    assert "constructor failed on short: RuntimeError: no weights" in stderr
    failure_counts = [(label, row["failed"]) for label, row in read_leaderboard(tmp_path / "out").items()]
    assert failure_counts == [("DriftTracker", "0"), ("update", "1"), ("constructor", "2")]


def test_corrupt_frame_is_named_and_earlier_boxes_are_kept(tmp_path, capsys):
    dataset = write_dataset(tmp_path / "data")
    (dataset / "short/img/0005.png").write_bytes(b"not an image")
    assert run_command(dataset, f"{STUBS}:DriftTracker", tmp_path / "out") == 1
    assert "0005.png" in capsys.readouterr().err
    assert np.loadtxt(tmp_path / "out/failures/DriftTracker/short.txt", delimiter=",").shape == (4, 4)
    assert (tmp_path / "out/results/ope/DriftTracker/long.txt").is_file()


def test_excluded_clip_is_named_in_one_warning(tmp_path, capsys):
    dataset = write_dataset(tmp_path / "data")
    write_lines(dataset / "list.txt", ["LONG"])
    write_lines(tmp_path / "results/long.txt", (dataset / "long/groundtruth.txt").read_text().splitlines())
    assert run_command(dataset, tmp_path / "results", tmp_path / "out") == 0
    assert [row["clip"] for row in read_csv_rows(tmp_path / "out/clips.csv")] == ["long"]
    assert capsys.readouterr().err.count("left out short") == 1


@pytest.mark.parametrize(
    ("trackers", "options", "message"),
    [
        ("ivtt", [], "did you mean 'ivt'"),
        ("ivt:particle=5", [], "did you mean 'particles'"),
        ("ivt:particles=1000000000", [], "particles must be"),
        ("ivt,particles=5", [], "options follow a name"),
        ("ivt, ivt", [], "add :label=NAME"),
        (",", [], "at least one tracker"),
        ("no_such_module:Tracker", [], "No module named"),
        ("no/such/directory", [], "no result directory"),
        ("ivt", ["--clips", "walk,run"], "no clip named 'run'"),
        ("ivt", ["--exclude", "*"], "no clips"),
        ("ivt", ["--seeds", "1000000000"], "seeds must be"),
        ("ivt", ["--jobs", "0"], "jobs must be"),
        ("ivt", ["--timeout", "0"], "timeout must be"),
        ("ivt", ["--timeout", "nan"], "timeout must be"),
    ],
)
def test_invalid_argument_prints_one_error_line_and_writes_no_file(
    tmp_path, vot_dataset, capsys, trackers, options, message
):
    assert run_command(vot_dataset, trackers, tmp_path, *options) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(tmp_path.rglob("*.*"))


def test_missing_baseline_gives_the_installation_command(tmp_path, vot_dataset, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "dlib", None)
    assert run_command(vot_dataset, "ivt,dlib", tmp_path) == 1
    assert "pip install" in capsys.readouterr().err


def test_real_clip_in_its_native_layout_is_scored(tmp_path, shared_data):
    [clip_directory] = shared_data.glob("native/**/Crossing")
    assert run_command(clip_directory, "ivt", tmp_path) == 0
    assert 0.1 < float(read_leaderboard(tmp_path)["ivt"]["auc"]) < PERFECT_AUC


def test_backward_runs_are_scored_written_and_imported_in_the_order_of_the_clip(tmp_path):
    boxes = write_clip(tmp_path / "data/clip", 10)
    options = ["--protocol", "short"]
    run_command(tmp_path / "data", f"{STUBS}:BrightestColumnTracker:label=exact", tmp_path / "out", *options)
    run_command(tmp_path / "data", tmp_path / "out/results/short/exact", tmp_path / "imported", *options)
    written_boxes = np.loadtxt(tmp_path / "out/results/short/exact/clip_short04.txt", delimiter=",")
    np.testing.assert_array_equal(written_boxes, [*boxes[:7], *np.full((3, 4), np.nan)])
    assert float(read_leaderboard(tmp_path / "out")["exact"]["overlap"]) == pytest.approx(1)
    assert float(read_leaderboard(tmp_path / "imported")["exact"]["overlap"]) == pytest.approx(1)
