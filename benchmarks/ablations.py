"""The studies in ablations.toml: a tracker beside variants that each change one mechanism."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark_settings import Settings
from markdown_tables import Table
from spsa import OptionFitter

STUDIES: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def measure_ablations(settings: Settings) -> Iterator[Table]:
    """The studies of the selected trackers in ablations.toml."""
    for name, study in STUDIES.items():
        if study["tracker"] not in settings.trackers:
            continue
        entries = {"Default": study["tracker"]} | study["variants"]
        clips = [clip for dataset in study["datasets"] for clip in settings.load_clips(dataset)]
        final_entries = [
            OptionFitter(entry, clips, **study["tuning"]).fit_entry() if "tuning" in study else entry
            for entry in entries.values()
        ]
        labelled_entries = [f"{entry}:label={name}-{index}" for index, entry in enumerate(final_entries)]
        print(*labelled_entries, sep="\n", flush=True)
        comparison = settings.run_comparison(labelled_entries, clips, study["protocol"])
        results = [comparison.standings[label] for label in comparison.labels]
        rows = [
            {"Variant": description, "Entry": f"`{entry}`", "AUC": f"{result.overall.auc:.3f}"}
            for (description, entry), result in zip(entries.items(), results, strict=True)
        ]
        for row, result in zip(rows[1:], results[1:], strict=True):
            difference, low, high = result.compute_auc_difference(results[0])
            row["Change (95% interval)"] = f"{difference:+.3f} ({low:+.3f} to {high:+.3f})"
        yield Table(f"ablation-{name}", rows)
