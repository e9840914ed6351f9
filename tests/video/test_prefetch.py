import os
import sys
import threading

import numpy as np
import pytest

from sabof_vot.video.prefetch import prefetch_images


@pytest.mark.parametrize(("side", "queue_length"), [(100, 24), (5000, 2), (16_000, 1)])
def test_prefetch_images_decodes_on_another_thread_within_the_pixel_limit(side, queue_length):
    thread_ids, image = [], np.broadcast_to(np.uint8(0), (side, side))

    full_event, overflow_event = threading.Event(), threading.Event()

    def generate_images():
        for index in range(100):
            thread_ids.append(threading.get_ident())
            if index >= queue_length:
                (full_event if index == queue_length else overflow_event).set()
            yield image

    images = prefetch_images(generate_images())
    assert next(images) is image
    assert full_event.wait(60)
    assert not overflow_event.wait(0.05)
    images.close()
    assert threading.get_ident() not in thread_ids


@pytest.mark.skipif(sys.platform != "linux", reason="niceness is per thread only on Linux")
def test_prefetch_images_lowers_only_the_priority_of_the_decoder():
    initial_niceness = os.nice(0)
    (image,) = prefetch_images(np.full((1, 1), os.nice(0)) for _ in range(1))
    assert image.item() == min(initial_niceness + 5, 19)
    assert os.nice(0) == initial_niceness
