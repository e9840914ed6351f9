"""Reversed reading, pipes and cameras."""

import os
import signal
import subprocess
import threading
import weakref
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from track_helpers import BOX, COMMAND, IVT_OPTIONS, SCRIPTED_TRACKER, parse_boxes, posix_only
from video_samples import FRAMES, SCENE, write_video

from sabof_vot.clips import video_reader
from sabof_vot.core.frame import Frame
from sabof_vot.video import frame_source
from sabof_vot.video.sources import VideoSource, open_frame_source

SMALL_FRAMES = [np.roll(FRAMES[0][:32, :48], index, axis=1) for index in range(96)]


def write_short_gops(path, codec="libx264", **options):
    def configure_stream(stream):
        stream.codec_context.options = {"g": "16", "bf": "2"} | options

    return write_video(path, SMALL_FRAMES, codec, configure_stream=configure_stream)


def convert_images(images):
    return [Frame(image).to_rgb().copy() for image in images]


@pytest.fixture
def short_chunks(monkeypatch):
    """Limit a chunk of `read_images_reversed` to ten of `SMALL_FRAMES` in 4:2:0."""
    monkeypatch.setattr(frame_source, "MAX_REVERSAL_BYTES", 10 * 32 * 48 * 1.5)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("in.mp4", "libx264", {}),
        ("in.mkv", "libx264", {"x264-params": "open-gop=1"}),
        ("in.mp4", "libx264", {"x264-params": "intra-refresh=1"}),
        ("in.avi", "mpeg4", {}),
        ("in.ts", "libx264", {}),
        ("in.mpg", "mpeg1video", {}),
        ("in.h264", "libx264", {}),
    ],
)
def test_read_images_reversed_equals_the_forward_frames(tmp_path, short_chunks, name, codec, options):
    path = write_short_gops(tmp_path / name, codec, **options)
    expected_frames = convert_images(open_frame_source(path).read_images(3, 93))[::-1]
    frames = convert_images(open_frame_source(path).read_images_reversed(93, 3))
    np.testing.assert_array_equal(frames, expected_frames)


def test_read_images_reversed_equals_the_forward_frames_when_timestamps_repeat(tmp_path, short_chunks):
    first_part = write_short_gops(tmp_path / "a.ts").read_bytes()
    second_part = write_short_gops(tmp_path / "b.ts", qp="40").read_bytes()
    (path := tmp_path / "in.ts").write_bytes(first_part + second_part)
    expected_frames = convert_images(open_frame_source(path).read_images(60, 150))[::-1]
    frames = convert_images(open_frame_source(path).read_images_reversed(150, 60))
    np.testing.assert_array_equal(frames, expected_frames)


def test_read_images_reversed_buffers_one_chunk(tmp_path, short_chunks, monkeypatch):
    live_images, read_chunk = weakref.WeakSet(), VideoSource._read_chunk

    def record_chunk(*arguments):
        live_images.update(chunk := read_chunk(*arguments))
        return chunk

    monkeypatch.setattr(VideoSource, "_read_chunk", record_chunk)
    images = open_frame_source(write_short_gops(tmp_path / "in.mp4")).read_images_reversed(95, 0)
    assert 10 <= max(len(live_images) for _ in images) <= 12


def test_a_second_read_seeks_instead_of_decoding_from_the_start(tmp_path, monkeypatch):
    source, frame_indices = open_frame_source(write_short_gops(tmp_path / "in.mp4")), []
    assert source.count_frames() == 96
    monkeypatch.setattr(
        video_reader.SeekIndex, "record_frame", lambda _, index, __: frame_indices.append(index)
    )
    source.read_image(90)
    assert frame_indices[-1] == 90
    assert len(frame_indices) <= 32


def test_read_images_reversed_reads_a_directory(tmp_path, short_chunks):
    for index, frame in enumerate(SMALL_FRAMES[:9]):
        Image.fromarray(frame).save(tmp_path / f"{index}.png")
    frames = convert_images(open_frame_source(tmp_path).read_images_reversed(8, 1))
    np.testing.assert_array_equal(frames, SMALL_FRAMES[8:0:-1])


@posix_only
@pytest.mark.parametrize(
    ("name", "codec"), [("in.mkv", "libx264"), ("in.ts", "libx264"), ("in.avi", "mjpeg")]
)
def test_a_pipe_gives_the_rows_of_the_same_file(run_track, name, codec):
    os.mkfifo(pipe_path := f"pipe_{name}")
    writer = threading.Thread(target=write_video, args=[pipe_path, FRAMES[:6], codec], daemon=True)
    writer.start()
    options = (*IVT_OPTIONS, "--start", 2, "--end", 6)
    result = run_track(pipe_path, *options, "--video", "out.mp4")
    assert result == run_track(write_video(name, FRAMES[:6], codec), *options)
    assert (result[0], len(result[1])) == (0, 4)
    assert video_reader.VideoReader(Path("out.mp4")).frame_rate == 25


@posix_only
def test_standard_input_is_tracked_as_it_arrives_and_a_signal_ends_a_stalled_read(tmp_path):
    command = [*COMMAND, "-", "--box", BOX, *SCRIPTED_TRACKER, "--video", tmp_path / "out.mp4"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        process.stdin.write(write_video(tmp_path / "in.y4m", FRAMES[:8], "wrapped_avframe").read_bytes())
        process.stdin.flush()
        assert [process.stdout.readline() for _ in range(4)][-1].startswith(b"2,0,")
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    assert len(list(video_reader.VideoReader(tmp_path / "out.mp4").read_frames())) >= 2


@posix_only
def test_an_mp4_with_a_trailing_index_on_a_pipe_gets_a_container_hint(run_track):
    # FFmpeg can seek back in a file that fits in its read buffer, so the frames are incompressible.
    frames = np.random.default_rng(0).integers(0, 256, (30, 240, 320, 3), dtype=np.uint8)
    content = Path(write_video("noise.mp4", frames)).read_bytes()
    os.mkfifo("in.pipe")
    threading.Thread(target=Path("in.pipe").write_bytes, args=[content], daemon=True).start()
    exit_status, _, message = run_track("in.pipe", *IVT_OPTIONS)
    assert exit_status == 1
    assert "a container that can be read in one pass" in message


@posix_only
def test_a_pipe_cannot_be_reversed(run_track):
    os.mkfifo("in.pipe")
    assert "can be read only once" in run_track("in.pipe", "--box", BOX, "--reverse")[2]


def replace_camera(monkeypatch, path):
    """Make `cv2.VideoCapture(3)` read a file."""
    open_capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: open_capture({3: path}[index]))


def test_a_camera_is_tracked_in_rgb_until_end(run_track, monkeypatch):
    replace_camera(monkeypatch, "in.mp4")
    exit_status, rows, _ = run_track("camera:3", *IVT_OPTIONS, "--end", 4, "--video", "out.mp4")
    assert exit_status == 0
    np.testing.assert_allclose(parse_boxes(rows), SCENE.boxes[:5], atol=4)
    first_frame = next(video_reader.VideoReader(Path("out.mp4")).read_frames())
    np.testing.assert_allclose(first_frame[:, :40].mean((0, 1)), FRAMES[0][:, :40].mean((0, 1)), atol=4)


@pytest.mark.parametrize(
    ("path", "row_count", "expected_message"),
    [("missing.mp4", 0, "cannot open"), ("in.mp4", 30, "has stopped")],
)
def test_a_missing_or_unplugged_camera_is_an_error(run_track, monkeypatch, path, row_count, expected_message):
    replace_camera(monkeypatch, path)
    exit_status, rows, errors = run_track("camera:3", "--box", BOX, *SCRIPTED_TRACKER)
    assert (exit_status, len(rows)) == (1, row_count)
    assert expected_message in errors
