"""Depth, infrared, high-bit-depth and rotated frames give the same boxes as through the Python interface."""

import dataclasses

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image
from vot.tracker import ObjectStatus
from workspace_helpers import (
    TINY_SCENE,
    evaluate_in_process,
    get_box,
    load_workspace,
    read_result,
    run_workspace_command,
)

import sabof_vot

SCENE = dataclasses.replace(TINY_SCENE, length=4, speed_px=3)
BOXES = SCENE.boxes.round(2)


def convert_to_narrow_range(frame, dtype):
    return (7000 + 4 * cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY).astype(int)).astype(dtype)


def save_rotated(path, frame):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(frame)).save(path, exif=exif)


def save_with_opencv(path, frame):
    cv2.imwrite(str(path), frame[..., ::-1] if frame.ndim == 3 else frame)


# By clip name: the channel, the extension, the conversion of each frame, and the function that saves it.
FORMATS = {
    "depth": ("depth", "png", lambda frame: convert_to_narrow_range(frame, np.uint16), save_with_opencv),
    "infrared": ("ir", "png", lambda frame: frame[..., 1].copy(), save_with_opencv),
    "float": ("ir", "tif", lambda frame: convert_to_narrow_range(frame, np.float32), save_with_opencv),
    "color16": ("color", "png", lambda frame: frame.astype(np.uint16) * 4, save_with_opencv),
    "rotated-png": ("color", "png", np.asarray, save_rotated),
    "rotated-tiff": ("color", "tif", np.asarray, save_rotated),
}


def write_clip(directory, name):
    channel, extension, convert_frame, save_frame = FORMATS[name]
    (directory / channel).mkdir(parents=True)
    for number, frame in enumerate(SCENE.frames(), 1):
        save_frame(directory / channel / f"{number:08d}.{extension}", convert_frame(frame))
    (directory / "sequence").write_text(f"channels.{channel}={channel}/%08d.{extension}\n")
    np.savetxt(directory / "groundtruth.txt", BOXES, "%.2f", ",")


def track_arrays(name):
    first_frame, *frames = map(FORMATS[name][2], SCENE.frames())
    tracker = sabof_vot.create("ivt")
    tracker.init(first_frame, BOXES[0].astype(np.float32))  # TraX's precision
    return np.array([tracker.update(frame).box for frame in frames])


def test_linked_frames_give_the_boxes_and_bounds_of_the_arrays(tmp_path, workspace):
    """One server process tracks all formats, since starting it takes most of the time."""
    for name in FORMATS:
        write_clip(tmp_path / "data" / name, name)
    assert run_workspace_command(workspace, "--sequences", tmp_path / "data") == 0
    loaded_workspace = load_workspace(workspace)
    with loaded_workspace.registry["ivt"].runtime() as runtime:
        for name, (channel, *_) in FORMATS.items():
            sequence = loaded_workspace.dataset[name]
            runtime.initialize(sequence.frame(0), [ObjectStatus(sequence.groundtruth(0), {})])
            boxes = [get_box(runtime.update(frame)[0][0].region) for frame in list(sequence)[1:]]
            assert np.array(boxes) == pytest.approx(track_arrays(name), abs=1e-3), name
            assert channel in sequence.channels(), name
            assert sequence.size == SCENE.frame_size, name


def test_depth_only_sequence_of_the_users_own_dataset_is_tracked(workspace):
    write_clip(workspace / "sequences/depth", "depth")
    (workspace / "sequences/list.txt").write_text("depth\n")
    (workspace / "config.yaml").write_text("stack: otb100\n")
    assert run_workspace_command(workspace) == 0
    evaluate_in_process(workspace, "ivt")
    boxes = [get_box(region) for region in read_result(workspace, "ivt/baseline/depth/*")[1:]]
    assert np.array(boxes) == pytest.approx(track_arrays("depth"), abs=1e-3)


def test_rotated_jpeg_has_upright_bounds_despite_its_sequence_file(clip_directory, workspace):
    for path, frame in zip(sorted(clip_directory.glob("color/*")), TINY_SCENE.frames(), strict=True):
        save_rotated(path, frame)
    (clip_directory / "sequence").write_text("channels.color=color/%08d.jpg\nwidth=72\nheight=96\n")
    assert run_workspace_command(workspace, "--sequences", clip_directory) == 0
    sequence = load_workspace(workspace).dataset["clip"]
    assert sequence.size == (96, 72)
    assert np.abs(sequence.frame(1).image().astype(int) - TINY_SCENE.frame(1)).mean() < 10
