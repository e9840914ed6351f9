import numpy as np
import pytest
from tracker_runs import run_entry

from sabof_vot.demo.scenes import Scene

FRAME = Scene().frame(0)
BOX = Scene().boxes[0]


@pytest.mark.parametrize("name", ["sabof", "aif"])
def test_ring_search_finds_target_after_jump_beyond_search_region(name):
    frames = [FRAME] * 6 + [np.roll(FRAME, 95, axis=1)]
    assert run_entry(name, frames, BOX).estimates[-1].box.x == pytest.approx(BOX[0] + 95, abs=5)
    assert (
        abs(run_entry(f"{name}:redetection.weak_below=0", frames, BOX).estimates[-1].box.x - BOX[0] - 95) > 20
    )
