"""The file names that dataset layouts read, to which no output may be written."""

import re
from pathlib import Path

from sabof_vot.clips.clip_directory import ABSENCE_LABELS, read_sequence_properties

_RESERVED_NAMES = {"list.txt", "sequence", "init_omit.txt", "meta_info.ini", "practical.txt", *ABSENCE_LABELS}
_RESERVED_PATH = re.compile(
    r"/(groundtruth[^/]*|[^/]*_gt\.(txt|csv)|[^/]*\.(label|tag|value)"
    r"|anno/uav(123|123_10fps|20l)/[^/]*\.txt|att/[^/]*\.txt"
    r"|(?P<tcolor_clip>[^/]+)/(?P=tcolor_clip)_frames\.txt"
    r"|(?P<nfs_clip>[^/]+)/(30|240)/(?P=nfs_clip)\.txt)$"
)


def is_reserved_path(path: Path) -> bool:
    """Return whether a layout would read `path`, or the target of that link, as an annotation file."""
    return any(
        candidate.name.lower() in _RESERVED_NAMES
        or _RESERVED_PATH.search(candidate.as_posix().lower())
        or (candidate.parent.name == "anno" and (candidate.parents[1] / "frames" / candidate.stem).is_dir())
        or read_sequence_properties(candidate.parent).get("groundtruth") == candidate.name
        for candidate in (path.absolute(), path.resolve())
    )
