import pickle
import random
import sys

import numpy as np
import pytest
import user_trackers

import sabof_vot
from sabof_vot.cli.main import main
from sabof_vot.demo.scenes import Scene
from sabof_vot.got10k import NamedTracker

FRAME, BOX = np.zeros((40, 60), np.uint8), (4.1, 8.7, 12.3, 2.0)


@pytest.fixture(autouse=True)
def restore_module_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


def run_tracker(tracker):
    tracker.init(FRAME, BOX)
    return [tracker.update(FRAME) for _ in range(3)]


@pytest.mark.parametrize(
    ("entry", "expected_step"),
    [
        ("user_trackers:StepTracker", 1),
        ("user_trackers:DerivedTracker:step=2", 2),
        (f"{user_trackers.__file__}:LARGE_STEP", 5),
        ("user_trackers.py:StepTracker", 1),
        ("large-step", 5),
        ("large-step : step = 3", 3),
    ],
)
def test_create_resolves_a_subclass_or_preset(installed_plugin, entry, expected_step):
    assert run_tracker(sabof_vot.create(entry))[0].box.x == pytest.approx(BOX[0] + expected_step)


def test_constructor_annotation_selects_the_config_class():
    assert type(sabof_vot.create("user_trackers:AnnotatedTracker").config) is sabof_vot.Config


def test_plugin_cannot_replace_a_preset(installed_plugin):
    assert not isinstance(sabof_vot.create("ivt"), user_trackers.StepTracker)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("large-stop", "did you mean 'large-step'"),
        ("broken", "cannot import missing_module:Tracker: ModuleNotFoundError"),
        ("missing.py:Tracker", "no file missing.py"),
        ("user_trackers:Missing", "no attribute 'Missing'"),
        ("user_trackers:np", "expected a tracker's class"),
        ("user_trackers:StepConfig", "needs the methods init and update"),
        ("user_trackers:Tracker", "must implement _initialize_models and _track"),
        ("user_trackers:StepTracker:step=11", "step must be a number from 0 to 10"),
        ("user_trackers:RandomWalk:scales=2", "did you mean 'scale'"),
        ("user_trackers:Constant", "missing a required argument: 'result'"),
        ("ivt:particles", "options follow a name"),
        (user_trackers.StepTracker, "name must be text"),
    ],
)
def test_create_rejects_an_invalid_entry(installed_plugin, entry, message):
    with pytest.raises(ValueError, match=message):
        sabof_vot.create(entry)


def test_file_with_the_name_of_an_imported_module_is_rejected(tmp_path):
    (tmp_path / "user_trackers.py").write_text("class StepTracker: pass\n")
    with pytest.raises(ValueError, match="another module is already imported"):
        sabof_vot.create(f"{tmp_path}/user_trackers.py:StepTracker")


def test_got10k_tracker_gets_the_exact_initial_box():
    adapter = sabof_vot.create("user_trackers:Constant", result=BOX)
    assert run_tracker(adapter)[0] == sabof_vot.Estimate(BOX, 1, lost=False)
    assert tuple(adapter.tracker.initial_box) == BOX


@pytest.mark.parametrize("result", [None, [np.nan] * 4, [0, 0, 0, 0]])
def test_got10k_tracker_without_a_box_is_lost_at_its_previous_box(result):
    estimates = run_tracker(sabof_vot.create("user_trackers:Constant", result=result))
    assert estimates[-1] == sabof_vot.Estimate(BOX, 0, lost=True, absent=True)


def test_got10k_tracker_that_returns_a_polygon_raises():
    with pytest.raises(ValueError, match="must return x, y, w, h"):
        run_tracker(sabof_vot.create("user_trackers:Constant", result=[1] * 8))


def test_got10k_tracker_is_reproducible_after_a_second_init_and_pickling():
    adapter = sabof_vot.create("user_trackers:RandomWalk")
    expected = run_tracker(adapter)
    assert run_tracker(adapter) == expected
    assert pickle.loads(pickle.dumps(adapter)).update(FRAME) == adapter.update(FRAME)


def test_got10k_tracker_leaves_the_global_generators_unchanged():
    expected = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    run_tracker(sabof_vot.create("user_trackers:RandomWalk"))
    assert pickle.dumps((random.getstate(), np.random.get_state())) == expected  # noqa: NPY002


def test_list_prints_plugins_without_importing_them(installed_plugin, capsys):
    assert main(["list"]) == 0
    assert "missing_module:Tracker" in capsys.readouterr().out


def test_list_prints_the_constructor_options_of_a_got10k_tracker(installed_plugin, capsys):
    main(["list", "random-walk"])
    assert "scale=1.0" in capsys.readouterr().out


def test_track_command_runs_a_got10k_tracker(tmp_path):
    clip_directory = Scene(length=3, frame_size=(96, 72), target_size=(20, 22)).write(tmp_path / "clip")
    arguments = [clip_directory / "color", "--box", "4,8,12,10", "--out", tmp_path / "boxes.csv"]
    main(["track", *map(str, arguments), "--tracker", "user_trackers:RandomWalk:scale=0"])
    assert np.genfromtxt(tmp_path / "boxes.csv", delimiter=",", names=True)["x"].tolist() == [4, 4, 4]


def test_named_tracker_name_changes_with_an_imported_module_or_a_weights_file(tmp_path):
    (tmp_path / "edited_helper.py").touch()
    (tmp_path / "weights.bin").touch()
    (tmp_path / "edited_walk.py").write_text(
        "import edited_helper, user_trackers\nclass Walk(user_trackers.RandomWalk): pass\n"
    )
    entry = f"{tmp_path}/edited_walk.py:Walk:weights_path={tmp_path}/weights.bin"
    names = [NamedTracker(entry).name, NamedTracker(entry).name]
    for file_name in ("edited_helper.py", "weights.bin"):
        (tmp_path / file_name).write_text("# edited\n")
        names.append(NamedTracker(entry).name)
    assert [names.index(name) for name in names] == [0, 0, 2, 3]
    assert "/" not in names[0]
