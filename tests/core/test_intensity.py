from functools import cache

import numpy as np
import pytest
from got10k.utils.metrics import rect_iou

import sabof_vot
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box
from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=20)
GRAY_FRAMES = [convert_to_gray(frame) for frame in SCENE.frames()]
ENCODINGS = {
    "10-bit": lambda gray: gray.astype(np.uint16) * 4,
    "narrow uint16": lambda gray: 7700 + gray.astype(np.uint16),
    "signed int16": lambda gray: gray.astype(np.int16) * 8 - 1000,
    "big-endian": lambda gray: (gray.astype(np.uint16) * 16).astype(">u2"),
    "int32": lambda gray: 2_000_000_000 + gray.astype(np.int32) * 64,
    "kelvin": lambda gray: 290 + gray.astype(np.float32) / 32,
}


def compute_mean_overlap(name, frames):
    tracker = sabof_vot.create(name)
    tracker.init(frames[0], SCENE.boxes[0])
    return rect_iou(np.array([tracker.update(frame).box for frame in frames[1:]]), SCENE.boxes[1:]).mean()


@cache
def compute_8_bit_overlap(name):
    return compute_mean_overlap(name, GRAY_FRAMES)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", ["fusion", "fusion-fast", "sabof", "aif", "ivt", "mil"])
def test_high_bit_depth_frames_track_like_8_bit_frames(name, encoding):
    overlap = compute_mean_overlap(name, [ENCODINGS[encoding](gray) for gray in GRAY_FRAMES])
    assert overlap == pytest.approx(compute_8_bit_overlap(name), abs=0.03)


@pytest.mark.parametrize("no_data_value", [0, np.nan, np.inf, np.finfo(np.float32).min])
def test_frame_ignores_no_data_regions_and_stuck_pixels(no_data_value):
    pixels = ENCODINGS["kelvin"](GRAY_FRAMES[0])
    pixels[:60], pixels[63::60, ::64] = no_data_value, 5000
    assert Frame(pixels).to_rgb()[100:].std() == pytest.approx(GRAY_FRAMES[0][100:].std(), rel=0.05)


def test_frame_keeps_contrast_of_small_hot_target():
    pixels = np.random.default_rng(0).integers(7000, 7004, (480, 640), np.uint16)
    pixels[100:110, 200:210] = 7500 + np.arange(10) * 40
    assert len(set(Frame(pixels, Box(200, 100, 10, 10)).to_rgb()[100, 200:210, 0])) == 10


@pytest.mark.parametrize(("offset", "is_range_kept"), [(10, True), (3000, False)])
def test_frame_keeps_previous_range_while_it_fits(offset, is_range_kept):
    pixels = ENCODINGS["narrow uint16"](GRAY_FRAMES[0])
    previous_range = Frame(pixels).intensity_range
    assert (Frame(pixels + offset, None, previous_range).intensity_range == previous_range) == is_range_kept


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("value", "expected"), [(0.0, 0), (np.nan, 0), (1.0, 255), (-3.0, 0)])
def test_frame_maps_uniform_image_without_warning(value, expected):
    assert (Frame(np.full((8, 8), value)).to_rgb() == expected).all()
