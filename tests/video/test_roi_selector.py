import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image
from polling import wait_until
from track_helpers import COMMAND, parse_boxes, parse_rows
from video_samples import FRAMES, SCENE, compute_mean_difference, convert_to_thermal

from sabof_vot.core.geometry import Box
from sabof_vot.video import preparation


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_track_without_a_display_suggests_the_box_option(run_track, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    exit_status, rows, errors = run_track("in.mp4")
    assert (exit_status, rows) == (1, [])
    assert "--box x,y,w,h" in errors


def test_the_selector_receives_a_16_bit_frame_mapped_from_its_range(run_track, monkeypatch):
    displayed_images = []

    def record_image(rgb):
        displayed_images.append(rgb)
        return [Box(*SCENE.boxes[0])]

    monkeypatch.setattr(preparation, "select_boxes", record_image)
    tifffile.imwrite("frame.tif", convert_to_thermal(FRAMES[0]))
    run_track("frame.tif", "--tracker", "ivt")
    assert compute_mean_difference(displayed_images[0], FRAMES[0]) < 3


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_drawn_boxes_are_scaled_to_the_pixels_of_the_frame(tmp_path):
    Image.fromarray(FRAMES[0]).resize((2560, 1440)).save(tmp_path / "1.jpg")
    server_command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x900x24"]
    with subprocess.Popen(
        server_command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}

            def run_xdotool(script):
                return subprocess.check_output(["xdotool", *script.split()], env=environment, timeout=60)

            command = [*COMMAND, tmp_path, "--tracker", "ivt"]
            process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
            window_id = run_xdotool("search --sync --onlyvisible --name drag").split()[0].decode()
            move = f"mousemove --window {window_id}"
            # The window is visible before it has the image's size.
            assert wait_until(
                lambda: b"1280x720" in run_xdotool(f"getwindowgeometry {window_id}"), timeout=30
            )
            run_xdotool(f"sleep 1 windowfocus {window_id}")
            for start, end in [("100 50", "300 250"), ("9 9", "99 99"), ("700 500", "600 450")]:
                run_xdotool(
                    f"{move} {start} mousedown 1 sleep 0.2 {move} {end} sleep 0.2 mouseup 1 sleep 0.5"
                )
                if start == "9 9":
                    run_xdotool("key BackSpace sleep 0.5")
            run_xdotool("key Return")
            output = process.communicate(timeout=120)[0]
        finally:
            server.terminate()
    expected_boxes = [[200, 100, 400, 400], [1200, 900, 200, 100]]
    np.testing.assert_allclose(parse_boxes(parse_rows(output)), expected_boxes, atol=4)
