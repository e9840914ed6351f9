"""The command line's log output. As a library, the package installs no handler."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def log_to_stderr() -> Iterator[None]:
    """Write this package's log records of level INFO and above to standard error."""
    logger, handler = logging.getLogger("sabof_vot"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("sabof-vot: %(message)s"))
    previous_level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)
