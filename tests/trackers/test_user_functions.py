"""A user's sub-features and patch descriptors, and the diagnostics that show them."""

import sys

import numpy as np
import pytest
from got10k.utils.metrics import rect_iou

import sabof_vot
from sabof_vot.demo.scenes import Scene
from sabof_vot.storage.tracker_fingerprint import compute_state_fingerprint, compute_tracker_fingerprint

SCENE = Scene(length=8)
FRAMES = list(SCENE.frames())
SOURCE = """
import numpy as np
from own_constants import SCALE
def compute_map(rgb):
    maps = rgb[::2, ::2] / SCALE
    rgb[:] = 0
    return maps
def describe_patches(rgb, centers, radius):
    return rgb[centers[:, 1], centers[:, 0]] / SCALE
def return_none(*arguments): return None
def return_nan(*arguments): return np.full((4, 4), np.nan)
def return_vector(*arguments): return np.ones(5)
anonymous = lambda rgb: rgb
"""
OWN_ENTRIES = ["aif:features=own_features:compute_map", "sabof:descriptors=own_features.py:describe_patches"]


@pytest.fixture(autouse=True)
def user_modules(tmp_path, monkeypatch):
    (tmp_path / "own_features.py").write_text(SOURCE)
    (tmp_path / "own_constants.py").write_text("SCALE = 255\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("own_features", "own_constants"):
        sys.modules.pop(name, None)


def run_tracker(entry):
    tracker = sabof_vot.create(entry)
    tracker.init(FRAMES[0], SCENE.boxes[0])
    return tracker, np.array([tracker.update(frame).box for frame in FRAMES[1:]])


@pytest.mark.parametrize("entry", OWN_ENTRIES)
def test_user_function_alone_follows_target(entry):
    assert rect_iou(run_tracker(entry)[1], SCENE.boxes[1:]).min() > 0.75


def test_sub_features_of_different_lengths_get_weights():
    tracker, _ = run_tracker("aif:features=hog+own_features:compute_map+lbp:start_frames=2")
    weights = tracker.get_diagnostics()["feature_weights"]
    assert list(weights) == ["hog", "own_features:compute_map", "lbp"]
    assert len(set(weights.values())) > 1


@pytest.mark.parametrize("name", ["sabof", "sabof-paper"])
def test_each_descriptor_gets_codebook(name):
    tracker, _ = run_tracker(f"{name}:descriptors=lbp+own_features:describe_patches:words=12")
    shapes = {name: codewords.shape for name, codewords in tracker.get_diagnostics()["codebooks"].items()}
    assert shapes == {"lbp": (12, 59), "own_features:describe_patches": (12, 3)}


def test_ivt_diagnostics_hold_orthonormal_basis_images():
    diagnostics = run_tracker("ivt:patch=16:batch=4:basis=3")[0].get_diagnostics()
    assert diagnostics["mean_patch"].shape == (16, 16)
    np.testing.assert_allclose(np.einsum("aij,bij->ab", *[diagnostics["basis"]] * 2), np.eye(3), atol=1e-4)


@pytest.mark.parametrize("prefix", ["aif:features=hog+", "sabof:descriptors=hsv+"])
@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("sift", "one or more of .* joined by"),
        ("", "one or more of"),
        ("lbp+lbp", "one or more of"),
        ("own_features:missing", "cannot import own_features:missing"),
        ("own_features:SCALE", "must name a function"),
        ("own_features:return_none", "return_none must return a NumPy array .* got NoneType"),
        ("own_features:return_nan", "return_nan returned .* NaN"),
        ("own_features:return_vector", r"return_vector must return .* got \(5,\)"),
    ],
)
def test_invalid_item_or_result_raises(prefix, item, message):
    with pytest.raises(ValueError, match=message):
        run_tracker(prefix + item)


@pytest.mark.parametrize("entry", OWN_ENTRIES)
def test_fingerprints_cover_modules_that_user_function_imports(entry, tmp_path):
    def compute_fingerprints():
        tracker_fingerprint = compute_tracker_fingerprint(sabof_vot.create(entry), "sabof_vot.core.frame")
        return {tracker_fingerprint, compute_state_fingerprint(lambda: sabof_vot.create(entry))}

    fingerprints = compute_fingerprints()
    assert compute_fingerprints() == fingerprints
    (tmp_path / "own_constants.py").write_text("SCALE = 256\n")
    assert compute_fingerprints().isdisjoint(fingerprints)


def test_function_without_importable_name_is_never_cached():
    tracker = sabof_vot.create("aif:features=own_features:anonymous")
    assert len({compute_tracker_fingerprint(tracker, "sabof_vot.core.frame") for _ in range(2)}) == 2
