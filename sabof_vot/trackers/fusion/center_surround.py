"""Center-surround contrast at the scale of the target."""

import cv2
import numpy as np

from sabof_vot.core.geometry import Array


class CenterSurroundFilter:
    """Both blurs are separable, and on small maps a matrix product per axis is fastest."""

    def __init__(self, cells: int, target_cells: tuple[float, float], surround_weight: float) -> None:
        row_matrices, column_matrices = (_build_blur_matrices(cells, side) for side in target_cells)
        self._row_matrices = np.ascontiguousarray(row_matrices.transpose(0, 2, 1))
        self._column_matrix = np.hstack([column_matrices[0], -surround_weight * column_matrices[1]])

    def filter_map(self, cue: Array) -> Array:
        """Return the target-sized local mean of `cue`, minus the weighted mean at twice that size."""
        return self._column_matrix @ (cue @ self._row_matrices).reshape(-1, len(cue))


def _build_blur_matrices(cells: int, side: float) -> Array:
    """Return matrices (2, cells, cells) that blur columns over `side` and over twice `side`."""
    identity, kernel_size = np.eye(cells, dtype=np.float32), 2 * int(side / 2) + 1
    return np.stack(
        [
            cv2.GaussianBlur(identity, (1, kernel_size + 2), side / 3.5),
            cv2.blur(identity, (1, 2 * kernel_size + 1)),
        ]
    )
