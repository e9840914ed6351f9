"""The command line of a worker process."""

import sys
from collections.abc import Callable


def build_worker_command(main_function: Callable[[], None]) -> list[str]:
    """Return a command that calls the module-level `main_function`, with this process's `sys.path`."""
    program = (
        "import sys\n"
        "sys.path[:], sys.argv[1:] = sys.argv[1:], []\n"
        f"from {main_function.__module__} import {main_function.__name__}\n"
        f"{main_function.__name__}()\n"
    )
    return [sys.executable, "-c", program, *map(str, sys.path)]
