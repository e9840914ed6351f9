"""Writes that leave the previous file intact if the disk fills up or the process is killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAGING_PREFIX = ".sabof-vot-staging-"


@contextmanager
def create_staging_directory(parent: Path) -> Iterator[Path]:
    """Yield a hidden temporary directory in `parent`, from which a rename into `parent` is atomic."""
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=parent) as directory:
        yield Path(directory)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the content of `path` in one step, keeping its permissions and following a symbolic link.

    There is no ownership check: use it for caches, and for edits that keep the user's text.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with create_staging_directory(path.parent) as staging_directory:
        staged_path = staging_directory / path.name
        with staged_path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, staged_path)
        staged_path.replace(path)
