"""OTB's per-video rules: annotated ranges, start frames and the names of targets."""

import re
from pathlib import Path

# The first and last annotated frame number of videos that have more frames than annotations. Tiger1's range
# applies only to copies whose ground truth omits the first five rows.
ANNOTATED_RANGES = {
    "david": (300, 770),
    "diving": (1, 215),
    "football1": (1, 74),
    "freeman3": (1, 460),
    "freeman4": (1, 283),
    "tiger1": (6, 354),
}

_TARGET_NAME = re.compile(r"(?P<video>human4|jogging|skating2)[-_.]?(?P<target>[12])?", re.IGNORECASE)
_GROUND_TRUTH_GLOB = "[Gg]round[Tt]ruth_[Rr]ect*"


def has_otb_layout(directory: Path) -> bool:
    """Return whether a clip's directory has a `groundtruth_rect` file."""
    return any(directory.glob(_GROUND_TRUTH_GLOB))


def load_video_names() -> dict[int | str, list[str]]:
    """Return got10k's list of the videos of each version of the benchmark."""
    from got10k.datasets import OTB  # deferred: few commands need it

    return OTB._OTB__version_dict


def count_skipped_frames(directory: Path, frame_count: int) -> int:
    """Return the number of annotated frames before the one on which the OTB toolkit initializes a tracker."""
    is_tiger1 = directory.name.casefold() == "tiger1" and frame_count == 354
    return 5 if is_tiger1 and has_otb_layout(directory) else 0  # TColor-128 scores all of its Tiger1


def parse_target_name(name: str) -> tuple[str, str | None]:
    """Split a name such as "Jogging-1" into the video's name and the target's number.

    The number is None if the name has none. "Human4" is target 2, because target 1 is not annotated.
    """
    match = _TARGET_NAME.fullmatch(name)
    if match is None:
        return name, None
    return match["video"], match["target"] or ("2" if match["video"].casefold() == "human4" else None)


def list_target_names(name: str) -> list[str]:
    """Return every toolkit's spelling of the target called `name`, which is `[name]` for most videos."""
    video_name, target_number = parse_target_name(name)
    if target_number is None:
        return [name]
    names = [f"{video_name}{separator}{target_number}" for separator in (".", "-", "_")]
    if video_name.casefold() == "jogging":
        names.append(video_name + target_number)  # vot-toolkit
    if parse_target_name(video_name)[1] == target_number:
        names.append(video_name)  # got10k and vot-toolkit
    return names
