"""This package's trackers and baselines, each with its class and config."""

from typing import Any

from sabof_vot.core.config import Config
from sabof_vot.core.tracker import Tracker
from sabof_vot.trackers.aif.config import AIF_PAPER_CONFIG, AIFConfig
from sabof_vot.trackers.aif.sub_features import FEATURE_NAMES
from sabof_vot.trackers.aif.tracker import AIFTracker
from sabof_vot.trackers.baselines.dlib import Dlib
from sabof_vot.trackers.baselines.neural import Nano, NanoConfig, Vit, VitConfig
from sabof_vot.trackers.baselines.opencv import CSRT, KCF, MIL, MOSSE, TLD
from sabof_vot.trackers.definitions import Preset
from sabof_vot.trackers.fusion.confidence_estimator import ConfidenceConfig
from sabof_vot.trackers.fusion.config import CueConfig, FusionConfig
from sabof_vot.trackers.fusion.scale_rotation import ScaleRotationConfig
from sabof_vot.trackers.fusion.tracker import FusionTracker
from sabof_vot.trackers.ivt.config import IVTConfig
from sabof_vot.trackers.ivt.tracker import IVTTracker
from sabof_vot.trackers.mask_trackers import (
    AIFMaskConfig,
    AIFMaskTracker,
    FusionMaskConfig,
    FusionMaskTracker,
    SABoFMaskConfig,
    create_sabof_mask_tracker,
)
from sabof_vot.trackers.sabof.config import SABOF_PAPER_CONFIG, SABoFConfig
from sabof_vot.trackers.sabof.dense_tracker import DenseSABoFTracker
from sabof_vot.trackers.sabof.paper_tracker import PaperSABoFTracker


def _create_sabof(config: SABoFConfig) -> Tracker[Any]:
    return DenseSABoFTracker(config) if config.sampling == "dense" else PaperSABoFTracker(config)


_FUSION_FAST = FusionConfig(
    cells=22,
    window=2.9,
    hog_channels=6,
    refit_every=12,
    shape_every=4,
    movement=0,
    silhouette=False,
    rotation=False,
    confidence=ConfidenceConfig(
        long_term_response=9.57,
        hog_similarity=-1.12,
        color_similarity=3.64,
        foreground_contrast=3.42,
        texture_contrast=2.03,
        co_motion_contrast=0,
        template_similarity=-1.11,
        prediction_error=0.649,
        scene_change=-1.51,
        bias=-4.5,
        lost_threshold=0.426,
        absent_threshold=0.166,
    ),
    cues=CueConfig(update_interval=4),
    scale_rotation=ScaleRotationConfig(similarity_rate=0.25, learning_rate=0.06),
)

PRESETS = {
    "fusion": Preset(
        "Fusion",
        "a correlation filter with color and motion cues; the most accurate",
        FusionTracker,
        FusionConfig(),
    ),
    "fusion-fast": Preset(
        "Fusion fast", "fusion on a coarser search region, with fewer channels", FusionTracker, _FUSION_FAST
    ),
    "sabof": Preset("SABoF", "soft-assigned bags of features", _create_sabof, SABoFConfig()),
    "aif": Preset("AIF", "features weighted by their invariance", AIFTracker, AIFConfig()),
    "ivt": Preset("IVT", "incremental PCA tracking", IVTTracker, IVTConfig()),
    "fusion-mask": Preset(
        "Fusion mask", "fusion with segmentation masks", FusionMaskTracker, FusionMaskConfig()
    ),
    "sabof-mask": Preset(
        "SABoF mask", "sabof with segmentation masks", create_sabof_mask_tracker, SABoFMaskConfig()
    ),
    "aif-mask": Preset("AIF mask", "aif with segmentation masks", AIFMaskTracker, AIFMaskConfig()),
    "sabof-paper": Preset(
        "SABoF as printed",
        "SABoF with the paper's equations and constants",
        _create_sabof,
        SABOF_PAPER_CONFIG,
    ),
    "aif-paper": Preset(
        "AIF as printed", "AIF with the paper's equations and constants", AIFTracker, AIF_PAPER_CONFIG
    ),
    "bof": Preset(
        "BoF",
        "sabof with hard assignment; not the BoF tracker of Yang et al.",
        _create_sabof,
        SABoFConfig(assignment="hard"),
    ),
    "bof-weighted": Preset(
        "BoF weighted",
        "sabof with weighted hard assignment",
        _create_sabof,
        SABoFConfig(assignment="weighted"),
    ),
    "ssc": Preset("SSC", "aif with fixed, equal weights", AIFTracker, AIFConfig(weight_rate=0)),
    **{
        f"aif-{name}": Preset(f"AIF {name}", f"aif with {name} alone", AIFTracker, AIFConfig(features=name))
        for name in FEATURE_NAMES
    },
}

BASELINES = {
    "mil": Preset("MIL", "OpenCV's multiple instance learning", MIL, Config()),
    "csrt": Preset("CSRT", "OpenCV's filter with channel and spatial reliability", CSRT, Config()),
    "kcf": Preset("KCF", "OpenCV's kernelized correlation filter", KCF, Config()),
    "mosse": Preset("MOSSE", "OpenCV's minimum output sum of squared error filter", MOSSE, Config()),
    "tld": Preset("TLD", "OpenCV's tracking, learning and detection", TLD, Config()),
    "dlib": Preset("dlib", "dlib's correlation tracker", Dlib, Config()),
    "nano": Preset("NanoTrack", "OpenCV's pretrained Siamese network; needs its weights", Nano, NanoConfig()),
    "vit": Preset("VitTrack", "OpenCV's pretrained vision transformer; needs its weights", Vit, VitConfig()),
}
ALL_PRESETS = PRESETS | BASELINES
