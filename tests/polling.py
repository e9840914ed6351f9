"""Waiting for another process or thread."""

import time


def wait_until(condition, timeout=120):
    """Poll `condition` for up to `timeout` seconds, and return its last value."""
    deadline = time.monotonic() + timeout
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
