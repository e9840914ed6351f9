"""The choice of a workspace's stack, from its config.yaml and the `--stack` argument."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from vot.stack import resolve_stack

from sabof_vot.vot.result_stamps import read_stamp
from sabof_vot.vot.stack_definition import StackDefinition
from sabof_vot.vot.stack_names import (
    DEFAULT_STACK_NAME,
    find_named_stack,
    find_stock_stack,
    get_copy_name,
    is_stack_copy,
)
from sabof_vot.vot.text_files import read_text

_logger = logging.getLogger(__name__)


class StackSelection(NamedTuple):
    """A workspace's stack.

    Attributes:
        definition: None for a stack that only another toolkit installation may know.
        file_name: The path in the workspace that must hold `definition`. None leaves the stack as configured.
    """

    definition: StackDefinition | None
    file_name: str | None = None


def select_stack(workspace: Path, configured_stack: Any, requested_stack: str | None) -> StackSelection:
    """Return the stack that `workspace` should have. Nothing is written.

    Args:
        workspace: The workspace directory, which need not exist.
        configured_stack: The `stack` value of config.yaml: a name, an inline mapping or None.
        requested_stack: A stock stack's name or a file, or None.

    Raises:
        ValueError: The stack is unknown or invalid, or would invalidate existing results.
    """
    if requested_stack is not None:
        selection = _load_requested_stack(workspace, configured_stack, requested_stack)
    elif configured_stack is not None:
        selection = _load_configured_stack(workspace, configured_stack)
    else:
        selection = _load_default_stack(workspace)
    if selection.definition is not None:
        _validate_stack(selection.definition, is_requested=requested_stack is not None)
    return selection


def _load_requested_stack(workspace: Path, configured_stack: Any, requested_stack: str) -> StackSelection:
    requested_path = Path(requested_stack)
    if _is_configured(workspace, configured_stack, requested_stack):
        return _load_configured_stack(workspace, configured_stack)
    file_name = get_copy_name(requested_stack)
    path = workspace / file_name
    if configured_stack not in (None, file_name) and any(workspace.glob("results/*/*/")):
        raise ValueError(
            f"{workspace} has results of its current stack; use a new workspace for {requested_stack}"
        )
    if path.is_file() and (
        path.samefile(requested_path) if requested_path.is_file() else is_stack_copy(path)
    ):
        return _load_workspace_stack(path, file_name)  # keeps the user's edits

    source_path = requested_path if requested_path.is_file() else find_named_stack(requested_stack)
    assert source_path is not None
    definition = _convert_stack(StackDefinition(read_text(source_path), requested_stack), use_own_types=True)
    _check_results_stay_valid(workspace, path, definition)
    return StackSelection(definition, file_name)


def _is_configured(workspace: Path, configured_stack: Any, requested_stack: str) -> bool:
    if not Path(requested_stack).is_file():
        return configured_stack == requested_stack
    path = resolve_stack(configured_stack, str(workspace)) if isinstance(configured_stack, str) else None
    return path is not None and Path(path).samefile(requested_stack)


def _load_default_stack(workspace: Path) -> StackSelection:
    path = workspace / DEFAULT_STACK_NAME
    packaged_path = Path(__file__).with_name(DEFAULT_STACK_NAME)
    return _load_workspace_stack(path if path.is_file() else packaged_path, DEFAULT_STACK_NAME)


def _load_workspace_stack(path: Path, file_name: str) -> StackSelection:
    definition = StackDefinition(read_text(path), str(path))
    if is_stack_copy(path) and definition.find_redetection_experiments():
        definition = _convert_stack(definition, use_own_types=False)
    return StackSelection(definition, file_name)


def _load_configured_stack(workspace: Path, configured_stack: Any) -> StackSelection:
    if isinstance(configured_stack, dict):
        definition = StackDefinition(yaml.safe_dump(configured_stack), "in config.yaml")
    elif (path := workspace / configured_stack).is_file():
        if path.is_relative_to(workspace) and ".." not in path.parts:
            return _load_workspace_stack(path, configured_stack)
        definition = StackDefinition(read_text(path), str(path))
    elif stock_path := find_stock_stack(configured_stack):
        definition = StackDefinition(read_text(stock_path), configured_stack)
        if definition.find_redetection_experiments():
            # The copy keeps the stock types, so that a toolkit in another environment can load it.
            return StackSelection(_convert_stack(definition, use_own_types=False), f"{configured_stack}.yaml")
    elif configured_stack == DEFAULT_STACK_NAME:
        return _load_default_stack(workspace)
    else:
        _logger.warning("the installed toolkit cannot find the stack %r of config.yaml", configured_stack)
        return StackSelection(None)
    return StackSelection(definition)


def _convert_stack(source: StackDefinition, *, use_own_types: bool) -> StackDefinition:
    definition = source.convert(use_own_types=use_own_types)
    for name in source.find_redetection_experiments():
        _logger.warning("omitted the experiment %r: the toolkit cannot run its redetection transformer", name)
    return definition


def _validate_stack(definition: StackDefinition, *, is_requested: bool) -> None:
    """Only warn about the user's own configured stack, which may be written for another toolkit version."""
    for name in definition.find_redetection_experiments():
        _logger.warning(
            "remove the experiment %r from stack %s: the toolkit cannot run it", name, definition.source
        )
    try:
        definition.validate()
    except ValueError as error:
        if is_requested or definition.has_own_types:
            raise
        _logger.warning("%s; only another version of the toolkit may run it", error)


def _check_results_stay_valid(workspace: Path, old_path: Path, definition: StackDefinition) -> None:
    """Raise ValueError if a changed experiment has results without a fingerprint, which are never rerun."""
    try:
        changed_names = definition.find_changed_experiments(
            StackDefinition(read_text(old_path), str(old_path))
        )
    except ValueError:  # no earlier stack
        return
    for directory in sorted(workspace.glob("results/*/*/")):
        if directory.name in changed_names and read_stamp(directory.parent) is None:
            raise ValueError(
                f"{definition.source} changes the experiment {directory.name!r}, which has results in "
                f"{directory}; move them or use a new workspace"
            )
