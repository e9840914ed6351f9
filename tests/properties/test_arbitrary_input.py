"""Every valid box, frame and option gives valid estimates. `make check-bounds` checks indices too."""

import contextlib
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sabof_vot

# Larger values change only the cost.
UPPER_BOUNDS = {
    "particles": 200,
    "candidates": 60,
    "start_frames": 4,
    "history": 6,
    "patch": 40,
    "cells": 48,
    "shift": 0.5,
    "ivt.particles": 100,
    "ivt.patch": 40,
    "ivt.crop.margin": 1,
    "crop.margin": 1,
}


def build_value_strategy(name, schema):
    if schema.value_type is bool:
        return st.booleans()
    if schema.value_type is str:
        return st.sampled_from(schema.choices)
    low, high = schema.low, UPPER_BOUNDS.get(name, schema.high)
    return st.sampled_from([low, high]) | (st.floats if schema.value_type is float else st.integers)(
        low, high
    )


@st.composite
def generate_clip(draw):
    width, height = (draw(st.integers(1, 8) | st.integers(9, 300)) for _ in range(2))
    sides = st.floats(0.01, 4) | st.floats(4, 400) | st.floats(400, 60_000)
    w, h = draw(sides), draw(sides)
    x, y = draw(st.floats(0.005 - w, width - 0.005)), draw(st.floats(0.005 - h, height - 0.005))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    blocks = rng.integers(0, 256, (38, 38, 3), np.uint8).repeat(8, 0).repeat(8, 1)[:height, :width]
    generators = {
        "same": lambda: blocks,
        "moved": lambda: np.roll(blocks, rng.integers(-20, 21, 2), (0, 1)),
        "noise": lambda: rng.integers(0, 256, blocks.shape, np.uint8),
        "flat": lambda: np.full_like(blocks, rng.choice([0, 128, 255])),
    }
    kinds = draw(st.lists(st.sampled_from(sorted(generators)), min_size=8, max_size=16))
    return [generators[kind]() for kind in kinds], (x, y, w, h)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["fusion", "fusion-mask", "sabof", "sabof-paper", "aif", "aif-paper", "ivt"])
@settings(
    max_examples=30 if "NUMBA_BOUNDSCHECK" in os.environ else 6,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(clip=generate_clip(), data=st.data())
def test_estimates_are_valid_for_any_input_and_options(name, clip, data):
    config = sabof_vot.create(name).config
    options = {}
    for option_name, schema in config.get_schemas().items():
        if data.draw(st.booleans()):
            value = data.draw(build_value_strategy(option_name, schema))
            with contextlib.suppress(ValueError):  # the option has no effect in this mode
                config.replace_options(**options, **{option_name: value})
                options[option_name] = value
    (first_frame, *other_frames), box = clip
    tracker = sabof_vot.create(name, **options)
    tracker.init(first_frame, box)
    for frame in other_frames:
        estimate = tracker.update(frame)
        assert np.isfinite(estimate.box).all()
        assert min(estimate.box[2:]) > 0
        assert 0 <= estimate.confidence <= 1
        if name.endswith("-mask"):
            assert estimate.mask.to_array().shape == frame.shape[:2]
