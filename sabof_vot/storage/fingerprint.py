"""Fingerprints, and the one policy for stale results.

Every interface stores a result under a digest of the tracker's fingerprint, the frames' fingerprint and
the protocol's inputs. A result is reused only if that digest is unchanged, and a stale one is never deleted.
"""

import hashlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from sabof_vot.storage.import_graph import find_dependencies


def compute_digest(*parts: object) -> str:
    """Return 32 hexadecimal digits that depend on the `repr` of each part, which must not be abbreviated."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def compute_content_digest(path: Path) -> str:
    """Return 32 hexadecimal digits that depend on the content of the file `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def compute_code_fingerprint(*module_names: str, excluded_modules: Collection[str] = ()) -> str:
    """Return a digest of the modules' source, of all source that they import, and of library versions.

    `excluded_modules` are neither included nor followed.

    Raises:
        ModuleNotFoundError: A module has no file.
    """
    return _compute_dependency_digest(find_dependencies(module_names, excluded_modules))


def compute_files_fingerprint(paths: Iterable[str | Path]) -> str:
    """Return a digest of each file's resolved path, size and modification time, in order."""
    stats = ((os.path.realpath(path), Path(path).stat()) for path in paths)
    return compute_digest([(path, stat.st_size, stat.st_mtime_ns) for path, stat in stats])


def _compute_dependency_digest(dependencies: dict[str, Path | list[str]]) -> str:
    return compute_digest(
        [
            (name, hashlib.sha256(source.read_bytes()).hexdigest() if isinstance(source, Path) else source)
            for name, source in sorted(dependencies.items())
        ]
    )
