"""The options of one tracker that are searched, and their dependence on each other."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from sabof_vot.core.config import Config, format_suggestion
from sabof_vot.leaderboard.tuning.ranges import ValueRange, compute_local_range, parse_range


class SearchSpace:
    """The ranges that `terms` select among the options of `config`.

    Args:
        config: The config from which the search starts.
        terms: "NAME", "NAME=LOW..HIGH" or "NAME=A,B". NAME may contain wildcards or name a component, and a
            later term overrides an earlier one. Without terms, the top-level real-valued options are
            searched, except those at a bound, which usually disables a mechanism.

    Attributes:
        ranges: The values by option name.

    Raises:
        ValueError: A term is malformed, or matches no option that can have an effect.
    """

    def __init__(self, config: Config, terms: Sequence[str]) -> None:
        self._config = config
        ranges_by_term = {
            term: self._parse_term(term) for term in _split_terms(terms) or self._list_default_terms()
        }
        ranges = {name: values for matches in ranges_by_term.values() for name, values in matches.items()}
        inactive_options = config.find_inactive_options()
        affected_options = {
            name: self._find_affected_options(name, values) for name, values in ranges.items()
        }
        can_activate = any(affected & inactive_options.keys() for affected in affected_options.values())
        ineffective_options = {} if can_activate else inactive_options
        for term, matches in ranges_by_term.items():
            if matches.keys() <= ineffective_options.keys():
                raise ValueError(f"--search {term} has no effect without {inactive_options[min(matches)]}")
        # An option is drawn after those that decide whether it has an effect.
        names = sorted(
            ranges.keys() - ineffective_options.keys(), key=lambda name: (-len(affected_options[name]), name)
        )
        self.ranges = {name: ranges[name] for name in names}
        if not self.ranges:
            raise ValueError("the tracker has no real-valued option to search by default; pass --search")

    def get_initial_values(self) -> dict[str, Any]:
        """Return the searched options' values in the initial config."""
        values = self._config.get_options()
        return {name: values[name] for name in self.ranges}

    def suggest_config(self, trial: Any) -> Config:
        """Draw a config for an Optuna `trial`. An option is drawn only once it has an effect."""
        config, pending_names = self._config, list(self.ranges)
        while True:
            inactive_options = config.find_inactive_options()
            name = next((name for name in pending_names if name not in inactive_options), None)
            if name is None:
                return config
            pending_names.remove(name)
            config = config.replace_options(**{name: self.ranges[name].suggest_value(trial, name)})

    def _list_default_terms(self) -> list[str]:
        values, inactive_options = self._config.get_options(), self._config.find_inactive_options()
        return [
            name
            for name, schema in self._config.get_schemas().items()
            if "." not in name and name not in inactive_options and schema.value_type is float
            if values[name] not in (0, schema.low, schema.high)
        ]

    def _parse_term(self, term: str) -> dict[str, ValueRange]:
        pattern, separator, text = map(str.strip, term.partition("="))
        if pattern == "seed":
            raise ValueError("--search seed would only fit noise; pass --seeds to average over seeds")
        schemas, values = self._config.get_schemas(), self._config.get_options()
        names = [
            name
            for name in schemas
            if name != "seed" and (fnmatchcase(name, pattern) or name.startswith(f"{pattern}."))
        ]
        if not names:
            raise ValueError(f"--search {pattern} matches no option; {format_suggestion(pattern, schemas)}")
        if separator:
            return {name: parse_range(name, text, schemas[name]) for name in names}
        local_ranges = {name: compute_local_range(values[name], schemas[name]) for name in names}
        if not any(local_ranges.values()):
            raise ValueError(
                f"--search {pattern} has no default range; pass {pattern}=LOW..HIGH or {pattern}=A,B"
            )
        return {name: values for name, values in local_ranges.items() if values}

    def _find_affected_options(self, name: str, values: ValueRange) -> set[str]:
        """Return the options that one of the bounds or choices in `values` activates or deactivates."""
        inactive_names = self._config.find_inactive_options().keys()
        if name in inactive_names:
            return set()
        configs = (self._config.replace_options(**{name: value}) for value in values)
        return set().union(*(config.find_inactive_options().keys() ^ inactive_names for config in configs))


def _split_terms(terms: Sequence[str]) -> list[str]:
    """Split lists of names, such as "shift,scale"."""
    term_lists = ([term] if "=" in term else term.split(",") for term in terms)
    return [term.strip() for term_list in term_lists for term in term_list if term.strip()]
