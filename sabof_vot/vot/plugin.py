"""The `vot_experiment` entry point, which the toolkit imports when it loads any stack.

Importing it adds `ResultInvalidationMixin` to the toolkit's three experiment types. A workspace that the user
made is thereby covered without a change to its stack, which another toolkit installation must still load.
An import error here would break every stack in the environment, so the imports stay minimal.
"""

from pathlib import Path
from typing import Any

from vot.experiment import (
    MultiStartExperiment,
    SupervisedExperiment,
    UnsupervisedExperiment,
    experiment_registry,
)
from vot.workspace import StackLoader

from sabof_vot.vot.execution import ResultInvalidationMixin
from sabof_vot.vot.stack_names import get_submission_name


@experiment_registry.register("unsupervised")
class InvalidatingUnsupervised(ResultInvalidationMixin, UnsupervisedExperiment):
    """The stack type `unsupervised`."""


@experiment_registry.register("supervised")
class InvalidatingSupervised(ResultInvalidationMixin, SupervisedExperiment):
    """The stack type `supervised`."""


@experiment_registry.register("multistart")
class InvalidatingMultistart(ResultInvalidationMixin, MultiStartExperiment):
    """The stack type `multistart`."""


def _dump_stack(loader: StackLoader, stack: Any) -> Any:
    """Return the stack's name for `vot pack`, which would record the file name of a stock stack's copy."""
    name = _dump_stack_as_configured(loader, stack)
    if not isinstance(name, str) or len(stack) == 0:
        return name
    return get_submission_name(Path(next(iter(stack)).storage.base), name)


# The copy cannot have the stock stack's name, because the toolkit reads only files with a known extension.
_dump_stack_as_configured = StackLoader.dump
StackLoader.dump = _dump_stack
