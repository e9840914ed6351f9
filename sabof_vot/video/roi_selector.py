"""Selection of the initial boxes with the mouse.

The window runs in a child process, because OpenCV's Qt backend aborts a process that cannot open a display.
"""

import json
import os
import subprocess
import sys
from typing import Any

import cv2
import numpy as np

from sabof_vot.core.geometry import Array, Box

_WINDOW_TITLE = "sabof-vot: drag a box around each object, then press Enter (Backspace undoes, Esc cancels)"
_MAX_WINDOW_SIZE = (1280, 720)
_MIN_BOX_SIDE = 3  # window pixels; a smaller drag is a click
_CONFIRM_KEYS, _UNDO_KEYS, _CANCEL_KEY = (10, 13, 32), (8, 127), 27  # Enter or space; Backspace; Esc
_BOX_OPTION_HINT = "pass the object's box as --box x,y,w,h, in pixels from the top left corner"


def select_boxes(rgb: Array) -> list[Box]:
    """Show an RGB uint8 image, and return the boxes that the user draws, in the image's pixels.

    Raises:
        ValueError: No window can be opened, or the user cancels.
    """
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise ValueError(f"there is no display to draw a box on; {_BOX_OPTION_HINT}")
    scale = min(1.0, _MAX_WINDOW_SIZE[0] / rgb.shape[1], _MAX_WINDOW_SIZE[1] / rgb.shape[0])
    bgr = cv2.resize(rgb[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    process = subprocess.run(
        [sys.executable, "-m", __name__], input=cv2.imencode(".bmp", bgr)[1].tobytes(), capture_output=True
    )
    if process.returncode:
        raise ValueError(f"OpenCV could not open a window to draw a box in; {_BOX_OPTION_HINT}")
    window_boxes = json.loads(process.stdout.splitlines()[-1])
    if not window_boxes:
        raise ValueError(f"no box was drawn; drag one and press Enter, or {_BOX_OPTION_HINT}")
    return [Box(*(round(value / scale) for value in box)) for box in window_boxes]


class _RoiSelector:
    """The window's state. During a drag, the last box is the one being drawn."""

    def __init__(self) -> None:
        self._boxes: list[tuple[int, int, int, int]] = []
        self._drag_origin: tuple[int, int] | None = None

    def run_event_loop(self, bgr: Array) -> list[tuple[int, int, int, int]]:
        """Return the confirmed boxes, or [] if the user cancels."""
        cv2.namedWindow(_WINDOW_TITLE, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
        cv2.setMouseCallback(_WINDOW_TITLE, self._handle_mouse_event)
        while True:
            canvas = bgr.copy()
            for box in self._boxes:
                cv2.rectangle(canvas, box, (80, 230, 0), 2)
            cv2.imshow(_WINDOW_TITLE, canvas)
            key = cv2.waitKey(20)
            if key == _CANCEL_KEY or not _is_window_open():
                return []
            if self._boxes and not self._drag_origin:
                if key in _CONFIRM_KEYS:
                    return self._boxes
                if key in _UNDO_KEYS:
                    self._boxes.pop()

    def _handle_mouse_event(self, event: int, x: int, y: int, *_: Any) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            self._drag_origin = (x, y)
            self._boxes.append((x, y, 0, 0))
        elif self._drag_origin:
            origin_x, origin_y = self._drag_origin
            self._boxes[-1] = (min(origin_x, x), min(origin_y, y), abs(x - origin_x), abs(y - origin_y))
            if event == cv2.EVENT_LBUTTONUP:
                self._drag_origin = None
                if min(self._boxes[-1][2:]) < _MIN_BOX_SIDE:
                    self._boxes.pop()


def _is_window_open() -> bool:
    try:
        return cv2.getWindowProperty(_WINDOW_TITLE, cv2.WND_PROP_VISIBLE) != 0
    except cv2.error:  # Qt shuts down when its last window closes
        return False


if __name__ == "__main__":
    image: Any = cv2.imdecode(np.frombuffer(sys.stdin.buffer.read(), np.uint8), cv2.IMREAD_COLOR)
    print(json.dumps(_RoiSelector().run_event_loop(image)))
