from pathlib import Path

from sabof_vot.leaderboard.factories import PresetFactory, UserFactory
from sabof_vot.leaderboard.tracker_specs import TrackerSpec, parse_tracker_specs
from sabof_vot.trackers.references import ObjectReference


def test_parse_tracker_specs_separates_the_label_from_the_options():
    specs = parse_tracker_specs(["ivt:seed=2", "ivt: label = small :seed=3"])
    assert specs == [
        TrackerSpec("ivt:seed=2", PresetFactory("ivt", {"seed": 2})),
        TrackerSpec("small", PresetFactory("ivt", {"seed": 3})),
    ]


def test_parse_tracker_specs_accepts_dotted_options_without_importing_the_class():
    [spec] = parse_tracker_specs(["not.importable:Outer.Inner:filter.label_sigma=0.1:a.b.c=x"])
    options = {"filter.label_sigma": 0.1, "a.b.c": "x"}
    assert spec.source == UserFactory(
        ObjectReference("not.importable", "Outer.Inner", str(Path.cwd())), options
    )


def test_parse_tracker_specs_passes_a_dotted_option_to_the_preset():
    [spec] = parse_tracker_specs(["ivt:confidence.lost_below=0.1:seed=2"])
    assert spec.source.create_tracker().config.confidence.lost_below == 0.1
