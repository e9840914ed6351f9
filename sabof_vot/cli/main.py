"""The entry point. Each subcommand's module has `add_parser`, and defers slow imports until it runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from sabof_vot import __version__
from sabof_vot.core.console_log import log_to_stderr
from sabof_vot.core.system_libraries import MissingLibraryError, explain_missing_libraries

SUBCOMMANDS: tuple[str, ...] = ("demo", "workspace", "list", "compare", "tune", "track")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    parser = argparse.ArgumentParser(prog="sabof-vot", description="Training-free visual trackers.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in SUBCOMMANDS:
        import_module(f"sabof_vot.cli.{name}").add_parser(subparsers)
    parsed_arguments = parser.parse_args(arguments)
    try:
        with log_to_stderr(), explain_missing_libraries():
            exit_status = parsed_arguments.run(parsed_arguments)
        sys.stdout.flush()
        return exit_status
    except BrokenPipeError:  # the reader, such as `head`, has exited; Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, MissingLibraryError) as error:
        print(f"sabof-vot: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
