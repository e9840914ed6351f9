from __future__ import annotations

from dataclasses import dataclass

import pytest

import sabof_vot
from sabof_vot.core.config import ComponentConfig, Config, option
from sabof_vot.core.option_parser import parse_options


@dataclass(frozen=True)
class FilterConfig(ComponentConfig):
    sigma: float = option(1.0, "width", 0, 2)


@dataclass(frozen=True)
class ExampleConfig(Config):
    enabled: bool = option(True, "use the filter")
    filter: FilterConfig = FilterConfig()

    def list_option_dependencies(self):
        return [(self.enabled, "enabled=true", "filter")]


def test_replace_options_sets_component_option_under_postponed_annotations():
    config = ExampleConfig().replace_options(**{"filter.sigma": 2, "seed": None})
    assert repr(config.get_options()) == "{'seed': None, 'enabled': True, 'filter.sigma': 2.0}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filter.sigma": 3}, "filter.sigma must be a number from 0 to 2"),
        ({"filter.sigam": 1}, "did you mean 'filter.sigma'"),
        ({"filter": 1}, "unknown option 'filter'"),
        ({"enabled": False, "filter.sigma": 2}, "filter.sigma has no effect without enabled=true"),
    ],
)
def test_replace_options_rejects_invalid_option(options, message):
    with pytest.raises(ValueError, match=message):
        ExampleConfig().replace_options(**options)


@pytest.mark.parametrize(
    ("name", "assignment"),
    [
        ("sabof", "random.scale=0.1"),
        ("sabof-paper", "grid=3"),
        ("bof", "nearest_words=5"),
        ("aif-paper", "scale=true"),
        ("ssc", "energy=0.5"),
        ("aif-hog", "weight_rate=2"),
        ("fusion-fast", "frame_difference.noise_level=3"),
    ],
)
def test_create_rejects_option_without_effect(name, assignment):
    with pytest.raises(ValueError, match="has no effect without"):
        sabof_vot.create(name, **parse_options([assignment]))


@pytest.mark.parametrize("name", sabof_vot.names())
def test_option_dependencies_name_existing_options(name):
    config = sabof_vot.create(name).config
    known_names = {*config.get_schemas(), *vars(config)}
    dependents = {name for *_, names in config.list_option_dependencies() for name in names.split()}
    assert dependents <= known_names


def test_parse_options_rejects_conflicting_assignments():
    with pytest.raises(ValueError, match="seed is set twice"):
        parse_options(["seed=1", "seed=2"])
