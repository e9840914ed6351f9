"""The `vot` command as a subprocess."""

import os
import subprocess
import sys
from pathlib import Path

from sabof_vot.vot.launcher import get_python_path

# Every `vot` subcommand asks GitHub for a newer version. With an invalid proxy it opens no connection.
_OFFLINE_VARIABLES = {"https_proxy": "off://none", "no_proxy": "", "NO_PROXY": ""}


def run_vot(workspace: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Run `vot` in `workspace`, with stderr merged into stdout.

    The toolkit exits with 0 after most tracker failures, so the caller must check the result files.
    """
    paths = {"PWD": str(workspace), "PYTHONPATH": os.pathsep.join(get_python_path())}
    return subprocess.run(
        [sys.executable, "-m", "vot", *arguments],
        cwd=workspace,
        env=os.environ | _OFFLINE_VARIABLES | paths,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
