"""Validation and staging of the output paths."""

import re
import tempfile
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations
from pathlib import Path

from sabof_vot.clips.frames import IMAGE_SUFFIXES
from sabof_vot.clips.reserved_names import is_reserved_path
from sabof_vot.storage.ownership import OutputDirectory, stage_output_file
from sabof_vot.video.job import OutputOptions
from sabof_vot.video.writer import VIDEO_SUFFIXES

_TEXT_SUFFIX = re.compile(r"|\.(csv|txt|dat|log|out|tmp|\d+)", re.IGNORECASE)  # these imply no other format


def validate_output_paths(input_paths: list[Path], options: OutputOptions) -> None:
    """Check the outputs without changing any file.

    Raises:
        ValueError: An output is an input or another output, is not writable, has a name that a dataset layout
            reads, or has the suffix of another format.
    """
    paths = {"--out": options.box_path, "--video": options.video_path, "--mask-out": options.mask_directory}
    outputs = [(flag, path) for flag, path in paths.items() if path]
    for flag, path in outputs:
        if flag == "--mask-out":
            _check_mask_directory(path, input_paths)
        elif flag == "--out" and options.box_format == "yolo":
            _check_writable_directory(path)
        else:
            if path.exists() and any(_is_same_file(path, input_path) for input_path in input_paths):
                raise ValueError(f"the output {path} is the input; pass another path")
            _check_writable_file(path)
    for (flag, path), (other_flag, other_path) in combinations(outputs, 2):
        if _is_same_file(path, other_path):
            raise ValueError(f"{flag} and {other_flag} are both {other_path}")
    if options.video_path and options.video_path.suffix.lower() not in VIDEO_SUFFIXES:
        raise ValueError(f"--video must end in {', '.join(VIDEO_SUFFIXES)}; got {options.video_path}")
    if options.box_path and options.box_format != "yolo" and not _is_stream(options.box_path):
        _check_box_file_name(options.box_path, options.box_format)


def stage_file(path: Path) -> AbstractContextManager[Path]:
    """Return a context that yields the path to write to: a staged file, or the pipe or device itself."""
    return nullcontext(path) if _is_stream(path) else stage_output_file(path)


def stage_directory(path: Path, output_name: str) -> AbstractContextManager[Path]:
    """Return a context that yields a directory whose files replace the earlier output of that name in `path`.

    Each `output_name` has its own manifest, so no other output in `path` is deleted.
    """
    return OutputDirectory(path, path / f".sabof-vot-{output_name}.json").stage_files([path])


def _check_box_file_name(path: Path, box_format: str) -> None:
    if is_reserved_path(path):
        raise ValueError(f"--out {path} is a name that datasets use for annotations; pass another")
    if box_format == "cvat":
        if path.suffix.lower() != ".xml":
            raise ValueError(f"--format cvat writes XML; pass an --out that ends in .xml, not {path}")
    elif not _TEXT_SUFFIX.fullmatch(path.suffix):
        hint = ", or --format cvat" if path.suffix.lower() == ".xml" else ""
        raise ValueError(f"--out writes CSV, not {path.suffix}; pass a name that ends in .csv or .txt{hint}")


def _check_mask_directory(path: Path, input_paths: list[Path]) -> None:
    """Reject a directory with input images: a mask would replace one, or later be read as a frame."""
    _check_writable_directory(path)
    image_directories = {item.parent for item in input_paths if item.suffix.lower() in IMAGE_SUFFIXES}
    if any(_is_same_file(path, directory) for directory in image_directories):
        raise ValueError(f"--mask-out {path} contains an input image; pass another directory")


def _check_writable_directory(path: Path) -> None:
    existing_path = next(parent for parent in (path.absolute(), *path.absolute().parents) if parent.exists())
    if not existing_path.is_dir():
        raise ValueError(f"cannot write {path}: {existing_path} is not a directory")
    try:
        tempfile.TemporaryFile(dir=existing_path).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe, a device, or a descriptor such as /dev/stdout that may be a file."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or path.parent.resolve() in (Path("/dev"), Path("/dev/fd").resolve())


def _is_same_file(first_path: Path, second_path: Path) -> bool:
    if first_path.exists() and second_path.exists():
        return first_path.samefile(second_path)
    return first_path.resolve() == second_path.resolve()


def _check_writable_file(path: Path) -> None:
    try:
        if path.exists() and not path.is_fifo():  # closing a pipe would send end-of-file to its reader
            path.open("ab").close()
        if not _is_stream(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
