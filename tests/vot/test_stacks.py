"""`--stack`, and the stack of an existing workspace."""

import pytest
import yaml
from vot.stack import list_integrated_stacks
from workspace_helpers import (
    CHECKOUT,
    ONE_PASS_STACK,
    load_workspace,
    read_files,
    replace_text,
    run_workspace_command,
)

from sabof_vot.vot.experiments import Unsupervised
from sabof_vot.vot.result_stamps import write_stamp
from sabof_vot.vot.stack_selection import select_stack


@pytest.fixture
def set_up_with_stack(workspace, clip_directory):
    return lambda stack: run_workspace_command(workspace, "--sequences", clip_directory, "--stack", stack)


def test_committed_stack_matches_the_packaged_one(workspace):
    expected = select_stack(workspace, None, None).definition.fit_eao_interval([24])
    assert (CHECKOUT / "workspace/stack.yaml").read_text() == expected.text


def test_every_stock_stack_converts_to_a_valid_copy(workspace):
    names = list_integrated_stacks()
    definitions = [select_stack(workspace, None, name).definition for name in names]
    assert len(definitions) > 30
    assert all(definition.has_own_types for definition in definitions)


def test_stock_stack_without_sequences_keeps_its_dataset(workspace):
    assert run_workspace_command(workspace, "--stack", "vot2018/shortterm") == 0
    assert not (workspace / "sequences" / "list.txt").exists()
    assert "\ndataset: http" in (workspace / "vot2018/shortterm.yaml").read_text()


@pytest.mark.parametrize("is_user_made", [False, True])
def test_long_term_stack_omits_redetection_with_a_message(is_user_made, workspace, clip_directory, capsys):
    workspace.mkdir()
    if is_user_made:
        (workspace / "config.yaml").write_text("stack: vot2018/longterm\n")
    for _ in range(2):
        assert (
            run_workspace_command(workspace, "--sequences", clip_directory, "--stack", "vot2018/longterm")
            == 0
        )
    assert "omitted the experiment 'redetection'" in capsys.readouterr().err
    assert list(load_workspace(workspace).stack.experiments) == ["longterm"]
    assert load_workspace(workspace).dump()["stack"] == "vot2018/longterm"
    needs_this_package = "sabof_vot." in (workspace / "vot2018/longterm.yaml").read_text()
    assert needs_this_package != is_user_made


@pytest.mark.parametrize(
    "text",
    [
        ONE_PASS_STACK.replace("unsupervised", '"unsupervised"').replace("\n", "\r\n"),
        '{"experiments": {"baseline": {"type": "unsupervised"}}}',
        "\ufeff" + ONE_PASS_STACK,
    ],
)
def test_stack_file_in_any_yaml_style_gets_own_types(text, workspace, stack_path, set_up_with_stack):
    stack_path.write_bytes(text.encode())
    assert set_up_with_stack(stack_path) == 0
    assert isinstance(load_workspace(workspace).stack["baseline"], Unsupervised)


def test_stack_file_named_config_does_not_replace_the_configuration(workspace, stack_path, set_up_with_stack):
    assert set_up_with_stack(stack_path.rename(stack_path.with_name("config.yaml"))) == 0
    assert list(load_workspace(workspace).stack.experiments) == ["baseline"]


def test_stack_file_in_the_workspace_is_used_unmodified(workspace, stack_path, set_up_with_stack):
    workspace.mkdir()
    path = stack_path.rename(workspace / stack_path.name)
    assert set_up_with_stack(path) == 0
    assert path.read_text() == ONE_PASS_STACK
    assert list(load_workspace(workspace).stack.experiments) == ["baseline"]


def test_edited_stack_file_replaces_its_copy(workspace, stack_path, set_up_with_stack):
    set_up_with_stack(stack_path)
    (workspace / "results/theirs/baseline").mkdir(parents=True)
    replace_text(stack_path, "burnin: 1", "burnin: 4\n  second:\n    type: supervised")
    assert run_workspace_command(workspace, "--stack", stack_path) == 0
    assert list(load_workspace(workspace).stack.experiments) == ["baseline", "second"]
    assert list(workspace.glob("*.bak*")) == []


def test_edited_copy_is_backed_up_when_its_source_is_requested(
    workspace, stack_path, set_up_with_stack, capsys
):
    set_up_with_stack(stack_path)
    replace_text(workspace / stack_path.name, "burnin: 1", "burnin: 2")
    assert set_up_with_stack(stack_path) == 0
    assert "one-pass.yaml.bak1" in capsys.readouterr().err
    assert "burnin: 2" in (workspace / "one-pass.yaml.bak1").read_text()


def test_edited_copy_of_a_stock_stack_is_kept(workspace, set_up_with_stack):
    set_up_with_stack("vot2018/shortterm")
    replace_text(workspace / "vot2018/shortterm.yaml", "repetitions: 15", "repetitions: 2")
    assert set_up_with_stack("vot2018/shortterm") == 0
    assert load_workspace(workspace).stack["baseline"].repetitions == 2


def test_changed_protocol_is_refused_only_for_results_without_a_fingerprint(
    workspace, stack_path, set_up_with_stack, capsys
):
    set_up_with_stack(stack_path)
    (workspace / "results/tracker/baseline").mkdir(parents=True)
    replace_text(stack_path, "type: unsupervised", "type: supervised")
    assert set_up_with_stack(stack_path) == 1
    assert "changes the experiment 'baseline'" in capsys.readouterr().err
    write_stamp(workspace / "results/tracker", "fingerprint")
    assert set_up_with_stack(stack_path) == 0


def test_other_stack_is_refused_once_there_are_results(workspace, set_up_with_stack, capsys):
    set_up_with_stack("otb50")
    (workspace / "results/ivt/baseline").mkdir(parents=True)
    assert set_up_with_stack("vots2023") == 1
    assert "has results" in capsys.readouterr().err


@pytest.mark.parametrize("is_in_workspace", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("experiments: [a\n", "is not valid YAML: line 2"),
        ("", "`experiments` mapping"),
        ("experiments:\n  a:\n    repetitions: 1\n", "has no `type`"),
        (ONE_PASS_STACK.replace("unsupervised", "unsupervized"), "unsupervized"),
        (ONE_PASS_STACK.replace("average_accuracy", "accuracie"), "accuracie"),
        (ONE_PASS_STACK.replace("burnin", "burn_in"), "burn_in"),
        (ONE_PASS_STACK.replace("unsupervised", "multistart"), "is incompatible"),
    ],
)
def test_invalid_stack_is_refused_and_nothing_changes(
    text, cause, is_in_workspace, workspace, stack_path, set_up_with_stack, capsys
):
    set_up_with_stack(stack_path)
    path = workspace / stack_path.name if is_in_workspace else stack_path
    path.write_text(text)
    files_before = read_files(workspace)
    assert set_up_with_stack(path) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert read_files(workspace) == files_before


@pytest.mark.parametrize(
    ("stack", "warning"),
    [("vots2026/main", "cannot find the stack"), ("newer.yaml", "only another version of the toolkit")],
)
def test_stack_of_another_toolkit_version_is_kept(stack, warning, workspace, clip_directory, capsys):
    workspace.mkdir()
    (workspace / "config.yaml").write_text(f"stack: {stack}\n")
    (workspace / "newer.yaml").write_text(ONE_PASS_STACK.replace("average_accuracy", "newer_analysis"))
    assert run_workspace_command(workspace, "--sequences", clip_directory) == 0
    assert warning in capsys.readouterr().err
    assert yaml.safe_load((workspace / "config.yaml").read_text())["stack"] == stack


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        ("vots2025", "did you mean 'vots2025/main'?"),
        ("vots2024", "did you mean 'vots2024/main'?"),
        ("vots2023/main", "did you mean 'vots2023'?"),
        ("vot2018/shorterm", "did you mean 'vot2018/shortterm'?"),
        ("vots2026/main", "none is from 2026"),
    ],
)
def test_unknown_stack_gets_a_suggestion_from_the_same_year(stack, expected, workspace, capsys):
    assert run_workspace_command(workspace, "--stack", stack) == 1
    assert expected in capsys.readouterr().err
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        ("vot2018/shortterm", ["vot evaluate fusion sabof aif", "vot report"]),
        ("vots2025/main", ["vot evaluate fusion-mask", "vot pack fusion-mask"]),
    ],
)
def test_printed_commands_include_report_only_with_analyses(stack, expected, set_up_with_stack, capsys):
    assert set_up_with_stack(stack) == 0
    commands = [line.strip() for line in capsys.readouterr().out.splitlines()[-2:]]
    assert commands == expected
