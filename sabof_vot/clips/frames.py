"""Decoding of image files, with the EXIF orientation applied and the bit depth preserved."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps

from sabof_vot.core.frame import wrap_pixels

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # classic and BigTIFF, in both byte orders
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP")  # not MPO: a phone's JPEG appends previews and gain maps
_SINGLE_PAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".bmp", ".pgm", ".ppm")
IMAGE_SUFFIXES = (*_SINGLE_PAGE_SUFFIXES, ".png", ".apng", ".tif", ".tiff", ".webp", ".gif")


def read_frame(path: Path) -> Image.Image:
    """Decode a single-page image file, and apply its EXIF orientation.

    Returns:
        A PIL image from which a tracker reads the file's full bit depth. See `wrap_pixels`.

    Raises:
        ValueError: The file is unreadable or truncated, or has several pages.
    """
    with closing(read_pages(path)) as pages:
        image = next(pages)
        if next(pages, None) is not None:
            raise ValueError(f"cannot read {path} as one frame: it has several pages")
    return image


def read_pages(path: Path, start_index: int = 0) -> Generator[Image.Image, None, None]:
    """Decode the pages of a TIFF or the frames of an animated image one by one, as `read_frame` does.

    Any other image has one page.

    Raises:
        ValueError: The next page is unreadable or truncated.
    """
    try:
        if _is_tiff(path):
            from sabof_vot.clips.tiff import read_tiff_pages  # deferred: only a TIFF needs tifffile

            yield from read_tiff_pages(path, start_index)
        else:
            yield from _read_pillow_pages(path, start_index)
    except Exception as error:  # on corrupt data, the decoders raise exceptions of many types
        raise ValueError(f"cannot read the frame {path}: {error}") from None


def decode_image(image: ImageFile.ImageFile) -> Image.Image:
    """Return the result of `Image.open` as `read_frame` would decode it. `image` keeps its orientation."""
    is_unloaded_file = bool(image.tile and image.filename) and not getattr(image, "is_animated", False)
    needs_other_decoder = is_unloaded_file and (image.format == "TIFF" or _is_16_bit_color(image))
    image.load()  # also closes the file
    if needs_other_decoder:
        return read_frame(Path(os.fsdecode(image.filename)))
    return ImageOps.exif_transpose(image) if image.getexif().get(ExifTags.Base.Orientation, 1) != 1 else image


def count_pages(path: Path) -> int:
    """Return the page count without decoding pixels. An unreadable file has 1, and fails in `read_pages`."""
    if path.suffix.lower() not in _SINGLE_PAGE_SUFFIXES:
        with suppress(Exception):
            if _is_tiff(path):
                from sabof_vot.clips.tiff import count_tiff_pages

                return count_tiff_pages(path)
            with Image.open(path) as image:
                return len(_get_page_indices(image))
    return 1


def _is_tiff(path: Path) -> bool:
    """Test the file signature, because a VOT workspace links frames of any format as `.jpg`."""
    with Path(path).open("rb") as file:
        return file.read(4) in _TIFF_SIGNATURES


def _read_pillow_pages(path: Path, start_index: int) -> Iterator[Image.Image]:
    """Decode any format but TIFF. Pillow is preferred because OpenCV fills a truncated JPEG with gray."""
    with Image.open(path) as image:
        page_indices = _get_page_indices(image)
        if _is_16_bit_color(image):
            if len(page_indices) > 1:
                raise ValueError("an animated PNG in 16-bit color is not supported; convert it to TIFF")
            image.verify()
            yield _decode_16_bit_color(path)
        elif page_indices == range(1):
            ImageOps.exif_transpose(image, in_place=True)  # also decodes
            yield image
        else:
            for index in page_indices[start_index:]:
                image.seek(index)
                yield ImageOps.exif_transpose(image)  # a copy, which the next seek does not overwrite


def _get_page_indices(image: Any) -> range:
    if image.format not in _ANIMATED_FORMATS:
        return range(1)
    # An APNG's default image is shown only by viewers that cannot play the animation.
    return range(1 if image.info.get("default_image") else 0, image.n_frames)


def _is_16_bit_color(image: Any) -> bool:
    """Return whether Pillow would reduce the samples of an unloaded PNG or PPM to 8 bits."""
    if image.format not in ("PNG", "PPM") or not image.mode.startswith("RGB"):
        return False
    decoder_name, _, _, arguments = image.tile[0]
    return ";16" in arguments if image.format == "PNG" else decoder_name != "raw" and arguments[-1] > 255


def _decode_16_bit_color(path: Path) -> Image.Image:
    # These flags apply the EXIF orientation, unlike IMREAD_UNCHANGED.
    bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if bgr is None:
        raise ValueError("the file is truncated or corrupt")
    return wrap_pixels(bgr[..., ::-1])
