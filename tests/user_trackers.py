"""User-defined trackers: subclasses of `Tracker`, and classes with got10k's interface."""

import os
import random
from dataclasses import dataclass

import numpy as np

from sabof_vot import Config, Preset, Tracker, option


@dataclass(frozen=True)
class StepConfig(Config):
    step: float = option(1.0, "displacement per frame", 0, 10)
    noise: float = option(0.0, "standard deviation of the displacement", 0, 10)


class StepTracker(Tracker[StepConfig]):
    """Moves to the right."""

    weights = np.ones(3)  # must not be mistaken for AIF's feature weights

    def _initialize_models(self, frame):
        pass

    def _track(self, frame):
        self._pose[0] += self._rng.normal(self.config.step, self.config.noise)
        return self._build_estimate(0.5, lost=False)


class DerivedTracker(StepTracker):
    pass


class AnnotatedTracker(DerivedTracker):
    def __init__(self, config: Config):
        super().__init__(config)


LARGE_STEP = Preset("Large step", "moves fast", StepTracker, StepConfig(step=5))


class RandomWalk:
    """Has got10k's interface, and uses both global generators."""

    def __init__(self, scale=1.0, weights_path=""):
        self.scale = scale * random.random()

    def init(self, image, box):
        assert image.mode == "RGB"
        self.box = box

    def update(self, image):
        self.box[:2] += np.random.normal(0, self.scale, 2)  # noqa: NPY002
        return self.box


class ProcessIdReporter:
    def init(self, image, box):
        pass

    def update(self, image):
        return [*divmod(os.getpid(), 2048), 1, 1]


class Constant:
    def __init__(self, result):
        self.result = result

    def init(self, image, box):
        self.initial_box = box

    def update(self, image):
        return self.result
