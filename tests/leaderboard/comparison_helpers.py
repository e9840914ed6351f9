"""Tiny clips, result files and calls of `compare`, shared by the leaderboard's tests."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from sabof_vot.cli.main import main
from sabof_vot.clips.layouts import find_clips
from sabof_vot.leaderboard.comparison import Comparison

STUBS = Path(__file__).with_name("stub_trackers.py")
PERFECT_AUC = 20 / 21


def create_boxes(frame_count):
    """Return a 12x10 box that moves 1 px to the right per frame, and wraps around every 30 frames."""
    return np.array([(4 + index % 30, 8, 12, 10) for index in range(frame_count)], float)


def write_lines(path, lines, newline="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}{newline}" for line in lines).encode())
    return path


def format_rows(boxes, separator=","):
    return [separator.join(f"{value:g}" for value in box) for box in boxes]


def write_clip(directory, frame_count=8, ground_truth_name="groundtruth.txt"):
    """Write 48x32 frames with a bright target at `create_boxes`, and return those boxes."""
    boxes = create_boxes(frame_count)
    write_lines(directory / ground_truth_name, format_rows(boxes))
    (directory / "img").mkdir(exist_ok=True)
    for number, (x, y, w, h) in enumerate(boxes.astype(int), 1):
        pixels = np.full((32, 48, 3), 40, np.uint8)
        pixels[y : y + h, x : x + w] = (220, 180, 60)
        Image.fromarray(pixels).save(directory / "img" / f"{number:04}.png")
    return boxes


def write_trackingnet_clip(chunk, name, frame_count=8):
    """Write a clip as `write_clip` does, in TrackingNet's layout."""
    boxes = write_clip(chunk / "frames" / name, frame_count)
    (chunk / "anno").mkdir(exist_ok=True)
    (chunk / "frames" / name / "groundtruth.txt").rename(chunk / "anno" / f"{name}.txt")
    for index, path in enumerate(sorted((chunk / "frames" / name).glob("img/*"))):
        path.rename(chunk / "frames" / name / f"{index}.png")
    return boxes


def write_results(path, boxes, x_offsets=0):
    """Write `boxes`, shifted to the right, as a result file."""
    return write_lines(path, format_rows(boxes + np.outer(x_offsets, (1, 0, 0, 0))))


def write_dataset(directory):
    """Write the clips `long` (8 frames) and `short` (5 frames)."""
    write_clip(directory / "long", 8)
    write_clip(directory / "short", 5)
    return directory


def run_command(dataset, trackers, output_directory, *options):
    datasets = dataset if isinstance(dataset, list) else [dataset]
    arguments = [*datasets, "--trackers", trackers, "--out", output_directory, "--jobs", 1, *options]
    return main(["compare", *map(str, arguments)])


def run_comparison(trackers, dataset, cache, *, jobs=1, fresh=False, scheduler=None, **options):
    comparison = Comparison(list(map(str, trackers)), find_clips(dataset), **options)
    comparison.run(cache, jobs=jobs, fresh=fresh, scheduler=scheduler)
    return comparison


def read_csv_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_leaderboard(output_directory):
    return {row["tracker"]: row for row in read_csv_rows(output_directory / "leaderboard.csv")}


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}
