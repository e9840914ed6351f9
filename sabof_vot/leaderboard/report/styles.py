"""The color, dash pattern and marker of each tracker, which all plots and the page share."""

from typing import Any

_COLORS = (
    *("#d62728", "#0072b2", "#009e73", "#e69f00", "#9467bd", "#17becf", "#e377c2", "#8c564b"),
    *("#9a9a00", "#393b79", "#ff6f00", "#5fd000", "#b0006d", "#006d6f", "#7fa8ff", "#d4a5a5"),
)
# The counts are coprime, so 35 trackers differ in grayscale.
_DASH_PATTERNS = ((), (5, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.5, 2.5))
_MARKERS = "osD^vPX"
_MARKERS_PER_CURVE = 5
_MAX_LABEL_LENGTH = 40


def get_color(rank: int) -> str:
    """Return the color of the tracker at the 0-based `rank`. Gray is reserved for feature weights."""
    return _COLORS[rank % len(_COLORS)]


def get_line_style(rank: int) -> dict[str, Any]:
    """Return keyword arguments of matplotlib's `plot` for the tracker at `rank`."""
    return {
        "color": get_color(rank),
        "linestyle": (0, _DASH_PATTERNS[rank % len(_DASH_PATTERNS)]),
        "marker": _MARKERS[rank % len(_MARKERS)],
        "markersize": 4.5,
        "zorder": 3 - rank / 1000,
    }


def get_marker_slice(rank: int, point_count: int) -> slice:
    """Return the points of a curve that get a marker. They differ between neighboring ranks."""
    step = point_count // _MARKERS_PER_CURVE
    return slice(1 + rank % step, None, step)


def format_plot_label(label: str) -> str:
    """Return `label`, shortened and escaped for matplotlib."""
    label = label.encode(errors="replace").decode()
    if len(label) > _MAX_LABEL_LENGTH:
        label = f"{label[:12]}...{label[15 - _MAX_LABEL_LENGTH :]}"
    return label.replace("$", r"\$")  # an unescaped $ starts mathtext
