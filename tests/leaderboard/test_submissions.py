import io
import zipfile

import numpy as np
import pytest
from comparison_helpers import (
    STUBS,
    create_boxes,
    run_command,
    write_clip,
    write_lines,
    write_results,
    write_trackingnet_clip,
)
from got10k.experiments import ExperimentGOT10k
from got10k.trackers import IdentityTracker
from PIL import Image

from sabof_vot.cli.main import main


@pytest.fixture
def got10k_root(tmp_path):
    names = ["GOT-10k_Test_000001", "GOT-10k_Test_000002"]
    for name, frame_count in zip(names, (8, 5), strict=True):
        write_clip(tmp_path / "data/test" / name, frame_count)
        write_lines(tmp_path / "data/test" / name / "groundtruth.txt", ["4,8,12,10"])
        for path in sorted((tmp_path / "data/test" / name).glob("img/*")):
            Image.open(path).save(path.parents[1] / f"0000{path.stem}.jpg")
            path.unlink()
    write_lines(tmp_path / "data/test/list.txt", names)
    return tmp_path / "data"


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        return {name: np.loadtxt(io.BytesIO(archive.read(name)), delimiter=",") for name in names}


def test_got10k_archive_equals_the_archive_of_got10k(got10k_root, tmp_path, capsys, monkeypatch):
    assert run_command(got10k_root, f"{STUBS}:DriftTracker", tmp_path / "out") == 0
    assert "expects 180 clips, and the archives contain 2" in capsys.readouterr().err
    assert not (tmp_path / "out/leaderboard.csv").exists()

    monkeypatch.setattr("got10k.experiments.got10k.time.sleep", lambda _: None)
    experiment = ExperimentGOT10k(str(got10k_root), "test", str(tmp_path / "results"))
    experiment.run(IdentityTracker())
    experiment.report(["IdentityTracker"])
    expected = read_archive(tmp_path / "results/GOT-10k/IdentityTracker.zip")
    tables = read_archive(tmp_path / "out/submissions/DriftTracker.zip")
    assert {name: tables[name].shape for name in tables} == {name: expected[name].shape for name in expected}
    for name in (name for name in expected if "time" not in name):
        np.testing.assert_array_equal(tables[name], expected[name])


def test_got10k_archive_holds_each_seed_and_a_failed_tracker_has_none(got10k_root, tmp_path):
    trackers = f"{STUBS}:JitterTracker,{STUBS}:FaultyTracker:fault=exception"
    assert run_command(got10k_root / "test", trackers, tmp_path / "out", "--seeds", 3) == 1
    [path] = tmp_path.glob("out/submissions/*")
    shapes = {name.rpartition("_")[2]: table.shape for name, table in read_archive(path).items()}
    assert shapes == {"001.txt": (5, 4), "002.txt": (5, 4), "003.txt": (5, 4), "time.txt": (5, 3)}


def test_trackingnet_archive_is_flat_and_has_zeros_for_a_missing_box(tmp_path):
    write_trackingnet_clip(tmp_path / "data/TEST", "-abc_0", 3)
    write_lines(tmp_path / "data/TEST/anno/-abc_0.txt", ["4,8,12,10"])
    write_results(tmp_path / "mine/-abc_0.txt", create_boxes(3), [0, 0, np.nan])
    assert run_command(tmp_path / "data", tmp_path / "mine", tmp_path / "out") == 0
    tables = read_archive(tmp_path / "out/submissions/mine.zip")
    assert {name: table.tolist() for name, table in tables.items()} == {
        "-abc_0.txt": [[4, 8, 12, 10], [5, 8, 12, 10], [0, 0, 0, 0]]
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "--trackers", "ivt", "--protocol", "sre"], "allows only the protocol ope"),
        (["tune", "--tracker", "ivt", "--protocol", "ope"], "cannot tune on a test split"),
    ],
)
def test_commands_that_need_ground_truth_reject_a_test_split(
    got10k_root, tmp_path, capsys, arguments, message
):
    assert main([*arguments, str(got10k_root), "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err


def test_truncated_ground_truth_among_complete_clips_is_rejected(got10k_root, tmp_path, capsys):
    write_results(got10k_root / "test/GOT-10k_Test_000001/groundtruth.txt", create_boxes(8))
    assert run_command(got10k_root, "ivt", tmp_path / "out") == 1
    assert "cannot mix test clips" in capsys.readouterr().err
