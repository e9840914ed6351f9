"""Names of other packages' trackers: `module:Class`, `file.py:Class` and entry points."""

import importlib
import sys
from importlib import metadata
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sabof_vot.core.exceptions import describe_exception

ENTRY_POINT_GROUP = "sabof_vot.trackers"


class ObjectReference(NamedTuple):
    """An object in a module that may not have been imported.

    Attributes:
        module: The name of the module.
        attribute: The dotted name of the object in the module.
        search_directory: Where the module is searched first; "" for an entry point.
    """

    module: str
    attribute: str
    search_directory: str = ""

    def __str__(self) -> str:
        return f"{self.module}:{self.attribute}"

    def load_object(self) -> Any:
        """Import the module, and return the object. `search_directory` stays on `sys.path` for later imports.

        Raises:
            ValueError: The import raises any exception, or another file has the module's name.
        """
        try:
            return attrgetter(self.attribute)(self._import_module())
        except Exception as error:
            raise ValueError(f"cannot import {self}: {describe_exception(error)}") from error

    def _import_module(self) -> ModuleType:
        if self.search_directory and sys.path[0] != self.search_directory:
            sys.path.insert(0, self.search_directory)
        importlib.invalidate_caches()  # the file may be newer than this process
        module = importlib.import_module(self.module)
        path = Path(self.search_directory, f"{self.module}.py")
        is_local_file = self.search_directory and self.module != "__main__" and path.is_file()
        if is_local_file and not path.samefile(getattr(module, "__file__", None) or path.parent):
            raise ImportError(f"another module is already imported as {self.module!r}; rename {path}")
        return module


def parse_reference(name: str) -> ObjectReference | None:
    """Return the reference in "module:Class" or "path/file.py:Class", or None if `name` has neither form.

    A relative path is searched in the current directory, and then on `sys.path`. vot-toolkit starts a tracker
    in a temporary directory, with the workspace on `sys.path`.

    Raises:
        ValueError: The file does not exist.
    """
    location, _, attribute = name.rpartition(":")
    if not location or not attribute.replace(".", "_").isidentifier():
        return None
    if not location.endswith(".py"):
        return ObjectReference(location, attribute, str(Path.cwd()))
    for directory in ("", *sys.path):
        path = Path(directory, Path(location).expanduser()).absolute()
        if path.is_file():
            return ObjectReference(path.stem, attribute, str(path.parent))
    raise ValueError(f"cannot import {name}: there is no file {location}")


def list_plugins() -> dict[str, ObjectReference]:
    """Return the trackers that installed packages declare, by name, without importing them."""
    entry_points = sorted(metadata.entry_points(group=ENTRY_POINT_GROUP), key=attrgetter("name"))
    return {point.name: ObjectReference(point.module, point.attr or "") for point in entry_points}
