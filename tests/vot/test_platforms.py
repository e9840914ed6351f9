"""The Windows and POSIX branches, and file systems without links."""

import errno
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from workspace_helpers import TINY_SCENE, load_workspace, read_files, run_workspace_command

from sabof_vot.vot import __main__ as server_main
from sabof_vot.vot import command_line, links
from sabof_vot.vot.registry import add_preset_entries, parse_entries, set_interpreter


def set_platform(monkeypatch, module, platform):
    monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))


def raise_permission_error(*arguments, **keywords):
    raise OSError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize(
    ("platform", "interpreter", "expected"),
    [
        ("win32", r"C:\venv\python.exe", r"C:\venv\python.exe"),
        ("win32", r"C:\Ann's 100%\python.exe", r'''"C:\Ann's 100%\python.exe"'''),
        ("linux", "/venv/python", "/venv/python"),
        ("linux", "/my 100%/python", "'/my 100%/python'"),
    ],
)
def test_set_interpreter_quotes_for_the_platform(platform, interpreter, expected, monkeypatch):
    set_platform(monkeypatch, command_line, platform)
    command = parse_entries(set_interpreter(add_preset_entries(), interpreter))["ivt"]["python"]
    assert command == expected
    assert command_line.split_command(f"{command} -B") == [interpreter, "-B"]


@pytest.mark.parametrize(("platform", "expected"), [("win32", "1a4"), ("linux", "12")])
def test_format_trax_descriptor_follows_the_platform(platform, expected, monkeypatch):
    set_platform(monkeypatch, server_main, platform)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle={12: 0x1A4}.get))
    assert server_main.format_trax_descriptor(12) == expected


def test_link_directory_falls_back_to_a_junction_on_windows(tmp_path, monkeypatch):
    calls = []
    set_platform(monkeypatch, links, "win32")
    monkeypatch.setattr(Path, "symlink_to", raise_permission_error)
    monkeypatch.setitem(
        sys.modules, "_winapi", SimpleNamespace(CreateJunction=lambda *paths: calls.append(paths))
    )
    links.link_directory(tmp_path / "link", tmp_path)
    assert calls == [(str(tmp_path), str(tmp_path / "link"))]


def test_workspace_refuses_an_unsafe_path_that_cannot_be_linked(tmp_path, monkeypatch, capsys):
    set_platform(monkeypatch, links, "linux")
    monkeypatch.setattr(Path, "symlink_to", raise_permission_error)
    assert run_workspace_command(tmp_path / "été") == 1
    assert "move it to an ASCII path" in capsys.readouterr().err
    assert read_files(tmp_path) == {}


@pytest.mark.parametrize("unsupported_methods", [["symlink_to"], ["symlink_to", "hardlink_to"]])
def test_workspace_falls_back_to_hard_links_and_copies(
    unsupported_methods, workspace, clip_directory, monkeypatch
):
    for method in unsupported_methods:
        monkeypatch.setattr(Path, method, raise_permission_error)
    for _ in range(2):
        assert run_workspace_command(workspace, "--sequences", clip_directory) == 0
    sequence = load_workspace(workspace).dataset["clip"]
    path, source_path = Path(sequence.frame(2).filename()), clip_directory / "color/00000003.jpg"
    assert len(sequence) == TINY_SCENE.length
    assert path.read_bytes() == source_path.read_bytes()
    assert path.samefile(source_path) == ("hardlink_to" not in unsupported_methods)
    assert list(workspace.rglob("*.bak*")) == []
