"""The tables and the picture of docs/masks.md."""

import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage.data
from benchmark_settings import Settings
from markdown_tables import Table
from PIL import Image
from speed import create_warm_trackers, time_calls

import sabof_vot
from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.geometry import Array
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.demo.scenes import Scene
from sabof_vot.video.overlay import OBJECT_COLORS, copy_as_rgb
from sabof_vot.vot.workspace import set_up_workspace

_TRACKERS = ("fusion", "fusion-mask")
_DAVIS_CASES = (("2016", False), ("2016", True), ("2017", False))  # the year, and `from_box`
_TIMED_FRAME_COUNT = 16  # per video
_ABSENCE_SCENES = [
    Scene(length=100, absence=absence, absent_frames=range(30, 70), **sizes)
    for absence in ("hidden", "out-of-view")
    for sizes in ({}, {"frame_size": (640, 480), "target_size": (80, 60), "zoom": 1.2})
]
_OVERLAP_STACK = """\
experiments:
  baseline:
    type: unsupervised
    analyses:
      - type: average_accuracy
        burnin: 1
"""
_PICTURE_INDICES = (0, 20, 40, 60)


def measure_davis(settings: Settings) -> Iterator[Table]:
    """J and F on the `val` splits of `davis2016` and `davis2017`."""
    rows = []
    for year, from_box in _DAVIS_CASES:
        clips = find_clips(settings.data_directory / f"davis{year}")
        comparison = settings.run_comparison(_TRACKERS, clips, from_box=from_box)
        row = {
            "Dataset": f"DAVIS {year}, from the {'box' if from_box else 'mask'}",
            "Objects": str(len(comparison.clips)),
        }
        for label in _TRACKERS:
            scores = comparison.standings[label].overall
            row |= {f"`{label}` {name.upper()}": f"{getattr(scores, name):.3f}" for name in "jf"}
        rows.append(row)
    yield Table("davis", rows)


def measure_vot_masks(settings: Settings) -> Iterator[Table]:
    """Overlap on `vot-masks`, and VOTS's measures on generated clips, through `vot evaluate`."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        (directory / "overlap.yaml").write_text(_OVERLAP_STACK)
        [overlaps] = _evaluate_workspace(
            directory / "masks", settings.data_directory / "vot-masks", str(directory / "overlap.yaml")
        )
        for index, scene in enumerate(_ABSENCE_SCENES):
            path = scene.write(directory / "clips" / f"clip{index}") / "groundtruth.txt"
            path.write_text(path.read_text().lower().replace("nan", "0"))  # the toolkit skips NaN frames
        quality, _, accuracy_robustness, errors = _evaluate_workspace(
            directory / "absence", directory / "clips", "vots-local"
        )
    overlap_rows, absence_rows = [], []
    for index, label in enumerate(_TRACKERS):
        overlap_rows.append({"Tracker": f"`{label}`", "Mean overlap": f"{overlaps[index][0]:.3f}"})
        values = [
            f"{value:.3f}" for value in (*quality[index], *accuracy_robustness[index][:2], *errors[index])
        ]
        absence_rows.append(
            {"Tracker": f"`{label}`"} | dict(zip(("Q", "A", "R", "NRE", "DRE", "ADQ"), values, strict=True))
        )
    yield Table("vot-masks", overlap_rows)
    yield Table("absence", absence_rows)


def measure_mask_speed(settings: Settings) -> Iterator[Table]:
    """The time of `update` on DAVIS 2016's training videos, as a ratio to CSRT's."""
    trackers = create_warm_trackers([*_TRACKERS, "csrt"])
    times: dict[str, list[float]] = {name: [] for name in trackers}
    with limit_to_one_thread():
        for clip in find_clips(settings.data_directory / "davis2016/ImageSets/2016/train.txt"):
            first_frame, *frames = (
                copy_as_rgb(read_frame(path)) for path in clip.frames[:_TIMED_FRAME_COUNT]
            )
            for name, tracker in trackers.items():
                tracker.init(first_frame, mask=clip.read_mask(0))
                times[name].extend(time_calls(tracker.update, frames))
    yield Table(
        "mask-speed",
        [
            {
                "Tracker": f"`{name}`",
                "Mean ms": f"{np.mean(values):.1f}",
                "Speed against CSRT": f"{np.mean(times['csrt']) / np.mean(values):.1f}",
            }
            for name, values in times.items()
        ],
    )


def draw_masks(settings: Settings) -> Iterator[Table]:
    """masks.jpg: fusion-mask on a generated clip, started from a box."""
    tracker, panels, color = sabof_vot.create("fusion-mask"), [], OBJECT_COLORS[0]
    for index in range(_PICTURE_INDICES[-1] + 1):
        image, true_mask = _render_horse(index)
        if index == 0:
            tracker.init(image, box := cv2.boundingRect(true_mask))
            panels.append(cv2.rectangle(image, box, color, 2))
            continue
        pixels = tracker.update(image).mask.to_array()
        if index in _PICTURE_INDICES:
            image[pixels] = 0.7 * image[pixels] + 0.3 * np.array(color)
            contours, _ = cv2.findContours(pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
            panels.append(cv2.drawContours(image, contours, -1, color, 1, cv2.LINE_AA))
    Image.fromarray(np.hstack(panels)).save(settings.documentation.image_directory / "masks.jpg", quality=88)
    yield from ()


def _evaluate_workspace(workspace: Path, clips_path: Path, stack: str) -> list[Any]:
    """Return the results by analysis, tracker and measure."""
    set_up_workspace(workspace, clips_path, stack)
    for arguments in (["evaluate"], ["analysis", "--name", "scores"]):
        run_vot(workspace, *arguments, *_TRACKERS).check_returncode()
    return json.loads((workspace / "analysis/scores.json").read_text())["results"]["baseline"]["results"]


def _render_horse(index: int) -> tuple[Array, Array]:
    """Return a frame in which a textured horse deforms, rotates and grows over a photo, and its mask."""
    ys, xs = np.indices((240, 320), np.float32)
    transform = cv2.getRotationMatrix2D((0, 0), 18 * math.sin(index / 12), 2.9 - index / 75)
    u, v = np.tensordot(transform[:, :2], [xs - 100 - 1.9 * index, ys - 120], 1).astype(np.float32)
    u += 200 + np.maximum(v, 0) * 0.45 * math.sin(index / 4) * np.tanh(u / 60)  # swings the legs
    mask = cv2.remap((~skimage.data.horse()).astype(np.uint8), u, v + 164, cv2.INTER_NEAREST)
    texture = cv2.remap(skimage.data.brick(), u, v + 164, cv2.INTER_LINEAR)
    image = cv2.resize(
        skimage.data.coffee()[:, index : index + 533], (320, 240), interpolation=cv2.INTER_AREA
    )
    image[mask > 0] = texture[mask > 0, None] * (0.95, 0.95, 1.1)
    return image, mask
