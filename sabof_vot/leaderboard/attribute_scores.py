"""Each tracker's scores on the frames that have an attribute."""

import logging
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sabof_vot.clips.attributes import AttributeReader
from sabof_vot.clips.clip import Clip
from sabof_vot.core.geometry import Array
from sabof_vot.leaderboard.comparison import Comparison
from sabof_vot.leaderboard.scores import Scores, score_clip

_logger = logging.getLogger(__name__)


class AttributeScores(NamedTuple):
    """The number of clips in which an attribute occurs, and the mean over them and over seeds, by label."""

    clip_count: int
    by_label: dict[str, Scores]


def compute_attribute_scores(comparison: Comparison) -> dict[str, AttributeScores]:
    """After `Comparison.run`, return the scores by attribute, in alphabetical order.

    A malformed attribute file gives a warning and no attributes, because a partial table would mislead.
    """
    reader = AttributeReader()
    try:
        frame_masks_by_clip = {clip: reader.read_attributes(clip) for clip in comparison.clips}
    except (ValueError, OSError) as error:
        _logger.warning("scores by attribute are omitted: %s", error)
        return {}
    clip_scores: dict[str, dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for clip, frame_masks in frame_masks_by_clip.items():
        is_tracked = _find_tracked_frames(comparison, clip)
        frame_masks = {name: mask for name, mask in frame_masks.items() if (mask & is_tracked).any()}
        for label in comparison.standings:
            for name, scores in _score_attributes(comparison, label, clip, frame_masks).items():
                clip_scores[name][label].append(scores)
    return {
        name: AttributeScores(
            max(map(len, by_label.values())),
            {label: Scores.compute_mean(by_label[label]) for label in by_label},
        )
        for name, by_label in sorted(clip_scores.items())
    }


def _find_tracked_frames(comparison: Comparison, clip: Clip) -> Array:
    """Return a boolean mask of the frames with ground truth on which some run calls `update`."""
    is_updated = np.zeros(len(clip.frames), bool)
    for start in comparison.initializations[clip.name]:
        is_updated[start.get_frame_indices(clip)[1:]] = True
    return is_updated & np.isfinite(clip.boxes).all(axis=1)


def _score_attributes(
    comparison: Comparison, label: str, clip: Clip, frame_masks: dict[str, Array]
) -> dict[str, Scores]:
    """Return the scores by attribute name. Each of `frame_masks` has a boolean per frame of `clip`."""
    result = comparison.standings[label]
    partial_frame_masks = {name: mask for name, mask in frame_masks.items() if not mask.all()}
    repetitions = range(len(result.by_seed) if partial_frame_masks else 0)
    runs_by_seed = [list(comparison.trajectories(label, clip, repetition)) for repetition in repetitions]
    return dict.fromkeys(frame_masks, result.by_clip[clip.name]) | {
        name: Scores.compute_mean([score_clip(clip, runs, mask) for runs in runs_by_seed])
        for name, mask in partial_frame_masks.items()
    }
