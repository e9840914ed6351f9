"""The edits of trackers.ini and config.yaml."""

import shutil
import sys

import pytest
import yaml
from workspace_helpers import CHECKOUT, load_workspace, read_files, run_workspace_command

from sabof_vot.trackers.presets import ALL_PRESETS
from sabof_vot.vot.analysis_cache import clear_analysis_cache
from sabof_vot.vot.command_line import split_command
from sabof_vot.vot.config import WorkspaceConfig
from sabof_vot.vot.registry import add_preset_entries, parse_entries, set_interpreter


@pytest.fixture
def existing_workspace(tmp_path, vot_dataset):
    """A user's workspace with sequences, results, and trackers that have two of the presets' names."""
    shutil.copytree(vot_dataset, tmp_path / "sequences")
    (tmp_path / "config.yaml").write_text("# mine\nregistry:\n- ./mine.ini\n# note\nstack: vot2016/rgb\n")
    (tmp_path / "mine.ini").write_text("[mil]\ncommand = x\n[mine]\nprotocol = trax\ncommand = mine\n")
    (tmp_path / "trackers.ini").write_bytes(b"# old\r\n[aif]\r\nprotocol = trax\r\ncommand = my_aif")
    (tmp_path / "results/mine/baseline").mkdir(parents=True)
    return tmp_path


@pytest.mark.parametrize("name", ["trackers.ini", "workspace/trackers.ini"])
def test_committed_registries_match_the_presets(name):
    assert (CHECKOUT / name).read_text() == add_preset_entries(), "run `make registry`"


def test_workspace_only_adds_trackers_to_an_existing_workspace(existing_workspace, capsys):
    registry_path, config_path = existing_workspace / "trackers.ini", existing_workspace / "config.yaml"
    files_before = read_files(existing_workspace)
    assert run_workspace_command(existing_workspace) == 0
    files_after, output = read_files(existing_workspace), capsys.readouterr().out
    assert "own tracker aif" in output
    assert "vot evaluate fusion sabof\n" in output
    changed_paths = {path for path in files_after if files_after[path] != files_before.get(path)}
    assert changed_paths == {registry_path, config_path}
    assert files_after[registry_path].startswith(files_before[registry_path])
    assert files_after[registry_path].count(b"\n") == files_after[registry_path].count(b"\r\n")
    assert config_path.read_text() == (
        '# mine\nregistry: ["./mine.ini", "./trackers.ini"]\n# note\nstack: vot2016/rgb\n'
    )
    registry = load_workspace(existing_workspace).registry
    assert set(registry.identifiers()) == {*ALL_PRESETS, "mine"}
    assert [registry[name].describe()["command"] for name in ("aif", "mil")] == ["my_aif", "x"]
    assert split_command(registry["ivt"].describe()["python"]) == [sys.executable]
    assert run_workspace_command(existing_workspace) == 0
    assert read_files(existing_workspace) == files_after


def test_workspace_removes_the_bom_that_the_toolkit_rejects(existing_workspace):
    (existing_workspace / "trackers.ini").write_text("[theirs]\ncommand = x\n", encoding="utf-8-sig")
    assert run_workspace_command(existing_workspace) == 0
    assert "theirs" in load_workspace(existing_workspace).registry


def test_workspace_overrides_the_interpreter_of_a_default_section(workspace, clip_directory):
    workspace.mkdir()
    (workspace / "trackers.ini").write_text("[DEFAULT]\npython = /other/python\n")
    assert run_workspace_command(workspace, "--sequences", clip_directory) == 0
    assert split_command(load_workspace(workspace).registry["ivt"].describe()["python"]) == [sys.executable]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("trackers.ini", b"[a]\ncommand = x\n[a]\ncommand = y\n", "section 'a' already exists"),
        ("trackers.ini", b"[a]\ncommand = x\nlabel = 5%\n", "[a] label"),
        ("trackers.ini", b"[a]\nlabel = A\n", "`command` is missing"),
        ("trackers.ini", "[a]\ncommand = x\n".encode("utf-16"), "trackers.ini is not utf-8 text"),
        ("mine.ini", b"command = x\n", "cannot load the registry"),
        ("config.yaml", b"stack: [a\n", "config.yaml is not valid YAML"),
        ("config.yaml", b"- stack\n", "must be a mapping"),
        ("config.yaml", b"stack: otb50\nsequences: [a]\n", "`sequences` must be a path"),
        ("config.yaml", b"stack: otb50\nx: &paths [a.ini]\nregistry: *paths\n", "set this key manually"),
    ],
)
def test_workspace_refuses_an_invalid_file_and_changes_nothing(
    name, content, cause, existing_workspace, capsys
):
    (existing_workspace / name).write_bytes(content)
    files_before = read_files(existing_workspace)
    assert run_workspace_command(existing_workspace) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert read_files(existing_workspace) == files_before


@pytest.mark.parametrize(
    "section",
    [
        "[copy]\nCommand: sabof_vot.vot\n",
        "[copy]\n  command=sabof_vot.vot  \n  label = A\n",
        "[copy]\r\ncommand = sabof_vot.vot\r\nPYTHON = /deleted/python\r\n",
        "[copy]\ncommand = sabof_vot.vot\npython = 'unclosed\n",
    ],
)
def test_set_interpreter_edits_any_spelling_of_an_entry(section):
    entries = parse_entries(set_interpreter(section + "[other]\ncommand = x\n", "/new/python"))
    assert entries["copy"]["python"] == "/new/python"
    assert entries["copy"]["command"] == "sabof_vot.vot"
    assert entries["other"] == {"command": "x"}


@pytest.mark.parametrize(
    "text",
    ["", "{}\n", '{"stack": "a"}', "---\nstack: a\n...\n", "  stack: a", "registry:\nstack: a\r\n", "# note"],
)
def test_config_set_value_keeps_other_keys_in_any_yaml_style(text, tmp_path):
    path = tmp_path / "config.yaml"
    path.write_bytes(text.encode())
    config = WorkspaceConfig(path)
    config.set_value("registry", ["./trackers.ini"])
    config.save()
    assert yaml.safe_load(path.read_text()) == (yaml.safe_load(text) or {}) | {"registry": ["./trackers.ini"]}


def test_clear_analysis_cache_ignores_a_directory_that_is_not_a_workspace(tmp_path):
    (tmp_path / "config.yaml").write_text("learning_rate: 0.1\n")
    (tmp_path / "cache/analysis").mkdir(parents=True)
    clear_analysis_cache(tmp_path)
    assert (tmp_path / "cache/analysis").is_dir()
