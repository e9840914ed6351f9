"""The text of trackers.ini. `python -m sabof_vot.vot.registry` prints it for all presets."""

import configparser
import os
import re
import shutil
from collections.abc import Collection, Sequence

from sabof_vot.trackers.presets import ALL_PRESETS
from sabof_vot.trackers.references import list_plugins
from sabof_vot.vot.command_line import quote_argument, split_command
from sabof_vot.vot.constants import (
    COMMAND,
    OPTIONS_VARIABLE,
    PYTHON_PATH_METADATA,
    STACK_ABSENCE_VARIABLE,
    TRACKER_VARIABLE,
)
from sabof_vot.vot.text_files import detect_newline

_HEADER = """\
# Trackers of sabof-vot; `sabof-vot list` shows their options.
# For a variant, copy a section under a new name and set, say: env_sabof_options = seed=1
"""
_SECTION_START = re.compile(r"(?m)^(?=[ \t]*\[)")


def parse_entries(text: str) -> dict[str, dict[str, str]]:
    """Return the keys of each section of `text`, or raise ValueError if the toolkit could not load it."""
    parser = configparser.ConfigParser()
    try:
        parser.read_string(text, "trackers.ini")
        entries = {name: dict(parser[name]) for name in parser.sections()}
    except configparser.InterpolationError as error:
        raise ValueError(f"trackers.ini, [{error.section}] {error.option}: {error.message}") from None
    except configparser.Error as error:
        raise ValueError(f"invalid trackers.ini: {' '.join(str(error).split())}") from None
    for name, entry in entries.items():
        if "command" not in entry:
            raise ValueError(f"trackers.ini, [{name}]: the key `command` is missing")
    return entries


def add_preset_entries(text: str = "", reserved_names: Collection[str] = ()) -> str:
    """Return `text` followed by an entry for each preset or plugin that is not in it or `reserved_names`."""
    used_names = {*parse_entries(text), *reserved_names}
    labels = {name: preset.label for name, preset in ALL_PRESETS.items()}
    labels |= {name: name for name in list_plugins() if name not in labels}
    sections = [_format_entry(name, label) for name, label in labels.items() if name not in used_names]
    if not sections:
        return text
    addition = ("\n\n" if text else "") + "\n".join([_HEADER, *sections])
    return text + addition.replace("\n", detect_newline(text))


def set_interpreter(text: str, interpreter: str) -> str:
    """Return `text` with `interpreter` in each of this package's entries that names no existing one."""
    sections = _SECTION_START.split(text)
    for index, section in enumerate(sections):
        if _runs_this_package(section) and not _is_executable(_get_value(section, "python")):
            sections[index] = _set_value(section, "python", _escape_value(quote_argument(interpreter)))
    return "".join(sections)


def record_python_path(text: str, directories: Sequence[str]) -> str:
    """Return `text` with `directories` as the last module search path of each of this package's entries.

    The toolkit replaces PYTHONPATH by the reversed `paths` key, which defaults to the ini's directory.
    """
    key = f"meta_{PYTHON_PATH_METADATA}"
    sections = _SECTION_START.split(text)
    for index, section in enumerate(sections):
        if _runs_this_package(section):
            paths = _get_value(section, "paths") or os.curdir
            if f"%({key})s" not in paths:
                section = _set_value(section, "paths", f"%({key})s{os.pathsep}{paths}")
            sections[index] = _set_value(section, key, _escape_value(os.pathsep.join(directories[::-1])))
    return "".join(sections)


def record_absence_scoring(text: str, *, is_scored: bool) -> str:
    """Return `text` with the stack's default for absence, for a toolkit that lacks this package's plugin."""
    key = f"env_{STACK_ABSENCE_VARIABLE.lower()}"
    sections = _SECTION_START.split(text)
    for index, section in enumerate(sections):
        if _runs_this_package(section) and (is_scored or _find_key_line(section, key)):
            sections[index] = _set_value(section, key, str(is_scored).lower())
    return "".join(sections)


def _format_entry(name: str, label: str) -> str:
    return (
        f"[{name}]\n"
        f"label = {_escape_value(label)}\n"
        "protocol = traxpython\n"
        f"command = {COMMAND}\n"
        f"env_{TRACKER_VARIABLE.lower()} = {name}\n"
        f"env_{OPTIONS_VARIABLE.lower()} =\n"
        "timeout = 120\n"
    )


def _escape_value(value: str) -> str:
    return value.replace("%", "%%")


def _runs_this_package(section: str) -> bool:
    return _get_value(section, "command") == COMMAND


def _is_executable(command: str) -> bool:
    try:
        return shutil.which(split_command(command.replace("%%", "%"))[0]) is not None
    except (ValueError, IndexError):
        return False


def _find_key_line(section: str, key: str) -> re.Match[str] | None:
    return re.search(rf"(?mi)^(?P<indent>[ \t]*){key}[ \t]*[=:](?P<value>[^\r\n]*)", section)


def _get_value(section: str, key: str) -> str:
    line = _find_key_line(section, key)
    return line["value"].strip() if line else ""


def _set_value(section: str, key: str, value: str) -> str:
    """Replace the line of `key`, or insert one after `command`. configparser would drop the comments."""
    if line := _find_key_line(section, key):
        return f"{section[: line.start('value')]} {value}{section[line.end() :]}"
    line = _find_key_line(section, "command")
    assert line is not None
    addition = f"{detect_newline(section)}{line['indent']}{key} = {value}"
    return section[: line.end()] + addition + section[line.end() :]


if __name__ == "__main__":
    print(add_preset_entries(), end="")
