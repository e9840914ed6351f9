"""A spatially and temporally regularized correlation filter.

Over all training samples x, with exponentially decaying weights a, the filter f minimizes

    sum a |f * x - y|^2  +  |w f|^2  +  temporal |f - f_previous|^2

where y is a Gaussian peak. f is zero outside the target (as in BACF), w grows towards the target's edge
(SRDCF), and the last term penalizes its change (STRCF). Samples enter only through their channel covariance
at each frequency, so neither memory nor time depends on their number.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sabof_vot.core.config import ComponentConfig, option
from sabof_vot.core.geometry import Array
from sabof_vot.core.jit import jit_compile, jit_compile_helper
from sabof_vot.trackers.fusion.matrix_dft import MatrixDFT, compute_frequencies


@dataclass(frozen=True)
class FilterConfig(ComponentConfig):
    label_sigma: float = option(0.098, "width of the Gaussian label, in target sizes", 0.01, 0.5)
    center_penalty: float = option(0.022, "spatial regularization at the target's center", 0.001, 10)
    edge_penalty: float = option(0.066, "additional regularization at the target's edge", 0, 10)
    initial_iterations: int = option(30, "conjugate gradient iterations on the first frame", 1, 100)
    iterations: int = option(3, "conjugate gradient iterations per refit", 1, 100)
    long_term_rate: float = option(0.015, "update rate of the long-term filter, per refit", 0, 1)
    long_term_weight: float = option(0.24, "weight of the long-term filter in the response", 0, 1)
    initial_refits: int = option(4, "first updates after each of which the filter is refitted", 0, 100)


class CorrelationFilter:
    """Is trained on maps (channels, cells, cells) whose target is near cell [cells // 2, cells // 2]."""

    def __init__(
        self, config: FilterConfig, channels: int, cells: int, target_cells: tuple[float, float]
    ) -> None:
        self._config, self._solution_count = config, 0
        self._frequencies_x, self._frequencies_y = compute_frequencies(cells)
        offsets = np.arange(cells) - cells // 2
        self._region_dft = MatrixDFT(cells, offsets, offsets)
        variance = config.label_sigma**2 * target_cells[0] * target_cells[1]
        label = (
            2 * np.pi * variance * np.exp(-variance * (self._frequencies_y**2 + self._frequencies_x**2) / 2)
        )
        # A subcell shift is undefined at the Nyquist frequency.
        label[cells // 2] = label[:, -1] = 0
        self._label = label.astype(np.float32).ravel()

        radius_x, radius_y = (min(round(side / 2), cells // 2 - 1) for side in target_cells)
        x, y = np.arange(-radius_x, radius_x + 1), np.arange(-radius_y, radius_y + 1)
        radius_squared = (2 * x / target_cells[0]) ** 2 + (2 * y[:, None] / target_cells[1]) ** 2
        self._penalty = (config.center_penalty + config.edge_penalty * radius_squared**2).astype(np.float32)
        self._support_dft = MatrixDFT(cells, x, y)

        self.coefficients = np.zeros((channels, len(y), len(x)), np.float32)  # f, over its support
        self._spectrum = self._support_dft.transform(self.coefficients)
        self._long_term_spectrum = np.zeros_like(self._spectrum)
        self._mean = np.zeros_like(self._spectrum)
        self._covariance = np.zeros((channels * (channels + 1) // 2, 2, self._label.size), np.float32)
        self._total_weight = 0.0
        self._new_samples: list[Array] = []
        self._new_rates: list[float] = []

    def compute_spectrum(self, maps: Array) -> Array:
        """Return the spectrum of `maps`, as `compute_responses` and `add_sample` take it."""
        return self._region_dft.transform(maps)

    def compute_responses(self, spectrum: Array) -> Array:
        """Return the current and the long-term filter's response, (2, cells, cells).

        A target without displacement peaks at the center cell.
        """
        products = np.zeros((2, *spectrum.shape[1:]), np.float32)
        _correlate_spectra(self._spectrum, self._long_term_spectrum, spectrum, products)
        return self._region_dft.inverse_transform(products)

    def add_sample(self, spectrum: Array, dx: float, dy: float, rate: float) -> None:
        """Add a sample whose target is (`dx`, `dy`) cells off center. Older samples decay by `rate`."""
        self._total_weight += rate * (1 - self._total_weight)
        sample = np.zeros(spectrum.shape, np.float32)
        _shift_spectrum(
            spectrum,
            self._frequencies_x[0] * dx,
            self._frequencies_y[:, 0] * dy,
            np.empty_like(sample[0]),
            sample,
        )
        self._new_samples.append(sample)
        self._new_rates.append(rate / self._total_weight)
        cv2.accumulateWeighted(sample.ravel(), self._mean.ravel(), self._new_rates[-1])

    def solve(self, iteration_count: int, temporal: float) -> None:
        """Run conjugate gradient iterations, starting from the current filter."""
        if self._new_samples:  # one pass over the covariance for all of them, as it exceeds the CPU's cache
            samples, rates = np.array(self._new_samples), np.array(self._new_rates, np.float32)
            _accumulate_covariance(self._covariance, samples, rates)
            self._new_samples, self._new_rates = [], []
        spectral_residual = self._mean * self._label - self._apply_covariance(self._spectrum)
        residual = self._support_dft.inverse_transform(spectral_residual) - self._penalty * self.coefficients
        ridge = self._penalty + np.float32(temporal)
        direction, previous_energy = np.zeros_like(residual), math.inf
        for _ in range(iteration_count):
            residual_energy = float(np.vdot(residual, residual))
            if residual_energy < 1e-20:
                break
            direction, previous_energy = (
                residual + residual_energy / previous_energy * direction,
                residual_energy,
            )
            data_term = self._apply_covariance(self._support_dft.transform(direction))
            product = self._support_dft.inverse_transform(data_term) + ridge * direction
            step = residual_energy / float(np.vdot(direction, product))
            self.coefficients += step * direction
            residual -= step * product
        self._spectrum = self._support_dft.transform(self.coefficients)
        rate = self._config.long_term_rate if self._solution_count else 1.0
        self._long_term_spectrum += rate * (self._spectrum - self._long_term_spectrum)
        self._solution_count += 1

    def _apply_covariance(self, spectrum: Array) -> Array:
        product = np.zeros(spectrum.shape, np.float32)
        _multiply_covariance(self._covariance, spectrum, product)
        return product


@jit_compile
def _shift_spectrum(
    spectrum: Array, column_phases: Array, row_phases: Array, buffer: Array, out: Array
) -> None:
    real, imag = buffer[0], buffer[1]
    for column, column_phase in enumerate(column_phases):
        real[column], imag[column] = math.cos(column_phase), math.sin(column_phase)
    width = len(column_phases)
    for row in range(len(row_phases) - 1, -1, -1):  # row 0 holds the column factors until last
        cos, sin = math.cos(row_phases[row]), math.sin(row_phases[row])
        for column in range(width):
            a, b, k = real[column], imag[column], row * width + column
            real[k], imag[k] = a * cos - b * sin, a * sin + b * cos
    for i in range(len(spectrum)):
        _add_product(real, imag, np.float32(1), spectrum[i, 0], spectrum[i, 1], out[i, 0], out[i, 1])


@jit_compile
def _correlate_spectra(f: Array, g: Array, x: Array, out: Array) -> None:
    for i in range(len(x)):
        _add_product(f[i, 0], f[i, 1], np.float32(-1), x[i, 0], x[i, 1], out[0, 0], out[0, 1])
        _add_product(g[i, 0], g[i, 1], np.float32(-1), x[i, 0], x[i, 1], out[1, 0], out[1, 1])


@jit_compile
def _accumulate_covariance(covariance: Array, samples: Array, rates: Array) -> None:
    """Blend the lower triangle of each sample's x x^H into its moving average."""
    pair = 0
    for i in range(samples.shape[1]):
        for j in range(i + 1):
            real, imag = covariance[pair, 0], covariance[pair, 1]
            for n in range(len(rates)):
                a, b, c, d = samples[n, i, 0], samples[n, i, 1], samples[n, j, 0], samples[n, j, 1]
                rate = rates[n]
                for k in range(len(a)):
                    real[k] += rate * (a[k] * c[k] + b[k] * d[k] - real[k])
                    imag[k] += rate * (b[k] * c[k] - a[k] * d[k] - imag[k])
            pair += 1


@jit_compile
def _multiply_covariance(covariance: Array, f: Array, out: Array) -> None:
    """Add to `out` the Hermitian matrix with the lower triangle `covariance`, times `f`, per frequency."""
    pair = 0
    for i in range(len(f)):
        for j in range(i + 1):
            real, imag = covariance[pair, 0], covariance[pair, 1]
            _add_product(real, imag, np.float32(1), f[j, 0], f[j, 1], out[i, 0], out[i, 1])
            if j < i:
                _add_product(real, imag, np.float32(-1), f[i, 0], f[i, 1], out[j, 0], out[j, 1])
            pair += 1


@jit_compile_helper
def _add_product(a: Array, b: Array, sign: np.float32, c: Array, d: Array, real: Array, imag: Array) -> None:
    for k in range(len(a)):
        real[k] += a[k] * c[k] - sign * b[k] * d[k]
        imag[k] += a[k] * d[k] + sign * b[k] * c[k]
