"""The adapters in got10k's real experiments."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import cv2
import got10k.datasets
import got10k.experiments
import got10k.trackers
import numpy as np
import pytest
from PIL import ExifTags, Image
from video_samples import FRAMES, SCENE, compute_mean_difference, convert_to_thermal

import sabof_vot
from sabof_vot.clips.frames import read_frame
from sabof_vot.demo.scenes import Scene
from sabof_vot.got10k import TrackerIVT
from sabof_vot.got10k.experiments import ExperimentOTB, ExperimentVOT

FRAME_COUNT = 12  # VOT's accuracy ignores the first 10 frames


class RecordingTracker(got10k.trackers.Tracker):
    """Another package's tracker, which stores its input images and never moves the box."""

    def __init__(self):
        super().__init__("recording", is_deterministic=True)
        self.images = []

    def init(self, image, box):
        self.box = box
        self.images.append(image)

    def update(self, image):
        self.images.append(image)
        return self.box


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # got10k writes to ./results and ./reports


@pytest.fixture
def stock_otb_experiment(monkeypatch):
    monkeypatch.setattr(got10k.datasets.OTB, "_download", lambda *_: None)
    return got10k.experiments.ExperimentOTB


@pytest.fixture(params=["exif", "gray16", "rgb48"])
def nonstandard_format_clip(request, tmp_path):
    """A clip that got10k decodes incorrectly: its frame paths, and their 8-bit equivalents."""
    directory = tmp_path / "data" / "Crossing"
    (directory / "img").mkdir(parents=True)
    np.savetxt(directory / "groundtruth_rect.txt", SCENE.boxes[:FRAME_COUNT], "%.2f", ",")
    frames = [frame[..., [1, 1, 1]] if request.param == "gray16" else frame for frame in FRAMES[:FRAME_COUNT]]
    paths = [directory / "img" / f"{index + 1:04d}.jpg" for index in range(FRAME_COUNT)]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for path, frame in zip(paths, frames, strict=True):
        if request.param == "exif":
            Image.fromarray(np.rot90(frame)).save(path, exif=exif, quality=98, subsampling=0)
        else:  # got10k's loader lists only .jpg names
            pixels = convert_to_thermal(frame[..., 0] if request.param == "gray16" else frame[..., ::-1])
            cv2.imencode(".png", pixels)[1].tofile(path)
    return paths, frames


def track_with_api(frame_paths):
    tracker, box = sabof_vot.create("ivt"), SCENE.boxes[0].round(2)
    tracker.init(read_frame(frame_paths[0]), box)
    return [tracker.update(read_frame(path)).box for path in frame_paths[1:]]


def test_trackers_read_the_same_pixels_as_read_frame_in_every_experiment(
    nonstandard_format_clip, stock_otb_experiment
):
    expected_boxes, tracker = track_with_api(nonstandard_format_clip[0]), TrackerIVT()
    np.testing.assert_allclose(expected_boxes, SCENE.boxes[1:FRAME_COUNT], atol=4)
    stock_otb_experiment("data").run(tracker)
    ExperimentOTB("data").run(tracker)
    for read_image in (True, False):
        version = str(read_image)  # selects a separate result directory
        ExperimentVOT("data", version, read_image, ("supervised", "unsupervised")).run(tracker)
    result_paths = [path for path in Path("results").rglob("Crossing*.txt") if "time" not in path.name]
    assert len(result_paths) == 6
    for path in result_paths:
        np.testing.assert_allclose(np.loadtxt(path, delimiter=",", skiprows=1), expected_boxes, atol=0.001)


def test_trackers_decode_the_result_of_image_open_as_read_frame_does(nonstandard_format_clip):
    frame_paths, tracker = nonstandard_format_clip[0], TrackerIVT()
    tracker.init(Image.open(frame_paths[0]), SCENE.boxes[0].round(2))
    boxes = [tracker.update(Image.open(path)) for path in frame_paths[1:]]
    np.testing.assert_array_equal(boxes, track_with_api(frame_paths))


@pytest.mark.parametrize("experiment_class", [ExperimentOTB, ExperimentVOT])
def test_experiments_pass_oriented_8_bit_images_to_an_external_tracker(
    nonstandard_format_clip, experiment_class
):
    tracker, expected_frames = RecordingTracker(), nonstandard_format_clip[1]
    experiment_class("data").run(tracker)
    assert {image.mode for image in tracker.images} == {"RGB"}
    assert compute_mean_difference(tracker.images[:FRAME_COUNT], expected_frames) < 3


def test_experiment_otb_calls_the_overridden_track_method_of_an_external_tracker(otb_dataset):
    class OracleTracker(RecordingTracker):
        def track(self, img_files, box, visualize=False):
            boxes = np.loadtxt(Path(img_files[0]).parents[1] / "groundtruth_rect.txt", delimiter=",")
            return boxes, np.ones(len(boxes))

    experiment = ExperimentOTB(otb_dataset)
    experiment.run(OracleTracker())
    assert experiment.report(["recording"])["recording"]["overall"]["success_score"] > 0.95


def test_version_selects_official_clips_and_logs_the_differences(otb_dataset, tmp_path, caplog):
    for name in ("Crossing", "Jogging-1", "Unofficial"):
        shutil.copytree(otb_dataset / "walk", tmp_path / "otb" / name)
    assert ExperimentOTB("otb", 2015).dataset.seq_names == ["Crossing", "Jogging-1"]
    assert caplog.messages[0] == "left out Unofficial (not in OTB 2015)"
    assert caplog.messages[1].startswith("left out Basketball, Biker, ")
    assert ExperimentOTB("otb").dataset.seq_names == ["Crossing", "Jogging-1", "Unofficial"]
    assert ExperimentOTB("otb", 2015, clips=["Cross*"]).dataset.seq_names == ["Crossing"]
    with pytest.raises(ValueError, match="not in OTB 2015: Unofficial"):
        ExperimentOTB("otb", 2015, clips=["*"])


def test_experiment_otb_rejects_an_unknown_version(otb_dataset):
    with pytest.raises(ValueError, match="version must be"):
        ExperimentOTB(otb_dataset, 100)


def test_experiment_otb_loads_tiger1_as_got10k_does(tmp_path):
    (tmp_path / "otb/Tiger1/img").mkdir(parents=True)
    for number in range(1, 355):
        (tmp_path / f"otb/Tiger1/img/{number:04d}.jpg").touch()
    np.savetxt("otb/Tiger1/groundtruth_rect.txt", np.arange(1, 354 * 4 + 1).reshape(-1, 4), "%d", ",")
    expected_item = got10k.datasets.OTB(str(tmp_path / "otb"), download=False)["Tiger1"]
    np.testing.assert_equal(ExperimentOTB("otb").dataset["Tiger1"], expected_item)


def test_experiment_otb_scores_like_the_stock_experiment(stock_otb_experiment, otb_dataset, tmp_path):
    shutil.copytree(otb_dataset / "walk", tmp_path / "otb/Crossing")
    shutil.copytree(otb_dataset / "grow", tmp_path / "otb/Unofficial")
    tracker, scores = TrackerIVT(), []
    for experiment in (stock_otb_experiment("otb"), ExperimentOTB("otb", 2015)):
        experiment.run(tracker)
        scores.append(experiment.report([tracker.name])[tracker.name]["overall"]["success_score"])
    assert scores[0] == scores[1]
    assert scores[0] > 0.6


def test_tracker_runs_in_the_stock_got10k_experiment(got10k_dataset):
    tracker, experiment = TrackerIVT(), got10k.experiments.ExperimentGOT10k(str(got10k_dataset))
    experiment.run(tracker)
    assert experiment.report([tracker.name])[tracker.name]["overall"]["ao"] > 0.6


def test_run_replaces_an_incomplete_result(tmp_path):
    Scene(length=5).write(tmp_path / "data/clip")
    tracker, experiment = TrackerIVT(), ExperimentOTB("data")
    experiment.run(tracker)
    result_path = Path(experiment.result_dir, tracker.name, "clip.txt")
    expected_text = result_path.read_text()
    result_path.write_text(expected_text[:-5])
    result_path.with_name("clip.txt.unfinished").touch()
    experiment.run(tracker)
    assert result_path.read_text() == expected_text


@pytest.mark.parametrize("name", ["color/00000002.jpg", "groundtruth.txt"])
def test_result_directory_changes_with_a_frame_or_an_annotation(tmp_path, name):
    path = Scene(length=2).write(tmp_path / "data/clip") / name
    previous_directory = ExperimentOTB("data").result_dir
    assert ExperimentOTB("data").result_dir == previous_directory
    path.write_bytes(path.read_bytes().replace(b"4", b"5"))  # the file's size stays the same
    assert ExperimentOTB("data").result_dir != previous_directory


@pytest.mark.parametrize("read_image", [True, False])
def test_experiment_vot_handles_failures_absence_and_polygons(read_image, tmp_path):
    scene = Scene(length=45, absence="out-of-view", absent_frames=range(16, 20))
    directory = scene.write(tmp_path / "vot/clip")
    x, y, w, h = scene.boxes.T
    np.savetxt(directory / "groundtruth.txt", np.c_[x, y, x + w, y, x + w, y + h, x, y + h], "%.2f", ",")
    tracker, experiment = TrackerIVT(), ExperimentVOT("vot", read_image=read_image)
    experiment.run(tracker)
    scores = experiment.report([tracker.name])[tracker.name]
    assert scores["accuracy"] > 0.5
    assert scores["robustness"] >= 1
    assert experiment.dataset["clip"][1].shape == (45, 8)
    result_paths = Path(experiment.result_dir).glob("*/*/clip/clip_001.txt")
    assert [len(path.read_text().split()) for path in result_paths] == [45] * 3
    assert hasattr(np, "NaN") == (np.__version__ < "2")


def test_tracker_runs_on_real_clips_in_the_stock_experiments(stock_otb_experiment, shared_data):
    tracker = TrackerIVT()
    for experiment, metric in [
        (stock_otb_experiment(str(shared_data / "native/otb")), "success_score"),
        (got10k.experiments.ExperimentGOT10k(str(shared_data / "native/got10k")), "ao"),
    ]:
        experiment.run(tracker)
        assert experiment.report([tracker.name])[tracker.name]["overall"][metric] > 0.1


def test_example_script_reports_both_trackers(otb_dataset, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["example", str(otb_dataset)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/got10k_experiment.py"))
    (report_path,) = tmp_path.glob("reports/*/*/performance.json")
    scores = [entry["overall"]["success_score"] for entry in json.loads(report_path.read_text()).values()]
    assert len(scores) == 2
    assert min(scores) > 0.5
