"""Imported results of the OTB toolkit: `CLIP_TRACKER.mat` holds a cell `results` with a struct per run."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sabof_vot.clips.annotations import replace_empty_boxes_with_nan
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.frame_names import format_names
from sabof_vot.clips.layouts import get_name_variants
from sabof_vot.leaderboard.mat_boxes import convert_run_to_boxes
from sabof_vot.leaderboard.protocols import Initialization
from sabof_vot.leaderboard.result_directory import normalize_name, select_run_rows
from sabof_vot.leaderboard.trajectory import Failure, Outcome, Trajectory


class MatDirectory:
    """One tracker's `.mat` files, with the interface of `ResultDirectory`.

    Args:
        path: The directory.
        files_by_tracker: The result of `find_mat_files`.
        tracker_name: Selects among several trackers, ignoring case.
        protocol: The comparison's protocol. The first run of a TRE file is also the OPE run.
        initializations: The runs by clip name, in the toolkit's order.

    Raises:
        ValueError: `tracker_name` does not select exactly one tracker, or the toolkit has no such protocol.
    """

    repetition_count = 1

    def __init__(
        self,
        path: Path,
        files_by_tracker: dict[str, dict[str, Path]],
        tracker_name: str,
        protocol: str,
        initializations: Mapping[str, Sequence[Initialization]],
    ) -> None:
        if not files_by_tracker:
            raise ValueError(f"{path} contains no file CLIP_{tracker_name}.mat for these clips")
        names = [name for name in files_by_tracker if tracker_name.casefold() in ("", name.casefold())]
        names = [tracker_name] if tracker_name in names else names
        if len(names) != 1:
            trackers = format_names(sorted(files_by_tracker))
            raise ValueError(f"{path} contains results of {trackers}; select one with :tracker=NAME")
        if protocol not in ("ope", "tre", "sre"):
            raise ValueError(f"the .mat files in {path} cannot contain runs of the protocol {protocol}")
        self.path, self._files_by_clip = path, files_by_tracker[names[0]]
        self._protocol, self._initializations = protocol, initializations
        self._loaded_runs: dict[Path, list[Any]] = {}  # caches only the last file read

    def read_outcome(self, clip: Clip, start: Initialization, repetition: int) -> Outcome:
        """Return the trajectory of one run, or a `Failure` if its file is missing or malformed."""
        path = self._files_by_clip.get(clip.name)
        if path is None:
            return Failure(f"{self.path} has no result for {clip.name}")
        try:
            run = self._read_run(path, clip, start)
            boxes = select_run_rows(
                replace_empty_boxes_with_nan(convert_run_to_boxes(run)), "res", clip, start
            )
            fps = float(run["fps"]) if np.size(run.get("fps", [])) == 1 else math.nan
        except KeyError as error:
            return Failure(f"{path} has no field {error}")
        except (ValueError, TypeError) as error:
            return Failure(f"{path}: {error}")
        boxes[0] = start.box
        return Trajectory(boxes, np.full(len(boxes), 1 / fps) if 0 < fps < math.inf else None)

    def _read_run(self, path: Path, clip: Clip, start: Initialization) -> dict[str, Any]:
        if path not in self._loaded_runs:
            self._loaded_runs = {path: _load_runs(path)}
        runs, starts = self._loaded_runs[path], self._initializations[clip.name]
        if self._protocol != "ope" and len(runs) != len(starts):
            raise ValueError(f"{self._protocol} needs {len(starts)} runs; got {len(runs)}")
        run = runs[starts.index(start)]
        if not isinstance(run, dict):
            raise ValueError(f"results has no struct for {start.name}")
        if "shiftType" in run and self._protocol != "sre":
            raise ValueError("its runs start from perturbed boxes; pass --protocol sre")
        return run


def find_mat_files(directory: Path, clips: Sequence[Clip]) -> dict[str, dict[str, Path]]:
    """Return the `CLIP_TRACKER.mat` files by tracker and clip name. The longest matching clip name wins.

    Raises:
        ValueError: Two files are results of one tracker on one clip.
    """
    clip_names = {normalize_name(name): clip.name for clip in clips for name in get_name_variants(clip)}
    clip_names |= {normalize_name(clip.name): clip.name for clip in clips}
    files: dict[str, dict[str, Path]] = defaultdict(dict)
    for path in sorted(directory.glob("[!.]*.[mM][aA][tT]")):
        parts = path.stem.split("_")
        for count in range(len(parts) - 1, 0, -1):
            if clip_name := clip_names.get(normalize_name("_".join(parts[:count]))):
                first_path = files["_".join(parts[count:])].setdefault(clip_name, path)
                if first_path != path:
                    raise ValueError(f"{clip_name} has two results, {first_path} and {path}; remove one")
                break
    return dict(files)


def _load_runs(path: Path) -> list[Any]:
    from scipy.io import loadmat

    try:
        variables = loadmat(path, simplify_cells=True)
    except NotImplementedError:
        raise ValueError("MATLAB's format 7.3 is not supported; save it with -v7") from None
    except Exception as error:  # on corrupt data, the reader raises exceptions of many types
        raise ValueError(f"not a readable MATLAB file ({error})") from None
    results = variables["results"]
    return [results] if isinstance(results, dict) else list(results) or [None]
