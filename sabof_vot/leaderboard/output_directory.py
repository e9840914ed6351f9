"""The checks of `--out` that `compare` and `tune` make before any tracking."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from sabof_vot.clips.clip import Clip


def prepare_output_directory(output_directory: Path, clips: Iterable[Clip]) -> Path:
    """Create `output_directory` and the trajectory cache in it, and return the cache's directory.

    Raises:
        ValueError: `output_directory` is not writable, or is a directory of one of `clips`.
    """
    for clip in clips:
        input_directories = (clip.directory.parent, clip.directory, clip.frames[0].parent)
        if output_directory.resolve() in map(Path.resolve, input_directories):
            raise ValueError(
                f"--out {output_directory} contains the clip {clip.name!r}; pass another directory"
            )
    cache_directory = output_directory / "trajectory-cache"
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        for directory in (output_directory, cache_directory):
            tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise ValueError(f"cannot write to --out {output_directory}: {error.strerror}") from None
    return cache_directory
