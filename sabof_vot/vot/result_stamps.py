"""Fingerprint stamps on result directories, and the archiving of stale results."""

import shutil
from datetime import datetime
from pathlib import Path

from sabof_vot.storage.atomic import write_atomically

_STAMP_NAME = ".fingerprint"


def read_stamp(directory: Path) -> str | None:
    """Return the fingerprint of the results in `directory`, or None if they have none."""
    path = directory / _STAMP_NAME
    return path.read_text(errors="replace") if path.is_file() else None


def write_stamp(directory: Path, fingerprint: str) -> None:
    """Record the fingerprint of the results in `directory`."""
    write_atomically(directory / _STAMP_NAME, fingerprint.encode())


def remove_stamp(directory: Path) -> None:
    """Mark the results in `directory` as incomplete."""
    (directory / _STAMP_NAME).unlink(missing_ok=True)


def archive_results(directory: Path, storage_directory: Path) -> Path:
    """Move `directory` from `results/` to `outdated/TIME/` in `storage_directory`, and return that path."""
    relative_path = directory.relative_to(storage_directory / "results")
    archive_path = storage_directory / "outdated" / f"{datetime.now():%Y-%m-%dT%H-%M-%S.%f}" / relative_path
    archive_path.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(directory, archive_path)
    return archive_path
