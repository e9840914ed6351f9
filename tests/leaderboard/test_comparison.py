import shutil

import numpy as np
import pytest
from comparison_helpers import STUBS, create_boxes, run_comparison, write_clip, write_dataset, write_lines
from PIL import Image

import sabof_vot
from sabof_vot.clips.frames import read_frame
from sabof_vot.leaderboard import tracking_loop
from sabof_vot.leaderboard.factories import PresetFactory
from sabof_vot.storage import fingerprint, tracker_fingerprint


def test_preset_receives_its_options_and_seed(tmp_path, otb_dataset):
    label = "ivt:seed=3:particles=50"
    comparison = run_comparison([label], otb_dataset, tmp_path, seeds=2)
    clip = comparison.clips[0]
    tracker = sabof_vot.create("ivt", seed=4, particles=50)
    tracker.init(read_frame(clip.frames[0]), clip.boxes[0])
    expected = [tracker.update(read_frame(path)) for path in clip.frames[1:]]
    [(_, trajectory)] = comparison.trajectories(label, clip, repetition=1)
    np.testing.assert_allclose(trajectory.boxes[1:], [e.box for e in expected], atol=1e-3)
    np.testing.assert_allclose(trajectory.confidence[1:], [e.confidence for e in expected], atol=1e-5)
    assert trajectory.lost[1:].tolist() == [e.lost for e in expected]


@pytest.fixture(scope="module")
def stub_standings(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stubs")
    names = ["DriftTracker", "JitterTracker", "CustomLoopTracker", "PreconditionCheckingTracker"]
    trackers = [f"{STUBS}:{name}" for name in names] + ["got10k.trackers:IdentityTracker"]
    return run_comparison(trackers, write_dataset(directory / "data"), directory / "cache", seeds=3).standings


def test_only_nondeterministic_classes_are_repeated(stub_standings):
    assert [len(stub_standings[name].by_seed) for name in ("DriftTracker", "JitterTracker")] == [1, 3]
    assert stub_standings["JitterTracker"].spread("overlap") > 0


def test_class_gets_decoded_frames_on_one_thread_and_may_print(stub_standings):
    assert stub_standings["PreconditionCheckingTracker"].failures == {}


def test_overridden_track_method_supplies_boxes_and_times(stub_standings):
    result = stub_standings["CustomLoopTracker"]
    assert result.overall.fps == 4
    assert result.compute_auc_difference(stub_standings["DriftTracker"]) == (0, 0, 0)


def test_inherited_track_method_is_replaced_by_the_timed_loop(stub_standings):
    assert not np.isnan(stub_standings["IdentityTracker"].overall.seconds)
    assert not np.isnan(stub_standings["IdentityTracker"].overall.cpu_seconds)


def test_class_receives_contrast_stretched_16_bit_frames(tmp_path):
    write_clip(tmp_path / "clip")
    for path in (tmp_path / "clip/img").iterdir():
        Image.fromarray(np.asarray(read_frame(path))[..., 0].astype(np.uint16) + 7680).save(path)
    comparison = run_comparison([f"{STUBS}:BrightestColumnTracker"], tmp_path / "clip", tmp_path / "cache")
    assert comparison.standings["BrightestColumnTracker"].overall.overlap == pytest.approx(1)


@pytest.mark.parametrize(("protocol", "run_count"), [("tre", 20), ("sre", 12)])
def test_robustness_protocols_run_each_initialization_to_the_last_frame(tmp_path, protocol, run_count):
    write_clip(tmp_path / "clip", 40)
    write_lines(tmp_path / "clip/groundtruth.txt", [f"{10 + index / 10},8,22,18" for index in range(40)])
    trackers = [f"{STUBS}:DriftTracker"]
    comparison = run_comparison(trackers, tmp_path / "clip", tmp_path / "cache", protocol=protocol)
    runs = list(comparison.trajectories("DriftTracker", comparison.clips[0]))
    assert len({(start.frame, start.box) for start, _ in runs}) == run_count
    for start, trajectory in runs:
        np.testing.assert_allclose(trajectory.boxes, [start.box] * (40 - start.frame))


def test_cached_runs_are_reused_until_an_input_changes(tmp_path, monkeypatch):
    dataset, log_path = write_dataset(tmp_path / "data"), tmp_path / "log"

    def count_executed_runs(**options):
        log_path.write_text("")
        run_comparison([f"{STUBS}:LoggingTracker:log={log_path}"], dataset, tmp_path / "cache", **options)
        return len(log_path.read_text().split())

    assert count_executed_runs() == 2
    assert count_executed_runs() == 0
    assert count_executed_runs(fresh=True) == 2
    shutil.copy(dataset / "long/img/0001.png", dataset / "long/img/0002.png")
    write_lines(dataset / "short/groundtruth.txt", ["5,8,12,10"] * 5)
    assert count_executed_runs() == 2
    newest_path = max((tmp_path / "cache").iterdir(), key=lambda path: path.stat().st_mtime_ns)
    newest_path.write_bytes(newest_path.read_bytes()[:200])
    assert count_executed_runs() == 1
    monkeypatch.setenv("STUB_STEP", "2")  # only the constructor reads it
    assert count_executed_runs() == 2


def test_editing_a_module_that_a_class_imports_invalidates_its_runs(tmp_path):
    write_clip(tmp_path / "clip")
    source_lines = [
        "class EditedTracker:",
        "    def init(self, image, box): self.box = box",
        "    def update(self, image):",
        "        from edited_settings import OFFSET",
        "        return self.box + OFFSET",
    ]
    entry = f"{write_lines(tmp_path / 'edited.py', source_lines)}:EditedTracker"
    last_boxes = []
    for offset in (0, 500):
        write_lines(tmp_path / "edited_settings.py", [f"OFFSET = {offset}"])
        comparison = run_comparison([entry], tmp_path / "clip", tmp_path / "cache")
        [(_, trajectory)] = comparison.trajectories("EditedTracker", comparison.clips[0])
        last_boxes.append(trajectory.boxes[-1])
    np.testing.assert_array_equal(last_boxes, [create_boxes(1)[0], create_boxes(1)[0] + 500])


def test_preset_fingerprint_covers_its_own_code_and_no_other_tracker_or_report(monkeypatch):
    # Without its cache, and with `sorted` as the digest, the code fingerprint lists the covered modules.
    uncached_function = tracker_fingerprint._compute_package_code_fingerprint.__wrapped__
    monkeypatch.setattr(tracker_fingerprint, "_compute_package_code_fingerprint", uncached_function)
    monkeypatch.setattr(fingerprint, "_compute_dependency_digest", sorted)
    monkeypatch.setattr(tracker_fingerprint, "compute_digest", lambda *parts: parts[-1])
    modules = PresetFactory("ivt", {}).compute_fingerprint()
    ivt_module = type(sabof_vot.create("ivt")).__module__
    assert {ivt_module, tracking_loop.__name__, read_frame.__module__} <= set(modules)
    assert [name for name in modules if "fusion" in name or "report" in name or "scores" in name] == []


def test_tracking_loop_adds_no_preset_to_the_fingerprint_of_a_class():
    modules = fingerprint.find_dependencies([tracking_loop.__name__])
    assert [name for name in modules if name.endswith((".registry", ".fusion", ".ivt"))] == []
