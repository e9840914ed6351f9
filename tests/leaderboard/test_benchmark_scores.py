import math
import shutil

import numpy as np
import pytest
from comparison_helpers import (
    format_rows,
    read_csv_rows,
    read_leaderboard,
    run_command,
    run_comparison,
    write_clip,
    write_lines,
    write_results,
    write_trackingnet_clip,
)
from got10k.experiments import ExperimentGOT10k


def test_got10k_measures_equal_the_got10k_report(tmp_path, got10k_dataset, capsys, skip_plots):
    dataset, rng = shutil.copytree(got10k_dataset, tmp_path / "data"), np.random.default_rng(0)
    write_lines(dataset / "val/walk/cover.label", [8] * 5 + [0] * 4 + [3] * 11)
    for name, noise in (("walk", 6), ("grow", 2)):
        path = dataset / f"val/{name}/groundtruth.txt"
        boxes = np.loadtxt(path, delimiter=",") - (150, 0, 0, 0)  # across the left edge
        write_lines(path, format_rows(boxes))
        for number in (1, 2):
            results = boxes + rng.normal(0, noise, boxes.shape)
            write_results(tmp_path / f"GOT-10k/noisy/{name}/{name}_00{number}.txt", results)
        write_lines(tmp_path / f"GOT-10k/noisy/{name}/{name}_time.txt", ["0.1,0.1"] * len(boxes))
    run_command(dataset, tmp_path / "GOT-10k/noisy", tmp_path / "out")
    assert "GOT-10k's measures" in capsys.readouterr().out

    experiment = ExperimentGOT10k(str(dataset), "val", str(tmp_path), str(tmp_path / "reports"))
    experiment.plot_curves = lambda *_: None
    report = experiment.report(["noisy"])["noisy"]
    row = read_leaderboard(tmp_path / "out")["noisy"]
    expected = [report["overall"]["ao"], report["overall"]["sr"], report["overall"]["succ_curve"][75]]
    assert [float(row[name]) for name in ("ao", "sr50", "sr75")] == pytest.approx(expected)
    clip_values = {item["clip"]: float(item["ao"]) for item in read_csv_rows(tmp_path / "out/clips.csv")}
    assert clip_values == pytest.approx({name: scores["ao"] for name, scores in report["seq_wise"].items()})
    assert row["normalized_precision"] == ""


def test_failed_got10k_run_lowers_ao(tmp_path, got10k_dataset):
    shutil.copy(got10k_dataset / "val/walk/groundtruth.txt", tmp_path / "walk.txt")
    [result] = run_comparison([tmp_path], got10k_dataset, tmp_path / "cache").standings.values()
    assert result.overall.ao == pytest.approx(19 / (19 + 15))


def test_lasot_normalized_precision_is_at_0_2_box_sizes_and_counts_absent_frames(tmp_path):
    boxes = write_clip(tmp_path / "data/cat/cat-1", 5)  # 12 px wide
    write_lines(tmp_path / "data/cat/cat-1/out_of_view.txt", ["0,0,0,0,1"])
    write_results(tmp_path / "results/cat-1.txt", boxes, [9, 2.3, 2.5, 0, 0])
    run_command(tmp_path / "data", tmp_path / "results", tmp_path / "out")
    assert float(read_leaderboard(tmp_path / "out")["results"]["normalized_precision"]) == pytest.approx(
        3 / 5
    )
    assert (tmp_path / "out/plots/normalized_precision.pdf").is_file()


def test_trackingnet_normalized_precision_is_the_area_under_the_curve_of_rounded_boxes(tmp_path):
    boxes = write_trackingnet_clip(tmp_path / "TRAIN_0", "clip", 4)
    write_results(tmp_path / "results/clip.txt", boxes, [0, 0.4, 2, 7])
    standings = run_comparison([tmp_path / "results"], tmp_path / "TRAIN_0", tmp_path / "cache").standings
    # 2 / 12 passes 14 of the 21 thresholds, which is 13.5 of the 20 trapezoids.
    assert standings["results"].overall.normalized_precision == pytest.approx((1 + 1 + 13.5 / 20 + 0) / 4)
    assert math.isnan(standings["results"].overall.ao)
