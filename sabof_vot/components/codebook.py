"""A k-means codebook with hard, weighted hard and soft assignment (Ren et al., Eq. 1-3, 6 and 7)."""

import math

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile
from sabof_vot.core.threads import limit_openmp_threads

MAX_CODEWORDS = 256  # a codeword's index is packed into the lowest byte of its distance
_INITIAL_ITERATIONS = 6


class Codebook:
    """Codewords and descriptors are the rows of float32 (K, D) and (N, D) arrays.

    Each `assign_*` method returns the assignment weights as float32 (N, K).
    """

    def __init__(self, codewords: Array) -> None:
        self.codewords = codewords.astype(np.float32)

    @classmethod
    def from_descriptors(cls, descriptors: Array, size: int, rng: np.random.Generator) -> "Codebook":
        """Cluster `descriptors` into `size` codewords, by k-means with k-means++ initialization."""
        from sklearn.cluster import kmeans_plusplus  # deferred: the import takes a second

        seed = int(rng.integers(2**32))
        codebook = cls(kmeans_plusplus(_repeat_rows(descriptors, size), size, random_state=seed)[0])
        codebook.run_k_means(descriptors, _INITIAL_ITERATIONS)
        return codebook

    def find_nearest(self, descriptors: Array, count: int) -> tuple[Array, Array]:
        """Return the indices and squared distances of the `count` nearest codewords, both (count, N)."""
        return _select_nearest(
            self.codewords @ descriptors.T,
            np.square(self.codewords).sum(axis=1),
            np.einsum("nd,nd->n", descriptors, descriptors),
            min(count, len(self.codewords)),
        )

    def assign_hard(self, descriptors: Array) -> Array:
        """Eq. 1: weight 1 for the nearest codeword."""
        indices, distances = self.find_nearest(descriptors, 1)
        return _scatter_weights(indices, np.ones_like(distances), len(self.codewords))

    def assign_weighted(self, descriptors: Array, max_distance: float = 1.0) -> Array:
        """Eq. 2: the nearest codeword's weight falls linearly with distance, to 0 at `max_distance`."""
        indices, distances = self.find_nearest(descriptors, 1)
        weights = np.maximum(1 - np.sqrt(distances) / np.float32(max_distance), 0)
        return _scatter_weights(indices, weights, len(self.codewords))

    def assign_soft(self, descriptors: Array, count: int, sigma: float, *, normalize: bool = True) -> Array:
        """Eq. 6 and 7: Gaussian weights for the `count` nearest codewords, optionally summing to 1."""
        indices, distances = self.find_nearest(descriptors, count)
        weights = compute_soft_weights(distances, sigma, normalize=normalize)
        return _scatter_weights(indices, weights, len(self.codewords))

    def compute_quantization_error(self, descriptors: Array) -> float:
        """Return the median distance from a descriptor to its nearest codeword."""
        return float(np.sqrt(np.median(self.find_nearest(descriptors, 1)[1])))

    def update_means(self, descriptors: Array, rate: float = 1.0) -> None:
        """Move each codeword the fraction `rate` toward its cluster's mean. Empty clusters do not move."""
        memberships = self.assign_hard(descriptors)
        counts = memberships.sum(axis=0)[:, None]
        displacements = memberships.T @ descriptors - counts * self.codewords
        self.codewords += np.float32(rate) * displacements / np.maximum(counts, 1)

    def run_k_means(self, descriptors: Array, iteration_count: int, rate: float = 1.0) -> None:
        """Run online k-means from the current codewords, and move them the fraction `rate` to the result.

        Each codeword keeps its index. The codeword of an empty cluster does not move.
        """
        from sklearn import config_context  # deferred: the import takes a second
        from sklearn.cluster import MiniBatchKMeans

        size = len(self.codewords)
        k_means = MiniBatchKMeans(
            size, init=self.codewords, n_init=1, reassignment_ratio=0, compute_labels=False, random_state=0
        )
        with limit_openmp_threads(), config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(iteration_count):
                k_means.partial_fit(_repeat_rows(descriptors, size))
        self.codewords += np.float32(rate) * (k_means.cluster_centers_ - self.codewords)


def _repeat_rows(descriptors: Array, min_count: int) -> Array:
    """Tile `descriptors` to `min_count` or more rows: scikit-learn needs as many samples as clusters."""
    return np.tile(descriptors, (math.ceil(min_count / len(descriptors)), 1))


def compute_soft_weights(squared_distances: Array, sigma: float, *, normalize: bool = True) -> Array:
    """Return the weights of Eq. 6, (count, N), for `squared_distances` from `Codebook.find_nearest`."""
    if normalize:  # the nearest codeword gets weight 1, so the sum cannot underflow
        squared_distances = squared_distances - squared_distances[0]
    weights = np.exp(np.maximum(squared_distances * np.float32(-1 / sigma**2), -60))
    return weights / weights.sum(axis=0) if normalize else weights


@jit_compile
def _select_nearest(
    products: Array, codeword_energies: Array, descriptor_energies: Array, count: int
) -> tuple[Array, Array]:
    # Non-negative floats have the order of their bit patterns. With the codeword's index in the lowest byte,
    # an insertion sort needs only integer min and max, which vectorize over the descriptors.
    size = len(descriptor_energies)
    best_keys = np.full((count, size), 0x7F000000, np.int32)
    distances = np.empty(size, np.float32)
    keys = distances.view(np.int32)
    for index in range(len(products)):
        for n in range(size):
            distance = descriptor_energies[n] + codeword_energies[index] - np.float32(2) * products[index, n]
            distances[n] = max(distance, np.float32(0))
        for n in range(size):
            keys[n] = (keys[n] & np.int32(0x7FFFFF00)) | np.int32(index)
        for rank in range(count):
            ranked_keys = best_keys[rank]
            for n in range(size):
                ranked_keys[n], keys[n] = min(ranked_keys[n], keys[n]), max(ranked_keys[n], keys[n])
    return (best_keys & 0xFF).astype(np.uint8), (best_keys & 0x7FFFFF00).astype(np.int32).view(np.float32)


@jit_compile
def _scatter_weights(indices: Array, weights: Array, codeword_count: int) -> Array:
    dense_weights = np.zeros((indices.shape[1], codeword_count), np.float32)
    for rank in range(len(indices)):
        for n in range(indices.shape[1]):
            dense_weights[n, indices[rank, n]] = weights[rank, n]
    return dense_weights
