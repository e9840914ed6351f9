"""Measure the published figures, and rewrite their tables and images in README.md and docs/."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ablations import measure_ablations
from accuracy import measure_accuracy
from benchmark_settings import DATASET_HEADINGS, DEFAULT_TRACKERS, Settings
from interfaces import measure_adapters, measure_commands, measure_startup
from keyframes import measure_keyframes
from markdown_tables import Documentation, Table, format_rows
from masks import draw_masks, measure_davis, measure_mask_speed, measure_vot_masks
from objects import measure_objects
from papers import measure_paper_tables
from readme_figures import build_headline, draw_strip
from speed import measure_frame_sizes, measure_speed

PARTS: dict[str, Callable[[Settings], Iterator[Table]]] = {
    "accuracy": measure_accuracy,
    "speed": measure_speed,
    "frame-sizes": measure_frame_sizes,
    "startup": measure_startup,
    "adapters": measure_adapters,
    "commands": measure_commands,
    "objects": measure_objects,
    "keyframes": measure_keyframes,
    "papers": measure_paper_tables,
    "ablations": measure_ablations,
    "davis": measure_davis,
    "vot-masks": measure_vot_masks,
    "mask-speed": measure_mask_speed,
    "mask-picture": draw_masks,
    "strip": draw_strip,
    "headline": build_headline,
}

_CHECKOUT = Path(__file__).resolve().parents[1]


def regenerate_parts(part_names: Sequence[str], settings: Settings) -> None:
    """Run the parts in the order of `PARTS`. Each table is written as soon as it is measured."""
    if {"accuracy", "speed"} & set(part_names):
        part_names = [*part_names, "headline"]
    for name in filter(part_names.__contains__, PARTS):
        for table in PARTS[name](settings):
            pages = ", ".join(page.name for page in settings.documentation.write_table(table))
            print(f"\n{table.name}: {pages or 'no page has its marker'}\n")
            print(format_rows(table.rows), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:12} {part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="+", choices=["all", *PARTS], metavar="PART", help="a part, or all")
    parser.add_argument("--data", type=Path, default=Path("data"), help="the parent of the datasets")
    parser.add_argument("--trackers", nargs="+", default=DEFAULT_TRACKERS, help="the rows to measure")
    parser.add_argument(
        "--datasets",
        nargs="+",
        choices=DATASET_HEADINGS,
        default=Settings.datasets,
        help="accuracy's columns",
    )
    parser.add_argument(
        "--cache", type=Path, default=_CHECKOUT / "build" / "trajectories", help="stores finished runs"
    )
    arguments = parser.parse_args()
    settings = Settings(
        Documentation(_CHECKOUT), arguments.data, arguments.cache, arguments.trackers, arguments.datasets
    )
    try:
        regenerate_parts(list(PARTS) if "all" in arguments.parts else arguments.parts, settings)
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
