import contextlib
import io
import shutil
import sys

import pytest
from comparison_helpers import read_csv_rows, read_leaderboard, run_command

from sabof_vot.cli.main import main
from sabof_vot.demo.scenes import Scene
from sabof_vot.leaderboard import worker_process
from sabof_vot.leaderboard.comparison import Comparison

INITIAL_ENTRY = "ivt:particles=30:shift=0.001"  # too little process noise to follow the target
TRIAL_COUNT = 12  # more than the sampler's random trials


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("tune")
    for seed, name in enumerate(["first", "second", "other"]):
        Scene(length=6, seed=seed).write(root / name / "clip", "vot")
    return root


def run_tune(root, output_directory, *options):
    """Return the exit status and the lines on stdout."""
    arguments = [root / "first", root / "second", "--tracker", INITIAL_ENTRY, "--validate", root / "other"]
    arguments += ["--search", "shift=0.001..0.2", "--trials", TRIAL_COUNT, "--jobs", 1]
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        exit_status = main(["tune", *map(str, [*arguments, "--out", output_directory, *options])])
    return exit_status, stdout.getvalue().splitlines()


def record_calls(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *values: calls.append(values) or function(*values))
    return calls


@pytest.fixture(scope="module")
def search(root):
    with pytest.MonkeyPatch.context() as monkeypatch:
        process_starts = record_calls(monkeypatch, worker_process, "_start_processes")
        evaluations = record_calls(monkeypatch, Comparison, "run_with_runner")
        exit_status, lines = run_tune(root, root / "out")
    assert exit_status == 0
    return {"lines": lines, "process_starts": process_starts, "evaluations": evaluations}


@pytest.fixture
def output_copy(root, search, tmp_path):
    return shutil.copytree(root / "out", tmp_path / "out")


def test_search_starts_with_the_initial_entry_and_prints_the_best(root, search):
    rows = read_csv_rows(root / "out/trials.csv")
    best_row = max(rows, key=lambda row: float(row["auc"]))
    assert rows[0]["entry"] == INITIAL_ENTRY
    assert search["lines"][-1] == best_row["entry"]
    assert float(best_row["auc"]) > float(rows[0]["auc"]) + 0.05


def test_all_trials_share_one_worker(search):
    assert len(search["process_starts"]) == 1


def test_validation_clips_are_scored_only_at_the_end(search):
    dataset_names = [comparison.clips[0].directory.parent.name for comparison, *_ in search["evaluations"]]
    assert dataset_names == ["first"] * (TRIAL_COUNT + 1) + ["other"]


def test_compare_reproduces_the_validation_scores_from_the_cache(root, search, output_copy, monkeypatch):
    entries = [INITIAL_ENTRY, search["lines"][-1]]
    process_starts = record_calls(monkeypatch, worker_process, "_start_processes")
    run_command(root / "other", ",".join(entries), output_copy, "--protocol", "short")
    expected = [f"{float(read_leaderboard(output_copy)[entry]['auc']):.4f}" for entry in entries]
    assert search["lines"][2].split()[:4] == ["Validation", "1", *expected]
    assert process_starts == []


def test_resumed_search_evaluates_only_the_missing_trials(root, search, output_copy, monkeypatch):
    [path] = output_copy.glob(f"trial-cache/*/{TRIAL_COUNT - 1}.json")
    path.unlink()
    evaluations = record_calls(monkeypatch, Comparison, "run_with_runner")
    run_tune(root, output_copy)
    assert len(evaluations) == 3  # the last trial, and the two final scores
    assert read_csv_rows(output_copy / "trials.csv") == read_csv_rows(root / "out/trials.csv")


def test_edited_ground_truth_starts_a_new_search(root, output_copy):
    path = root / "first/clip/groundtruth.txt"
    original_lines = path.read_text().splitlines()
    path.write_text("\n".join([original_lines[0], "1,1,5,5", *original_lines[2:]]))
    run_tune(root, output_copy, "--trials", 1)
    path.write_text("\n".join(original_lines))
    [row] = read_csv_rows(output_copy / "trials.csv")
    assert float(row["auc"]) < float(read_csv_rows(root / "out/trials.csv")[0]["auc"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--trials", 0], "trials must be"),
        (["--search", "shfit"], "did you mean 'shift'"),
        (["--tracker", "ivtt"], "did you mean 'ivt'"),
        (["--tracker", "."], "--tracker must be"),
        (["--validate", "first/clip"], "also in the training set"),
        (["--exclude", "clip"], "no clips"),
        (["--jobs", 0], "jobs must be"),
    ],
)
def test_invalid_argument_prints_one_error_line(root, tmp_path, capsys, monkeypatch, options, message):
    monkeypatch.chdir(root)
    assert run_tune(root, tmp_path, *options) == (1, [])
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_missing_optuna_gives_the_installation_command(root, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    run_tune(root, tmp_path)
    assert "pip install optuna" in capsys.readouterr().err
