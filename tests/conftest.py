"""Shared fixtures. The generated datasets are session-scoped: copy one before modifying it."""

import logging
import os
from pathlib import Path

import pytest

from sabof_vot.demo.scenes import Scene

os.environ["MPLBACKEND"] = "Agg"
# The standard error of a command must not depend on the state of numba's cache.
logging.getLogger("sabof_vot.core.jit").disabled = True

SHORT_SCENES = {"walk": Scene(length=20), "grow": Scene(length=16, zoom=1.5, seed=1)}


@pytest.fixture(scope="session", autouse=True)
def temporary_cache_directory(tmp_path_factory):
    """Keep manifests, links and decoded frames out of the user's cache directory."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def write_scenes(root, scenes, layout):
    for name, scene in scenes.items():
        scene.write(root / name, layout)
    (root / "list.txt").write_text("".join(f"{name}\n" for name in scenes), encoding="utf-8")
    return root


@pytest.fixture(scope="session")
def vot_dataset(tmp_path_factory):
    """The clips `walk` (20 frames) and `grow` (16) in VOT's layout."""
    return write_scenes(tmp_path_factory.mktemp("vot"), SHORT_SCENES, "vot")


@pytest.fixture(scope="session")
def otb_dataset(tmp_path_factory):
    """The same clips in OTB's layout."""
    return write_scenes(tmp_path_factory.mktemp("otb"), SHORT_SCENES, "otb")


@pytest.fixture(scope="session")
def got10k_dataset(tmp_path_factory):
    """The same clips in GOT-10k's layout, under `val`."""
    return write_scenes(tmp_path_factory.mktemp("got10k") / "val", SHORT_SCENES, "got10k").parent


@pytest.fixture(scope="session")
def shared_data():
    """The real annotated clips that CONTRIBUTING.md lists. They cannot be distributed."""
    directory = os.environ.get("SABOF_VOT_TEST_DATA")
    if not directory:
        pytest.skip("SABOF_VOT_TEST_DATA is not set")
    return Path(directory).resolve(strict=True)


@pytest.fixture
def installed_plugin(tmp_path, monkeypatch):
    """A distribution whose entry points are `large-step`, `random-walk`, `broken` and `ivt`."""
    directory = tmp_path / "site-packages" / "plugin-1.0.dist-info"
    directory.mkdir(parents=True)
    (directory / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (directory / "entry_points.txt").write_text(
        "[sabof_vot.trackers]\nlarge-step = user_trackers:LARGE_STEP\n"
        "random-walk = user_trackers:RandomWalk\n"
        "broken = missing_module:Tracker\nivt = user_trackers:StepTracker\n"
    )
    monkeypatch.syspath_prepend(directory.parent)


@pytest.fixture
def skip_plots(monkeypatch):
    """Disable the plots, which take most of the time of a small `compare` command."""
    monkeypatch.setattr("sabof_vot.leaderboard.report.writer.write_plots", lambda *_: [])
