import pytest
from comparison_helpers import run_comparison, write_clip, write_results


@pytest.fixture
def standings(tmp_path):
    """`exact` has both clips, and `<b>partial` lacks the clip `second`."""
    for name in ("first", "second"):
        boxes = write_clip(tmp_path / "data" / name)
        write_results(tmp_path / f"exact/{name}.txt", boxes)
    write_results(tmp_path / "<b>partial/first.txt", boxes)
    return run_comparison(
        [tmp_path / "<b>partial", tmp_path / "exact"], tmp_path / "data", tmp_path / "cache"
    ).standings


def test_repr_is_the_leaderboard(standings):
    assert [line.split()[:2] for line in repr(standings).splitlines()[1:3]] == [
        ["exact", "0.952"],
        ["<b>partial", "0.476"],
    ]


def test_notebook_html_escapes_labels_and_names_failures(standings):
    assert "<b>" not in standings._repr_html_()
    assert "<th>exact</th><td>0.952</td>" in standings._repr_html_()
    assert "partial failed on second" in standings._repr_html_()


def test_to_dataframe_is_indexed_by_tracker_or_by_tracker_and_clip(standings):
    assert standings.to_dataframe()["overlap"].to_dict() == pytest.approx({"exact": 1, "<b>partial": 0.5})
    assert standings.to_dataframe(by_clip=True).loc[("<b>partial", "second"), "failed"] == 1
