"""The measures that are reported, and those that each benchmark's papers give.

A new measure needs a row in `BENCHMARK_MEASURES` and a value from `compute_benchmark_values`. Tables, CSV
files and the page follow from these.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sabof_vot.clips.clip import Benchmark, Clip


class Measure(NamedTuple):
    """The headings of a measure from 0 to 1, where higher is better. `latex_heading` is LaTeX source."""

    heading: str
    latex_heading: str


COMMON_MEASURES = {"auc": Measure("AUC", "AUC"), "precision": Measure("Precision", "P")}
BENCHMARK_MEASURES = {
    "ao": Measure("AO", "AO"),
    "sr50": Measure("SR0.5", "SR$_{0.5}$"),
    "sr75": Measure("SR0.75", "SR$_{0.75}$"),
    "normalized_precision": Measure("Norm. precision", r"P$_\mathrm{norm}$"),
    "j_and_f": Measure("J&F", r"$\mathcal{J}$\&$\mathcal{F}$"),
    "j": Measure("J", r"$\mathcal{J}$"),
    "f": Measure("F", r"$\mathcal{F}$"),
}
MEASURES = COMMON_MEASURES | BENCHMARK_MEASURES


class BenchmarkRules(NamedTuple):
    """The names of a benchmark's measures, with the main one first, and their definition for a report."""

    measure_names: tuple[str, ...]
    description: str


_DEFAULT_RULES = BenchmarkRules(("auc", "precision"), "")
_RULES = {
    Benchmark.DAVIS: BenchmarkRules(
        ("j_and_f", "j", "f"),
        "DAVIS's measures: J is the overlap of masks and F the match of their boundaries, per object, "
        "without the first and last frame. A box counts as a filled mask.",
    ),
    Benchmark.OTB: BenchmarkRules(("auc", "precision"), "OTB's rules: a frame without a target is a miss."),
    Benchmark.GOT10K: BenchmarkRules(
        ("ao", "sr50", "sr75"),
        "GOT-10k's measures: AO and SR pool the visible frames of all clips after the first, "
        "with boxes clipped to the frame.",
    ),
    Benchmark.LASOT: BenchmarkRules(
        ("auc", "normalized_precision", "precision"),
        "LaSOT's measures: normalized precision is at 0.2 box sizes; a frame without a target is a miss.",
    ),
    Benchmark.TRACKINGNET: BenchmarkRules(
        ("auc", "normalized_precision", "precision"),
        "TrackingNet's measure: normalized precision is the area under its curve up to 0.5 box sizes.",
    ),
}


def find_common_benchmark(clips: Iterable[Clip]) -> Benchmark | None:
    """Return the benchmark to which all `clips` belong, if there is one."""
    benchmarks = {clip.benchmark for clip in clips}
    return benchmarks.pop() if len(benchmarks) == 1 else None


def get_benchmark_rules(benchmark: Benchmark | None) -> BenchmarkRules:
    """Return the rules of `benchmark`, or the default ones for None."""
    return _RULES[benchmark] if benchmark else _DEFAULT_RULES
