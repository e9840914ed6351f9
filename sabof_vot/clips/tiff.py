"""TIFF files: page stacks, and the sample formats that Pillow rejects or reduces to 8 bits."""

import logging
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from PIL import Image, ImageOps

from sabof_vot.core.frame import MAX_FRAME_SIDE, wrap_pixels
from sabof_vot.core.geometry import Array

_PILLOW_GRAY_DTYPES = ("uint16", "int16", "int32", "float32")

# tifffile only logs a truncated page list, which `read_tiff_pages` raises as an error.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def count_tiff_pages(path: Path) -> int:
    """Return the number of full-resolution pages, plus one unreadable page if the file is truncated."""
    with tifffile.TiffFile(path) as tiff:
        return len(_list_pages(tiff)) + _is_truncated(tiff)


def read_tiff_pages(path: Path, start_index: int) -> Iterator[Image.Image]:
    """Decode the full-resolution pages from `start_index` on, with the orientation tag applied.

    Raises:
        ValueError: The file is truncated, or its pages are not one sequence of frames.
    """
    with ExitStack() as stack:
        tiff = stack.enter_context(tifffile.TiffFile(path))
        pages, pillow_image = _list_pages(tiff), None
        for page in pages[start_index:]:
            if max(page.imagewidth, page.imagelength) > MAX_FRAME_SIDE:
                raise ValueError(f"page {page.index} exceeds the limit of {MAX_FRAME_SIDE} px per side")
            if _needs_pillow(page):
                pillow_image = pillow_image or stack.enter_context(Image.open(path))
                pillow_image.seek(page.index)
                yield ImageOps.exif_transpose(pillow_image)  # a copy, which the next seek does not overwrite
            else:
                yield wrap_pixels(_decode_samples(path, page))
        if _is_truncated(tiff):
            raise ValueError(f"the file is truncated after {len(pages)} pages")


def _list_pages(tiff: Any) -> list[Any]:
    """Return the pages without thumbnails, pyramid levels and transparency masks."""
    pages = [page for page in tiff.pages if not (page.is_reduced or page.is_mask)]
    if not pages:
        raise ValueError("the file has no full-resolution page")
    if len(pages) > 1 or tiff.is_imagej:
        series = tiff.series[0]
        page_axis_sizes = [
            size for axis, size in zip(series.axes, series.shape, strict=True) if axis not in "YXS"
        ]
        if sum(size > 1 for size in page_axis_sizes) > 1:
            raise ValueError(f"its pages interleave the axes {series.axes}; export one channel and slice")
        if series.is_truncated:  # ImageJ's format for stacks over 4 GB
            raise ValueError("it stores a stack in one page; save it as BigTIFF or as an image sequence")
    return pages


def _is_truncated(tiff: Any) -> bool:
    """Return whether the last readable page links to another page."""
    if tiff.pages.next_page_offset is None:
        return True
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return tiff.filehandle.read(tiff.tiff.offsetsize) != struct.pack(tiff.tiff.offsetformat, 0)


def _needs_pillow(page: Any) -> bool:
    """Return whether `page` needs Pillow's 8-bit color conversions, or a codec that tifffile lacks."""
    if page.dtype.name in ("bool", "uint8"):
        return True
    return not _has_codec(page) and page.samplesperpixel == 1 and page.dtype.name in _PILLOW_GRAY_DTYPES


def _has_codec(page: Any) -> bool:
    """Return whether tifffile can decode `page` without the optional imagecodecs package."""
    is_compression_supported = page.compression in (1, 8, 32946)  # none, and both codes for Deflate
    return is_compression_supported and page.predictor < 3 and page.bitspersample % 8 == 0


def _decode_samples(path: Path, page: Any) -> Array:
    """Return the oriented pixels, of shape (H, W) or (H, W, C)."""
    is_planar = page.axes.startswith("S")
    if _has_codec(page) or is_planar:  # OpenCV misreads planar pages; tifffile names the missing codec
        pixels = np.moveaxis(page.asarray(), 0, -1) if is_planar else page.asarray()
        orientation = page.tags.valueof("Orientation", 1)
        pixels = pixels.swapaxes(0, 1) if orientation > 4 else pixels
        row_step = -1 if orientation in (3, 4, 7, 8) else 1
        column_step = -1 if orientation in (2, 3, 6, 7) else 1
        return pixels[::row_step, ::column_step]
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    is_decoded, images = cv2.imdecodemulti(
        np.memmap(path, mode="r"), flags, range=(page.index, page.index + 1)
    )
    if not is_decoded:
        raise ValueError(f"page {page.index} is truncated or corrupt")
    return images[0][..., ::-1] if images[0].ndim == 3 else images[0]
