"""Trackers for got10k. `sabof_vot.got10k.experiments` has experiments for local and partial datasets."""

from sabof_vot.core.system_libraries import explain_missing_libraries

with explain_missing_libraries():
    from sabof_vot.got10k.tracker import NamedTracker, TrackerAIF, TrackerFusion, TrackerIVT, TrackerSABoF

__all__ = ["NamedTracker", "TrackerAIF", "TrackerFusion", "TrackerIVT", "TrackerSABoF"]
