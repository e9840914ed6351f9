"""Running `compare` again replaces its own unmodified files and preserves all others."""

import errno
import shutil
from pathlib import Path

import pytest
from comparison_helpers import (
    STUBS,
    read_csv_rows,
    read_files,
    run_command,
    write_dataset,
    write_lines,
)

from sabof_vot.leaderboard.report import writer

# Written by version 0.1.0, which had no manifest. Its page and plots are omitted for their size.
RELEASED_DIRECTORY = Path(__file__).with_name("fixtures") / "released"
TRACKERS = f"{STUBS}:JitterTracker:label=jitter,{STUBS}:FaultyTracker:fault=exception:label=faulty"


pytestmark = pytest.mark.usefixtures("skip_plots")


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def first_output(tmp_path_factory, dataset):
    directory = tmp_path_factory.mktemp("first")
    run_command(dataset, TRACKERS, directory, "--seeds", 2)
    return directory


@pytest.fixture
def output(tmp_path, first_output):
    return shutil.copytree(first_output, tmp_path / "out")


def list_names(directory, pattern="*"):
    return sorted(path.name for path in directory.glob(pattern))


def test_rerun_keeps_copies_and_notes_in_place(dataset, output):
    for name in ("jitter@paper", "jitter@2024"):
        shutil.copytree(output / "results/ope/jitter", output / "results/ope" / name)
    for name in ("notes.txt", "results/ope/jitter/notes.txt", "failures/a.txt", "failures/faulty/mine.log"):
        write_lines(output / name, ["my note"])
    expected = {
        name: content
        for name, content in read_files(output).items()
        if content == b"my note\n" or "@paper" in str(name) or "@2024" in str(name)
    }
    run_command(dataset, f"{TRACKERS},{output}/results/ope/jitter@2024", output, "--clips", "short")
    assert expected.items() <= read_files(output).items()


def test_rerun_with_fewer_clips_and_seeds_removes_the_obsolete_files(dataset, output):
    assert run_command(dataset, TRACKERS, output, "--exclude", "long") == 0
    assert list_names(output / "results/ope") == ["faulty", "jitter"]
    assert list_names(output / "results/ope/jitter", "**/*.txt") == ["short.txt", "short_time.txt"]
    assert not (output / "failures").exists()


def test_rerun_backs_up_edited_files_and_excludes_them_from_the_results(dataset, output):
    names = ["leaderboard.csv", "results/ope/jitter/long.txt", "results/ope/jitter/short.txt"]
    for name in names:
        write_lines(output / name, [f"edited {name}"])
    run_command(dataset, TRACKERS, output, "--clips", "short")
    assert [(output / f"{name}.bak1").read_text() for name in names] == [f"edited {name}\n" for name in names]
    assert list_names(output / "results/ope/jitter", "*.txt") == ["short.txt"]


def test_rerun_keeps_the_results_of_trackers_that_are_not_listed(dataset, output):
    expected = read_files(output / "results/ope/faulty")
    run_command(dataset, TRACKERS.split(",")[0], output)
    assert read_files(output / "results/ope/faulty") == expected


def test_full_disk_leaves_the_previous_files_intact(dataset, output, monkeypatch, capsys):
    def write_partial_page(path, *_):
        path.write_text("<html>")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, "write_page", write_partial_page)
    expected = read_files(output)
    assert run_command(dataset, TRACKERS, output, "--clips", "short") == 1
    assert "No space left" in capsys.readouterr().err
    assert read_files(output) == expected


def test_rerun_without_the_trajectory_cache_needs_no_backup(dataset, output):
    shutil.rmtree(output / "trajectory-cache")
    assert run_command(dataset, TRACKERS, output, "--clips", "short") == 0
    assert list_names(output, "**/*.bak*") == []


@pytest.mark.parametrize(
    ("output_name", "imported_name", "message"),
    [
        ("data", "", "contains the clips"),
        ("data/long/img", "", "contains the clip 'long'"),
        ("out/index.html", "", "cannot write"),
        ("out", "results/ope/jitter", "would overwrite"),
        ("out", "results/ope/jitter@2", "would overwrite"),
        ("out", "failures/faulty", "would overwrite"),
        ("out/results/ope/faulty", "results/ope/faulty", "would overwrite"),
    ],
)
def test_output_directory_that_overlaps_an_input_is_rejected(
    tmp_path, output, capsys, output_name, imported_name, message
):
    dataset = write_dataset(tmp_path / "data")
    trackers = "ivt:label=jitter" + (f",{output / imported_name}:label=imported" if imported_name else "")
    expected = read_files(tmp_path)
    assert run_command(dataset, trackers, tmp_path / output_name) == 1
    assert message in capsys.readouterr().err
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("csv_name", ["leaderboard.csv", "clips.csv"])
def test_results_of_the_released_version_get_their_original_scores(tmp_path, csv_name):
    run_command(RELEASED_DIRECTORY / "data", RELEASED_DIRECTORY / "out/results/ope/ivt", tmp_path)
    rows = read_csv_rows(tmp_path / csv_name)
    expected_rows = [r for r in read_csv_rows(RELEASED_DIRECTORY / "out" / csv_name) if r["tracker"] == "ivt"]
    for row, expected in zip(rows, expected_rows, strict=True):
        assert list(row)[: len(expected)] == list(expected)
        assert float(row["fps"]) == pytest.approx(float(expected["fps"]), rel=1e-4)
        names = [name for name in expected if "fps" not in name and "lead" not in name]
        assert [row[name] for name in names] == [expected[name] for name in names]


def test_rerun_into_a_directory_of_the_released_version_backs_up_whole_directories(tmp_path, caplog):
    output = shutil.copytree(RELEASED_DIRECTORY / "out", tmp_path / "out")
    previous_files = read_files(output)
    trackers = f"ivt,{STUBS}:DriftTracker:label=crash"
    assert run_command(RELEASED_DIRECTORY / "data", trackers, output, "--clips", "short") == 0
    assert set(previous_files.values()) <= set(read_files(output).values())
    assert read_files(output / "results/ope/ivt.bak1") == read_files(
        RELEASED_DIRECTORY / "out/results/ope/ivt"
    )
    assert list_names(output / "results/ope/ivt", "*.txt") == ["short.txt"]
    backup_names = ["clips.csv.bak1", "crash.bak1", "crash.bak1", "ivt.bak1", "leaderboard.csv.bak1"]
    assert list_names(output, "**/*.bak*") == backup_names
    assert len(caplog.records) == len(backup_names)
    run_command(RELEASED_DIRECTORY / "data", trackers, output)
    assert list_names(output, "**/*.bak*") == backup_names
