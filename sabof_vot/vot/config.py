"""A workspace's config.yaml, edited in place so that the user's comments and other keys are kept."""

import contextlib
import json
from pathlib import Path
from typing import Any

import yaml

from sabof_vot.vot.text_files import detect_newline, parse_yaml, read_text, update_text

_VALUE_TYPES: dict[str, tuple[type, ...]] = {
    "stack": (str, dict),
    "registry": (str, list),
    "sequences": (str,),
}


class WorkspaceConfig:
    """The top-level keys of the file at `path`, which need not exist. As in the toolkit, scalars are strings.

    Raises:
        ValueError: The file is not a workspace configuration.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = read_text(path)
        self._values = parse_yaml(self._text, path, yaml.BaseLoader) or {}
        if not isinstance(self._values, dict):
            raise ValueError(f"{path} must be a mapping with keys such as `stack` and `registry`")
        for key, types in _VALUE_TYPES.items():
            value = self._values.get(key, "")
            has_nested_items = isinstance(value, list) and not all(isinstance(item, str) for item in value)
            if not isinstance(value, types) or has_nested_items:
                raise ValueError(f"{path}: `{key}` must be a path; got {value!r}")

    def get_value(self, key: str, default: Any = None) -> Any:
        """Return the value of `key`, or `default` if it is missing."""
        return self._values.get(key, default)

    def set_value(self, key: str, value: str | list[str]) -> None:
        """Add or replace `key` in memory.

        Raises:
            ValueError: The file uses YAML syntax, such as an alias, that the edit would not preserve.
        """
        if self._values.get(key) == value:
            return
        item = f"{key}: {json.dumps(value)}"
        text, values = _set_top_level_item(self._text, key, item), self._values | {key: value}
        with contextlib.suppress(yaml.YAMLError):
            if yaml.load(text, yaml.BaseLoader) == values:
                self._text, self._values = text, values
                return
        raise ValueError(f"cannot edit {self._path} safely; set this key manually: {item}")

    def save(self) -> None:
        """Write the file atomically, if its text changed."""
        update_text(self._path, self._text)


def _set_top_level_item(text: str, key: str, item: str) -> str:
    """Return `text` with `item` in place of the top-level `key`, or added if there is no such key."""
    root = yaml.compose(text, yaml.BaseLoader)
    index, indent = len(text), ""
    if isinstance(root, yaml.MappingNode):
        for key_node, node in root.value:
            if key_node.value == key:
                # A block collection's end mark lies after any trailing comments, so use its last leaf's.
                while not isinstance(node, yaml.ScalarNode) and not node.flow_style:
                    node = node.value[-1] if isinstance(node, yaml.SequenceNode) else node.value[-1][1]
                return text[: key_node.start_mark.index] + item + text[node.end_mark.index :]
        if root.flow_style:
            index = root.start_mark.index + 1
            return f"{text[:index]}{item}, {text[index:]}"
        index, indent = root.end_mark.index, " " * root.start_mark.column
    newline = detect_newline(text)
    separator = "" if text[:index][-1:] in ("", "\n") else newline
    return f"{text[:index]}{separator}{indent}{item}{newline}{text[index:]}"
