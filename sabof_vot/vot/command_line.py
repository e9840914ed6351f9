"""Command lines as the toolkit runs them: split by `shlex` on POSIX, and passed whole to Windows."""

import shlex
import subprocess
import sys


def quote_argument(argument: str) -> str:
    """Return `argument` as one word of a command line. Windows recognizes only double quotes."""
    return subprocess.list2cmdline([argument]) if sys.platform == "win32" else shlex.quote(argument)


def split_command(command: str) -> list[str]:
    """Return the unquoted words of `command`, or raise ValueError for an unclosed quote."""
    if sys.platform == "win32":  # a backslash separates directories there
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return shlex.split(command)
