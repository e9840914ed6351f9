import pytest
from comparison_helpers import (
    PERFECT_AUC,
    read_csv_rows,
    run_command,
    write_clip,
    write_lines,
    write_results,
)


@pytest.fixture
def dataset(tmp_path):
    """Two clips of six frames. The boxes in `results` miss the first clip's last two frames."""
    for name, x_offsets in (("first", [0, 0, 0, 0, 20, 20]), ("second", 0)):
        write_results(tmp_path / f"results/{name}.txt", write_clip(tmp_path / "data" / name, 6), x_offsets)
        write_lines(tmp_path / f"data/{name}/motion.tag", [0, 0, 0, 1, 1, 0])
    write_lines(tmp_path / "data/first/occlusion.tag", [0, 0, 0, 0, 1, 1])
    write_lines(tmp_path / "data/first/<b>&$_.label", [1] * 6)
    write_lines(tmp_path / "data/second/initial.tag", [1])
    return tmp_path / "data"


def test_attribute_is_scored_on_its_frames_with_equal_weights_for_clips(dataset, tmp_path):
    run_command(dataset, tmp_path / "results", tmp_path / "out")
    rows = read_csv_rows(tmp_path / "out/attributes.csv")
    assert {row["attribute"]: (int(row["clips"]), float(row["auc"]) / PERFECT_AUC) for row in rows} == {
        "<b>&$_": (1, pytest.approx(4 / 6)),
        "motion": (2, pytest.approx(0.75)),
        "occlusion": (1, 0),
    }
    assert (tmp_path / "out/plots/attributes.pdf").is_file()
    assert "&lt;b&gt;&amp;$_ (1)" in (tmp_path / "out/index.html").read_text("utf-8")
    assert "motion (2) & occlusion (1)" in (tmp_path / "out/attributes.tex").read_text("utf-8")


def test_malformed_tag_gives_a_warning_and_removes_the_previous_tables(dataset, tmp_path, capsys, skip_plots):
    run_command(dataset, tmp_path / "results", tmp_path / "out")
    write_lines(dataset / "second/motion.tag", ["yes"])
    assert run_command(dataset, tmp_path / "results", tmp_path / "out") == 0
    assert "motion.tag, line 1" in capsys.readouterr().err
    assert list(tmp_path.glob("out/attributes.*")) == []
