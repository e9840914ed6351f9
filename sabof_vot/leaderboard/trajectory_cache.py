"""Finished runs, stored by cache key so that an interrupted comparison resumes."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from sabof_vot.leaderboard.trajectory import Trajectory
from sabof_vot.storage.atomic import write_atomically

_WEIGHT_PREFIX = "weight of "


class TrajectoryCache:
    """A directory with one `KEY.npz` file per run."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory

    def __contains__(self, key: str) -> bool:
        return zipfile.is_zipfile(self._get_path(key))

    def save_trajectory(self, key: str, trajectory: Trajectory) -> None:
        """Store `trajectory` under `key` atomically, replacing any previous one."""
        arrays: dict[str, Any] = {
            name: value for name, value in vars(trajectory).items() if isinstance(value, np.ndarray)
        }
        arrays |= {_WEIGHT_PREFIX + feature: weights for feature, weights in trajectory.weights.items()}
        if trajectory.masks is not None:
            arrays["masks"] = np.frombuffer(b"".join(trajectory.masks), np.uint8)
            arrays["mask_ends"] = np.cumsum([len(data) for data in trajectory.masks])
        archive = io.BytesIO()
        np.savez(archive, **arrays)
        write_atomically(self._get_path(key), archive.getvalue())

    def load_trajectory(self, key: str) -> Trajectory:
        """Return the trajectory stored under `key`."""
        with np.load(self._get_path(key)) as archive:
            arrays = dict(archive)
        weight_names = [name for name in arrays if name.startswith(_WEIGHT_PREFIX)]
        weights = {name.removeprefix(_WEIGHT_PREFIX): arrays.pop(name) for name in weight_names}
        if "masks" in arrays:
            arrays["masks"] = [
                part.tobytes() for part in np.split(arrays["masks"], arrays.pop("mask_ends")[:-1])
            ]
        return Trajectory(**arrays, weights=weights)

    def _get_path(self, key: str) -> Path:
        return self._directory / f"{key}.npz"
