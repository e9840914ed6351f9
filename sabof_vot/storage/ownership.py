"""File ownership: only a file that this package wrote, and that is unmodified, is replaced or deleted.

A manifest records the digest of each written file. Any other file at an output path is renamed to a
numbered backup, with a warning. A missing manifest therefore causes extra backups, but no data loss.
"""

import contextlib
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from sabof_vot.storage.atomic import create_staging_directory, write_atomically
from sabof_vot.storage.cache_directory import get_cache_directory
from sabof_vot.storage.fingerprint import compute_content_digest, compute_digest

MANIFEST_NAME = ".sabof-vot-manifest.json"

_logger = logging.getLogger(__name__)


class OutputDirectory:
    """A directory in which this package's files are stored together with the user's.

    Args:
        root: The directory. It is created by the first write.
        manifest_path: Defaults to `MANIFEST_NAME` in `root`.
    """

    def __init__(self, root: Path, manifest_path: Path | None = None) -> None:
        self.root = root
        self.manifest_path = manifest_path or root / MANIFEST_NAME

    def read_manifest(self) -> dict[str, str]:
        """Return the digest of each written file by its POSIX path relative to `root`."""
        try:
            return dict(json.loads(self.manifest_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def find_foreign_files(self, directory: Path) -> list[Path]:
        """Return the files under `directory` that the user added or modified."""
        manifest = self.read_manifest()
        return [path for path in _list_files(directory) if not self._is_owned(path, manifest)]

    @contextlib.contextmanager
    def stage_files(self, replaced_paths: Iterable[Path] = ()) -> Iterator[Path]:
        """Yield an empty directory that mirrors `root`, and on success rename its files into `root`.

        If the block raises, `root` keeps its files. A file whose content is unchanged keeps its
        modification time.

        Args:
            replaced_paths: Directories or files under `root`. Unmodified files that were written there
                earlier and are not staged again are deleted.
        """
        self.root.mkdir(parents=True, exist_ok=True)
        with create_staging_directory(self.root) as staging_directory:
            yield staging_directory
            manifest = self.read_manifest()
            staged_digests = {
                path.relative_to(staging_directory).as_posix(): _compute_file_digest(path)
                for path in _list_files(staging_directory)
            }
            for replaced_path in replaced_paths:
                self._delete_obsolete_files(replaced_path, manifest, staged_digests)
            for name, digest in staged_digests.items():
                self._install_file(staging_directory / name, self.root / name, digest, manifest)
        self._write_manifest(manifest | staged_digests)

    def _is_owned(self, path: Path, manifest: dict[str, str]) -> bool:
        digest = manifest.get(path.relative_to(self.root).as_posix())
        return digest is not None and digest == _compute_file_digest(path)

    def _delete_obsolete_files(
        self, replaced_path: Path, manifest: dict[str, str], staged_digests: dict[str, str]
    ) -> None:
        for path in _list_files(replaced_path):
            name = path.relative_to(self.root).as_posix()
            if name not in staged_digests and self._is_owned(path, manifest):
                path.unlink()
                del manifest[name]
                with contextlib.suppress(OSError):  # stops at the first directory that is not empty
                    os.removedirs(path.parent)

    def _install_file(self, staged_path: Path, path: Path, digest: str, manifest: dict[str, str]) -> None:
        if os.path.lexists(path):
            if _compute_file_digest(path) == digest:
                return
            if not self._is_owned(path, manifest):
                _back_up_foreign_file(path)
            elif not (path.is_symlink() or staged_path.is_symlink()):
                shutil.copymode(path, staged_path)
        else:
            existing_parent = next(parent for parent in path.parents if os.path.lexists(parent))
            if not existing_parent.is_dir():
                _back_up_foreign_file(existing_parent)
            path.parent.mkdir(parents=True, exist_ok=True)
        staged_path.replace(path)

    def _write_manifest(self, manifest: dict[str, str]) -> None:
        if manifest != self.read_manifest():
            try:
                write_atomically(self.manifest_path, json.dumps(manifest, indent=0, sort_keys=True).encode())
            except OSError as error:  # the outputs are complete, so the command must not fail
                _logger.warning("cannot write the manifest %s: %s", self.manifest_path, error.strerror)


@contextlib.contextmanager
def stage_output_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the name of `path`, and on success rename it to `path`.

    The directory is the user's, so its manifest is kept in the cache directory.
    """
    path = path.resolve()
    manifest_path = get_cache_directory() / "manifests" / f"{compute_digest(str(path))}.json"
    with OutputDirectory(path.parent, manifest_path).stage_files() as staging_directory:
        yield staging_directory / path.name


def move_to_backup(path: Path) -> Path:
    """Rename the file or directory `path` to the first unused `NAME.bakN`, and return that path."""
    candidates = (path.with_name(f"{path.name}.bak{number}") for number in count(1))
    return path.rename(next(candidate for candidate in candidates if not os.path.lexists(candidate)))


def _back_up_foreign_file(path: Path) -> None:
    backup_path = move_to_backup(path)
    _logger.warning("moved %s to %s: it is not an unmodified output of sabof-vot", path, backup_path.name)


def _list_files(directory: Path) -> list[Path]:
    """Return the files and symbolic links at or under `directory`, without following links."""
    if directory.is_file():
        return [directory]
    return [
        Path(parent, name)
        for parent, directory_names, file_names in os.walk(directory)
        for name in [*file_names, *(name for name in directory_names if Path(parent, name).is_symlink())]
    ]


def _compute_file_digest(path: Path) -> str:
    """Return a digest of a regular file's content or a link's target, and "" for any other file type."""
    if path.is_symlink():
        return compute_digest(str(path.readlink()))
    return compute_content_digest(path) if path.is_file() else ""
