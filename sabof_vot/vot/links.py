"""Symbolic links, with fallbacks for exFAT and for Windows without Developer Mode, which have none."""

import shutil
import sys
from pathlib import Path


def link_file(path: Path, target: Path) -> None:
    """Create `path` as a symbolic link to the file `target`, else as a hard link, else as a copy."""
    try:
        path.symlink_to(target)
    except OSError:
        try:
            path.hardlink_to(target.resolve())
        except OSError:
            shutil.copyfile(target, path)


def link_directory(path: Path, target: Path) -> None:
    """Create `path` as a symbolic link to the directory `target` or, on Windows, else as a junction.

    Raises:
        OSError: The file system supports neither.
    """
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        if sys.platform == "win32":
            import _winapi  # the standard library has no public function for junctions

            _winapi.CreateJunction(str(target), str(path))
        else:
            raise
