"""The per-user directory for files that can be regenerated."""

from pathlib import Path

import platformdirs


def get_cache_directory() -> Path:
    """Return this package's cache directory, such as `~/.cache/sabof-vot`. It may not exist yet."""
    return platformdirs.user_cache_path("sabof-vot", appauthor=False)
