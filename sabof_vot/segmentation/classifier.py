"""The logistic models that turn a crop's cues into each pixel's log odds."""

import numpy as np

from sabof_vot.segmentation.maps import Cues, Map, blur_map, combine_cues
from sabof_vot.segmentation.observation import Observation
from sabof_vot.segmentation.weights import WEIGHTS


class PixelClassifier:
    """Combines cues by the weights that `benchmarks/fit_mask_weights.py` writes."""

    def compute_logits(self, model_name: str, cues: Cues) -> Map:
        """Return the weighted sum of `cues` under one of the models in `WEIGHTS`."""
        return combine_cues(cues, WEIGHTS[model_name])

    def classify_pixels(self, model_name: str, cues: Cues, observation: Observation) -> Map:
        """Apply a model, then a second one that aligns its result with the image's edges."""
        logits = self.compute_logits(model_name, cues)
        labels = np.tanh(0.5 * logits)
        refinement_cues: Cues = {
            "bias": 1.0,
            "logits": logits,
            "blurred": blur_map(labels, 3),
            "edge_aware": observation.edge_filter.smooth_map(labels, 8, 30),
        }
        return self.compute_logits(f"{model_name}_refinement", refinement_cues)
