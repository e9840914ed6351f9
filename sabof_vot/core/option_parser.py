"""Options as text, in the `name=value` form of the command line and of `trackers.ini`."""

from collections.abc import Iterable
from typing import Any

_KEYWORDS = {"true": True, "false": False, "none": None}


def parse_options(assignments: Iterable[str]) -> dict[str, Any]:
    """Convert assignments such as "particles=300" or "seed=none" to keyword arguments for `create`.

    Raises:
        ValueError: An assignment has no "=", or two assignments give one option different values.
    """
    options: dict[str, Any] = {}
    for assignment in assignments:
        name, separator, text = map(str.strip, assignment.partition("="))
        if not separator:
            raise ValueError(f"an option must have the form name=value; got {assignment!r}")
        value = _parse_value(text)
        if name in options and options[name] != value:
            raise ValueError(f"option {name} is set twice, to {options[name]!r} and {value!r}")
        options[name] = value
    return options


def _parse_value(text: str) -> Any:
    for number_type in (int, float):
        try:
            return number_type(text)
        except ValueError:
            continue
    return _KEYWORDS.get(text.lower(), text)
