"""The README's table and images."""

from collections.abc import Iterator

import cv2
import numpy as np
from benchmark_settings import Settings
from markdown_tables import Row, Table
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from PIL import Image

import sabof_vot
from sabof_vot.demo.scenes import Scene
from sabof_vot.video.overlay import OBJECT_COLORS

_SPEED_HEADING = "Speed against CSRT"
_STRIP_SCENE = Scene(zoom=1.3, rotation_degrees=20, dimming=0.3, occluder=True)
_STRIP_INDICES = (0, 18, 34, 59)
_STRIP_TRACKERS = ("fusion", "sabof", "aif")


def build_headline(settings: Settings) -> Iterator[Table]:
    """The README's table and speed.png, from the published tables `accuracy` and `speed`."""
    speeds = {row["Tracker"]: row[_SPEED_HEADING] for row in settings.documentation.read_rows("speed")}
    rows = [
        row | {_SPEED_HEADING: speeds[row["Tracker"]]}
        for row in settings.documentation.read_rows("accuracy")
        if row.get("`val`") and row["Tracker"] in speeds
    ]
    rows.sort(key=lambda row: -float(row["`val`"]))
    _draw_speed_plot(rows).savefig(settings.documentation.image_directory / "speed.png", dpi=120)
    yield Table("headline", rows)


def draw_strip(settings: Settings) -> Iterator[Table]:
    """strip.jpg: the boxes of fusion, SABoF and AIF on a generated clip."""
    first_frame, *frames = _STRIP_SCENE.frames()
    panels = {index: _STRIP_SCENE.frame(index) for index in _STRIP_INDICES}
    cv2.rectangle(panels[0], (0, 0), (70, 20 * len(_STRIP_TRACKERS) + 6), (0, 0, 0), cv2.FILLED)
    for rank, (name, color) in enumerate(zip(_STRIP_TRACKERS, OBJECT_COLORS, strict=False)):
        tracker = sabof_vot.create(name)
        tracker.init(first_frame, _STRIP_SCENE.boxes[0])
        estimates = [tracker.initial_estimate, *map(tracker.update, frames)]
        for index, panel in panels.items():
            cv2.rectangle(panel, [round(value) for value in estimates[index].box], color, 2)
        cv2.putText(
            panels[0], name, (5, 20 * rank + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.55, color, 1, cv2.LINE_AA
        )
    strip = Image.fromarray(np.hstack(list(panels.values())))
    strip.save(settings.documentation.image_directory / "strip.jpg", quality=88)
    yield from ()


def _draw_speed_plot(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(5.2, 3.6), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel=_SPEED_HEADING, ylabel="Success AUC on val", axisbelow=True
    )
    for row in rows:
        point = float(row[_SPEED_HEADING]), float(row["`val`"])
        (marker,) = axes.plot(*point, "o", markersize=7)
        label, color = row["Tracker"].strip("`"), marker.get_color()
        axes.annotate(label, point, (7, 0), textcoords="offset points", va="center", color=color)
    axes.margins(0.2, 0.12)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
