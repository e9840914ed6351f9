"""Functions that the tests of the VOT adapter share."""

import json
from pathlib import Path

from vot.experiment import run_experiment
from vot.region.io import read_trajectory
from vot.workspace import Workspace

from sabof_vot.cli.main import main
from sabof_vot.cli.toolkit_process import run_vot
from sabof_vot.demo.scenes import Scene
from sabof_vot.vot.config import WorkspaceConfig

CHECKOUT = Path(__file__).parents[2]
TINY_SCENE = Scene(length=6, frame_size=(96, 72), target_size=(20, 22), speed_px=1)
ONE_PASS_STACK = """\
experiments:
  baseline:
    type: unsupervised
    analyses:
      - type: average_accuracy
        burnin: 1
"""


def run_workspace_command(*arguments):
    return main(["workspace", *map(str, arguments)])


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def replace_text(path, old_text, new_text):
    assert old_text in path.read_text()
    path.write_text(path.read_text().replace(old_text, new_text))


def load_workspace(directory):
    sequences_path = WorkspaceConfig(directory / "config.yaml").get_value("sequences", "sequences")
    assert (directory / sequences_path / "list.txt").is_file(), "the toolkit would download a dataset"
    return Workspace.load(str(directory))


def evaluate_in_process(directory, name, experiment_names=None, *, force=False):
    """Run the equivalent of `vot evaluate` in this process, to avoid its startup time."""
    workspace = load_workspace(directory)
    tracker = workspace.registry[name]
    for experiment_name in experiment_names or workspace.stack.experiments:
        run_experiment(workspace.stack[experiment_name], tracker, workspace.dataset, force)


def read_result(directory, pattern):
    (path,) = (directory / "results").glob(f"{pattern}.bin")
    return read_trajectory(str(path))


def run_analysis(directory):
    """Return the output of `vot analysis`, indexed by experiment, analysis, tracker and measure."""
    process = run_vot(directory, "analysis", "--name", "scores")
    path = directory / "analysis/scores.json"
    assert path.is_file(), process.stdout
    experiments = json.loads(path.read_text())["results"]
    path.unlink()
    return {name: experiment["results"] for name, experiment in experiments.items()}


def get_box(region):
    return region.x, region.y, region.width, region.height
