"""Fourier transforms of small maps, as two matrix products.

This is twice as fast as `scipy.fft` for the filter's small support and for the inverse transform. For a whole
region it is faster at 24 cells, equal at 36, and slower from 40.
A split spectrum is float32 (channels, 2, frequencies): real and imaginary parts of a flat half spectrum.
"""

import numpy as np

from sabof_vot.core.geometry import Array


def compute_frequencies(cells: int) -> tuple[Array, Array]:
    """Return the radians per cell of a half spectrum's columns (1, cells // 2 + 1) and rows (cells, 1)."""
    return 2 * np.pi * np.fft.rfftfreq(cells)[None, :], 2 * np.pi * np.fft.fftfreq(cells)[:, None]


class MatrixDFT:
    """The DFT of maps that are nonzero only at `columns` and `rows` of a square of `cells` (even)."""

    def __init__(self, cells: int, columns: Array, rows: Array) -> None:
        frequencies_x, frequencies_y = compute_frequencies(cells)
        row_basis, column_basis = (
            np.exp(-1j * columns[:, None] * frequencies_x),
            np.exp(-1j * frequencies_y * rows),
        )
        self._width = frequencies_x.size
        self._row_matrix = np.stack([row_basis.real, row_basis.imag]).astype(np.float32)
        self._column_matrix = np.block(
            [[column_basis.real, -column_basis.imag], [column_basis.imag, column_basis.real]]
        ).astype(np.float32)
        self._inverse_column_matrix = np.ascontiguousarray(self._column_matrix.T)
        # Each inner frequency also represents its complex conjugate.
        multiplicities = np.r_[1, np.full(cells // 2 - 1, 2), 1]
        inverse_rows = (self._row_matrix * multiplicities / cells**2).transpose(0, 2, 1)
        self._inverse_row_matrix = np.ascontiguousarray(inverse_rows, np.float32)

    def transform(self, maps: Array) -> Array:
        """Return the split spectrum of maps (channels, rows, columns)."""
        partial = (maps[:, None] @ self._row_matrix).reshape(len(maps), -1, self._width)
        return (self._column_matrix @ partial).reshape(len(maps), 2, -1)

    def inverse_transform(self, spectrum: Array) -> Array:
        """Return the maps (channels, rows, columns) of a split spectrum."""
        partial = self._inverse_column_matrix @ spectrum.reshape(len(spectrum), -1, self._width)
        parts = partial.reshape(len(spectrum), 2, -1, self._width) @ self._inverse_row_matrix
        return parts[:, 0] + parts[:, 1]
