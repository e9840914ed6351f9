"""Frames of videos and multi-page images, extracted to the cache directory because clips hold file paths."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from sabof_vot.clips.frames import count_pages, read_pages
from sabof_vot.core.frame import unwrap_pixels
from sabof_vot.storage.atomic import create_staging_directory
from sabof_vot.storage.cache_directory import get_cache_directory
from sabof_vot.storage.fingerprint import compute_content_digest


def extract_pages(image_paths: list[Path]) -> list[Path]:
    """Return `image_paths` with each multi-page file replaced by lossless copies of its pages."""
    frame_paths = []
    for path in image_paths:
        frame_paths += extract_frames(path, partial(_write_pages, path)) if count_pages(path) > 1 else [path]
    return frame_paths


def extract_frames(source_path: Path, write_frames: Callable[[Path], None]) -> list[Path]:
    """Return the frame files of `source_path`, which are cached under a digest of its content.

    Args:
        source_path: A video or a multi-page image.
        write_frames: Called on a cache miss with an empty directory, to fill it with files whose names
            sort in frame order.
    """
    directory = get_cache_directory() / "frames" / compute_content_digest(source_path)
    if not directory.is_dir():
        directory.parent.mkdir(parents=True, exist_ok=True)
        with create_staging_directory(directory.parent) as staging_directory:
            write_frames(staging_directory)
            try:
                staging_directory.rename(directory)
            except OSError:
                if not directory.is_dir():  # otherwise a concurrent process has extracted the same file
                    raise
    return sorted(directory.glob("[0-9]*"))


def _write_pages(path: Path, directory: Path) -> None:
    import tifffile

    for number, page in enumerate(read_pages(path), 1):
        pixels = unwrap_pixels(page)
        if isinstance(pixels, Image.Image):
            image = page if page.mode == "L" else page.convert("RGB")
            image.save(directory / f"{number:08d}.png", compress_level=1)
        else:
            photometric = "rgb" if pixels.ndim == 3 and pixels.shape[2] > 2 else "minisblack"
            tifffile.imwrite(
                directory / f"{number:08d}.tif", pixels, photometric=photometric, planarconfig="contig"
            )
