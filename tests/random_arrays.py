"""Seeded random input."""

import numpy as np


def generate_noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
