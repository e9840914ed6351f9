"""A user's own feature functions, which a list option names as `module:function` or `file.py:function`."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from sabof_vot.core.geometry import Array
from sabof_vot.trackers.references import parse_reference


class UserFunction(NamedTuple):
    """An imported function, with its name in the option and the module that this name refers to."""

    name: str
    module: str
    function: Callable[..., Any]

    def compute_array(self, *arguments: Any) -> Array:
        """Call the function with copies of the array `arguments`, and return its result as float32.

        Raises:
            ValueError: The result is not a non-empty array of finite numbers.
        """
        result = self.function(*(item.copy() if isinstance(item, np.ndarray) else item for item in arguments))
        if not isinstance(result, np.ndarray) or result.dtype.kind not in "buif":
            result_type = getattr(result, "dtype", type(result).__name__)
            raise ValueError(f"{self.name} must return a NumPy array of real numbers; got {result_type}")
        array = np.array(result, np.float32, order="C")
        if not array.size or not np.isfinite(array).all():
            raise ValueError(f"{self.name} returned an empty array, NaN or infinity; shape {array.shape}")
        return array


def load_user_functions(names: Iterable[str]) -> dict[str, UserFunction]:
    """Import those of `names` that contain a colon, and return them by name.

    Raises:
        ValueError: Such a name is malformed, cannot be imported, or is not callable.
    """
    functions = {}
    for name in (name for name in names if ":" in name):
        reference = parse_reference(name)
        if reference is None or not callable(function := reference.load_object()):
            raise ValueError(f"{name!r} must name a function, as module:function or file.py:function")
        functions[name] = UserFunction(name, reference.module, function)
    return functions
