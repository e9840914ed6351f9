"""Attributes of clips and frames: VOT's tags, GOT-10k's labels, and the lists of OTB, LaSOT and UAV123."""

import ast
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import cast

import numpy as np

from sabof_vot.clips import otb
from sabof_vot.clips.annotations import read_integers
from sabof_vot.clips.clip import Benchmark, Clip
from sabof_vot.clips.clip_directory import list_subdirectories
from sabof_vot.clips.frame_labels import read_frame_labels
from sabof_vot.core.geometry import Array

ATTRIBUTE_NAMES = {
    "ARC": "aspect ratio change",
    "BC": "background clutter",
    "CM": "camera motion",
    "DEF": "deformation",
    "FM": "fast motion",
    "FOC": "full occlusion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "POC": "partial occlusion",
    "ROT": "rotation",
    "SOB": "similar object",
    "SV": "scale variation",
    "VC": "viewpoint change",
}

# The order of the flags in each toolkit's `att/CLIP.txt`.
_OTB_FLAGS = "IV OPR SV OCC DEF MB FM IPR OV BC LR"
_LASOT_FLAGS = "IV POC DEF MB CM ROT BC VC SV FOC FM OV LR ARC"
_UAV_FLAGS = "SV ARC LR FM FOC POC OV BC IV VC CM SOB"

_COVER_RANGES = ((1, 3), (4, 6), (7, 8))  # of GOT-10k's visibility, from 0 (absent) to 8


class AttributeReader:
    """Reads attributes, and inspects each dataset directory only once."""

    def __init__(self) -> None:
        self._is_otb_by_root: dict[Path, bool] = {}

    def read_attributes(self, clip: Clip) -> dict[str, Array]:
        """Return, for each attribute that occurs in `clip`, a boolean (N,) array of the frames that have it.

        Raises:
            ValueError: An attribute file is malformed.
        """
        masks = {name: np.ones(len(clip.frames), bool) for name in self._read_clip_attributes(clip)}
        for path in sorted([*clip.directory.glob("[!.]*.tag"), *clip.directory.glob("[!.]*.label")]):
            labels = np.zeros(clip.skipped_frame_count + len(clip.frames))
            texts = read_frame_labels(path, len(labels))
            labels[: len(texts)] = list(map(float, texts))
            labels = labels[clip.skipped_frame_count :]
            if path.name == "cover.label":
                masks |= {
                    f"cover {low}-{high}": (low <= labels) & (labels <= high) for low, high in _COVER_RANGES
                }
            elif path.name != "absence.label":
                masks[path.stem] = labels == 1
        return {name: mask for name, mask in masks.items() if mask.any()}

    def _read_clip_attributes(self, clip: Clip) -> list[str]:
        parent, benchmark = clip.directory.parent, clip.benchmark
        if parent.parent.name == "data_seq":
            name, _, suffix = clip.name.partition("@")
            version = "UAV20L" if suffix == "20L" else parent.name
            return _read_flags([parent.parents[1] / "anno" / version / "att"], [name], _UAV_FLAGS) or []
        if benchmark is Benchmark.LASOT:
            return _read_flags([parent / "att", parent.parent / "att"], [clip.name], _LASOT_FLAGS) or []
        if benchmark is not Benchmark.OTB or not self._is_otb_dataset(parent):
            return []
        attributes = _read_flags([parent / "att"], otb.list_target_names(clip.name), _OTB_FLAGS)
        return (
            _load_otb_attributes().get(_get_otb_video_name(clip.name), [])
            if attributes is None
            else attributes
        )

    def _is_otb_dataset(self, root: Path) -> bool:
        """Return whether most videos have OTB's names. DTB70 has OTB's layout, and reuses a few names."""
        if root not in self._is_otb_by_root:
            names = [
                _get_otb_video_name(path.name)
                for path in list_subdirectories(root)
                if otb.has_otb_layout(path)
            ]
            official_names = {name.casefold() for name in otb.load_video_names()[2015]}
            self._is_otb_by_root[root] = 2 * sum(name in official_names for name in names) > len(names)
        return self._is_otb_by_root[root]


def _read_flags(directories: list[Path], names: list[str], flag_names: str) -> list[str] | None:
    """Return the attributes that are set in the clip's file, or None if there is no such file."""
    attributes = flag_names.split()
    paths = (
        directory / f"{text}.txt"
        for directory in directories
        for name in names
        for text in (name, name.lower())
    )
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        return None
    flags = read_integers(path)
    if len(flags) != len(attributes) or not set(flags) <= {0, 1}:
        raise ValueError(f"{path} must contain {len(attributes)} flags of 0 or 1, for {flag_names}")
    return [name for name, flag in zip(attributes, flags, strict=True) if flag]


def _get_otb_video_name(name: str) -> str:
    return otb.parse_target_name(name.casefold())[0]


@cache
def _load_otb_attributes() -> dict[str, list[str]]:
    """Return vot-toolkit's table by lowercase video name. Two targets of one video have equal attributes.

    The module is parsed, because importing it registers a loader, after which the toolkit cannot load any
    sequence in this process on Python 3.11.
    """
    source = (
        Path(str(cast(ModuleSpec, find_spec("vot")).origin))
        .with_name("dataset")
        .joinpath("otb.py")
        .read_bytes()
    )
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    [table] = (node.value for node in assignments if ast.unparse(node.targets[0]) == "_SEQUENCES")
    return {_get_otb_video_name(name): entry["attributes"] for name, entry in ast.literal_eval(table).items()}
