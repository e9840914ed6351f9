"""Decoding ahead of the trackers, on another thread."""

import math
import os
import sys
import threading
from collections.abc import Generator
from contextlib import closing
from queue import SimpleQueue
from typing import Any

from sabof_vot.core.frame import get_image_size

ImageStream = Generator[Any, None, None]  # of any type that `Frame` accepts

# The queue is long enough to hide the latency of an intra frame, unless the frames are large.
_MAX_PREFETCHED_FRAMES, _MAX_PREFETCHED_PIXELS = 24, 50_000_000
_DECODER_NICENESS = 5
_JOIN_TIMEOUT = 1.0  # seconds; a read from a stalled pipe cannot be interrupted


def prefetch_images(images: ImageStream) -> ImageStream:
    """Yield `images`, decoded ahead. An error is raised after the frames before it."""
    results: SimpleQueue[Any] = SimpleQueue()
    free_slots, stop_event = threading.Semaphore(1), threading.Event()

    def decode_images() -> None:
        _lower_thread_priority()
        with closing(images):
            while free_slots.acquire() and not stop_event.is_set():
                try:
                    results.put(next(images, None))
                except Exception as error:
                    results.put(error)

    decoder = threading.Thread(target=decode_images, daemon=True)
    decoder.start()
    try:
        slot_count = 1
        while (image := results.get()) is not None:
            if isinstance(image, Exception):
                raise image
            slot_count -= 1
            pixel_count = math.prod(get_image_size(image))
            while slot_count < min(_MAX_PREFETCHED_PIXELS / pixel_count, _MAX_PREFETCHED_FRAMES):
                slot_count += 1
                free_slots.release()
            yield image
    finally:
        stop_event.set()
        free_slots.release()
        decoder.join(_JOIN_TIMEOUT)


def _lower_thread_priority() -> None:
    """Give the tracker, which is sequential, precedence over the decoder, which can use any idle core."""
    if sys.platform == "linux":  # where niceness is per thread, and the codec's threads inherit it
        os.nice(_DECODER_NICENESS)
