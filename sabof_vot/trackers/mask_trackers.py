"""Fusion, SABoF and AIF with the segmenter."""

from dataclasses import dataclass

from sabof_vot.segmentation.tracker import MaskConfig, MaskTracker
from sabof_vot.trackers.aif.config import AIFConfig
from sabof_vot.trackers.aif.tracker import AIFTracker
from sabof_vot.trackers.fusion.config import FusionConfig
from sabof_vot.trackers.fusion.tracker import FusionTracker
from sabof_vot.trackers.sabof.config import SABoFConfig
from sabof_vot.trackers.sabof.dense_tracker import DenseSABoFTracker
from sabof_vot.trackers.sabof.paper_tracker import PaperSABoFTracker


@dataclass(frozen=True)
class FusionMaskConfig(MaskConfig, FusionConfig):
    """The options of fusion and of the segmenter."""


@dataclass(frozen=True)
class SABoFMaskConfig(MaskConfig, SABoFConfig):
    """The options of SABoF and of the segmenter."""


@dataclass(frozen=True)
class AIFMaskConfig(MaskConfig, AIFConfig):
    """The options of AIF and of the segmenter."""


class FusionMaskTracker(MaskTracker, FusionTracker):
    """Fusion with masks."""


class DenseSABoFMaskTracker(MaskTracker, DenseSABoFTracker):
    """SABoF with dense sampling and masks."""


class PaperSABoFMaskTracker(MaskTracker, PaperSABoFTracker):
    """SABoF with random sampling and masks."""


class AIFMaskTracker(MaskTracker, AIFTracker):
    """AIF with masks."""


def create_sabof_mask_tracker(config: SABoFMaskConfig) -> MaskTracker:
    """Return the tracker that `config.sampling` selects."""
    return DenseSABoFMaskTracker(config) if config.sampling == "dense" else PaperSABoFMaskTracker(config)
