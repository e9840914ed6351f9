"""J and F, and `compare` on mask ground truth."""

import csv
import math

import numpy as np
import pytest
from mask_samples import compute_overlap, render_frame, write_davis
from PIL import Image
from scipy.ndimage import binary_dilation
from skimage.morphology import disk

from sabof_vot.cli.main import main
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.mask import Mask
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.mask_scores import score_mask


def create_mask(pixels):
    return Mask.from_crop(pixels, (0, 0), pixels.shape[::-1])


def find_boundary(pixels):
    height, width = pixels.shape
    return np.array(
        [[len(set(pixels[y : y + 2, x : x + 2].flat)) > 1 for x in range(width)] for y in range(height)]
    )


@pytest.mark.parametrize("shift", [(1, 0), (3, -4), (50, 110)])
def test_score_mask_matches_dilation_of_full_frame_boundaries(shift):
    true_pixels = np.roll(render_frame(0)[1] > 0, -25, axis=1)  # crosses the frame's border
    pixels = np.roll(true_pixels, shift, (0, 1))
    boundary, true_boundary = find_boundary(pixels), find_boundary(true_pixels)
    footprint = disk(math.ceil(0.008 * math.hypot(*pixels.shape)))
    precision = binary_dilation(true_boundary, footprint)[boundary].mean()
    recall = binary_dilation(boundary, footprint)[true_boundary].mean()
    expected = (compute_overlap(pixels, true_pixels), 2 * precision * recall / (precision + recall or 1))
    assert score_mask(create_mask(pixels), create_mask(true_pixels)) == pytest.approx(expected)


def test_score_mask_of_an_empty_mask_is_1_only_for_an_absent_object():
    empty, visible = create_mask(np.zeros((120, 160), bool)), create_mask(render_frame(0)[1] > 0)
    assert score_mask(empty, empty) == (1, 1)
    assert score_mask(empty, visible) == score_mask(visible, empty) == (0, 0)


def test_compare_scores_the_png_files_that_it_writes(tmp_path, skip_plots):
    root, output_directory = write_davis(tmp_path / "DAVIS", {"two": 2}), tmp_path / "out"
    arguments = ["--trackers", "fusion-mask,fusion", "--jobs", "1", "--out", str(output_directory)]
    assert main(["compare", str(root), *arguments]) == 0
    with (output_directory / "leaderboard.csv").open() as file:
        rows = {row["tracker"]: row for row in csv.DictReader(file)}
    results = output_directory / "results/ope/fusion-mask"
    images = [np.array(Image.open(results / f"masks/two/0000{index}.png")) for index in range(5)]
    overlaps = [
        compute_overlap(images[index] == label, render_frame(index, 2)[1] == label)
        for index in (1, 2, 3)
        for label in (1, 2)
    ]
    assert np.array_equal(images[0], render_frame(0, 2)[1])
    assert float(rows["fusion-mask"]["j"]) == pytest.approx(np.mean(overlaps))
    assert float(rows["fusion"]["j"]) < 0.5 < 0.8 < float(rows["fusion-mask"]["j"])
    assert '<path class="mask' in (output_directory / "index.html").read_text()
    imported = Comparison({"imported": str(results)}, find_clips(root)).run(tmp_path / "cache", jobs=1)
    assert imported["imported"].overall.f == pytest.approx(float(rows["fusion-mask"]["f"]))


@pytest.mark.parametrize(
    ("options", "expected"), [({}, True), ({"from_box": True}, False), ({"protocol": "sre"}, False)]
)
def test_comparison_starts_from_the_mask_unless_boxes_are_requested(tmp_path, options, expected):
    comparison = Comparison(["fusion-mask"], find_clips(write_davis(tmp_path, {"one": 1})), **options)
    assert {job.initial_mask is not None for job in comparison._plan.jobs.values()} == {expected}
