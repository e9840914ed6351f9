import shutil
import subprocess

import pytest
from objects import compare_core_counts

pytestmark = pytest.mark.skipif(not shutil.which("taskset"), reason="taskset is not installed")


def stream_lines(line_count, command_prefix):
    with subprocess.Popen([*command_prefix, "seq", str(line_count)], stdout=subprocess.PIPE) as process:
        yield from process.stdout


def test_compare_core_counts_resumes_both_processes_until_they_exit():
    line_count = 20_000  # more than a pipe holds, so both processes are alive when they are suspended
    row = compare_core_counts("seq", lambda prefix: stream_lines(line_count, prefix))
    assert float(row["Speed-up"]) > 0


def test_compare_core_counts_raises_if_one_run_has_more_results():
    with pytest.raises(ValueError, match="seq gives different results"):
        compare_core_counts("seq", lambda prefix: stream_lines(100 if prefix else 101, prefix))
