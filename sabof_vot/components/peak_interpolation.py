"""Subsample peak positions by parabolic interpolation."""

from sabof_vot.core.geometry import Array


def compute_parabolic_offset(before: float, center: float, after: float, damping: float = 1e-9) -> float:
    """Return the vertex of the parabola through three equidistant values, from -1 to 1 steps off `center`.

    `damping` is added to the curvature, so that nearly equal values give an offset near 0.
    """
    curvature = max(2 * center - before - after, 0.0) + damping
    return min(max((after - before) / (2 * curvature), -1.0), 1.0)


def interpolate_peak(values: Array, row: int, column: int) -> tuple[float, float]:
    """Return the fractional (column, row) of the peak at `values[row, column]`. Borders are periodic."""
    rows, columns = values.shape
    center = values.item(row, column)
    dx = compute_parabolic_offset(
        values.item(row, column - 1), center, values.item(row, (column + 1) % columns)
    )
    dy = compute_parabolic_offset(values.item(row - 1, column), center, values.item((row + 1) % rows, column))
    return column + dx, row + dy
