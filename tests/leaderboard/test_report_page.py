import base64
import html
import io
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from comparison_helpers import (
    STUBS,
    format_rows,
    read_csv_rows,
    read_leaderboard,
    run_command,
    run_comparison,
    write_clip,
    write_lines,
)
from PIL import Image

from sabof_vot.cli.main import main
from sabof_vot.clips.clip import Clip
from sabof_vot.leaderboard.report.clip_views import build_clip_view, build_svg_path, build_thumbnail
from sabof_vot.leaderboard.report.styles import get_line_style

LABELS = ["aif", "<b>x $_{$", "=1+1", "../a%b"]

PROBE_SCRIPT = """<script>addEventListener("load", async () => {
  const selectAll = (selector) => [...document.querySelectorAll(selector)];
  const getTexts = (selector) => selectAll(selector).map((element) => element.textContent.trim());
  const selectVisible = (selector) => selectAll(selector).filter((item) => item.getClientRects().length);
  const state = { labels: getTexts("#leaderboard tbody th"), clips: getTexts("#clips tbody th") };
  selectAll("#leaderboard thead th")[1].click();
  state.sortedAucs = getTexts("#leaderboard tbody td:nth-child(2)").map(Number);
  selectAll("[data-view]")[1].click();
  state.isClipVisible = selectAll("section.clip").map((section) => !section.hidden);
  state.chartTitles = selectVisible(".chart b").map((title) => title.textContent);
  state.boxCounts = [selectVisible(".thumbnails rect").length];
  document.getElementById("show0").click();
  state.boxCounts.push(selectVisible(".thumbnails rect").length);
  const [slider] = selectVisible(".viewer input");
  state.viewerCaptions = [selectVisible(".viewer figcaption")[0].textContent];
  slider.value = slider.max;
  slider.dispatchEvent(new Event("input"));
  state.viewerCaptions.push(selectVisible(".viewer figcaption")[0].textContent);
  state.isViewerLarge = selectVisible(".viewer svg")[0].getBoundingClientRect().width > 600;
  const getColors = (selector) => selectAll(selector).map((element) => getComputedStyle(element).stroke);
  state.weightCount = selectAll("section:not([hidden]) path.weight").length;
  state.sharedColors = getColors("path.weight").filter((color) => getColors("rect").includes(color));
  state.plotCount = selectAll(".plots img").filter((image) => image.naturalWidth).length;
  state.injectedElementCount = selectAll("table b, .controls b").length;
  document.body.innerHTML = "<pre></pre>";
  document.body.firstChild.textContent = JSON.stringify(state);
})</script>"""


@pytest.fixture(scope="module")
def output(tmp_path_factory, vot_dataset):
    root = tmp_path_factory.mktemp("page")
    shutil.copytree(vot_dataset / "walk", root / "data" / "<b>x")
    shutil.copytree(vot_dataset / "grow", root / "data" / "=2+2")
    stubs = [f"{STUBS}:DriftTracker:step={-step}:label={label}" for step, label in enumerate(LABELS[1:])]
    assert run_command(root / "data", ",".join(["aif", *stubs]), root / "out") == 0
    return root / "out"


def test_special_characters_in_names_are_escaped_in_csv_files_and_paths(output):
    rows = read_csv_rows(output / "clips.csv")
    assert {row["tracker"] for row in rows} == {"aif", "<b>x $_{$", "'=1+1", "../a%b"}
    assert {row["clip"] for row in rows} == {"<b>x", "'=2+2"}
    assert len(list(output.glob("results/ope/*/=2+2.txt"))) == len(LABELS)


def test_page_has_no_external_links(output):
    link_prefixes = re.findall(r'(?:src|href)="(.{5})', (output / "index.html").read_text("utf-8"))
    assert set(link_prefixes) == {"data:", "#deta"}


@pytest.mark.parametrize("name", ["success", "precision", "speed"])
def test_plot_is_written_as_a_png_file(output, name):
    with Image.open(output / "plots" / f"{name}.png") as image:
        assert image.width > 500


@pytest.mark.parametrize("name", ["success", "precision", "speed"])
def test_pdf_plot_embeds_a_truetype_font(output, name):
    assert b"/CIDFontType2" in (output / "plots" / f"{name}.pdf").read_bytes()


def test_line_styles_differ_without_their_colors():
    assert len({(style["linestyle"], style["marker"]) for style in map(get_line_style, range(35))}) == 35


def test_frame_indices_of_a_clip_that_starts_inside_its_video_equal_those_of_track(tmp_path):
    boxes = write_clip(tmp_path / "Cat", 8, "Cat_gt.txt")[3:]
    write_lines(tmp_path / "Cat/Cat_gt.txt", format_rows(boxes))
    write_lines(tmp_path / "Cat/Cat_frames.txt", ["4,8"])
    write_lines(tmp_path / "results/Cat.txt", format_rows(boxes))
    comparison = run_comparison([tmp_path / "results"], tmp_path / "Cat", tmp_path / "cache")
    arguments = [tmp_path / "Cat/img", "--start", 3, "--box", "7,8,12,10", "--out", tmp_path / "boxes.csv"]
    main(["track", *map(str, arguments), "--tracker", "user_trackers:StepTracker"])
    expected = {int(row["frame"]): float(row["x"]) for row in read_csv_rows(tmp_path / "boxes.csv")}
    thumbnails = build_clip_view(comparison, comparison.clips[0], 24).thumbnails
    assert {item.frame_index: item.ground_truth_box.x for item in thumbnails} == expected


def test_page_sorts_selects_and_escapes_in_a_browser(output, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("Chromium is not on PATH")
    page_path = tmp_path / "index.html"
    page_path.write_text((output / "index.html").read_text("utf-8") + PROBE_SCRIPT, "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={tmp_path}/profile",
    ]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, "--dump-dom", page_path.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    state = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))
    assert state == {
        "labels": LABELS,
        "clips": ["<b>x", "=2+2"],
        "sortedAucs": sorted(set(state["sortedAucs"])),
        "isClipVisible": [False, True],
        "chartTitles": ["Overlap", "Center error (px)", "Confidence", "Feature weights of aif"],
        "boxCounts": [16 * 5, 16 * 4],
        "viewerCaptions": ["Frame 8", "Frame 15"],
        "isViewerLarge": True,
        "weightCount": 5,
        "sharedColors": [],
        "plotCount": 3,
        "injectedElementCount": 0,
    }


def test_terminal_csv_and_page_mark_only_the_significant_leads(tmp_path, capsys):
    x_offsets = {"best": [0] * 6, "one-bad-clip": [30] + [0.7] * 5, "worst": [40] * 6}
    for index in range(6):
        boxes = write_clip(tmp_path / f"data/clip{index}")
        for label, offsets in x_offsets.items():
            rows = format_rows(boxes + np.array([offsets[index], 0, 0, 0]))
            write_lines(tmp_path / label / f"clip{index}.txt", rows)
    run_command(tmp_path / "data", ",".join(str(tmp_path / label) for label in x_offsets), tmp_path / "out")
    assert ["*" in line for line in capsys.readouterr().out.splitlines()[1:4]] == [False, True, False]
    best_row = read_leaderboard(tmp_path / "out")["best"]
    assert float(best_row["lead_low"]) > 0
    assert float(best_row["lead_p"]) > 0.05
    page = (tmp_path / "out/index.html").read_text("utf-8")
    assert re.findall(r'<td class="(\w*)">\+', page) == ["", "significant", "significant"]


def test_thumbnail_resolves_a_small_target_in_a_16_bit_frame(tmp_path):
    pixels = np.random.default_rng(0).integers(7000, 7010, (240, 240)).astype(np.uint16)
    pixels[100:116, 100:108], pixels[100:116, 108:116] = 7200, 7400  # under 1% of the frame
    Image.fromarray(pixels).save(tmp_path / "1.png")
    clip = Clip("thermal", tmp_path, [tmp_path / "1.png"], np.array([[100.0, 100, 16, 16]]))
    image = Image.open(io.BytesIO(base64.b64decode(build_thumbnail(clip, 0, {}).jpeg_base64))).convert("L")
    gray_levels = [image.getpixel((x, 108)) for x in (50, 103, 112)]
    assert min(np.diff(gray_levels)) > 60


def test_svg_path_is_interrupted_at_nan():
    assert build_svg_path(np.array([1, 0.5, np.nan, 0, 7])) == "M0 0L250 500M750 1000L1000 0"


def test_svg_path_length_is_bounded():
    assert len(build_svg_path(np.linspace(0, 1, 200_000))) < 3000
