"""Fit a tracker's real-valued options to the overlap by SPSA, and print the resulting entry."""

import argparse
from pathlib import Path

from spsa import OptionFitter

from sabof_vot.clips.layouts import find_clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", type=Path, help="tuning clips; never a validation split")
    parser.add_argument("--tracker", default="fusion", help="the initial entry; its options stay fixed")
    parser.add_argument("--pairs", type=int, default=OptionFitter.pair_count, help="pairs of runs")
    parser.add_argument("--frames", type=int, default=OptionFitter.max_frame_count, help="frames per run")
    parser.add_argument("--options", nargs="+", default=OptionFitter.patterns, help="patterns, as in 'ivt.*'")
    arguments = parser.parse_args()
    clips = [clip for dataset in arguments.datasets for clip in find_clips(dataset)]
    fitter = OptionFitter(arguments.tracker, clips, arguments.pairs, arguments.frames, arguments.options)
    print(fitter.fit_entry())


if __name__ == "__main__":
    main()
