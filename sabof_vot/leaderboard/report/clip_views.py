"""The per-frame charts and thumbnails of one clip. Their size does not depend on the clip's length."""

import base64
import io
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frame_names import count_earlier_frames
from sabof_vot.clips.frames import read_frame
from sabof_vot.core.crop_region import CropRegion
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array, Box, FrameSize
from sabof_vot.core.mask import Mask
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.scores import frame_scores
from sabof_vot.leaderboard.trajectory import Trajectory

_MAX_IMAGE_SIDE_PX = 480
_MIN_CROP_SIDE_PX = 240
_CROP_TO_TARGET_RATIO = 5  # of the longer sides
_MAX_CONTOUR_COUNT = 20
_MAX_CURVE_POINTS = 300
_MAX_PLOTTED_ERROR_PX = 100


class Curve(NamedTuple):
    """One line of a chart, as an SVG path in a square of 1000 units. `rank` is that of its tracker."""

    rank: int
    label: str
    svg_path: str


class Chart(NamedTuple):
    """Values from 0 to `y_max` against the frame. `tracker_rank` is set for feature weights."""

    title: str
    y_max: float
    curves: list[Curve]
    tracker_rank: int | None = None


class FrameThumbnail(NamedTuple):
    """One sampled frame. All boxes are in pixels of the frame.

    Attributes:
        frame_index: The 0-based index in the video, as in the output of `sabof-vot track`.
        crop_box: The displayed region.
        jpeg_base64: The image of that region; empty if the frame cannot be read.
        ground_truth_box: None if the target is absent.
        tracker_boxes: The valid boxes by tracker rank.
        ground_truth_contour, tracker_contours: SVG paths, which replace the boxes where there are masks.
    """

    frame_index: int
    crop_box: Box
    jpeg_base64: str
    ground_truth_box: Box | None
    tracker_boxes: dict[int, Box]
    ground_truth_contour: str | None = None
    tracker_contours: Mapping[int, str] = MappingProxyType({})


class ClipView(NamedTuple):
    """The page's section on one clip."""

    clip: Clip
    thumbnails: list[FrameThumbnail]
    charts: list[Chart]


def build_clip_view(comparison: Comparison, clip: Clip, sample_count: int) -> ClipView:
    """Return the view of the first run of each tracker's first seed on `clip`, with `sample_count` frames."""
    start, labels = comparison.initializations[clip.name][0], list(comparison.standings)
    outcomes = (next(comparison.trajectories(label, clip))[1] for label in labels)
    trajectories = {rank: outcome for rank, outcome in enumerate(outcomes) if isinstance(outcome, Trajectory)}
    thumbnails, index_offset = [], count_earlier_frames(clip.frames[0])
    frame_indices = start.get_frame_indices(clip)
    masks_by_rank = {
        rank: video_masks
        for rank in trajectories
        for video_masks in comparison.load_masks(labels[rank], clip=clip)
        if video_masks.has_segmentation(start.name)
    }
    for row_index in np.unique(np.linspace(0, len(frame_indices) - 1, sample_count).round().astype(int)):
        boxes = {rank: trajectory.boxes[row_index] for rank, trajectory in trajectories.items()}
        frame_index = frame_indices[row_index]
        thumbnail = build_thumbnail(clip, frame_index, boxes, index_offset)
        true_mask = clip.read_mask(frame_index)
        contours = {
            rank: build_contour_path(masks.read_masks(frame_index)[start.name])
            for rank, masks in masks_by_rank.items()
        }
        true_contour = build_contour_path(true_mask) if true_mask else None
        thumbnails.append(thumbnail._replace(ground_truth_contour=true_contour, tracker_contours=contours))
    return ClipView(clip, thumbnails, _build_charts(clip, start, trajectories, labels))


def build_thumbnail(
    clip: Clip, frame_index: int, boxes_by_rank: dict[int, Array], index_offset: int = 0
) -> FrameThumbnail:
    """Return the thumbnail of one frame of `clip`, with the trackers' (4,) boxes in it.

    `index_offset` is the index in the video of the clip's first frame.
    """
    ground_truth_box = _convert_to_drawable_box(clip.boxes[frame_index])
    try:
        frame = Frame(read_frame(clip.frames[frame_index]), ground_truth_box)
    except ValueError:  # reported by the runs that read this frame
        return FrameThumbnail(index_offset + frame_index, Box(0, 0, 0, 0), "", None, {})
    x, y, w, h = crop_box = _compute_crop_box(ground_truth_box, frame.size)
    step = max(w / _MAX_IMAGE_SIDE_PX, h / _MAX_IMAGE_SIDE_PX, 1)
    region = CropRegion(x + w / 2, y + h / 2, step, step, 0.0, math.ceil(w / step), math.ceil(h / step))
    jpeg = io.BytesIO()
    Image.fromarray(region.crop_frame(frame)).save(jpeg, "JPEG", quality=70)
    jpeg_base64 = base64.b64encode(jpeg.getvalue()).decode()
    boxes = {rank: box for rank, values in boxes_by_rank.items() if (box := _convert_to_drawable_box(values))}
    return FrameThumbnail(index_offset + frame_index, crop_box, jpeg_base64, ground_truth_box, boxes)


def build_svg_path(values: Array) -> str:
    """Return the path of (N,) `values` from 0 to 1, averaged in equal bins and interrupted at NaN."""
    bin_edges = np.linspace(0, len(values), min(len(values), _MAX_CURVE_POINTS) + 1).astype(int)
    counts = np.add.reduceat(~np.isnan(values), bin_edges[:-1], dtype=int)
    sums = np.add.reduceat(np.nan_to_num(values.clip(0, 1)), bin_edges[:-1])
    xs = (bin_edges[:-1] + bin_edges[1:] - 1) * 500 // (len(values) - 1)
    ys = 1000 - (1000 * sums / np.maximum(counts, 1)).astype(int)
    points = zip(xs.tolist(), ys.tolist(), counts.tolist(), [0, *counts.tolist()], strict=False)
    return "".join(
        f"{'L' if previous_count else 'M'}{x} {y}" for x, y, count, previous_count in points if count
    )


def build_contour_path(mask: Mask) -> str:
    """Return the SVG path of the contours of `mask`, simplified to the resolution of a thumbnail."""
    if not mask.scores.size:
        return ""
    contours, _ = cv2.findContours(mask.scores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=mask.offset)
    tolerance = max(mask.scores.shape) / _MAX_IMAGE_SIDE_PX + 0.5
    contours = sorted(contours, key=len, reverse=True)[:_MAX_CONTOUR_COUNT]
    polygons = (cv2.approxPolyDP(contour, tolerance, closed=True).ravel() for contour in contours)
    return "".join(f"M{' '.join(map(str, polygon))}Z" for polygon in polygons)


def _build_charts(
    clip: Clip, start: Initialization, trajectories: dict[int, Trajectory], labels: list[str]
) -> list[Chart]:
    def build_chart(title: str, y_max: float, values_by_rank: dict[int, Array]) -> Chart:
        paths = {rank: build_svg_path(values / y_max) for rank, values in values_by_rank.items()}
        return Chart(title, y_max, [Curve(rank, labels[rank], path) for rank, path in paths.items()])

    overlaps, errors, confidences, weight_charts = {}, {}, {}, []
    for rank, trajectory in trajectories.items():
        overlaps[rank], errors[rank] = frame_scores(clip, start, trajectory.boxes)
        if trajectory.confidence is not None:
            confidences[rank] = trajectory.confidence
        if trajectory.weights:
            weight_charts.append(_build_weight_chart(trajectory.weights, labels[rank], rank))
    max_error = min(max(map(np.nanmax, errors.values()), default=0), _MAX_PLOTTED_ERROR_PX - 1)
    mask_overlaps = {
        rank: item.mask_scores[:, 0] for rank, item in trajectories.items() if item.mask_scores is not None
    }
    charts = [
        build_chart("Mask overlap J", 1, mask_overlaps),
        build_chart("Overlap", 1, overlaps),
        build_chart("Center error (px)", 20 * (max_error // 20 + 1), errors),
        build_chart("Confidence", 1, confidences),
    ]
    return [chart for chart in charts if chart.curves] + weight_charts


def _build_weight_chart(weights: dict[str, Array], label: str, rank: int) -> Chart:
    y_max = min(math.floor(np.nanmax(list(weights.values())) * 5 + 1.01) / 5, 1.0)  # a multiple of 0.2
    curves = [Curve(rank, name, build_svg_path(weights[name] / y_max)) for name in weights]
    return Chart(f"Feature weights of {label}", y_max, curves, rank)


def _compute_crop_box(target_box: Box | None, frame_size: FrameSize) -> Box:
    """Return the whole frame, or a region with its aspect ratio around a small target."""
    full_size = np.array(frame_size)
    x, y, w, h = target_box or (0, 0, *frame_size)
    longer_side = max(_CROP_TO_TARGET_RATIO * max(w, h), _MIN_CROP_SIDE_PX)
    crop_size = np.ceil(full_size * min(longer_side / full_size.max(), 1))
    top_left = ((x + w / 2, y + h / 2) - crop_size / 2).clip(0, full_size - crop_size).round()
    return Box(*top_left.tolist(), *crop_size.tolist())


def _convert_to_drawable_box(values: Array) -> Box | None:
    is_drawable = (np.abs(values) < 1e6).all() and (values[2:] > 0).all()
    return Box(*values.round(1).tolist()) if is_drawable else None
