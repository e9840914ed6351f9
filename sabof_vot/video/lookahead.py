"""Iteration that runs ahead of its consumer, on the same thread."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def delay_items(items: Iterable[Item], lookahead: int) -> Iterator[Item]:
    """Yield each item once `lookahead` more are produced. An error is raised after the items before it."""
    queue: deque[Item] = deque()
    try:
        for item in items:
            queue.append(item)
            if len(queue) > lookahead:
                yield queue.popleft()
    except Exception:
        yield from queue
        raise
    yield from queue
