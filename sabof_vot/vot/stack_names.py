"""The names of the toolkit's stock stacks, and of their copies in a workspace."""

import re
from pathlib import Path

from vot.stack import list_integrated_stacks, resolve_stack

from sabof_vot.core.config import format_suggestion

DEFAULT_STACK_NAME = "stack.yaml"
LOCAL_VOTS_STACK_NAME = "vots-local"
COPY_HEADER = "# A copy for sabof-vot's trackers."


def find_stock_stack(name: str) -> Path | None:
    """Return the file of the stock stack `name`, such as "vot2018/shortterm", or None."""
    path = None if Path(name).is_absolute() else resolve_stack(name)
    return Path(path) if path else None


def find_named_stack(name: str) -> Path | None:
    """Return the file of this package's or the toolkit's stack `name`, or None."""
    return (
        Path(__file__).with_name(f"{name}.yaml") if name == LOCAL_VOTS_STACK_NAME else find_stock_stack(name)
    )


def get_copy_name(requested_stack: str) -> str:
    """Return the path, relative to the workspace, for a copy of a stack file or a stock stack.

    Raises:
        ValueError: `requested_stack` is neither.
    """
    path = Path(requested_stack)
    if path.is_file():
        return (
            f"{path.stem}-stack.yaml" if path.stem.lower() in ("config", "trackers") else f"{path.stem}.yaml"
        )
    if find_named_stack(requested_stack) is None or ".." in path.parts:
        raise ValueError(
            f"--stack {requested_stack!r} is neither a file nor a stack of the installed toolkit; "
            f"{_suggest_stock_stack(requested_stack)}"
        )
    return f"{path.as_posix()}.yaml"


def is_stack_copy(path: Path) -> bool:
    """Return whether the file at `path` starts with the header of this or an earlier release's copies."""
    return path.is_file() and re.match(rb"# A copy .*sabof-vot's trackers", path.read_bytes()) is not None


def get_submission_name(workspace: Path, configured_name: str) -> str:
    """Return the stock stack's name if `configured_name` is a copy of one, or else `configured_name`."""
    stock_name = configured_name.removesuffix(".yaml")
    is_stock_copy = find_stock_stack(stock_name) and is_stack_copy(workspace / configured_name)
    return stock_name if is_stock_copy else configured_name


def _suggest_stock_stack(unknown_name: str) -> str:
    """Suggest only within the given year: another year's stack is a different challenge."""
    names = sorted(Path(name).as_posix() for name in [*list_integrated_stacks(), LOCAL_VOTS_STACK_NAME])
    year = next(iter(re.findall(r"\d{4}", unknown_name)), "")
    if candidates := [name for name in names if year in name]:
        return format_suggestion(unknown_name, candidates)
    return f"none is from {year}; choose from {', '.join(names)}"
