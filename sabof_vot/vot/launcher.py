"""How the toolkit's process starts this package's server."""

import copy
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from sabof_vot.vot.command_line import quote_argument
from sabof_vot.vot.constants import PYTHON_PATH_METADATA


def get_python_path() -> list[str]:
    """Return the directories in PYTHONPATH as absolute paths, valid in any working directory."""
    return [str(Path(path).absolute()) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]


def inherit_environment(tracker: Any, variables: dict[str, str] | None = None) -> Any:
    """Return a copy of a toolkit `Tracker` whose server finds the same packages as this process.

    The toolkit discards PYTHONPATH and the library path, and does not quote its own interpreter. Modules
    are searched in the entry's `paths`, then in PYTHONPATH, then in the PYTHONPATH that setup recorded.
    `variables` override the entry's own.
    """
    paths = tracker.describe().get("paths", "")
    paths = paths if isinstance(paths, list) else paths.split(os.pathsep)
    recorded_paths = tracker.metadata(PYTHON_PATH_METADATA)
    recorded_count = len(recorded_paths.split(os.pathsep)) if recorded_paths else 0
    # The toolkit searches `paths` in reverse order.
    search_paths = [*paths[:recorded_count], *reversed(get_python_path()), *paths[recorded_count:]]
    library_variable = "PATH" if sys.platform == "win32" else "LD_LIBRARY_PATH"
    tracker = copy.copy(tracker)
    tracker._args = {"python": quote_argument(sys.executable)} | tracker._args | {"paths": search_paths}
    tracker._envvars = {library_variable: os.environ.get(library_variable, "")} | tracker._envvars
    tracker._envvars |= variables or {}
    return tracker


def query_fingerprint(tracker: Any) -> str:
    """Return the fingerprint of a toolkit `Tracker`, as computed by its own server command.

    The entry's `python` and `paths` keys may select other code than this process has loaded.

    Raises:
        ValueError: The server cannot start, or the entry names an invalid tracker or option.
    """
    runtime = tracker.runtime()  # builds the command, and starts no process
    command = f"{runtime._command} --fingerprint"
    with tempfile.TemporaryDirectory() as working_directory:  # `python -m` also searches this directory
        process = subprocess.run(
            command if sys.platform == "win32" else shlex.split(command),
            cwd=working_directory,
            env=os.environ | runtime._envvars,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    if process.returncode != 0:
        cause = process.stdout.strip().rpartition("\n")[2]
        raise ValueError(f"cannot start the tracker {tracker.reference}: {cause}")
    return process.stdout.split()[-1]
