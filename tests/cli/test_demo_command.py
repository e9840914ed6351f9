"""`sabof-vot demo`, on one short clip."""

import pytest

from sabof_vot.cli import demo_runner
from sabof_vot.cli.demo_runner import run_demo
from sabof_vot.cli.main import main
from sabof_vot.demo.scenes import Scene
from sabof_vot.storage.atomic import STAGING_PREFIX
from sabof_vot.vot.workspace import set_up_workspace

SHORT_SCENES = {"clip": Scene(length=14)}


def test_demo_scores_fusion_sabof_and_aif_and_keeps_an_edited_report(tmp_path, monkeypatch, capsys):
    set_up_workspace(tmp_path, scenes=SHORT_SCENES)
    report_path = tmp_path / "reports/demo/report.html"
    report_path.parent.mkdir(parents=True)
    report_path.write_text("annotated by the user")
    monkeypatch.setattr(demo_runner, "run_demo", lambda *arguments: run_demo(*arguments, SHORT_SCENES))

    assert main(["demo", str(tmp_path)]) == 0

    header, row = (line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("clip"))
    assert header[1:] == ["fusion", "sabof", "aif"]
    assert min(map(float, row[1::2])) > 0.5
    assert row[2::2] == ["(0)"] * 3
    assert "Fusion, SABoF, AIF" in report_path.read_text()
    assert report_path.with_name("report.html.bak1").read_text() == "annotated by the user"


def test_run_demo_raises_for_a_missing_result(tmp_path):
    set_up_workspace(tmp_path, scenes=SHORT_SCENES)
    (tmp_path / "sequences/clip/color/00000003.jpg").write_bytes(b"corrupt")
    with pytest.raises(ValueError, match="ivt has no result on clip"):
        run_demo(tmp_path, ["ivt"], print, SHORT_SCENES)


def test_run_demo_accepts_the_directory_of_an_interrupted_setup(tmp_path):
    staging_directory = tmp_path / "sequences" / f"{STAGING_PREFIX}x"
    staging_directory.mkdir(parents=True)
    (staging_directory / "list.txt").touch()

    def raise_interrupt(message):
        raise InterruptedError(message)

    with pytest.raises(InterruptedError, match="Setting up"):
        run_demo(tmp_path, ["ivt"], raise_interrupt, SHORT_SCENES)


@pytest.mark.parametrize("name", ["thesis.tex", "sequences/motion/groundtruth.txt"])
def test_demo_rejects_a_directory_with_other_files(name, tmp_path, capsys):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    assert main(["demo", str(tmp_path)]) == 1
    assert "contains other files" in capsys.readouterr().err
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
