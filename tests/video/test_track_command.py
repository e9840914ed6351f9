from fractions import Fraction
from itertools import pairwise

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from threadpoolctl import threadpool_limits
from track_helpers import BOX, IVT_OPTIONS, format_box, parse_boxes, parse_rows
from video_samples import (
    FRAMES,
    SCENE,
    compute_mean_difference,
    convert_to_thermal,
    corrupt_packet,
    truncate_file,
    write_16_bit_video,
    write_video,
)

import sabof_vot
from sabof_vot.clips.annotations import read_boxes
from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.core.geometry import Box
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.core.tracker import Estimate
from sabof_vot.video.overlay import LOST_COLOR, OBJECT_COLORS, draw_estimates


def read_video(path, start_index=0):
    return list(VideoReader(path).read_frames(start_index))


def track_with_api(frames, box=SCENE.boxes[0], **options):
    tracker = sabof_vot.create("ivt", **options)
    with limit_to_one_thread():
        tracker.init(frames[0], box)
        return [box, *(tracker.update(frame).box for frame in frames[1:])]


def test_track_follows_the_target_with_the_default_tracker(run_track):
    exit_status, rows, errors = run_track("in.mp4", "--box", BOX)
    assert (exit_status, errors) == (0, "")
    assert list(rows[0]) == ["frame", "object", "x", "y", "w", "h", "confidence", "lost"]
    assert [(row["frame"], row["lost"]) for row in rows] == [(str(index), "0") for index in range(30)]
    np.testing.assert_allclose(parse_boxes(rows), SCENE.boxes, atol=5)


def test_track_equals_the_python_api_for_each_object_from_the_start_frame(run_track, tmp_path):
    boxes = [SCENE.boxes[20], (-5.5, 10, 30, 30)]
    box_options = ["--box", format_box(boxes[0]), "--start", 20, "--box", "-5.5, 10, 30, 30"]
    options = ["--tracker", "ivt", "--set", "seed=3", "--start", 20, "--out", "é 1.csv"]
    assert run_track("in.mp4", *box_options, *options) == (0, [], "")
    rows = parse_rows((tmp_path / "é 1.csv").read_text())
    expected_indices = [
        (frame_index, object_index) for frame_index in range(20, 30) for object_index in (0, 1)
    ]
    assert [(int(row["frame"]), int(row["object"])) for row in rows] == expected_indices
    frames = read_video(tmp_path / "in.mp4", 20)
    for index, box in enumerate(boxes):
        np.testing.assert_allclose(
            parse_boxes(rows[index::2]), track_with_api(frames, box, seed=3), atol=0.006
        )


def test_track_output_is_independent_of_the_thread_count(run_track):
    with threadpool_limits(1):
        rows = run_track("in.mp4", "--box", BOX)[1]
    assert len(rows) == 30
    with threadpool_limits(2):
        assert run_track("in.mp4", "--box", BOX)[1] == rows


def test_read_boxes_reads_the_csv_of_one_object(run_track, tmp_path):
    run_track("in.mp4", *IVT_OPTIONS, "--out", "boxes.csv")
    np.testing.assert_allclose(read_boxes(tmp_path / "boxes.csv"), SCENE.boxes, atol=5)


def test_track_orders_timestamp_names_like_the_video(run_track, tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "Thumbs.db").touch()
    for index, frame in enumerate(read_video(tmp_path / "in.mp4")):
        Image.fromarray(frame).save(tmp_path / "frames" / f"{1_700_000_000 + index * 0.04}.PNG")
    assert run_track("frames", *IVT_OPTIONS, "--video", "o.mp4", "--fps", 12.5) == run_track(
        "in.mp4", *IVT_OPTIONS
    )
    assert VideoReader(tmp_path / "o.mp4").frame_rate == 12.5


@pytest.mark.parametrize("name", ["stack.tif", "stack.png", "stack.webp"])
def test_track_reads_every_page_of_a_multipage_file(run_track, name):
    first_image, *other_images = map(Image.fromarray, FRAMES[:6])
    first_image.save(name, save_all=True, append_images=other_images, lossless=True, method=0)
    rows = run_track(name, *IVT_OPTIONS)[1]
    np.testing.assert_allclose(parse_boxes(rows), track_with_api(FRAMES[:6]), atol=0.006)


def test_track_keeps_the_frame_rate_of_a_gif(run_track, tmp_path):
    first_image, *other_images = (Image.fromarray(frame[..., 0]) for frame in FRAMES[:6])
    first_image.save("in.gif", save_all=True, append_images=other_images, duration=100)
    assert len(run_track("in.gif", *IVT_OPTIONS, "--video", "out.mp4")[1]) == 6
    assert VideoReader(tmp_path / "out.mp4").frame_rate == 10


def test_track_counts_the_start_index_across_the_stacks_of_a_directory(run_track, tmp_path):
    (tmp_path / "stacks").mkdir()
    for index, (start, stop) in enumerate(pairwise((0, 1, 4, 9, 12))):
        tifffile.imwrite(tmp_path / "stacks" / f"part{index}.tif", FRAMES[start:stop], photometric="rgb")
    rows = run_track("stacks", *IVT_OPTIONS, "--start", 6)[1]
    assert [int(row["frame"]) for row in rows] == list(range(6, 12))
    np.testing.assert_allclose(parse_boxes(rows), track_with_api(FRAMES[6:12]), atol=0.006)


@pytest.mark.parametrize("source_name", ["gray", "color", "stack.tif", "thermal.mkv"])
def test_track_follows_and_renders_narrow_range_16_bit_frames(run_track, tmp_path, source_name):
    frames = [convert_to_thermal(frame if source_name == "color" else frame[..., 1]) for frame in FRAMES[:12]]
    if source_name == "stack.tif":
        tifffile.imwrite(source_name, frames)
    elif source_name == "thermal.mkv":
        write_16_bit_video(source_name, frames)
    else:
        (tmp_path / source_name / "ir").mkdir(parents=True)
        for index, frame in enumerate(frames):
            cv2.imwrite(f"{source_name}/ir/{index}.png", frame[..., ::-1] if frame.ndim == 3 else frame)
    rows = run_track(source_name, *IVT_OPTIONS, "--video", "out.mp4")[1]
    np.testing.assert_allclose(parse_boxes(rows), track_with_api(frames), atol=0.006)
    np.testing.assert_allclose(parse_boxes(rows), SCENE.boxes[:12], atol=4)
    assert compute_mean_difference(read_video(tmp_path / "out.mp4")[0][:, :40, 1], FRAMES[0][:, :40, 1]) < 12


def test_the_video_keeps_its_intensity_range_when_a_hot_object_enters(run_track, tmp_path):
    frames = [convert_to_thermal(frame[..., 1]) for frame in FRAMES[:6]]
    for frame in frames[1::2]:
        frame[:20, -40:] = 9_000
    tifffile.imwrite("stack.tif", frames)
    run_track("stack.tif", *IVT_OPTIONS, "--video", "out.mp4")
    assert np.ptp([frame[:, :40].mean() for frame in read_video(tmp_path / "out.mp4")]) < 2


@pytest.mark.parametrize("name", ["out.mp4", "out: 100%.MOV", "out.mkv", "out.avi"])
def test_the_video_has_the_rate_length_and_colors_of_the_source_and_shows_the_box(run_track, tmp_path, name):
    exit_status, rows, _ = run_track("in.mp4", *IVT_OPTIONS, "--video", name)
    frames = read_video(tmp_path / name)
    assert (exit_status, len(frames)) == (0, 30)
    assert VideoReader(tmp_path / name).frame_rate == Fraction(30000, 1001)
    x, y, w, h = parse_boxes(rows)[-1]
    bottom_edge = frames[-1][round(y + h) - 1, round(x) : round(x + w)]
    assert compute_mean_difference(bottom_edge.mean(axis=0), OBJECT_COLORS[0]) < 45
    np.testing.assert_allclose(frames[-1][:, :40].mean((0, 1)), FRAMES[-1][:, :40].mean((0, 1)), atol=4)


def test_track_reads_and_writes_a_rotated_video_of_odd_size_as_displayed(run_track, tmp_path):
    displayed_frames = [frame[:119, :157] for frame in FRAMES]
    stored_frames = [np.rot90(frame).copy() for frame in displayed_frames]
    write_video("phone.mp4", stored_frames, configure_stream=lambda stream: stream.set_display_rotation(-90))
    rows = run_track("phone.mp4", *IVT_OPTIONS, "--video", "out.mp4")[1]
    np.testing.assert_allclose(parse_boxes(rows), SCENE.boxes, atol=5)
    assert (
        compute_mean_difference(read_video(tmp_path / "out.mp4")[0][:, :40], displayed_frames[0][:, :40]) < 8
    )


def test_draw_estimates_shows_the_lost_flag_and_the_confidence_on_a_copy():
    frame, box = np.zeros((100, 200, 3), np.uint8), Box(20, 40, 30, 30)
    assert tuple(draw_estimates(frame, {0: Estimate(box, 0.1, True)})[60, 20]) == LOST_COLOR
    first_image, second_image = (
        draw_estimates(frame, {0: Estimate(box, value, False)}) for value in (0.9, 0.4)
    )
    assert tuple(first_image[60, 20]) == OBJECT_COLORS[0]
    assert (first_image != second_image).any()
    assert not frame.any()


@pytest.mark.parametrize("fault", ["corrupt video", "truncated image", "truncated stack", "size change"])
def test_track_names_an_invalid_frame_and_saves_the_earlier_frames(run_track, tmp_path, fault):
    if fault == "corrupt video":
        corrupt_packet(source := write_video(tmp_path / "in.avi", codec="mjpeg"), 12)
    elif fault == "truncated stack":
        for frame in FRAMES[:20]:
            tifffile.imwrite(source := tmp_path / "stack.tif", frame, append=True, metadata=None)
        truncate_file(source, 12.5 / 20)
    else:
        frame_path = (source := SCENE.write(tmp_path / "clip", "otb")) / "img" / "0013.jpg"
        truncate_file(frame_path, 0.3)
        if fault == "size change":
            Image.new("RGB", (50, 50)).save(frame_path)
    exit_status, _, errors = run_track(source, *IVT_OPTIONS, "--out", "out.csv", "--video", "out.mp4")
    assert (exit_status, errors.count("\n")) == (1, 1)
    assert "frame 12" in errors
    assert len(parse_rows((tmp_path / "out.csv").read_text())) == 12
    assert len(read_video(tmp_path / "out.mp4")) == 12
