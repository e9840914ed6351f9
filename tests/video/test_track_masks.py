"""`--mask`, `--mask-out` and the mask overlay."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from track_helpers import SCRIPTED_TRACKER, parse_boxes
from video_samples import SCENE

import sabof_vot
from sabof_vot.clips.label_images import write_label_image
from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.core.geometry import Box
from sabof_vot.core.mask import Mask, resolve_overlaps
from sabof_vot.core.tracker import Estimate
from sabof_vot.video.overlay import OBJECT_COLORS, draw_estimates


def create_labels(first_value, second_value):
    """Return the target in the first frame, as two adjacent objects."""
    x, y, w, h = map(round, SCENE.boxes[0])
    labels = np.zeros(SCENE.frame_size[::-1], np.uint8)
    labels[y : y + h, x : x + w] = first_value
    labels[y + h // 2 : y + h, x : x + w] = second_value
    return labels


def test_mask_out_equals_the_python_api_with_overlaps_resolved(run_track):
    write_label_image(Path("first.png"), labels := create_labels(1, 3))
    exit_status, rows, _ = run_track(
        "in.mp4", "--mask", "first.png", "--mask-out", "masks", "--end", 4, "--jobs", 1
    )
    assert (exit_status, [row["object"] for row in rows[:2]]) == (0, ["0", "2"])
    images = [Image.open(path) for path in sorted(Path("masks").glob("frame_00000?.png"))]
    assert [image.mode for image in images] == ["P"] * 5
    np.testing.assert_array_equal(images[0], labels)
    frames = list(VideoReader(Path("in.mp4")).read_frames())
    trackers = [sabof_vot.create("fusion-mask") for _ in range(2)]
    for tracker, value in zip(trackers, (1, 3), strict=True):
        tracker.init(frames[0], mask=labels == value)
    overlap_count = 0
    for frame, image in zip(frames[1:5], images[1:], strict=True):
        masks = [tracker.update(frame).mask for tracker in trackers]
        overlap_count += (masks[0].to_array() & masks[1].to_array()).sum()
        first_mask, second_mask = resolve_overlaps(masks)
        np.testing.assert_array_equal(image, first_mask.to_array() + 3 * second_mask.to_array())
    assert overlap_count > 0


@pytest.mark.parametrize(("values", "expected_ids"), [((255, 255), ["0"]), ((128, 255), ["127", "254"])])
def test_gray_values_mark_objects_and_a_box_tracker_gets_their_boxes(run_track, values, expected_ids):
    Image.fromarray(create_labels(*values)).save("first.png")
    rows = run_track("in.mp4", "--mask", "first.png", *SCRIPTED_TRACKER, "--end", 0)[1]
    assert [row["object"] for row in rows] == expected_ids
    assert parse_boxes(rows)[:, 3].sum() == round(SCENE.boxes[0][3])


@pytest.mark.parametrize(
    ("labels", "expected_message"),
    [
        (create_labels(0, 0), "is empty"),
        (create_labels(1, 1)[:100], "mask size 160x100 differs from frame size 160x120"),
        (cv2.blur(create_labels(255, 255), (3, 3)), "antialiasing"),
    ],
    ids=["empty", "size", "antialiased"],
)
def test_track_rejects_an_invalid_mask(run_track, labels, expected_message):
    Image.fromarray(labels).save("first.png")
    exit_status, _, errors = run_track("in.mp4", "--mask", "first.png", "--mask-out", "masks")
    assert (exit_status, Path("masks").exists()) == (1, False)
    assert expected_message in errors


def test_draw_estimates_tints_only_the_pixels_of_the_mask():
    pixels = np.tri(40, dtype=bool)
    estimate = Estimate(Box(20, 40, 40, 40), 1.0, False, mask=Mask.from_crop(pixels, (20, 40), (200, 100)))
    image = draw_estimates(np.full((100, 200, 3), 100, np.uint8), {1: estimate})
    np.testing.assert_allclose(image[70, 30], 60 + 0.4 * np.array(OBJECT_COLORS[1]), atol=1)
    assert tuple(image[50, 50]) == (100, 100, 100)
