"""Accuracy on generated clips, and a minimum overlap on real ones."""

import itertools

import av
import cv2
import numpy as np
import pytest
import skimage.data
from got10k.utils.metrics import rect_iou

import sabof_vot
from sabof_vot.clips.annotations import read_boxes
from sabof_vot.demo.scenes import Scene

SCENES = {
    "motion": Scene(length=40, speed_px=5),
    "scale": Scene(length=50, zoom=1.5),
    "rotation": Scene(length=50, rotation_degrees=30),
    "illumination": Scene(length=50, dimming=0.6),
    "occlusion": Scene(length=50, occluder=True),
    "distractor": Scene(length=50, distractor=True),
}


def run_tracker(name, frames, boxes, **options):
    """Return the estimates and overlaps for every frame but the first."""
    tracker = sabof_vot.create(name, **options)
    tracker.init(next(frames), boxes[0])
    estimates = [tracker.update(frame) for frame in frames]
    return estimates, rect_iou(np.array([estimate.box for estimate in estimates]), boxes[1:])


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("name", ["fusion", "fusion-fast", "sabof", "aif"])
def test_main_trackers_follow_generated_scenes(name, scene):
    _, overlaps = run_tracker(name, SCENES[scene].frames(), SCENES[scene].boxes)
    assert overlaps.mean() > 0.7
    assert overlaps[-1] > 0.6


@pytest.mark.parametrize("name", sabof_vot.names())
def test_every_preset_follows_translation(name):
    scene = Scene(length=25)
    _, overlaps = run_tracker(name, scene.frames(), scene.boxes)
    static_overlap = rect_iou(scene.boxes[:1], scene.boxes[-1:])[0]
    assert static_overlap < 0.05
    assert overlaps[-1] > (0.1 if name == "sabof-paper" else 0.5)


@pytest.mark.parametrize("absence", ["hidden", "out-of-view"])
@pytest.mark.parametrize(
    ("frame_size", "target_size"), [((320, 240), (48, 56)), ((640, 480), (40, 48)), ((1920, 1080), (60, 70))]
)
@pytest.mark.parametrize("name", ["fusion", "fusion-fast"])
def test_fusion_redetects_target_after_fifty_absent_frames(name, frame_size, target_size, absence):
    scene = Scene(length=95, absence=absence, frame_size=frame_size, target_size=target_size)
    estimates, overlaps = run_tracker(name, scene.frames(), scene.boxes)
    absent_frames, returned_frames = (
        slice(scene.absent_frames.start - 1, scene.absent_frames.stop - 1),
        slice(scene.absent_frames.stop + 8, None),
    )
    assert all(estimate.lost and estimate.confidence < 0.3 for estimate in estimates[absent_frames])
    assert overlaps[returned_frames].min() > 0.5
    assert not any(estimate.lost for estimate in estimates[returned_frames])


@pytest.mark.parametrize("name", ["fusion", "fusion-fast"])
def test_fusion_tracks_through_sudden_dimming(name):
    scene = Scene(length=60, speed_px=3)
    frames = (
        (rgb * (0.3, 0.35, 0.5)).astype(np.uint8) if n >= 25 else rgb for n, rgb in enumerate(scene.frames())
    )
    estimates, overlaps = run_tracker(name, frames, scene.boxes)
    assert overlaps.min() > 0.6
    assert not any(estimate.lost for estimate in estimates)


def test_fusion_tracks_blob_that_jumps_and_rotates():
    gravel = cv2.cvtColor(skimage.data.gravel()[:240, :320], cv2.COLOR_GRAY2RGB)
    outlines = [
        cv2.ellipse2Poly((100 + n + n // 10 * 20, 120), (26, 7), n // 10 * 70, 0, 360, 10) for n in range(50)
    ]
    frames = (cv2.fillConvexPoly(gravel.copy(), outline, (230, 110, 20)) for outline in outlines)
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines], float)
    estimates, overlaps = run_tracker("fusion", frames, boxes)
    assert overlaps.min() > 0.5
    assert not any(estimate.lost for estimate in estimates)


@pytest.mark.parametrize(("first_shift", "last_box"), [(0, (0, 50)), (40, (-10, 60))])
def test_fusion_clips_box_unless_first_box_crossed_border(first_shift, last_box):
    image = skimage.data.astronaut()[40:200, 150:450]
    frames = (image[:, shift : shift + 200] for shift in np.linspace(first_shift, 40, 21).astype(int))
    estimates, _ = run_tracker("fusion", frames, np.tile([30.0 - first_shift, 40, 60, 80], (21, 1)))
    assert (estimates[-1].box.x, estimates[-1].box.w) == pytest.approx(last_box, abs=3)


@pytest.mark.parametrize("name", ["aif", "aif-paper"])
def test_aif_weights_sum_to_one_and_adapt(name):
    scene, tracker = SCENES["occlusion"], sabof_vot.create(name)
    tracker.init(scene.frame(0), scene.boxes[0])
    history = [tracker.weights]
    for index in range(1, 35):
        tracker.update(scene.frame(index))
        history.append(tracker.weights)
    weight_rows = np.array([list(weights.values()) for weights in history])
    assert weight_rows.sum(axis=1) == pytest.approx(1)
    assert weight_rows.min() > 0
    assert np.ptp(weight_rows[0]) == 0
    assert np.ptp(weight_rows, axis=0).max() > 0.002


@pytest.mark.parametrize(
    ("name", "min_overlap"),
    [("fusion", 0.7), ("fusion-fast", 0.65), ("sabof", 0.65), ("aif", 0.65), ("ivt", 0.45)],
)
def test_mean_overlap_on_real_clips_exceeds_minimum(shared_data, name, min_overlap):
    means = []
    for clip in ("Car4", "Crossing", "Deer", "FaceOcc2"):
        boxes = read_boxes(shared_data / "otb" / clip / "groundtruth_rect.txt")[:120]
        with av.open(shared_data / "otb" / clip / "frames.mp4") as video:
            frames = (frame.to_ndarray(format="rgb24") for frame in video.decode(video=0))
            means.append(run_tracker(name, itertools.islice(frames, len(boxes)), boxes)[1].mean())
    assert np.mean(means) > min_overlap


def test_fusion_tracks_real_car_through_occlusion(shared_data):
    boxes = read_boxes(shared_data / "longterm/car9/groundtruth.txt")
    with av.open(shared_data / "longterm/car9/frames.mp4") as video:
        frames = (frame.to_ndarray(format="rgb24") for frame in video.decode(video=0))
        estimates, overlaps = run_tracker("fusion", frames, boxes)
    assert overlaps[-100:].mean() > 0.5
    assert any(estimate.lost for estimate in estimates[780:830])
    assert not estimates[-1].lost
