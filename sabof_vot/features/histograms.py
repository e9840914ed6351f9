"""Histograms of a label image: in circular patches, or in square cells."""

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile


def compute_patch_histograms(
    labels: Array, bin_count: int, centers: Array, radius: float, *, apply_sqrt: bool
) -> Array:
    """Return normalized histograms, float32 (N, bin_count), of the disks at `centers` (N, 2), as (x, y).

    With `apply_sqrt`, the Euclidean distance between two results is their Hellinger distance.
    `labels` is uint8 (H, W), below `bin_count`. A patch that would cross the border is moved inside.
    """
    radius = min(radius, (min(labels.shape) - 1) // 2)
    return _count_patch_labels(
        labels, bin_count, centers.astype(np.int32, copy=False), float(radius), apply_sqrt
    )


@jit_compile
def _count_patch_labels(
    labels: Array, bin_count: int, centers: Array, radius: float, apply_sqrt: bool
) -> Array:
    height, width = labels.shape
    pixel_radius = int(radius)
    disk_offsets = np.array(
        [
            (dy + pixel_radius) * width + dx + pixel_radius
            for dy in range(-pixel_radius, pixel_radius + 1)
            for dx in range(-pixel_radius, pixel_radius + 1)
            if dy * dy + dx * dx <= radius * radius
        ]
    ).astype(np.uint32)
    corners = np.empty(len(centers), np.uint32)
    for n in range(len(centers)):
        left, top = (
            min(max(centers[n, 0], pixel_radius), width - 1 - pixel_radius),
            min(max(centers[n, 1], pixel_radius), height - 1 - pixel_radius),
        )
        corners[n] = (top - pixel_radius) * width + left - pixel_radius
    flat_labels, counts = labels.ravel(), np.zeros(len(centers) * bin_count, np.uint16)
    # Adjacent pixels often have the same label. Interleaving 64 patches avoids store-to-load stalls on one
    # counter.
    for batch_start in range(0, len(centers), 64):
        batch_corners, batch_counts = (
            corners[batch_start : batch_start + 64],
            counts[batch_start * bin_count :],
        )
        for offset in disk_offsets:
            for n in range(len(batch_corners)):
                batch_counts[
                    np.uint64(n * bin_count) + np.uint64(flat_labels[np.uint64(batch_corners[n] + offset)])
                ] += np.uint16(1)
    histograms, pixel_weight = np.empty(len(counts), np.float32), np.float32(1 / len(disk_offsets))
    for i in range(len(counts)):
        histograms[i] = (
            np.sqrt(np.float32(counts[i]) * pixel_weight)
            if apply_sqrt
            else np.float32(counts[i]) * pixel_weight
        )
    return histograms.reshape(len(centers), bin_count)


@jit_compile
def compute_cell_histograms(labels: Array, bin_count: int, cell_size: int) -> Array:
    """Return normalized histograms of square cells, float32 (H // cell_size, W // cell_size, bin_count)."""
    rows, columns = labels.shape[0] // cell_size, labels.shape[1] // cell_size
    histograms, pixel_weight = np.zeros((rows, columns * bin_count), np.float32), np.float32(1 / cell_size**2)
    for y in range(rows * cell_size):
        out = histograms[y // cell_size]
        for phase in range(cell_size):
            line = labels[y, phase:]
            for column in range(columns):
                out[np.uint64(column * bin_count) + np.uint64(line[np.uint64(column * cell_size)])] += (
                    pixel_weight
                )
    return histograms.reshape(rows, columns, bin_count)
