import re
import urllib.parse
from pathlib import Path

import pytest
from comparison_helpers import read_csv_rows, run_command, write_clip, write_lines, write_results

from sabof_vot.leaderboard.report.summary import assign_dataset_names

pytestmark = pytest.mark.usefixtures("skip_plots")


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    """An OTB and a GOT-10k dataset with a clip of one name, and results of `exact` and, on OTB, `shifted`."""
    monkeypatch.chdir(tmp_path)
    boxes = write_clip(Path("my OTB#1/cat"), 5, "groundtruth_rect.txt")
    write_results(Path("results/otb/exact/cat.txt"), boxes)
    write_results(Path("results/otb/shifted/cat.txt"), boxes, 4)
    for name in ("cat", "dog"):
        write_results(Path(f"results/got/exact/{name}.txt"), write_clip(Path("val", name), 8))
        write_lines(Path("val", name, "meta_info.ini"), ["[METAINFO]"])
    return [Path("my OTB#1"), Path("val")]


ENTRIES = (
    "results/otb/shifted:dataset=my OTB#1,results/otb/exact:dataset=my OTB#1,results/got/exact:dataset=val"
)


def test_one_table_has_a_column_group_for_each_dataset(datasets, capsys):
    assert run_command(datasets, ENTRIES, "out") == 0
    assert [re.split(r"\s{2,}", line.strip()) for line in capsys.readouterr().out.splitlines()[:4]] == [
        ["my OTB#1", "val (GOT-10k)"],
        ["Tracker", "AUC", "Precision", "AO", "SR0.5", "SR0.75"],
        ["exact", "0.952", "1.000", "1.000", "1.000", "1.000"],
        ["shifted", "0.571", "1.000", "-", "-", "-"],
    ]
    assert (
        r"\multicolumn{2}{c}{my OTB\#1} & \multicolumn{3}{c}{val" in Path("out/leaderboard.tex").read_text()
    )
    rows = [(row["dataset"], row["tracker"]) for row in read_csv_rows(Path("out/leaderboard.csv"))]
    assert rows == [("my OTB#1", "exact"), ("my OTB#1", "shifted"), ("val", "exact")]
    links = re.findall(r'<a href="(.*?)"', Path("out/index.html").read_text("utf-8"))
    assert [Path("out", urllib.parse.unquote(link)).is_file() for link in links] == [True, True]


def test_exclude_accepts_a_clip_that_only_one_dataset_has(datasets):
    assert run_command(datasets, ENTRIES, "out", "--exclude", "dog") == 0
    assert {row["clip"] for row in read_csv_rows(Path("out/clips.csv"))} == {"cat"}


@pytest.mark.parametrize(
    ("extra_datasets", "entries", "options", "message"),
    [
        ([], "results/otb/exact:dataset=otb", [], "choose from my OTB#1, val"),
        ([], ENTRIES, ["--clips", "dog"], "no clips of my OTB#1 are selected"),
        (["./val/"], ENTRIES, [], "is given twice"),
    ],
)
def test_invalid_selection_prints_one_error_line(datasets, capsys, extra_datasets, entries, options, message):
    assert run_command([*datasets, *extra_datasets], entries, "out", *options) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_dataset_names_include_parents_only_to_be_unique():
    roots = [Path("a/GOT/val"), Path("a/DAVIS/val"), Path("a/OTB")]
    assert assign_dataset_names(roots) == ["GOT/val", "DAVIS/val", "OTB"]
