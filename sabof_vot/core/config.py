"""Frozen, validated tracker configuration. A component's options are named `component.name`."""

import dataclasses
import difflib
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar, cast, get_type_hints

import numpy as np

Value = TypeVar("Value")

MAX_POSES = 10_000  # particles or candidates per frame


def option(
    default: Value,
    description: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    is_list: bool = False,
) -> Value:
    """Declare a config field, as `dataclasses.field` does.

    Args:
        default: The default value. The field's annotation is `bool`, `int`, `int | None`, `float` or `str`.
        description: The text that `sabof-vot list` prints.
        low, high: The inclusive bounds of a number. None is unbounded.
        choices: The valid values of a string. If it is empty, any string is valid.
        is_list: Whether the string joins one or more items by "+", each of which is one of `choices` or a
            user's `module:function`.
    """
    metadata = {"description": description, "low": low, "high": high, "choices": choices, "is_list": is_list}
    return cast(Value, dataclasses.field(default=default, metadata=metadata))


def split_list(text: str) -> list[str]:
    """Return the items of a list option."""
    return [item.strip() for item in text.split("+")]


class OptionSchema(NamedTuple):
    """The type, description and valid values of one option."""

    value_type: Any
    description: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    is_list: bool = False

    def describe_values(self) -> str:
        """Return the valid values as text, for help and error messages."""
        if self.value_type is bool:
            return "true or false"
        if self.is_list:
            return f"one or more of {', '.join(self.choices)} and module:function, joined by +"
        if self.value_type is str:
            return "one of " + ", ".join(self.choices) if self.choices else "text"
        text = "a number" if self.value_type is float else "an integer"
        text += "" if self.low is None else f" from {self.low}"
        text += "" if self.high is None else f" to {self.high}"
        return f"{text}, or None" if self.value_type == int | None else text

    def validate_value(self, name: str, value: Any) -> Any:
        """Return `value` converted to `value_type`, so that equal settings have equal fingerprints.

        Raises:
            ValueError: `value` has another type or is out of range. The message names the option `name`.
        """
        is_boolean = isinstance(value, bool | np.bool_)
        if self.value_type is bool:
            if is_boolean:
                return bool(value)
        elif self.is_list:
            items = split_list(value) if isinstance(value, str) else [""]
            if len(set(items)) == len(items) and all(item in self.choices or ":" in item for item in items):
                return "+".join(items)
        elif self.value_type is str:
            if isinstance(value, str) and value in (self.choices or [value]):
                return value
        elif value is None and self.value_type == int | None:
            return None
        elif isinstance(value, numbers.Real) and not is_boolean and self._is_in_range(value):
            if self.value_type is float:
                return float(value)
            if value % 1 == 0:
                return int(cast(float, value))
        raise ValueError(f"option {name} must be {self.describe_values()}; got {value!r}")

    def _is_in_range(self, number: Any) -> bool:
        return (self.low is None or self.low <= number) and (self.high is None or number <= self.high)


@dataclass(frozen=True)
class ComponentConfig:
    """Base class of all configs. Each field is an `option` or another `ComponentConfig`."""

    def __post_init__(self) -> None:
        for name, schema in self.get_schemas().items():
            if "." not in name:
                object.__setattr__(self, name, schema.validate_value(name, getattr(self, name)))

    @classmethod
    def get_schemas(cls) -> dict[str, OptionSchema]:
        """Return the schema of every option by name, including those of components."""
        return _collect_schemas(cast(type, cls))

    def get_options(self) -> dict[str, Any]:
        """Return the value of every option by name, including those of components."""
        return {name: attrgetter(name)(self) for name in self.get_schemas()}

    def get_list_items(self) -> list[str]:
        """Return the items of all list options, including those of components."""
        names = [name for name, schema in self.get_schemas().items() if schema.is_list]
        return [item for name in names for item in split_list(attrgetter(name)(self))]

    def get_changed_options(self, reference: "ComponentConfig") -> dict[str, Any]:
        """Return the options whose values differ from those in `reference`."""
        reference_options = reference.get_options()
        return {name: value for name, value in self.get_options().items() if value != reference_options[name]}

    def list_option_dependencies(self) -> list[tuple[bool, str, str]]:
        """Return the conditions without which some options have no effect.

        Each is a tuple of whether the condition is met, its description, and the space-separated names of the
        options or components that depend on it.
        """
        return []

    def find_inactive_options(self) -> dict[str, str]:
        """Return the options that have no effect in this mode, each with the condition that it needs."""
        return {
            name: condition
            for is_met, condition, dependents in reversed(self.list_option_dependencies())
            if not is_met
            for name in self.get_schemas()
            if f"{name}.".startswith(tuple(f"{dependent}." for dependent in dependents.split()))
        }

    def replace_options(self, /, **options: Any) -> Self:
        """Return a copy with `options` changed.

        Raises:
            ValueError: An option is unknown or out of range, or is changed and has no effect in the
                resulting mode.
        """
        schemas = self.get_schemas()
        config = self
        for name, value in options.items():
            if name not in schemas:
                raise ValueError(f"unknown option {name!r}; {format_suggestion(name, schemas)}")
            config = _replace_field(config, name, schemas[name].validate_value(name, value))
        changed_options = config.get_changed_options(self)
        for name, condition in config.find_inactive_options().items():
            # False is accepted for an inactive option, because it describes the actual behavior.
            if changed_options.get(name, False) is not False:
                raise ValueError(f"option {name} has no effect without {condition}")
        return config


@dataclass(frozen=True)
class Config(ComponentConfig):
    """Base class of a tracker's config."""

    seed: int | None = option(0, "random seed; None draws a new seed at each init", 0, 2**64 - 1)


def format_suggestion(unknown_name: str, known_names: Iterable[str]) -> str:
    """Return the end of an error message: the closest of `known_names`, or all top-level names."""
    names = list(known_names)
    if matches := difflib.get_close_matches(str(unknown_name), names, n=1):
        return f"did you mean {matches[0]!r}?"
    return f"choose from {', '.join(name for name in names if '.' not in name)}"


@cache
def _collect_schemas(config_class: type) -> dict[str, OptionSchema]:
    field_types = get_type_hints(config_class)  # `field.type` is a string under postponed annotations
    schemas: dict[str, OptionSchema] = {}
    for field in dataclasses.fields(config_class):
        field_type = field_types[field.name]
        if isinstance(field_type, type) and issubclass(field_type, ComponentConfig):
            schemas |= {f"{field.name}.{name}": schema for name, schema in field_type.get_schemas().items()}
        else:
            schemas[field.name] = OptionSchema(field_type, **field.metadata)
    return schemas


def _replace_field(config: Any, name: str, value: Any) -> Any:
    field_name, _, nested_name = name.partition(".")
    if nested_name:
        value = _replace_field(getattr(config, field_name), nested_name, value)
    return dataclasses.replace(config, **{field_name: value})
