"""Safe names and paths: TraX transmits only ASCII, and the toolkit reads %, [, * and ? as patterns."""

import re
import tempfile
import unicodedata
from pathlib import Path

from sabof_vot.storage.cache_directory import get_cache_directory
from sabof_vot.storage.fingerprint import compute_digest
from sabof_vot.vot.links import link_directory

_WORKSPACE_LINK = re.compile(r".*[/\\]sabof-vot-link-[0-9a-f]{8}[/\\]")


def make_trax_safe_name(name: str) -> str:
    """Return `name` if it is safe, and otherwise an ASCII version with a suffix that keeps it unique."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    safe_name = re.sub(r"[^\w .+-]|^[ .+-]| $", "_", ascii_name)
    return name if safe_name == name else f"{safe_name}-{compute_digest(name)[:4]}"


def strip_workspace_link(sequences_path: str) -> str:
    """Return the `sequences` value of config.yaml, without a workspace link that was added to it."""
    return _WORKSPACE_LINK.sub("", sequences_path)


def resolve_trax_safe_path(workspace: Path, sequences_path: str) -> str:
    """Return a safe equivalent of the `sequences` value of config.yaml, creating links where necessary.

    The workspace link is in the cache directory. It can be recreated, because `strip_workspace_link`
    recovers the rest of the path.

    Raises:
        ValueError: A necessary link cannot be created.
    """
    if not _is_trax_safe(sequences_path):
        sequences_path = _create_link([workspace], "sequences-link", workspace / sequences_path).name
    if Path(sequences_path).is_absolute() or all(map(_is_trax_safe, [workspace, workspace.resolve()])):
        return sequences_path
    parents = filter(_is_trax_safe, [get_cache_directory(), Path(tempfile.gettempdir())])
    return str(_create_link(list(parents), "sabof-vot-link", workspace.resolve()) / sequences_path)


def _create_link(parent_candidates: list[Path], prefix: str, target: Path) -> Path:
    for parent in parent_candidates:
        link = parent / f"{prefix}-{compute_digest(str(target))[:8]}"
        try:
            if link.resolve() != target.resolve():
                parent.mkdir(parents=True, exist_ok=True)
                link_directory(link, target)
        except OSError:
            continue
        return link
    raise ValueError(
        f"TraX cannot transmit the path {target}, and no link to it can be created; "
        "move it to an ASCII path without %, [, * or ?"
    )


def _is_trax_safe(path: Path | str) -> bool:
    return str(path).isascii() and not re.search(r"[%\[*?\n]", str(path))
