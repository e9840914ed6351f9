"""Simultaneous perturbation stochastic approximation (SPSA) of a tracker's real-valued options.

Each step tracks one random run twice, with all options perturbed in opposite directions. Unlike
`sabof-vot tune`, this scales to 100 options, and it does not select the maximum of noisy scores.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import joblib
import numpy as np
from got10k.utils.metrics import rect_iou

import sabof_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.trackers.registry import resolve_entry

_BATCH_SIZE = 16
_STEP_SCALE = 0.5  # the step size is this, divided by the square root of the number of pairs
_OVERLAP_SCALE = 0.06  # larger differences in overlap count logarithmically
# These options act too seldom to be fitted, or do not affect the box.
_EXCLUDED_PREFIXES = ("confidence.", "redetector.", "redetection.")
_DEFAULT_PERTURBATION = 0.3  # a log factor
_PERTURBATIONS = {
    "window": 0.06,
    "foreground.threshold": 0.1,
    "blob.threshold": 0.12,
    "cues.surround_weight": 0.12,
    "filter.label_sigma": 0.12,
    "scale_rotation.rigid_similarity": 0.12,
    "scale_rotation.oversampling": 0.0,
    "color.threshold": 0.1,
    "energy": 0.05,
    "ivt.forgetting": 0.03,
    "start_zoom": 0.05,
    "trigger.ratio": 0.05,
}


@dataclass(frozen=True)
class OptionFitter:
    """Maximizes the overlap of the tracker `entry` on `clips`. The options that `entry` names stay fixed.

    Attributes:
        pair_count: The number of steps. Step `i` draws its run and its signs with the seed `i`.
        max_frame_count: The length of a run.
        patterns: Shell patterns for the names of the options to fit.
    """

    entry: str
    clips: Sequence[Clip]
    pair_count: int = 8000
    max_frame_count: int = 150
    patterns: Sequence[str] = ("*",)

    def fit_entry(self) -> str:
        """Return `entry` with the fitted options, which are the mean of the last quarter of the iterates."""
        iterates = [np.zeros(len(self._list_options()))]
        with joblib.Parallel(n_jobs=-1) as parallel:
            for first_seed in range(0, self.pair_count, _BATCH_SIZE):
                seeds = range(self.pair_count)[first_seed : first_seed + _BATCH_SIZE]
                tasks = (
                    joblib.delayed(_estimate_gradient)(*self._sample_step(iterates[-1], s)) for s in seeds
                )
                gradient = np.sum(parallel(tasks), axis=0)
                iterates.append(iterates[-1] + _STEP_SCALE / math.sqrt(self.pair_count) * gradient)
        return self._build_entry(np.mean(iterates[len(iterates) * 3 // 4 :], axis=0))

    def _list_options(self) -> dict[str, tuple[float, float, float]]:
        """Return the value and bounds of each option to fit. An option at 0 disables a mechanism."""
        preset, fixed_options = resolve_entry(self.entry, {})
        config = preset.config.replace_options(**fixed_options)
        schemas, excluded_options = config.get_schemas(), fixed_options | config.find_inactive_options()
        return {
            name: (value, schemas[name].low, schemas[name].high)
            for name, value in config.get_options().items()
            if isinstance(value, float) and value and name not in excluded_options
            if not name.startswith(_EXCLUDED_PREFIXES) and any(fnmatch(name, p) for p in self.patterns)
        }

    def _build_entry(self, offsets: Array) -> str:
        """Return `entry` with each option changed by its offset times its perturbation."""
        entry = self.entry
        for (name, (value, low, high)), offset in zip(self._list_options().items(), offsets, strict=True):
            factor = math.exp(offset * _PERTURBATIONS.get(name, _DEFAULT_PERTURBATION))
            entry += f":{name}={np.clip(value * factor, low, high):.3g}"
        return entry

    def _sample_step(self, offsets: Array, seed: int) -> tuple[list[str], Array, list[Path], Array]:
        """Return the arguments of `_estimate_gradient`. A run has either direction and full or half rate."""
        rng = np.random.default_rng(seed)
        clip, signs = self.clips[rng.integers(len(self.clips))], rng.choice([-1, 1], len(offsets))
        start = int(rng.choice(np.flatnonzero(np.isfinite(clip.boxes[:, 0]))))
        direction = 1 if start < rng.uniform(0.5, 0.9) * len(clip.frames) else -1
        indices = range(len(clip.frames))[start :: direction * int(rng.integers(1, 3))][
            : self.max_frame_count
        ]
        entries = [self._build_entry(offsets + signs), self._build_entry(offsets - signs)]
        return entries, signs, [clip.frames[index] for index in indices], clip.boxes[indices]


def _estimate_gradient(entries: list[str], signs: Array, paths: list[Path], true_boxes: Array) -> Array:
    """Return a noisy estimate of the gradient, from two `entries` that are perturbed by +-`signs`."""
    trackers, differences = [sabof_vot.create(entry) for entry in entries], []
    with limit_to_one_thread():
        for tracker in trackers:
            tracker.init(read_frame(paths[0]), true_boxes[0])
        for path, true_box in zip(paths[1:], true_boxes[1:], strict=True):
            frame = read_frame(path)
            boxes = np.array([tracker.update(frame).box for tracker in trackers])
            if np.isfinite(true_box).all():
                differences.append(np.subtract(*rect_iou(boxes, np.array([true_box] * 2))))
    return signs * math.asinh(sum(differences) / max(len(differences), 1) / _OVERLAP_SCALE)
