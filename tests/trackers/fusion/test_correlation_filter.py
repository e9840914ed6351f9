import numpy as np
import pytest
from random_arrays import generate_noise
from scipy import fft

from sabof_vot.trackers.fusion.correlation_filter import CorrelationFilter, FilterConfig
from sabof_vot.trackers.fusion.matrix_dft import MatrixDFT


@pytest.mark.parametrize(("columns", "rows"), [(12, 12), (5, 7)])
def test_matrix_dft_matches_fft_of_padded_map_and_inverts(columns, rows):
    maps, x, y = (
        generate_noise(3, rows, columns),
        np.arange(columns) - columns // 2,
        np.arange(rows) - rows // 2,
    )
    padded = np.zeros((3, 12, 12))
    padded[:, y[:, None], x] = maps
    transform = MatrixDFT(12, x, y)
    spectrum = transform.transform(maps)
    expected = fft.rfft2(padded).reshape(3, -1)
    np.testing.assert_allclose(spectrum[:, 0] + 1j * spectrum[:, 1], expected, atol=1e-4)
    np.testing.assert_allclose(transform.inverse_transform(spectrum), maps, atol=1e-5)


def test_solve_converges_to_least_squares_solution():
    samples = generate_noise(3, 2, 12, 12)
    correlation_filter = CorrelationFilter(FilterConfig(), 2, 12, (4.0, 6.0))
    for sample in samples:
        correlation_filter.add_sample(correlation_filter.compute_spectrum(sample), 0.0, 0.0, 0.5)
    correlation_filter.solve(300, 0.0)
    # One equation for each sample and shift, and one for each coefficient's penalty.
    roots = np.sqrt(np.array([1, 2, 4]) / 7)
    shifts = [(y, x) for y in range(12) for x in range(12)]
    views = [[np.roll(s, (-y, -x), (1, 2))[:, 3:10, 4:9].ravel() for y, x in shifts] for s in samples]
    label = fft.irfft2(correlation_filter._label.reshape(12, 7)).ravel()
    penalty = np.diag(np.sqrt(np.tile(correlation_filter._penalty.ravel(), 2)))
    matrix = np.vstack([*(root * np.array(rows) for root, rows in zip(roots, views, strict=True)), penalty])
    targets = np.concatenate([*(root * label for root in roots), np.zeros(len(penalty))])
    np.testing.assert_allclose(
        correlation_filter.coefficients.ravel(), np.linalg.lstsq(matrix, targets)[0], atol=1e-5
    )


def test_filter_trained_off_center_locates_shifted_target():
    scene = generate_noise(6, 32, 32)
    correlation_filter = CorrelationFilter(FilterConfig(), 6, 32, (10.0, 10.0))
    correlation_filter.add_sample(
        correlation_filter.compute_spectrum(np.roll(scene, (1, -2), (1, 2))), -2.0, 1.0, 0.1
    )
    correlation_filter.solve(30, 0.0)
    response, _ = correlation_filter.compute_responses(
        correlation_filter.compute_spectrum(np.roll(scene, (-3, 5), (1, 2)))
    )
    assert divmod(response.argmax(), 32) == (13, 21)


def test_large_temporal_weight_keeps_filter_constant():
    correlation_filter = CorrelationFilter(FilterConfig(), 2, 16, (5.0, 5.0))
    correlation_filter.add_sample(
        correlation_filter.compute_spectrum(generate_noise(2, 16, 16)), 0.0, 0.0, 0.5
    )
    correlation_filter.solve(20, 0.0)
    before = correlation_filter.coefficients.copy()
    correlation_filter.add_sample(
        correlation_filter.compute_spectrum(generate_noise(2, 16, 16, seed=1)), 0.0, 0.0, 0.5
    )
    correlation_filter.solve(20, 1e6)
    np.testing.assert_allclose(correlation_filter.coefficients, before, atol=1e-4)


def test_long_term_filter_retains_first_appearance():
    first, second = generate_noise(2, 4, 16, 16)
    correlation_filter = CorrelationFilter(FilterConfig(), 4, 16, (7.0, 7.0))
    for sample in (first, second):
        correlation_filter.add_sample(correlation_filter.compute_spectrum(sample), 0.0, 0.0, 1.0)
        correlation_filter.solve(30, 0.0)
    current, long_term = correlation_filter.compute_responses(correlation_filter.compute_spectrum(first))
    assert long_term[8, 8] > 0.7
    assert current[8, 8] < 0.3
