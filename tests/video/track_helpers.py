"""The command line and the CSV output of `sabof-vot track`."""

import csv
import io
import sys

import numpy as np
import pytest
from video_samples import SCENE

COMMAND = [sys.executable, "-c", "import sys; from sabof_vot.cli.main import main; sys.exit(main())", "track"]
BOX = ",".join(map(str, SCENE.boxes[0]))
SCRIPTED_TRACKER = ("--tracker", "scripted_tracker:ScriptedTracker")
IVT_OPTIONS = ("--box", BOX, "--tracker", "ivt")

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, limits and pipes")


def parse_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def parse_boxes(rows):
    return np.array([[float(row[column]) for column in "xywh"] for row in rows])


def format_box(box):
    return ",".join(map(str, box))
