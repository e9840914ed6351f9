"""Workspace setup: the sequences, the stack and the tracker entries."""

import logging
import os
import re
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from vot.tracker import Registry

from sabof_vot.demo.scenes import SCENES, Scene
from sabof_vot.storage.ownership import OutputDirectory
from sabof_vot.trackers.presets import ALL_PRESETS
from sabof_vot.vot import dataset, registry
from sabof_vot.vot.analysis_cache import clear_analysis_cache
from sabof_vot.vot.command_line import quote_argument
from sabof_vot.vot.config import WorkspaceConfig
from sabof_vot.vot.constants import COMMAND
from sabof_vot.vot.launcher import get_python_path
from sabof_vot.vot.stack_selection import select_stack
from sabof_vot.vot.text_files import encode_text, read_text, update_text
from sabof_vot.vot.trax_paths import resolve_trax_safe_path, strip_workspace_link

_REGISTRY_NAME = "trackers.ini"

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkspaceSummary:
    """The state of a workspace after setup.

    Attributes:
        sequence_names: The listed sequences. Empty if there are none yet.
        reserved_names: The preset names that belong to the user's own trackers.
        has_analyses: Whether the stack defines analyses, without which `vot report` fails.
        has_dataset: Whether the stack names a dataset that the toolkit can download.
    """

    sequence_names: list[str]
    reserved_names: list[str]
    has_analyses: bool
    has_dataset: bool


def set_up_workspace(
    directory: Path,
    clips_path: Path | None = None,
    requested_stack: str | None = None,
    scenes: Mapping[str, Scene] = SCENES,
) -> WorkspaceSummary:
    """Register every preset in the workspace at `directory`, creating the workspace if necessary.

    Args:
        directory: A new or existing workspace.
        clips_path: Clips in any layout that `find_clips` reads. They are never modified.
        requested_stack: A stock stack's name or a file. Defaults to the configured or the default stack.
        scenes: The sequences of a new workspace without `clips_path`, unless its stack names a dataset.

    Raises:
        ValueError: An input is invalid, or the user's sequences or results would be affected. No existing
            file has changed.
    """
    directory = Path(os.path.abspath(directory))  # noqa: PTH100 - resolve() would undo a user's ASCII link
    config = WorkspaceConfig(directory / "config.yaml")
    configured_stack = config.get_value("stack") or None
    stack, stack_name = select_stack(directory, configured_stack, requested_stack)
    has_own_types, has_dataset = bool(stack and stack.has_own_types), bool(stack and stack.has_dataset)

    configured_sequences_path = config.get_value("sequences", "sequences")
    sequences_path = strip_workspace_link(configured_sequences_path) or "sequences"
    dataset_directory = directory / sequences_path
    sources: Mapping[str, dataset.SequenceSource] = {}
    if clips_path is not None:
        sources = sequences = dataset.find_sequences(clips_path)
        dataset.check_replaceable(
            dataset_directory, sources, [clips[0].directory for clips in sequences.values()]
        )
    elif configured_stack is None and not has_dataset and not (dataset_directory / "list.txt").exists():
        sources = scenes
        dataset.check_replaceable(dataset_directory, sources, [])
    if stack and sources:
        stack = stack.fit_eao_interval([dataset.count_frames(source) for source in sources.values()])

    external_commands = _read_external_commands(directory, config)
    registry_text = _build_registry_text(directory, external_commands, has_own_types=has_own_types)
    # A stack that is unknown here belongs to a newer toolkit, such as vots2026/main.
    is_absence_scored = stack.is_absence_scored if stack else str(configured_stack).startswith("vots")
    registry_text = registry.record_absence_scoring(registry_text, is_scored=is_absence_scored)
    entries = registry.parse_entries(registry_text)
    if stack_name is not None:
        config.set_value("stack", stack_name)
    registry_paths = _get_registry_paths(config)
    if not any(_is_workspace_registry(directory, path) for path in registry_paths):
        config.set_value("registry", [*registry_paths, f"./{_REGISTRY_NAME}"])

    (directory / "results").mkdir(parents=True, exist_ok=True)
    if (safe_path := resolve_trax_safe_path(directory, sequences_path)) != configured_sequences_path:
        config.set_value("sequences", safe_path)
    with ExitStack() as transaction:  # installs the stack only after the sequences
        if stack and stack_name and stack.text != read_text(directory / stack_name):
            staging_directory = transaction.enter_context(OutputDirectory(directory).stage_files())
            staged_path = staging_directory / (directory / stack_name).relative_to(directory)
            staged_path.parent.mkdir(parents=True, exist_ok=True)
            staged_path.write_bytes(encode_text(stack.text))
            clear_analysis_cache(directory)
        if sources:
            clear_analysis_cache(directory)
            dataset.write_dataset(dataset_directory, sources)
    update_text(directory / _REGISTRY_NAME, registry_text)
    config.save()

    if not has_own_types and not metadata.entry_points(group="vot_experiment", module="sabof_vot.vot.plugin"):
        _logger.warning(
            "`vot evaluate` cannot detect stale results of this stack: reinstall sabof-vot with pip"
        )
    commands = {name: entry["command"] for name, entry in entries.items()} | external_commands
    return WorkspaceSummary(
        sequence_names=dataset.read_sequence_list(dataset_directory),
        reserved_names=[name for name in ALL_PRESETS if commands[name] != COMMAND],
        has_analyses=bool(stack and stack.has_analyses),
        has_dataset=has_dataset,
    )


def _build_registry_text(directory: Path, external_commands: dict[str, str], *, has_own_types: bool) -> str:
    text = registry.add_preset_entries(read_text(directory / _REGISTRY_NAME), external_commands)
    # Without a `python` key, the toolkit starts its own interpreter and does not quote the path. The key is
    # needed if a toolkit in another environment can run the stack, or if [DEFAULT] may set another value.
    needs_quotes = quote_argument(sys.executable) != sys.executable
    if not has_own_types or needs_quotes or re.search(r"(?m)^\s*\[DEFAULT\]", text):
        text = registry.set_interpreter(text, sys.executable)
    if python_path := get_python_path():
        text = registry.record_python_path(text, python_path)
    return text


def _get_registry_paths(config: WorkspaceConfig) -> list[str]:
    paths = config.get_value("registry", [])
    return [path.strip() for path in paths.split(",") if path] if isinstance(paths, str) else paths


def _is_workspace_registry(directory: Path, registry_path: str) -> bool:
    return (directory / registry_path).resolve() in (
        directory.resolve(),
        (directory / _REGISTRY_NAME).resolve(),
    )


def _read_external_commands(directory: Path, config: WorkspaceConfig) -> dict[str, str]:
    """Return the command of each tracker in the other registries.

    A preset's entry under such a name could shadow the user's tracker, and would archive its results.
    """
    configured_paths = [
        path for path in _get_registry_paths(config) if not _is_workspace_registry(directory, path)
    ]
    commands: dict[str, str] = {}
    for path in (directory / name for name in ["trackers.yaml", *configured_paths]):
        try:
            trackers = Registry([str(path)])
        except Exception as error:  # the toolkit passes on the errors of both parsers and of its constructor
            raise ValueError(f"cannot load the registry {path}: {' '.join(str(error).split())}") from None
        commands = {tracker.identifier: tracker.describe()["command"] for tracker in trackers} | commands
    return commands
