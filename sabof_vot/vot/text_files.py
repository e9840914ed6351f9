"""The workspace's editable text files, in the encoding in which the toolkit opens them."""

import codecs
import locale
from pathlib import Path
from typing import Any

import yaml

from sabof_vot.storage.atomic import write_atomically


def read_text(path: Path) -> str:
    """Return the text of `path` with its own line endings, or "" if there is no such file."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8) if path.is_file() else b""
    try:
        return content.decode(locale.getpreferredencoding(do_setlocale=False))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not {error.encoding} text: {error.reason}") from None


def encode_text(text: str) -> bytes:
    """Return `text` as the toolkit decodes it."""
    return text.encode(locale.getpreferredencoding(do_setlocale=False))


def update_text(path: Path, text: str) -> None:
    """Replace the content of `path` atomically, unless it equals `text`."""
    content = encode_text(text)
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


def detect_newline(text: str) -> str:
    """Return the line ending for lines that are added to `text`."""
    return "\r\n" if "\r\n" in text else "\n"


def parse_yaml(text: str, source: Path | str, loader: Any = yaml.SafeLoader) -> Any:
    """Return the YAML document `text`, or raise a one-line ValueError that names `source`."""
    try:
        return yaml.load(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {vars(error)['problem']}" if mark else " ".join(str(error).split())
        raise ValueError(f"{source} is not valid YAML: {cause}") from None
