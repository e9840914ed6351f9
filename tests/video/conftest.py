from fractions import Fraction

import pytest
from track_helpers import parse_rows
from video_samples import write_video

from sabof_vot.cli.main import main


@pytest.fixture
def run_track(capsys, tmp_path, monkeypatch):
    """Run the command in-process next to `in.mp4`, and return its exit status, CSV rows and error text."""
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "in.mp4", rate=Fraction(30000, 1001))

    def run_command(*arguments):
        exit_status = main(["track", *map(str, arguments)])
        output = capsys.readouterr()
        return exit_status, parse_rows(output.out), output.err

    return run_command
