"""got10k's OTB and VOT experiments on local and partial datasets, without downloads or global patches."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import got10k.experiments
import numpy as np
from got10k.utils.metrics import poly_iou

from sabof_vot.clips import otb
from sabof_vot.clips.clip import Clip, ClipEntry
from sabof_vot.clips.frame_names import format_names
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_entries
from sabof_vot.got10k.datasets import ClipDataset, VOTClipDataset
from sabof_vot.got10k.frame_input import ExternalTracker, FrameReadingTracker
from sabof_vot.got10k.tracker import FINGERPRINT_LENGTH

_INCOMPLETE_SUFFIX = ".unfinished"  # marks a result file while it is written
_OTB_VIDEOS_BY_VERSION = otb.load_video_names()

_logger = logging.getLogger(__name__)


def _compute_overlap(first_region: Any, second_region: Any, bound: Any = None) -> float:
    """Return the IoU, or NaN for an absent object, which is neither a failure nor part of the accuracy."""
    if np.isnan(first_region).any() or np.isnan(second_region).any():
        return math.nan
    return float(poly_iou(np.asarray(first_region), np.asarray(second_region), bound)[0])


_REPLACED_GLOBALS = {
    "np": SimpleNamespace(**vars(np) | {"NaN": math.nan}),  # NumPy 2 removed np.NaN
    "poly_iou": _compute_overlap,  # the original returns arrays, which got10k mixes with scalars
    "Image": SimpleNamespace(open=lambda path: read_frame(Path(path))),
}


def _patch_method(method: Any, **replacements: Any) -> Any:
    """Return a copy of a got10k method whose globals include `_REPLACED_GLOBALS` and `replacements`."""
    namespace = method.__globals__ | _REPLACED_GLOBALS | replacements
    return FunctionType(method.__code__, namespace, None, method.__defaults__, method.__closure__)


class _LocalExperimentMixin:
    """Prevents got10k from reusing stale or incomplete results. It checks only that a result file exists."""

    result_dir: str

    def run(self, tracker: Any, visualize: bool = False) -> None:
        """Run the got10k `tracker` on each clip without a result. `visualize` displays the frames."""
        self._delete_incomplete_results(tracker.name)
        adapter = tracker if isinstance(tracker, FrameReadingTracker) else ExternalTracker(tracker)
        super().run(adapter, visualize)  # type: ignore[misc]

    def report(self, tracker_names: Sequence[str]) -> Any:
        """Write the report to `report_dir`, and return each tracker's scores by name."""
        for name in tracker_names:
            self._delete_incomplete_results(name)
        return self._write_report(tracker_names)  # type: ignore[attr-defined]

    def _set_dataset(
        self, dataset: ClipDataset, title: str, result_root: str | Path, report_root: str | Path
    ) -> None:
        self.dataset = dataset
        directory_name = f"{title}_{dataset.compute_fingerprint()[:FINGERPRINT_LENGTH]}"
        self.result_dir = str(Path(result_root, directory_name))
        self.report_dir = str(Path(report_root, directory_name))

    def _record(self, record_file: str, boxes: Any, times: Any) -> None:
        marker_path = Path(record_file + _INCOMPLETE_SUFFIX)
        marker_path.parent.mkdir(parents=True, exist_ok=True)
        marker_path.touch()
        super()._record(record_file, boxes, times)  # type: ignore[misc]
        marker_path.unlink()

    def _delete_incomplete_results(self, tracker_name: str) -> None:
        for marker_path in list(Path(self.result_dir, tracker_name).rglob(f"*{_INCOMPLETE_SUFFIX}")):
            # The VOT experiments append to one file of times per clip, which may be truncated too.
            times_path = marker_path.with_name(f"{marker_path.parent.name}_time.txt")
            for path in (marker_path.with_suffix(""), times_path, marker_path):
                path.unlink(missing_ok=True)


class ExperimentOTB(_LocalExperimentMixin, got10k.experiments.ExperimentOTB):
    """got10k's one-pass experiment. Like got10k's loader, it starts Tiger1 at frame 1.

    Args:
        root_dir: A dataset in any layout that `find_clips` reads.
        version: 2013, 2015, "tb50" or "tb100" selects that benchmark's clips. None selects all clips.
        result_dir, report_dir: The parents of directories that are named after the dataset's fingerprint.
        clips: Clip names, which may contain `*` and `?`. With `version`, the clips must belong to it.

    Raises:
        ValueError: No clip is selected, or a selected clip is invalid.
    """

    _write_report = got10k.experiments.ExperimentOTB.report
    show = _patch_method(got10k.experiments.ExperimentOTB.show)

    def __init__(
        self,
        root_dir: str | Path,
        version: int | str | None = None,
        result_dir: str | Path = "results",
        report_dir: str | Path = "reports",
        *,
        clips: Sequence[str] | None = None,
    ) -> None:
        if version is not None and version not in _OTB_VIDEOS_BY_VERSION:
            raise ValueError(f"version must be 2013, 2015, 'tb50', 'tb100' or None; got {version!r}")
        entries = find_entries(Path(root_dir), clips or (["*"] if version else None))
        if version:
            entries = _select_otb_version(entries, version, is_explicit_selection=bool(clips))
        dataset = ClipDataset(_load_clips(entries))
        self._set_dataset(dataset, f"OTB{version or ''}", result_dir, report_dir)
        self.nbins_iou, self.nbins_ce = 21, 51


class ExperimentVOT(_LocalExperimentMixin, got10k.experiments.ExperimentVOT):
    """got10k's supervised, unsupervised and realtime experiments.

    Args:
        root_dir, result_dir, report_dir, clips: As in `ExperimentOTB`.
        version: A label for the result directory.
        read_image: Whether supervised and realtime runs pass images to the tracker, or paths.
        experiments: The names of the experiments that `run` performs.

    Raises:
        ValueError: No clip is selected, or a selected clip is invalid.
    """

    run_supervised = _patch_method(got10k.experiments.ExperimentVOT.run_supervised)
    run_realtime = _patch_method(got10k.experiments.ExperimentVOT.run_realtime)
    show = _patch_method(got10k.experiments.ExperimentVOT.show)
    _calc_iou = _patch_method(got10k.experiments.ExperimentVOT._calc_iou)
    _write_report = _patch_method(got10k.experiments.ExperimentVOT.report)

    def __init__(
        self,
        root_dir: str | Path,
        version: int | str = "",
        read_image: bool = True,
        experiments: str | Sequence[str] = ("supervised", "unsupervised", "realtime"),
        result_dir: str | Path = "results",
        report_dir: str | Path = "reports",
        *,
        clips: Sequence[str] | None = None,
    ) -> None:
        dataset = VOTClipDataset(_load_clips(find_entries(Path(root_dir), clips)))
        initialize = _patch_method(got10k.experiments.ExperimentVOT.__init__, VOT=lambda *_, **__: dataset)
        initialize(self, root_dir, version, read_image, experiments)
        self._set_dataset(dataset, f"VOT{version}", result_dir, report_dir)


def _load_clips(entries: list[ClipEntry]) -> list[Clip]:
    return [entry.load_clip(keep_skipped_frames=True) for entry in entries if entry.is_target]


def _select_otb_version(
    entries: list[ClipEntry], version: int | str, *, is_explicit_selection: bool
) -> list[ClipEntry]:
    """Return the entries that belong to the benchmark `version`, and log how they differ from it."""
    official_names = {name.casefold(): name for name in _OTB_VIDEOS_BY_VERSION[version]}
    video_names = {entry.name: otb.parse_target_name(entry.name.casefold())[0] for entry in entries}
    other_names = [name for name, video_name in video_names.items() if video_name not in official_names]
    if len(other_names) == len(entries) or (other_names and is_explicit_selection):
        raise ValueError(
            f"not in OTB {version}: {format_names(other_names)}; omit version to use these clips"
        )
    if other_names:
        _logger.warning("left out %s (not in OTB %s)", format_names(other_names), version)
    missing_names = sorted(official_names[name] for name in official_names.keys() - video_names.values())
    if missing_names and not is_explicit_selection:
        _logger.warning("left out %s (in OTB %s, but not found)", format_names(missing_names), version)
    return [entry for entry in entries if entry.name not in other_names]
