"""The Python interface on unusual and invalid input."""

import itertools
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from got10k.utils.metrics import rect_iou
from PIL import Image

import sabof_vot
from sabof_vot.core.image_ops import convert_to_gray
from sabof_vot.core.option_parser import parse_options
from sabof_vot.demo.scenes import Scene

SCENE = Scene(length=8)
FRAMES, BOX = list(SCENE.frames()), SCENE.boxes[0]
# The other names run subsets of these trackers' code.
parametrize_trackers = pytest.mark.parametrize(
    "name", ["fusion", "fusion-fast", "fusion-mask", "sabof", "aif", "ivt", "sabof-paper", "aif-paper"]
)


def run_tracker(tracker, frames=FRAMES, box=BOX):
    tracker = sabof_vot.create(tracker) if isinstance(tracker, str) else tracker
    tracker.init(frames[0], box)
    return [tracker.update(frame) for frame in frames[1:]]


def assert_valid_estimates(estimates, max_coordinate=2000):
    boxes = np.array([estimate.box for estimate in estimates])
    assert np.isfinite(boxes).all()
    assert (boxes[:, 2:] > 0).all()
    assert abs(boxes).max() < max_coordinate
    assert all(0 <= estimate.confidence <= 1 for estimate in estimates)


@pytest.mark.parametrize("name", ["fusion", "fusion-fast", "sabof", "aif", "ivt"])
@pytest.mark.parametrize(
    "box",
    [
        (300.5, 200.25, 60.5, 70.75),
        (-20, -20, 90, 90),
        (0, 0, 640, 480),
        (70, 250, 500, 10),
        (330, 150, 2, 100),
    ],
)
def test_fractional_thin_and_partial_boxes_follow_camera_pan(name, box):
    photo = Scene(frame_size=(660, 480), speed_px=0).frame(0)
    direction = (1, 0) if box[3] > 10 else (0, 0)
    frames = [photo[:, 10 - step * direction[0] :][:, :640] for step in range(6)]
    expected = np.add(box, [5 * direction[0], 0, 0, 0])
    final_box = np.array(run_tracker(name, frames, box)[-1].box)
    assert rect_iou(final_box[None], expected[None])[0] > (0.6 if box[2] > 2 else 0.2)


@parametrize_trackers
@pytest.mark.parametrize(
    "box",
    [
        (100, 100, 1, 1),
        (319.5, 100, 40, 40),
        (-39.5, -39.5, 40, 40),
        (5, 5, 1e-6, 1e-6),
        (-3e4, -3e4, 6e4, 6e4),
    ],
)
def test_extreme_valid_boxes_give_valid_estimates(name, box):
    assert_valid_estimates(run_tracker(name, box=box), max_coordinate=1e5)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((10, 10, 0, 5), "positive"),
        ((10, 10, 5, -5), "positive"),
        ((np.nan, 10, 5, 5), "finite"),
        ((320, 10, 5, 5), "outside the 320x240 frame"),
        ((-5, -5, 5, 5), "outside"),
        ((0, 0, 1e9, 5), "limit"),
        ((1, 2, 3), "four numbers"),
        (None, "four numbers"),
    ],
)
def test_init_rejects_invalid_box(box, cause):
    with pytest.raises(ValueError, match=cause):
        sabof_vot.create("fusion").init(FRAMES[0], box)


def make_read_only(frame):
    return np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape)


COLOR_FORMATS = [
    Image.fromarray,
    make_read_only,
    np.asfortranarray,
    lambda rgb: np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]),
    lambda rgb: Image.fromarray(rgb).convert("RGBA"),
    lambda rgb: rgb.astype(np.uint16) * 257,
    lambda rgb: rgb.astype(np.int16) * 4,
    lambda rgb: rgb.astype(np.int64),
    lambda rgb: rgb / 255,
    lambda rgb: rgb.astype(np.float32),
    lambda rgb: rgb[..., ::-1].copy()[..., ::-1],
    lambda rgb: rgb[::-1].copy()[::-1],
    lambda rgb: rgb.repeat(2, axis=1)[:, ::2],
]
GRAY_FORMATS = [
    lambda gray: gray,
    lambda gray: gray[..., None],
    Image.fromarray,
    lambda gray: Image.fromarray(gray).convert("P"),
    lambda gray: Image.fromarray(gray.astype(np.uint16) * 257),
    lambda gray: np.broadcast_to(gray[..., None], (*gray.shape, 3)),
]


@pytest.mark.parametrize("name", ["fusion", "ivt"])  # all trackers read pixels through `Frame`
def test_equivalent_frame_formats_give_equal_estimates(name):
    frames = FRAMES[:3]
    expected = run_tracker(name, frames)
    for convert in COLOR_FORMATS:
        assert run_tracker(name, [convert(frame) for frame in frames]) == expected
    gray_frames = [convert_to_gray(frame) for frame in frames]
    expected = run_tracker(name, [np.dstack([gray] * 3) for gray in gray_frames])
    for convert in GRAY_FORMATS:
        assert run_tracker(name, [convert(gray) for gray in gray_frames]) == expected


@parametrize_trackers
def test_invalid_frame_raises_and_keeps_tracker_state(name):
    tracker = sabof_vot.create(name)
    with pytest.raises(ValueError, match="init before update"):
        tracker.update(FRAMES[0])
    tracker.init(FRAMES[0], BOX)
    for frame, cause in [
        (None, "NoneType"),
        (np.empty((0, 0, 3), np.uint8), "empty"),
        (FRAMES[0][:100], "from 320x240 to 320x100"),
        (FRAMES[0].astype(complex), "complex128"),
        (FRAMES[0].transpose(2, 0, 1), "shape"),
        (np.broadcast_to(np.uint8(0), (100_000, 100_000)), "limit"),
    ]:
        with pytest.raises(ValueError, match=cause):
            tracker.update(frame)
    with pytest.raises(ValueError, match="positive"):
        tracker.init(FRAMES[0], (0, 0, 0, 0))
    assert [tracker.update(frame) for frame in FRAMES[1:]] == run_tracker(name)


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        *itertools.product(["fusion", "fusion-fast", "sabof", "aif"], [(1, 0), (-1, 0), (0, 1), (0, -1)]),
        ("ivt", (1, 0)),
        ("sabof-paper", (0, 1)),
        ("aif-paper", (0, -1)),
    ],
)
def test_lost_is_set_after_target_leaves_frame(name, direction):
    background = np.random.default_rng(0).integers(90, 130, (120, 120, 3), np.uint8)
    x, y = BOX[:2].astype(int)
    frames = []
    for step in range(50):
        canvas = np.pad(background, ((200, 200), (200, 200), (0, 0)))
        left, top = 236 + 3 * step * direction[0], 236 + 3 * step * direction[1]
        canvas[top : top + 48, left : left + 48] = FRAMES[0][y : y + 48, x : x + 48]
        frames.append(canvas[200:320, 200:320])
    estimates = run_tracker(name, frames, (36, 36, 48, 48))
    assert_valid_estimates(estimates)
    assert not estimates[2].lost
    assert all(estimate.lost for estimate in estimates[30:])


@parametrize_trackers
@pytest.mark.filterwarnings("error")
def test_black_frames_give_valid_lost_estimates(name):
    black = np.zeros_like(FRAMES[0])
    estimates = run_tracker(name, FRAMES + [black] * (40 if name.endswith(("paper", "mask")) else 300))
    assert_valid_estimates(estimates)
    assert all(estimate.lost for estimate in estimates[len(FRAMES) :])
    assert_valid_estimates(run_tracker(name, [black] * 25 + FRAMES))


@parametrize_trackers
def test_trackers_share_no_state(name):
    expected, reused_tracker = run_tracker(name), sabof_vot.create(name)
    run_tracker(reused_tracker, FRAMES[::-1], (10, 10, 30, 90))
    assert run_tracker(reused_tracker) == expected
    first, second = sabof_vot.create(name), sabof_vot.create(name)
    first.init(FRAMES[0], BOX)
    second.init(FRAMES[0], BOX)
    assert [(first.update(frame), second.update(frame)) for frame in FRAMES[1:]] == [(e, e) for e in expected]
    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(run_tracker, [name, name])) == [expected, expected]


@parametrize_trackers
def test_caller_can_overwrite_frame_and_box(name):
    tracker, buffer, box = sabof_vot.create(name), FRAMES[0].copy(), BOX.copy()
    tracker.init(buffer, box)
    box[:] = 0
    estimates = []
    for frame in FRAMES[1:]:
        buffer[:] = frame
        estimates.append(tracker.update(buffer))
    assert estimates == run_tracker(name)


def test_seed_changes_estimates():
    assert run_tracker(sabof_vot.create("sabof", seed=1)) != run_tracker("sabof")
    unseeded_tracker = sabof_vot.create("sabof", seed=None)
    assert run_tracker(unseeded_tracker) != run_tracker(unseeded_tracker)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sabbof", {}, "did you mean 'sabof'"),
        ("aif", {"particle": 5}, "did you mean 'particles'"),
        ("aif", {"particles": 10**9}, "from 1 to 10000"),
        ("aif", {"particles": 2.5}, "an integer"),
        ("aif", {"shift": float("nan")}, "a number from"),
        ("aif", {"scale": "no"}, "true or false"),
        ("sabof", {"assignment": "fuzzy"}, "one of hard, weighted, soft"),
        ("ivt", {"seed": -1}, "or None"),
    ],
)
def test_create_rejects_invalid_name_or_option(name, options, message):
    with pytest.raises(ValueError, match=message):
        sabof_vot.create(name, **options)


def test_parsed_options_get_field_types():
    options = parse_options(["particles=1e2", "shift = 1", "scale=False", "seed=none", "features=hog"])
    config = sabof_vot.create("aif", **options).config
    assert (
        repr((config.particles, config.shift, config.scale, config.seed, config.features))
        == "(100, 1.0, False, None, 'hog')"
    )


def test_warm_up_compiles_all_kernels_and_imports_no_toolkit():
    program = """
import sys, numpy, sabof_vot
from numba.core.dispatcher import Dispatcher
def count_compiled_kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("sabof_vot")]
    return sum(len(f.overloads) for m in modules for f in vars(m).values() if isinstance(f, Dispatcher))
trackers = [sabof_vot.create(name) for name in ("fusion-mask", "fusion-fast", "sabof", "aif", "ivt")]
for tracker in trackers:
    tracker.warm_up()
assert not {"vot", "got10k", "matplotlib"} & set(sys.modules)
from PIL import Image
from sabof_vot.demo.scenes import Scene
scene, before = Scene(length=45, absence="hidden", absent_frames=range(30, 38)), count_compiled_kernels()
frames = [Image.fromarray(frame) for frame in scene.frames()]
for tracker in trackers:
    tracker.init(frames[0], scene.boxes[0])
    for frame in frames[1:]:
        tracker.update(frame)
print(count_compiled_kernels() - before)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.strip() == "0", result.stderr


def test_jit_compile_works_without_writable_cache(tmp_path):
    (tmp_path / "__pycache__").write_text("a file, so that no directory can be made here, even by root")
    (tmp_path / "loop.py").write_text(
        "from sabof_vot.core.jit import jit_compile\nprint(jit_compile(lambda x: x + 1)(1))"
    )
    unwritable_directory = str(tmp_path / "__pycache__")
    environment = os.environ | {
        "HOME": unwritable_directory,
        "XDG_CACHE_HOME": unwritable_directory,
        "NUMBA_CACHE_DIR": unwritable_directory,
    }
    result = subprocess.run(
        [sys.executable, tmp_path / "loop.py"], env=environment, capture_output=True, text=True
    )
    assert result.stdout.strip() == "2", result.stderr


@pytest.mark.parametrize("name", sabof_vot.names())
def test_unpickled_tracker_resumes_identically(name):
    tracker = sabof_vot.create(name)
    run_tracker(tracker)
    restored_tracker = pickle.loads(pickle.dumps(tracker))
    assert list(map(restored_tracker.update, FRAMES[::-1])) == list(map(tracker.update, FRAMES[::-1]))
