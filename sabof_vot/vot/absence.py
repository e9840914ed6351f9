"""Whether the server replies with an empty region for an absent target. TraX does not name the experiment."""

import os
from typing import Any

from sabof_vot.vot.constants import ABSENCE_VARIABLE, STACK_ABSENCE_VARIABLE

# The VOTS measures, by their names in a stack file and by their classes' names.
_ABSENCE_ANALYSES = {
    "longterm_ar",
    "quality_auxiliary",
    "average_quality_auxiliary",
    "AccuracyRobustness",
    "QualityAuxiliary",
    "AverageQualityAuxiliary",
}


def is_absence_scored(*, is_multiobject: bool, analysis_types: list[Any]) -> bool:
    """Return whether an unsupervised experiment follows VOTS, whose stock stacks have no analyses."""
    return is_multiobject or any(str(name).rpartition(".")[2] in _ABSENCE_ANALYSES for name in analysis_types)


def read_absence_setting() -> bool:
    """Return whether to report absence, from the entry's variable or else the stack's.

    Raises:
        ValueError: The value is neither "true" nor "false".
    """
    text = os.environ.get(ABSENCE_VARIABLE) or os.environ.get(STACK_ABSENCE_VARIABLE) or "false"
    if text.lower() not in ("true", "false"):
        raise ValueError(f"env_{ABSENCE_VARIABLE.lower()} must be true or false; got {text!r}")
    return text.lower() == "true"
