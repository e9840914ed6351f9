"""Fixtures for the tests of the VOT adapter."""

import shutil
from pathlib import Path

import pytest
from workspace_helpers import ONE_PASS_STACK, TINY_SCENE


@pytest.fixture(autouse=True)
def remove_python_path(monkeypatch):
    """Setup records PYTHONPATH in trackers.ini, so the expected files depend on it."""
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def clip_directory(tmp_path):
    """`TINY_SCENE` in VOT's layout, as the only clip of its parent directory."""
    return TINY_SCENE.write(tmp_path / "data" / "clip")


@pytest.fixture
def stack_path(tmp_path):
    """A stack file with one unsupervised experiment, named `baseline`."""
    path = tmp_path / "one-pass.yaml"
    path.write_text(ONE_PASS_STACK)
    return path


@pytest.fixture
def workspace(tmp_path):
    """A directory that does not exist yet."""
    return tmp_path / "workspace"


@pytest.fixture
def stub_entry(tmp_path):
    """The ini text of the entry `stub`, whose `paths` key replaces the server with stub_server.py."""
    package_directory = tmp_path / "stub" / "sabof_vot"
    (package_directory / "vot").mkdir(parents=True)
    (package_directory / "__init__.py").touch()
    (package_directory / "vot" / "__init__.py").touch()
    shutil.copy(Path(__file__).with_name("stub_server.py"), package_directory / "vot" / "__main__.py")
    return (
        "[stub]\nprotocol = traxpython\ncommand = sabof_vot.vot\n"
        f"paths = {package_directory.parent}\nenv_sabof_options = stub=1\n"
    )


@pytest.fixture
def stub_workspace(workspace, stub_entry):
    """A directory that has only a trackers.ini with `stub_entry`."""
    workspace.mkdir()
    (workspace / "trackers.ini").write_text(stub_entry)
    return workspace
