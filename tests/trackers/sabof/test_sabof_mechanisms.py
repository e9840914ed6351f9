"""Each mechanism of the SABoF paper has its effect in the tracker, and has none when it is disabled."""

import numpy as np
import pytest
from tracker_runs import run_entry

import sabof_vot
from sabof_vot.demo.scenes import Scene
from sabof_vot.trackers.sabof.patch_descriptors import PatchDescriptorExtractor

SCENE = Scene(length=24)
FRAMES, BOX = list(SCENE.frames()), SCENE.boxes[0]
parametrize_presets = pytest.mark.parametrize("name", ["sabof", "sabof-paper"])


@pytest.fixture
def described_patches(monkeypatch):
    """The number and the radius, in frame pixels, of the patches in each call of `describe_patches`."""
    calls, describe_patches = [], PatchDescriptorExtractor.describe_patches

    def record_call(extractor, centers):
        pixel_size = np.sqrt(extractor.region.step_x * extractor.region.step_y)
        calls.append((len(centers), extractor.patch_radius * pixel_size))
        return describe_patches(extractor, centers)

    monkeypatch.setattr(PatchDescriptorExtractor, "describe_patches", record_call)
    return calls


def draw_square(color, background_color):
    """Return a frame with a textured square at (40, 40, 40, 40)."""
    frame = np.full((120, 120, 3), background_color, float)
    frame[40:80, 40:80] = color
    return (frame * np.random.default_rng(0).uniform(0.3, 1, (30, 30, 1)).repeat(4, 0).repeat(4, 1)).astype(
        np.uint8
    )


BACKGROUND_CHANGE_FRAMES = [
    *[draw_square((250, 50, 20), (20, 250, 50))] * 5,
    *[draw_square((250, 50, 20), (20, 50, 250))] * 17,
]


def measure_hue_fraction(entry, frames, hue_bin):
    """Return the largest fraction of a hue bin in any HSV codeword."""
    codewords = run_entry(entry, frames, (40, 40, 40, 40)).diagnostics[-1]["codebooks"]["hsv"]
    hue_sums = codewords.reshape(len(codewords), 4, -1).sum(axis=2)
    return (hue_sums[:, hue_bin] / hue_sums.sum(axis=1)).max()


def test_soft_assignment_lowers_bag_distance_under_noise():
    def compute_mean_distance(entry):
        return np.mean(run_entry(entry, FRAMES[:8], BOX).get_series("bag_distance"))

    assert compute_mean_distance("sabof") < 0.9 * compute_mean_distance("bof")


@parametrize_presets
def test_outside_patches_give_background_codewords(name):
    frames = [draw_square((250, 50, 20), (20, 250, 50))] * 5
    assert measure_hue_fraction(name, frames, hue_bin=1) > 0.9
    assert measure_hue_fraction(f"{name}:outside_patches=false", frames, hue_bin=1) < 0.6


@parametrize_presets
def test_codebook_update_learns_new_background_color(name):
    frames = BACKGROUND_CHANGE_FRAMES
    assert measure_hue_fraction(name, frames, hue_bin=2) > 0.1
    assert measure_hue_fraction(f"{name}:recluster=false:word_rate=0", frames, hue_bin=2) == 0


@pytest.mark.parametrize("disabled_update", ["recluster=false", "word_rate=0"])
def test_each_codebook_update_alone_learns_new_background_color(disabled_update):
    frames = BACKGROUND_CHANGE_FRAMES[:11]
    assert measure_hue_fraction(f"sabof-paper:{disabled_update}", frames, hue_bin=2) > 0.1


@parametrize_presets
def test_ivt_subspace_is_updated_after_the_initial_frames(name):
    tracker = sabof_vot.create(name)
    tracker.init(FRAMES[0], BOX)
    for frame in FRAMES[1:10]:
        tracker.update(frame)
    _, basis = tracker._ivt_refiner.model.get_basis_images()
    assert len(basis) > tracker.config.history


def test_reference_is_converted_to_new_codewords():
    options = "recluster_interval=3", "recluster_iterations=10", "recluster_rate=1"
    entry = ":codebook.".join(["sabof:learning_rate=0", *options])

    def compute_mean_distance(entry):
        """The distance after one reclustering. After several, it depends on the processor's rounding."""
        runs = [run_entry(f"{entry}:seed={seed}", FRAMES[:1] * 5, BOX) for seed in range(6)]
        return np.mean([run.diagnostics[-1]["bag_distance"] for run in runs])

    unconverted_distance = compute_mean_distance(f"{entry}:dense.transfer_regularization=1e6")
    assert compute_mean_distance(entry) < 0.99 * unconverted_distance


def test_adaptive_radius_grows_with_target(described_patches):
    scene = Scene(length=24, zoom=3)
    frames, radius_ratios = list(scene.frames()), []
    for entry in ("sabof", "sabof:adaptive_radius=false"):
        described_patches.clear()
        run_entry(entry, frames, scene.boxes[0])
        radius_ratios.append(described_patches[-1][1] / described_patches[0][1])
    assert radius_ratios[0] > 1.3
    assert radius_ratios[1] == pytest.approx(1, abs=0.1)


def test_size_history_of_equation_4_includes_ivt_start(described_patches, monkeypatch):
    def grow_pose(refiner, frame):
        return np.array([160, 120, *np.add(BOX[2:], 2 * next(frame_indices)), 0, 0])

    frame_indices = iter(range(1, 10))
    monkeypatch.setattr("sabof_vot.trackers.sabof.ivt_refiner.IVTRefiner.track_frame", grow_pose)
    run_entry("sabof-paper", FRAMES[:6], BOX)
    predicted_size = BOX[2:] + 8 + 8 * 5 / 4
    assert described_patches[-1][1] == pytest.approx(np.sqrt(predicted_size.prod() / (np.pi * 40)))


def test_shared_sampling_describes_few_patches(described_patches):
    run_entry("sabof-paper", FRAMES[:6], BOX)
    assert max(described_patches)[0] < 300 * 40 / 10
    run_entry("sabof-paper:sampling=separate", FRAMES[:6], BOX)
    assert max(described_patches)[0] == 300 * 40


def test_equation_12_follows_target_without_refinement():
    frames = [np.roll(draw_square((250, 50, 20), (20, 250, 50)), 2 * step, axis=1) for step in range(16)]
    run = run_entry("sabof-paper:alpha=0:ivt_start=false:shift=0.15", frames, (40, 40, 40, 40))
    assert run.estimates[-1].box.x == pytest.approx(70, abs=10)


def test_reference_of_equation_12_is_sampled_at_refined_pose(described_patches):
    for threshold, expected_count in [(0, 1), (10, 0)]:
        run_entry(f"sabof-paper:refine_above={threshold}:trigger.ratio=0", FRAMES[:6], BOX)
        counts = [count for count, _ in described_patches[-2:]]
        assert counts.count(40) == expected_count


def test_refinement_adjusts_rotation():
    scene = Scene(length=30, rotation_degrees=40, speed_px=0, target_size=(40, 80))
    frames, entry = list(scene.frames()), "sabof-paper:random.angle=0:random.scale=0:random.aspect=0"
    refined = run_entry(f"{entry}:refine_above=0:trigger.ratio=0:ivt.angle=0.03", frames, scene.boxes[0])
    assert refined.estimates[-1].box.w == pytest.approx(scene.boxes[-1, 2], abs=2.5)
    assert run_entry(f"{entry}:alpha=0", frames, scene.boxes[0]).estimates[-1].box.w < scene.boxes[-1, 2] - 4


def test_default_refines_only_weak_matches():
    frames = FRAMES[:20] + [(frame * (0.4, 0.6, 1.0)).astype(np.uint8) for frame in FRAMES[20:]]
    refined, unrefined = (run_entry(entry, frames, BOX) for entry in ("sabof", "sabof:alpha=0"))
    counts = refined.get_series("refinement_count")
    assert counts[18] < 6
    assert counts[-1] >= counts[18] + 3
    assert refined.compute_overlaps(SCENE.boxes)[-1] > 0.7
    assert refined.estimates[-1].box != unrefined.estimates[-1].box
    assert unrefined.get_series("refinement_count")[-1] == 0
