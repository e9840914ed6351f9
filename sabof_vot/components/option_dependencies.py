"""The option dependencies of the components that SABoF and AIF both use."""

from sabof_vot.components.color_prior import ColorPriorConfig
from sabof_vot.components.ring_search import RingSearchConfig


def list_component_dependencies(
    margin: float, color: ColorPriorConfig, redetection: RingSearchConfig, *, borders: bool
) -> list[tuple[bool, str, str]]:
    """Return entries for `list_option_dependencies`. Each argument is the config field of its name."""
    return [
        (
            margin > 0,
            "margin above 0",
            "negatives ranking.aggressiveness ranking.offset_decay ranking.sweep_count",
        ),
        (
            color.weight > 0,
            "color.weight above 0",
            "color.bins color.learning_rate color.inset color.threshold borders edges",
        ),
        (borders, "borders=true", "edges"),
        (
            redetection.weak_below > 0,
            "redetection.weak_below above 0",
            " ".join(f"redetection.{name}" for name in vars(redetection) if name != "weak_below"),
        ),
    ]
