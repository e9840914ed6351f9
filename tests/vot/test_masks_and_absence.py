"""Masks and empty regions over TraX, and the stacks that score absence."""

import numpy as np
import pytest
import trax
from mask_samples import FRAME_SIZE, compute_overlap, render_frame, write_davis
from PIL import Image
from vot.region import RegionType
from workspace_helpers import evaluate_in_process, load_workspace, read_result, run_workspace_command

from sabof_vot.core.geometry import Box
from sabof_vot.core.mask import Mask
from sabof_vot.core.tracker import Estimate
from sabof_vot.vot.absence import read_absence_setting
from sabof_vot.vot.registry import parse_entries
from sabof_vot.vot.trax_regions import decode_region, encode_estimates

BOX = Box(10, 20, 30, 40)


def test_davis_workspace_gets_masks_and_empty_regions_under_the_local_vots_stack(tmp_path, workspace):
    root = write_davis(tmp_path / "DAVIS", {"two": 2}, length=8)
    for index in (6, 7):
        (root / f"JPEGImages/480p/two/0000{index}.jpg").unlink()
        Image.fromarray(render_frame(index, 1)[0]).save(root / f"JPEGImages/480p/two/0000{index}.jpg")
    assert run_workspace_command(workspace, "--sequences", root, "--stack", "vots-local") == 0
    evaluate_in_process(workspace, "fusion-mask")
    regions = read_result(workspace, "fusion-mask/baseline/two/two_2_001")
    true_region = load_workspace(workspace).dataset["two"].object("2", 5)
    expected = render_frame(5, 2)[1] == 2
    bounds = (0, 0, FRAME_SIZE[0] - 1, FRAME_SIZE[1] - 1)
    assert np.array_equal(true_region.rasterize(bounds), expected)
    assert regions[5].type is RegionType.MASK
    assert compute_overlap(regions[5].rasterize(bounds) > 0, expected) > 0.8
    assert regions[6].is_empty()
    assert not read_result(workspace, "fusion-mask/baseline/two/two_1_001")[7].is_empty()


@pytest.mark.parametrize(
    ("stack", "entry_variables", "expected"),
    [
        ("vots2025/main", {}, ["true"]),
        ("vots2025/main", {"SABOF_ABSENCE": "false"}, ["false"]),
        ("vot2022/shortterm", {}, ["false", "false", "false"]),
        ("vot2022/shortterm", {"SABOF_ABSENCE": "true"}, ["false", "false", "true"]),
        ("vot2018/shortterm", {"SABOF_ABSENCE": "true"}, ["false", "false", "true"]),
    ],
)
def test_only_unsupervised_experiments_report_absence(
    workspace, clip_directory, stack, entry_variables, expected
):
    run_workspace_command(workspace, "--sequences", clip_directory, "--stack", stack)
    variables = [item._select_absence_variables(entry_variables) for item in load_workspace(workspace).stack]
    assert sorted(item["SABOF_ABSENCE"] for item in variables) == expected


@pytest.mark.parametrize(("stack", "expected"), [("vots2026/main", True), ("vot2020/shortterm", False)])
def test_entries_record_the_absence_setting_for_a_toolkit_without_the_plugin(
    workspace, monkeypatch, stack, expected
):
    workspace.mkdir()
    (workspace / "config.yaml").write_text(f"stack: {stack}\n")
    run_workspace_command(workspace)
    for key, value in parse_entries((workspace / "trackers.ini").read_text())["fusion"].items():
        monkeypatch.setenv(key.removeprefix("env_").upper(), value)
    assert read_absence_setting() is expected


@pytest.mark.parametrize("mask", [None, Mask.create_empty(FRAME_SIZE)])
@pytest.mark.parametrize(("report_absence", "expected"), [(True, (0, 0, 0, 0)), (False, BOX)])
def test_absent_object_gets_its_box_unless_absence_is_reported(mask, report_absence, expected):
    estimate = Estimate(BOX, 0.0, lost=True, absent=True, mask=mask)
    [(region, _)] = encode_estimates([estimate], report_absence=report_absence)
    assert region.bounds() == expected


def test_overlapping_masks_are_sent_disjoint():
    pixels = render_frame(0)[1] > 0
    estimates = [Estimate(BOX, 1.0, False, mask=Mask.from_crop(pixels, (x, 0), FRAME_SIZE)) for x in (0, 9)]
    first, second = (
        decode_region(region, FRAME_SIZE)["mask"].to_array()
        for region, _ in encode_estimates(estimates, report_absence=False)
    )
    assert not (first & second).any()
    assert np.array_equal(first | second, pixels | np.roll(pixels, 9, axis=1))


def test_mask_with_more_runs_than_the_toolkit_stores_is_sent_as_its_box():
    mask = Mask.from_crop(np.indices((301, 301)).sum(axis=0) % 2 == 0, (0, 0), (400, 400))
    [(region, _)] = encode_estimates([Estimate(BOX, 1.0, False, mask=mask)], report_absence=False)
    assert region.type == trax.Region.RECTANGLE
