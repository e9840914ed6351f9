import dataclasses
import shutil
from pathlib import Path

import pytest
from ablations import STUDIES
from benchmark_settings import Settings
from markdown_tables import Documentation, Table
from regenerate import regenerate_parts
from speed import measure_speed

from sabof_vot.leaderboard.tracker_specs import parse_tracker_specs

CHECKOUT = Path(__file__).parents[2]
TABLE_NAMES = ("accuracy", "failure-detection", "speed", "headline", "ablation-ivt")


@pytest.fixture
def settings(tmp_path, vot_dataset):
    (tmp_path / "docs" / "images").mkdir(parents=True)
    blocks = (f"Text.\n<!-- table: {name} -->\n<!-- end table -->\n" for name in TABLE_NAMES)
    (tmp_path / "README.md").write_text("".join(blocks))
    for dataset in ("val", "train"):
        shutil.copytree(vot_dataset, tmp_path / "data" / dataset)
    return Settings(Documentation(tmp_path), tmp_path / "data", tmp_path / "cache", ["ivt"], ["val", "train"])


def test_partial_table_replaces_only_its_cells(settings, tmp_path):
    documentation = settings.documentation
    documentation.write_table(
        Table("speed", [{"Tracker": "a", "x": "1", "y": "2"}, {"Tracker": "b", "x": "3"}])
    )
    documentation.write_table(Table("speed", [{"Tracker": "a", "y": "4"}, {"Tracker": "c"}], is_partial=True))
    rows = [list(row.values()) for row in documentation.read_rows("speed")]
    assert rows == [["a", "1", "4"], ["b", "3", ""], ["c", "", ""]]
    assert (tmp_path / "README.md").read_text().count("Text.\n") == len(TABLE_NAMES)


def test_headline_table_contains_accuracy_and_speed(settings):
    documentation = settings.documentation
    documentation.write_table(*measure_speed(settings, reference="ivt:particles=20"))
    regenerate_parts(["accuracy"], settings)
    (row,) = documentation.read_rows("headline")
    assert row["Tracker"] == "`ivt`"
    assert float(row["`val`"]) > 0.6
    assert row["Speed against CSRT"] == documentation.read_rows("speed")[0]["Speed against CSRT"]
    assert documentation.read_rows("failure-detection")[0]["Off target, `train`"] == "0.0%"
    assert (documentation.image_directory / "speed.png").is_file()


def test_ablation_reports_the_loss_of_a_worse_variant(settings, monkeypatch):
    variants = {"One particle": "ivt:particles=1"}
    study = {"tracker": "ivt", "datasets": ["train"], "protocol": "ope", "variants": variants}
    monkeypatch.setitem(STUDIES, "ivt", study)
    regenerate_parts(["ablations"], settings)
    _, variant_row = settings.documentation.read_rows("ablation-ivt")
    assert variant_row["Change (95% interval)"].startswith("-0.")


def test_failed_run_is_not_published(settings):
    next((settings.data_directory / "train").glob("*/color/*2.jpg")).write_bytes(b"corrupt")
    with pytest.raises(ValueError, match="ivt failed on"):
        regenerate_parts(["accuracy"], dataclasses.replace(settings, datasets=["train"]))
    assert settings.documentation.read_rows("accuracy") == []


@pytest.mark.parametrize("study", STUDIES)
def test_every_ablation_entry_is_valid(study):
    entries = [STUDIES[study]["tracker"], *STUDIES[study]["variants"].values()]
    assert len(parse_tracker_specs(entries)) == len(entries)


def test_each_table_is_published_once():
    names = Documentation(CHECKOUT).list_table_names()
    assert len(set(names)) == len(names) > 0
