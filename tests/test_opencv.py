import cv2
import numpy as np
import pytest
from video_samples import FRAMES, SCENE, write_video

import sabof_vot
from sabof_vot.opencv import create_tracker

BOX = tuple(round(value) for value in SCENE.boxes[0])


def run_opencv_script(tracker, path):
    capture = cv2.VideoCapture(str(path))
    _, frame = capture.read()
    assert tracker.init(image=frame, boundingBox=BOX) is None
    results = []
    while (frame := capture.read()[1]) is not None:
        ok, box = tracker.update(frame)
        cv2.rectangle(frame, box, (0, 255, 0))  # raises unless `box` holds integers
        results.append((ok, box))
    return results


@pytest.mark.parametrize("factory", [cv2.TrackerMIL_create, create_tracker])
def test_create_tracker_replaces_an_opencv_tracker_in_an_unchanged_script(factory, tmp_path):
    results = run_opencv_script(factory(), write_video(tmp_path / "in.mp4", FRAMES[:6]))
    assert [ok is True for ok, _ in results] == [True] * 5
    assert {(type(box), *map(type, box)) for _, box in results} == {(tuple, int, int, int, int)}
    np.testing.assert_allclose([box for _, box in results], SCENE.boxes[1:6], atol=6)


@pytest.mark.parametrize(
    "convert_frame",
    [
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR),
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA),
        lambda rgb: cv2.UMat(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)),
    ],
    ids=["BGR", "BGRA", "UMat"],
)
def test_update_equals_the_rgb_interface(convert_frame):
    tracker, rgb_tracker = create_tracker("fusion", seed=2), sabof_vot.create("fusion", seed=2)
    tracker.init(convert_frame(FRAMES[0]), BOX)
    rgb_tracker.init(FRAMES[0], BOX)
    for frame in FRAMES[1:4]:
        _, box = tracker.update(convert_frame(frame))
        assert tracker.estimate == rgb_tracker.update(frame)
        np.testing.assert_allclose(box, tracker.estimate.box, atol=1)


def test_update_returns_false_and_an_empty_box_until_the_target_returns():
    tracker, gray = create_tracker(), FRAMES[0][..., 1]
    tracker.init(gray, BOX)
    assert [tracker.update(np.zeros_like(gray)) for _ in range(5)][-1] == (False, (0, 0, 0, 0))
    assert [tracker.update(gray)[0] for _ in range(5)][-1] is True


def test_update_rejects_none_as_the_image():
    tracker = create_tracker("ivt")
    tracker.init(FRAMES[0], BOX)
    with pytest.raises(ValueError, match="got NoneType"):
        tracker.update(None)
