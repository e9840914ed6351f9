"""The content of a stack: validation and conversion."""

import copy
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml
from attributee import AttributeParseException
from vot.stack import Stack

from sabof_vot.vot.absence import is_absence_scored
from sabof_vot.vot.execution import SCORING_KEYS
from sabof_vot.vot.stack_names import COPY_HEADER
from sabof_vot.vot.text_files import parse_yaml

_OWN_TYPES = {
    name: f"sabof_vot.vot.experiments.{name.capitalize()}"
    for name in ("unsupervised", "supervised", "multistart")
}


class StackDefinition:
    """A parsed stack file.

    Args:
        text: The YAML text.
        source: The stack's name in error messages.

    Raises:
        ValueError: `text` is not YAML, or defines no experiments.
    """

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self._values = parse_yaml(text, source)
        experiments = self._values.get("experiments") if isinstance(self._values, dict) else None
        if not experiments or not isinstance(experiments, dict):
            raise ValueError(f"stack {source} must have an `experiments` mapping with at least one item")
        for name, experiment in experiments.items():
            if not (isinstance(experiment, dict) and isinstance(experiment.get("type"), str)):
                raise ValueError(f"stack {source}: experiment {name!r} has no `type`")
            if not isinstance(name, str):
                raise ValueError(f"stack {source}: the experiment name {name!r} needs quotes")
        self._experiments: dict[str, dict[str, Any]] = experiments

    @property
    def has_analyses(self) -> bool:
        """Whether an experiment defines an analysis, without which `vot report` fails."""
        return any(experiment.get("analyses") for experiment in self._experiments.values())

    @property
    def has_dataset(self) -> bool:
        """Whether the toolkit downloads sequences into a workspace that has none."""
        return bool(self._values.get("dataset"))

    @property
    def has_own_types(self) -> bool:
        """Whether an experiment's type is one of this package's."""
        return any(experiment["type"] in _OWN_TYPES.values() for experiment in self._experiments.values())

    @property
    def is_absence_scored(self) -> bool:
        """Whether every experiment is unsupervised and expects an empty region for an absent target."""
        return all(map(_is_absence_scored, self._experiments.values()))

    def validate(self) -> None:
        """Raise ValueError unless the installed toolkit can load this stack."""
        try:
            Stack(**copy.deepcopy(self._values))
        except Exception as error:  # the toolkit raises many types
            raise ValueError(f"stack {self.source} is invalid: {_describe_error(error)}") from None

    def find_redetection_experiments(self) -> list[str]:
        """Return the experiments with a `redetection` transformer, which fails in toolkits 0.7.4 to 0.9.0."""
        return [
            name
            for name, experiment in self._experiments.items()
            if isinstance(transformers := experiment.get("transformers"), list)
            and any(isinstance(item, dict) and item.get("type") == "redetection" for item in transformers)
        ]

    def find_changed_experiments(self, other: "StackDefinition") -> list[str]:
        """Return the experiments that `other` also has, but with a different protocol."""
        return [
            name
            for name, experiment in self._experiments.items()
            if name in other._experiments
            and _get_protocol(experiment) != _get_protocol(other._experiments[name])
        ]

    def convert(self, *, use_own_types: bool) -> "StackDefinition":
        """Return a copy without redetection experiments, with this package's types if `use_own_types`.

        Raises:
            ValueError: The stack has no other experiment.
        """
        types, omitted_names = _OWN_TYPES if use_own_types else {}, self.find_redetection_experiments()
        experiments = {
            name: experiment | {"type": types.get(experiment["type"], experiment["type"])}
            for name, experiment in self._experiments.items()
            if name not in omitted_names
        }
        if not experiments:
            raise ValueError(
                f"stack {self.source} has only redetection experiments, which the toolkit cannot run"
            )
        if experiments == self._experiments:
            return self
        comment = (
            " It omits the redetection experiment, which the toolkit cannot run." if omitted_names else ""
        )
        body = yaml.safe_dump(self._values | {"experiments": experiments}, sort_keys=False)
        return StackDefinition(f"{COPY_HEADER}{comment}\n{body}", self.source)

    def fit_eao_interval(self, sequence_lengths: Sequence[int]) -> "StackDefinition":
        """Return a copy whose bounds marked `# fitted` span typical run lengths.

        An EAO interval beyond the ends of the sequences gives NaN or zero.
        """
        lower_quartile, upper_quartile = np.percentile(sequence_lengths, [25, 75]).astype(int)
        bounds = {"low": max(lower_quartile // 2, 1), "high": max(upper_quartile - 1, 2)}
        text = re.sub(
            r"(low|high): \d+(?= +# fitted)", lambda match: f"{match[1]}: {bounds[match[1]]}", self.text
        )
        return StackDefinition(text, self.source)


def _is_absence_scored(experiment: dict[str, Any]) -> bool:
    analyses = experiment.get("analyses")
    analyses = analyses if isinstance(analyses, list) else []
    return experiment["type"] in ("unsupervised", _OWN_TYPES["unsupervised"]) and is_absence_scored(
        is_multiobject=str(experiment.get("multiobject")).lower() in ("true", "1", "yes"),
        analysis_types=[analysis.get("type") for analysis in analyses if isinstance(analysis, dict)],
    )


def _get_protocol(experiment: dict[str, Any]) -> dict[str, Any]:
    protocol = {key: value for key, value in experiment.items() if key not in SCORING_KEYS}
    return protocol | {"type": _OWN_TYPES.get(experiment["type"], experiment["type"])}


def _describe_error(error: BaseException) -> str:
    """Return the innermost message, which the toolkit wraps in errors that name only the enclosing keys."""
    while isinstance(error, AttributeParseException) and error.__context__:
        error = error.__context__
    return " ".join(str(error).split()) or "an analysis or type is incompatible with its experiment"
