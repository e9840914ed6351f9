"""Fit the weights of the segmenter's logistic models to mask ground truth, and rewrite their module.

A model's cues depend on its own earlier masks, so one fit to recorded cues is unstable. The script instead
keeps several segmenters running, and takes a damped Newton step on the logistic loss after every few frames.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
from scipy.special import expit

import sabof_vot
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Array
from sabof_vot.core.mask import Mask
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.core.tracker import Estimate
from sabof_vot.segmentation import weights
from sabof_vot.segmentation.classifier import PixelClassifier
from sabof_vot.segmentation.maps import CROP_SIZE, Cues, Map, crop_mask
from sabof_vot.segmentation.observation import Observation
from sabof_vot.segmentation.segmenter import Segmenter, SegmenterConfig

MAX_FRAME_COUNT = 100
MAX_OBJECT_COUNT = 2  # per video
SAMPLE_COUNT = 1000  # pixels per frame
MIN_OVERLAP = 0.25  # a run ends below this, because its cues then describe another object
RUN_COUNT = 24  # simultaneous runs, and frames per step
STEP_SIZE = 0.15
REGULARIZATION = 1e-4


class TrainingClip(NamedTuple):
    """A clip's decoded frames, its true masks, and fusion's estimates."""

    frames: Array
    masks: list[Mask]
    estimates: list[Estimate]


class LearningClassifier(PixelClassifier):
    """Sums the gradient and Hessian of each model's loss against `true_mask`, on random pixels."""

    def __init__(self) -> None:
        self.true_mask: Mask | None = None
        self.overlap = 0.0  # of the latest result
        self._rng = np.random.default_rng(0)
        self._frame_cues: dict[str, Cues] = {}
        self._gradients: dict[str, list[Array]] = defaultdict(list)
        self._hessians: dict[str, Array] = {}

    def compute_logits(self, model_name: str, cues: Cues) -> Map:
        self._frame_cues[model_name] = cues
        return super().compute_logits(model_name, cues)

    def classify_pixels(self, model_name: str, cues: Cues, observation: Observation) -> Map:
        self._frame_cues = {}
        logits = super().classify_pixels(model_name, cues, observation)
        if self.true_mask is not None:
            labels = crop_mask(self.true_mask, observation.region) > 0.5
            union_area = np.count_nonzero(labels | (logits > 0))
            self.overlap = np.count_nonzero(labels & (logits > 0)) / max(union_area, 1)
            for name, model_cues in self._frame_cues.items():
                # An error lowers the overlap by the inverse of the union's area.
                self._add_frame(name, model_cues, labels, CROP_SIZE**2 / (union_area + 1000))
        return logits

    def update_weights(self, prefix: str, step_size: float) -> None:
        """Take a Newton step for the models whose names start with `prefix`."""
        for name, gradients in self._gradients.items():
            if name.startswith(prefix):
                model = weights.WEIGHTS[name]
                values = np.array(list(model.values()))
                hessian = self._hessians[name] + 10 * REGULARIZATION * np.eye(len(values))
                values -= step_size * np.linalg.solve(
                    hessian, np.mean(gradients, axis=0) + REGULARIZATION * values
                )
                model.update(zip(model, values.tolist(), strict=True))
        self._gradients.clear()

    def _add_frame(self, name: str, cues: Cues, labels: Array, frame_weight: float) -> None:
        model = weights.WEIGHTS[name] = {key: weights.WEIGHTS[name].get(key, 0.0) for key in cues}
        pixels = self._rng.integers(0, CROP_SIZE**2, SAMPLE_COUNT)
        samples = np.array(
            [cue.take(pixels) if np.ndim(cue) else np.full(len(pixels), cue) for cue in cues.values()]
        )
        probability, scale = expit(list(model.values()) @ samples), frame_weight / SAMPLE_COUNT
        self._gradients[name].append(scale * samples @ (probability - labels.take(pixels)))
        hessian = (samples * (scale * probability * (1 - probability))) @ samples.T
        self._hessians[name] = (
            0.99 * self._hessians.get(name, 3 * hessian + 0.1 * np.eye(len(model))) + 0.01 * hessian
        )


def decode_frames(paths: list[Path]) -> Array:
    return np.array([read_frame(path).convert("RGB") for path in paths])


def prepare_clip(clip: Clip, frames: Array) -> tuple[list[Mask], list[Estimate]]:
    """Return the true mask and fusion's estimate for each of `frames`."""
    masks = [clip.masks.read_mask(index, frames.shape[2:0:-1]) for index in range(len(frames))]
    tracker = sabof_vot.create("fusion")
    tracker.init(frames[0], mask=masks[0])
    return masks, [tracker.initial_estimate, *map(tracker.update, frames[1:])]


def load_training_clips(dataset: Path, cache_directory: Path) -> list[TrainingClip]:
    """Return up to `MAX_OBJECT_COUNT` clips per video of `dataset`, cached in `cache_directory`."""
    memory = joblib.Memory(cache_directory, mmap_mode="r", verbose=0)
    clips, object_counts = [], defaultdict(int)
    for clip in memory.cache(find_clips)(dataset):
        object_counts[clip.directory] += 1
        if object_counts[clip.directory] <= MAX_OBJECT_COUNT:
            frames = np.asarray(memory.cache(decode_frames)(clip.frames[:MAX_FRAME_COUNT]))
            path = cache_directory / f"{joblib.hash((dataset, clip.name))}.pickle"
            if not path.exists():
                joblib.dump(prepare_clip(clip, frames), path)
            clips.append(TrainingClip(frames, *joblib.load(path)))
    return clips


def run_segmenter(
    config: SegmenterConfig, clips: list[TrainingClip], classifier: LearningClassifier, model: str, seed: int
) -> Iterator[float]:
    """Run `model` indefinitely from random frames of random clips, and yield each frame's overlap."""
    rng = np.random.default_rng(seed)
    while True:
        frames, masks, estimates = clips[rng.integers(len(clips))]
        first_index = rng.integers(len(frames) if model == "box_round" else len(frames) // 2)
        classifier.true_mask = mask = masks[first_index]
        if not mask.scores.size:
            continue
        is_object_mask = model == "from_mask"
        region = mask if is_object_mask else mask.box
        segmenter = Segmenter(
            config,
            Frame(frames[first_index]),
            region,
            rng,
            is_object_mask=is_object_mask,
            classifier=classifier,
        )
        if model == "box_round":
            yield classifier.overlap
            continue
        for index in range(first_index + 1, len(frames)):
            classifier.true_mask, classifier.overlap = masks[index], 0.0
            segmenter.update(Frame(frames[index]), estimates[index])
            yield (overlap := classifier.overlap)
            if overlap < MIN_OVERLAP:
                break


def fit_models(config: SegmenterConfig, clips: list[TrainingClip], model: str, step_count: int) -> None:
    """Fit the models whose names start with `model`. The result is the mean of the last half of the steps."""
    classifier, history, overlaps = LearningClassifier(), defaultdict(list), []
    runs = [run_segmenter(config, clips, classifier, model, seed) for seed in range(RUN_COUNT)]
    for step in range(1, step_count + 1):
        overlaps += map(next, runs)
        classifier.update_weights(model, STEP_SIZE * min(1, 2 - 1.7 * step / step_count))
        for name in weights.WEIGHTS if step > step_count / 2 else ():
            history[name].append(list(weights.WEIGHTS[name].values()))
        if step % 20 == 0:
            print(f"{model}, step {step}: mean overlap {np.mean(overlaps[-20 * RUN_COUNT :]):.3f}")
    for name, values in history.items():
        weights.WEIGHTS[name] = dict(
            zip(weights.WEIGHTS[name], np.mean(values, axis=0).round(3).tolist(), strict=True)
        )


def write_weights() -> None:
    header = f'"""{weights.__doc__}"""\n\nWEIGHTS: dict[str, dict[str, float]] = '
    Path(weights.__file__).write_text(f"{header}{weights.WEIGHTS!r}\n")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", weights.__file__], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", type=Path, help="such as DAVIS/ImageSets/2017/train.txt")
    parser.add_argument("--cache", type=Path, required=True, help="for decoded frames and fusion's boxes")
    parser.add_argument("--steps", type=int, default=200, help="Newton steps per model")
    arguments = parser.parse_args()
    with limit_to_one_thread():
        clips = [item for path in arguments.datasets for item in load_training_clips(path, arguments.cache)]
        for model in ("box_round", "from_mask", "from_box"):
            fit_models(SegmenterConfig(), clips, model, arguments.steps)
    write_weights()
