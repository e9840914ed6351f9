from dataclasses import dataclass

import pytest

from sabof_vot.core.config import ComponentConfig, Config, OptionSchema, option
from sabof_vot.leaderboard.tuning.ranges import compute_local_range
from sabof_vot.leaderboard.tuning.sampler import ConfigSampler
from sabof_vot.leaderboard.tuning.search_space import SearchSpace
from sabof_vot.trackers.presets import PRESETS


@dataclass(frozen=True)
class BlurConfig(ComponentConfig):
    sigma: float = option(1.0, "", 0, 1000)
    size: int = option(3, "", 1, 9)


@dataclass(frozen=True)
class StubConfig(Config):
    blur: BlurConfig = BlurConfig()
    rate: float = option(0.5, "", 0, 1)
    noise: float = option(0.0, "", 0, 1)
    count: int = option(10, "", 1, 100)
    use_blur: bool = option(True, "")
    path: str = option("", "")

    def list_option_dependencies(self):
        return [(self.use_blur, "use_blur=true", "blur")]


def format_ranges(terms, **options):
    return {name: str(values) for name, values in SearchSpace(StubConfig(**options), terms).ranges.items()}


@pytest.mark.parametrize(
    ("value", "schema", "expected"),
    [
        (0.75, OptionSchema(float, "", 0.001, 1000), (0.38, 1.5)),
        (0.95, OptionSchema(float, "", 0, 1), (0.9048, 0.9744)),
        (0.0, OptionSchema(float, "", 0, 1), (0, 0.1)),
        (1.0, OptionSchema(float, "", 0, 1), (0.9, 1)),
        (1, OptionSchema(int, "", 1, 5), (1, 2)),
        (4.0, OptionSchema(float), (2, 8)),
        (-4.0, OptionSchema(float), (-8, -2)),
        (0.0, OptionSchema(float), None),
        ("a", OptionSchema(str, choices=("a", "b")), ("a", "b")),
    ],
)
def test_local_range_surrounds_the_value_inside_the_schema(value, schema, expected):
    assert compute_local_range(value, schema) == expected


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([], ["rate"]),
        (["blur"], ["blur.sigma", "blur.size"]),
        (["*.sigma", "count,noise"], ["blur.sigma", "count", "noise"]),
        (["*"], ["blur.sigma", "blur.size", "count", "noise", "rate", "use_blur"]),
    ],
)
def test_terms_select_options(terms, expected):
    assert sorted(format_ranges(terms)) == expected


def test_later_term_overrides_an_earlier_one():
    ranges = format_ranges(["blur.*", "blur.sigma = 1 .. 2", "blur.size=3, 5"])
    assert ranges == {"blur.sigma": "1.0..2.0", "blur.size": "3,5"}


def test_wildcard_omits_options_that_nothing_activates():
    assert sorted(format_ranges(["*s*e"], use_blur=False)) == ["noise"]


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("rates", "did you mean 'rate'"),
        ("seed", "pass --seeds"),
        ("path", "no default range"),
        ("blur.sigma", "no effect without use_blur=true"),
        ("rate=0..2", "rate must be a number from 0 to 1"),
        ("count=1.5..3", "count must be an integer"),
        *((f"rate={text}", "needs LOW..HIGH") for text in ("", "0.5", "0.5..", "1..0", "0...1", "0..0.5..1")),
        ("use_blur=false..true", "needs LOW..HIGH"),
    ],
)
def test_invalid_term_is_rejected(term, message):
    with pytest.raises(ValueError, match=message):
        format_ranges([term], use_blur=False)


@pytest.mark.parametrize("initial_value", [False, True])
def test_option_is_drawn_only_in_trials_in_which_it_has_an_effect(initial_value):
    sampler = ConfigSampler(SearchSpace(StubConfig(use_blur=initial_value), ["blur.sigma", "use_blur"]))
    draws = [sampler.suggest_config(number)[0] for number in range(12)]
    assert {(values["use_blur"], "blur.sigma" in values) for values in draws} == {
        (False, False),
        (True, True),
    }


def test_sampler_concentrates_on_the_optimum():
    sampler, errors = ConfigSampler(SearchSpace(StubConfig(), ["rate=0..1"])), []
    for number in range(40):
        values, config = sampler.suggest_config(number)
        errors.append(abs(config.rate - 0.8))
        sampler.add_result(values, -errors[-1])
    assert sorted(errors[20:])[10] < 0.15  # the median of uniform draws is 0.3


@pytest.mark.parametrize("name", ["fusion", "fusion-fast", "sabof", "aif-paper", "ivt"])
def test_search_of_all_options_of_a_preset_draws_a_valid_config(name):
    initial_config = PRESETS[name].config
    _, config = ConfigSampler(SearchSpace(initial_config, ["*"])).suggest_config(1)
    assert len(config.get_changed_options(initial_config)) > 10
