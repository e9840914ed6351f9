"""Short runs of a tracker, with its diagnostics after every frame."""

from typing import NamedTuple

import numpy as np
from got10k.utils.metrics import rect_iou

import sabof_vot


class Run(NamedTuple):
    """The results of every frame but the first."""

    estimates: list
    diagnostics: list

    def compute_overlaps(self, boxes):
        return rect_iou(np.array([estimate.box for estimate in self.estimates]), boxes[1:])

    def get_series(self, name):
        return [diagnostics[name] for diagnostics in self.diagnostics]


def run_entry(entry, frames, box):
    tracker, run = sabof_vot.create(entry), Run([], [])
    tracker.init(frames[0], box)
    for frame in frames[1:]:
        run.estimates.append(tracker.update(frame))
        run.diagnostics.append(tracker.get_diagnostics())
    return run
