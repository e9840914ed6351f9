"""The effect of `track` on existing files: invalid arguments, replacement, write errors and signals."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from track_helpers import BOX, COMMAND, IVT_OPTIONS, parse_rows, posix_only
from video_samples import FRAMES

from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.video.exporters.rows import CsvExporter
from sabof_vot.video.exporters.video import VideoExporter

OUTPUT_OPTIONS = ("--out", "out.csv", "--video", "out.mp4")


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def count_frames(path):
    return len(list(VideoReader(path).read_frames()))


def call_after_frame(monkeypatch, frame_index, callback):
    """Call `callback` when the rows of frame `frame_index` have been written."""
    write_result = CsvExporter.write_result

    def write_and_call(exporter, result):
        write_result(exporter, result)
        if result.frame_index == frame_index:
            callback()

    monkeypatch.setattr(CsvExporter, "write_result", write_and_call)


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("in.mp4 --video in.mp4", "is the input"),
        ("in.mp4 --out clip/../in.mp4", "is the input"),
        ("in.mp4 --out link.csv", "is the input"),
        ("in.mp4 --video hardlink.mp4", "is the input"),
        ("clip --out clip/1.jpg", "is the input"),
        *[
            (f"in.mp4 --out {name}", "datasets use for annotations")
            for name in (
                "clip/clip_gt.txt",
                "clip/GroundTruth_rect.2.txt",
                "clip/groundtruth.csv",
                "clip/clip_frames.txt",
                "clip/out_of_view.txt",
                "clip/init_omit.txt",
                "clip/cover.label",
                "clip/sequence",
                "clip/declared.txt",
                "list.txt",
                "annotation_link.csv",
                "anno/UAV123/bike1.txt",
                "bee/30/bee.txt",
            )
        ],
        *[
            (f"in.mp4 --out b.{suffix}", "writes CSV")
            for suffix in ("xml", "json", "xlsx", "npy", "tsv", "png")
        ],
        ("in.mp4 --out new.mp4 --video new.mp4", "are both"),
        ("in.mp4 --out missing/new.csv", "cannot write missing"),
        ("in.mp4 --out clip", "cannot write clip"),
        ("in.mp4 --video missing/new.mp4", "cannot write missing"),
        ("in.mp4 --video new.gif", "must end in .mp4"),
        ("in.mp4 --start 0 --box 1,2,3,4 --start 10", "--start applies to all objects"),
        ("in.mp4 --tracker ivt --tracker aif", "--tracker applies to all objects"),
        ("in.mp4 --out a.csv --out b.csv", "got a.csv and b.csv"),
        ("in.mp4 --video a.mp4 --video b.mp4", "got a.mp4 and b.mp4"),
        ("in.mp4 --fps 10 --fps 20", "got 10.0 and 20.0"),
        ("in.mp4 --set seed=1 --set seed=2", "seed is set twice"),
        ("in.mp4 --box 1,2,3", "four numbers"),
        ("in.mp4 --box 1,2,0,4", "positive width"),
        ("in.mp4 --box nan,2,3,4", "not finite"),
        ("in.mp4 --box 500,2,3,4", "outside the 160x120 frame"),
        ("in.mp4 --start 30", "ends before frame 30"),
        ("clip --start 1", "ends before frame 1"),
        ("in.mp4 --start -1", "0 or more"),
        ("in.mp4 --start 5 --end 4", "--end 4 is before the start frame 5"),
        ("in.mp4 --start 5 --end 6 --reverse", "--end 6 is after the start frame 5"),
        ("in.mp4 --end 99999999999999999999", "at most 999999999"),
        ("in.mp4 --jobs 0", "--jobs must be"),
        ("in.mp4 --keyframes old.csv", "only one of"),
        ("in.mp4 --format yolo --out -", "pass --out DIRECTORY"),
        ("in.mp4 --format yolo", "old.csv is not a directory"),
        ("in.mp4 --format cvat", "ends in .xml"),
        ("in.mp4 --label car", "no effect"),
        ("in.mp4 --format cvat --out a.xml --label a --label b", "2 values of --label for 1 objects"),
        ("in.mp4 --format cvat --out a.xml --label a\x00b", "printable"),
        ("in.mp4 --mask-out masks --tracker ivt", "needs a tracker with masks"),
        ("clip --mask-out clip", "contains an input image"),
        ("camera:x", "a camera's index"),
        ("7", "a camera is camera:N"),
        ("in.mp4 --fps 0", "--fps must be"),
        ("in.mp4 --tracker fuson", "did you mean 'fusion'"),
        ("in.mp4 --set sead=1", "did you mean 'seed'"),
        ("in.mp4 --tracker ivt --set particles=1000000000", "particles must be"),
        pytest.param("in.mp4" + " --box 1,2,3,4" * 256, "limit of 256", id="257 objects"),
        ("missing.mp4", "no such file"),
        ("old.csv --out new.csv", "cannot open"),
        (".", "no image files"),
    ],
)
def test_track_rejects_invalid_arguments_in_one_line_and_changes_no_file(
    run_track, tmp_path, command_line, expected_message
):
    for name in ("clip", "anno/UAV123", "bee/30"):
        (tmp_path / name).mkdir(parents=True)
    Image.fromarray(FRAMES[0]).save("clip/1.jpg")
    (tmp_path / "clip/sequence").write_text("groundtruth=declared.txt\n")
    for name in ("old.csv", "old.mp4", "clip/clip_gt.txt"):
        (tmp_path / name).write_text("existing content")
    (tmp_path / "link.csv").symlink_to("in.mp4")
    (tmp_path / "annotation_link.csv").symlink_to("clip/clip_gt.txt")
    (tmp_path / "hardlink.mp4").hardlink_to("in.mp4")
    arguments = ["--box", BOX, *command_line.split()]
    for option, name in (("--out", "old.csv"), ("--video", "old.mp4")):
        arguments += [] if option in arguments else [option, name]
    expected_files = read_files(tmp_path)
    exit_status, rows, errors = run_track(*arguments)
    assert (exit_status, rows, errors.count("\n")) == (1, [], 1)
    assert expected_message in errors
    assert read_files(tmp_path) == expected_files


def test_track_rejects_fps_without_video(run_track):
    exit_status, rows, errors = run_track("in.mp4", *IVT_OPTIONS, "--fps", 10)
    assert (exit_status, rows) == (1, [])
    assert "--fps has no effect without --video" in errors


def test_track_replaces_its_own_outputs_without_a_backup(run_track, tmp_path):
    run_track("in.mp4", *IVT_OPTIONS, *OUTPUT_OPTIONS, "--start", 25)
    assert run_track("in.mp4", *IVT_OPTIONS, *OUTPUT_OPTIONS, "--start", 28) == (0, [], "")
    assert len(parse_rows((tmp_path / "out.csv").read_text())) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mp4", "out.csv", "out.mp4"]


def test_track_moves_an_edited_output_to_a_backup(run_track, tmp_path):
    run_track("in.mp4", *IVT_OPTIONS, "--out", "out.csv", "--start", 28)
    (tmp_path / "out.csv").write_text("corrected rows")
    assert "out.csv.bak1" in run_track("in.mp4", *IVT_OPTIONS, "--out", "out.csv", "--start", 28)[2]
    assert (tmp_path / "out.csv.bak1").read_text() == "corrected rows"


@posix_only
@pytest.mark.parametrize(("options", "max_file_size"), [(("--out", "out.csv"), 500), (OUTPUT_OPTIONS, 5000)])
def test_a_write_error_leaves_the_previous_outputs_intact(run_track, tmp_path, options, max_file_size):
    import resource

    run_track("in.mp4", *IVT_OPTIONS, *options, "--start", 25)
    expected_files, previous_limits = read_files(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, previous_limits[1]))
    try:
        exit_status, _, errors = run_track("in.mp4", *IVT_OPTIONS, *options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)
    assert (exit_status, errors.count("\n")) == (1, 1)
    assert read_files(tmp_path) == expected_files


@posix_only
def test_a_killed_run_leaves_the_previous_outputs_intact(run_track, tmp_path):
    run_track("in.mp4", *IVT_OPTIONS, *OUTPUT_OPTIONS, "--start", 25)
    expected_files = read_files(tmp_path)
    kill_after_first_frame = (
        "import os; from sabof_vot.video.exporters.video import VideoExporter; "
        "VideoExporter.write_result = lambda *_: os.kill(os.getpid(), 9); "
    )
    command = [*COMMAND[:2], kill_after_first_frame + COMMAND[2], "track", "in.mp4"]
    assert subprocess.run([*command, *IVT_OPTIONS, *OUTPUT_OPTIONS]).returncode == -signal.SIGKILL
    assert {path: path.read_bytes() for path in expected_files} == expected_files


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_repeated_signal_saves_the_rows_and_a_playable_video(run_track, tmp_path, monkeypatch, signal_name):
    signal_number, close_video = getattr(signal, signal_name), VideoExporter.close

    def signal_and_close(exporter):
        signal.raise_signal(signal_number)
        close_video(exporter)

    call_after_frame(monkeypatch, 9, lambda: signal.raise_signal(signal_number))
    monkeypatch.setattr(VideoExporter, "close", signal_and_close)
    previous_handler = signal.signal(signal_number, lambda *_: None)  # a background job inherits SIG_IGN
    try:
        assert run_track("in.mp4", *IVT_OPTIONS, *OUTPUT_OPTIONS)[0] == 130
    finally:
        signal.signal(signal_number, previous_handler)
    assert [int(row["frame"]) for row in parse_rows((tmp_path / "out.csv").read_text())] == list(range(10))
    assert count_frames(tmp_path / "out.mp4") == 9


@posix_only
def test_an_ignored_sighup_does_not_stop_the_run(run_track, monkeypatch):
    call_after_frame(monkeypatch, 26, lambda: signal.raise_signal(signal.SIGHUP))
    previous_handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert len(run_track("in.mp4", *IVT_OPTIONS, "--start", 25)[1]) == 5
    finally:
        signal.signal(signal.SIGHUP, previous_handler)


@posix_only
def test_track_writes_directly_to_a_named_pipe(run_track, tmp_path):
    os.mkfifo(tmp_path / "rows.pipe")
    with ThreadPoolExecutor(1) as executor:
        text = executor.submit((tmp_path / "rows.pipe").read_text)
        assert run_track("in.mp4", *IVT_OPTIONS, "--start", 25, "--out", "rows.pipe")[0] == 0
    assert len(parse_rows(text.result())) == 5
    assert (tmp_path / "rows.pipe").is_fifo()


@posix_only
def test_track_appends_to_a_file_that_is_open_as_a_descriptor(run_track, tmp_path):
    (tmp_path / "log.txt").write_text("earlier line\n")
    with (tmp_path / "log.txt").open("a") as file:
        run_track("in.mp4", *IVT_OPTIONS, "--start", 29, "--out", f"/dev/fd/{file.fileno()}")
    assert (tmp_path / "log.txt").read_text().splitlines()[:2] == [
        "earlier line",
        "frame,object,x,y,w,h,confidence,lost",
    ]


@posix_only
def test_a_closed_pipe_exits_with_141_and_keeps_the_video(run_track, tmp_path, monkeypatch):
    os.mkfifo("rows.pipe")
    descriptor = os.open("rows.pipe", os.O_RDONLY | os.O_NONBLOCK)
    call_after_frame(monkeypatch, 4, lambda: os.close(descriptor))
    with (tmp_path / "stdout.txt").open("w") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout)  # main redirects its descriptor
        assert run_track("in.mp4", *IVT_OPTIONS, "--out", "rows.pipe", "--video", "out.mp4")[0] == 141
    assert count_frames(tmp_path / "out.mp4") == 5


def test_out_accepts_a_dash_for_standard_output(run_track):
    assert len(run_track("in.mp4", *IVT_OPTIONS, "--start", 28, "--out", "-")[1]) == 2
