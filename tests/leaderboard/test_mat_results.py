import numpy as np
import pytest
from comparison_helpers import create_boxes, run_comparison, write_clip
from scipy.io import savemat

from sabof_vot.clips.layouts import find_clips
from sabof_vot.leaderboard.mat_boxes import convert_run_to_boxes
from sabof_vot.leaderboard.protocols import compute_initializations


@pytest.fixture
def dataset(tmp_path):
    for name in ("Car4", "Jogging-1"):
        write_clip(tmp_path / "data" / name, 24, "groundtruth_rect.txt")
    (tmp_path / "results").mkdir()
    return tmp_path / "data"


def write_runs(path, *runs):
    cell = np.empty((1, len(runs)), object)
    cell[0] = [{"type": "rect", "fps": 25} | run for run in runs]
    savemat(path, {"results": cell})


def write_tracker(directory, name, x_offset=0):
    for clip_name in ("car4", "jogging_1"):
        write_runs(
            directory / f"{clip_name}_{name}.mat", {"res": create_boxes(24) + np.array([x_offset, 0, 0, 0])}
        )


def score_entries(dataset, *options, **settings):
    entries = [f"{dataset.with_name('results')}{text}" for text in options or [""]]
    return run_comparison(entries, dataset, dataset.with_name("cache"), **settings).standings


def test_directory_of_one_tracker_gives_its_boxes_and_fps(dataset, tmp_path):
    write_tracker(tmp_path / "results", "ECO_HC")
    scores = score_entries(dataset)["results"].overall
    assert (scores.overlap, scores.fps) == pytest.approx((1, 25))


def test_tracker_option_selects_among_several_trackers(dataset, tmp_path):
    write_tracker(tmp_path / "results", "ECO", x_offset=4)
    write_tracker(tmp_path / "results", "ECO_HC")
    with pytest.raises(ValueError, match="results of ECO, ECO_HC; select one with :tracker=NAME"):
        score_entries(dataset)
    standings = score_entries(dataset, ":tracker=eco", ":tracker=ECO_HC")
    overlaps = {label: result.overall.overlap for label, result in standings.items()}
    assert overlaps == pytest.approx({"ECO_HC": 1, "eco": (1 + 23 / 2) / 24})


@pytest.mark.parametrize("protocol", ["ope", "tre"])
def test_tre_file_serves_ope_and_tre(dataset, tmp_path, protocol):
    for clip in find_clips(dataset):
        runs = [{"res": clip.boxes[start.frame :]} for start in compute_initializations(clip, "tre")]
        write_runs(tmp_path / f"results/{clip.name}_IVT.mat", *runs)
    assert score_entries(dataset, protocol=protocol)["results"].overall.overlap == pytest.approx(1)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"res": create_boxes(20)}, "20 rows for 24 frames"),
        ({"res": create_boxes(24).T}, "must have 4 columns"),
        ({"res": create_boxes(24), "shiftType": "left"}, "pass --protocol sre"),
        ({"res": create_boxes(24), "type": "circle"}, "got 'circle'"),
        ({"res": np.ones((24, 6)), "type": "ivtAff"}, "no field 'tmplsize'"),
        ({}, "no field 'res'"),
        (b"not a MATLAB file" * 10, "not a readable MATLAB file"),
        (b"MATLAB 7.3".ljust(124) + b"\x00\x02IM", "save it with -v7"),
    ],
)
def test_malformed_file_is_a_failed_run(dataset, tmp_path, run, message):
    write_tracker(tmp_path / "results", "IVT")
    path = tmp_path / "results/car4_IVT.mat"
    path.write_bytes(run) if isinstance(run, bytes) else write_runs(path, run)
    [failure] = score_entries(dataset)["results"].failures.values()
    assert message in failure.reason


@pytest.mark.parametrize(
    "run",
    [
        {"type": "ivtAff", "tmplsize": [32, 16], "res": [[25.5, 41, 31 / 32, 0, 0, 41 / 16]]},
        {"type": "L1Aff", "tmplsize": [21, 11], "res": [[2, 0, 0, 3, 18, 7]]},
        {"type": "LK_Aff", "tmplsize": [21, 11], "res": [[2, 0, 7], [0, 1, 18]]},
        {"type": "4corner", "res": [[10, 40, 40, 10], [20, 20, 60, 60]]},
        {"type": "affine", "res": [[25, 40.2, 25, 10.2], [20, 40, 60, 40]]},
        {"transformType": "SIMILARITY", "tmplsize": [16, 21], "res": [[2], [np.pi / 2], [42], [18]]},
    ],
    ids=lambda run: run.get("type", "SIMILARITY"),
)
def test_each_state_type_gives_its_box(run):
    assert convert_run_to_boxes(run).tolist() == [[10, 20, 31, 41]]
