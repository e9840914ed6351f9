import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps
from video_samples import truncate_file

from sabof_vot.clips.frames import count_pages, read_frame, read_pages
from sabof_vot.clips.layouts import find_clips
from sabof_vot.core.frame import Frame, unwrap_pixels

RGB_PAGES = np.random.default_rng(0).integers(0, 256, (5, 24, 32, 3), np.uint8)
RGB = RGB_PAGES[0]
RGB_12_BIT = np.random.default_rng(1).integers(0, 4096, (24, 32, 3), np.uint16)


def read_pixels(path):
    return np.asarray(unwrap_pixels(read_frame(path)))


def write_pillow_pages(path, pages, **options):
    first_image, *other_images = map(Image.fromarray, pages)
    first_image.save(path, save_all=True, append_images=other_images, **options)


def create_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def orient_pixels(pixels, orientation):
    """Apply an EXIF orientation to each channel with Pillow."""
    channels = [Image.fromarray(channel.astype(np.int32)) for channel in np.moveaxis(pixels, -1, 0)]
    for channel in channels:
        channel.getexif()[ExifTags.Base.Orientation] = orientation
    return np.dstack([ImageOps.exif_transpose(channel) for channel in channels])


@pytest.mark.parametrize("kept_fraction", [0.0, 0.6])
@pytest.mark.parametrize(
    ("name", "pixels"),
    [("7.jpg", RGB), ("7.png", RGB), ("7.tif", RGB), ("7.png", RGB_12_BIT), ("7.tif", RGB_12_BIT)],
)
def test_read_frame_rejects_a_truncated_file_by_name(tmp_path, name, pixels, kept_fraction):
    cv2.imwrite(str(tmp_path / name), pixels)
    truncate_file(tmp_path / name, kept_fraction)
    with pytest.raises(ValueError, match=f"cannot read the frame .*{name}"):
        read_frame(tmp_path / name)


@pytest.mark.parametrize("name", ["1.png", "1.tif", "1.webp"])
def test_read_frame_applies_the_exif_orientation(tmp_path, name):
    Image.fromarray(RGB).save(tmp_path / name, exif=create_exif(6), lossless=True)
    np.testing.assert_array_equal(read_frame(tmp_path / name), np.rot90(RGB, -1))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_read_frame_applies_the_orientation_of_a_16_bit_tiff(tmp_path, orientation):
    tifffile.imwrite(tmp_path / "1.tif", RGB_12_BIT, extratags=[(274, "H", 1, orientation, True)])
    np.testing.assert_array_equal(read_pixels(tmp_path / "1.tif"), orient_pixels(RGB_12_BIT, orientation))


@pytest.mark.parametrize("name", ["1.png", "1.tif", "1.ppm"])
@pytest.mark.parametrize("pixels", [RGB_12_BIT, RGB_12_BIT[..., 0]], ids=["color", "gray"])
def test_read_frame_keeps_16_bit_samples_regardless_of_the_file_suffix(tmp_path, name, pixels):
    name = name if pixels.ndim == 3 else name.replace("ppm", "pgm")
    cv2.imwrite(str(tmp_path / name), pixels[..., ::-1] if pixels.ndim == 3 else pixels)  # LZW for a TIFF
    path = (tmp_path / name).rename(tmp_path / "linked.jpg")
    np.testing.assert_array_equal(read_pixels(path), pixels)
    np.testing.assert_array_equal(Frame(read_frame(path)).to_rgb(), Frame(pixels).to_rgb())
    assert read_frame(path).size == (32, 24)


@pytest.mark.parametrize("dtype", ["int8", "int16", ">u2", "uint32", "float16", "float32", "float64"])
@pytest.mark.parametrize("layout", ["gray", "interleaved", "planar"])
def test_read_frame_keeps_every_tiff_sample_format(tmp_path, dtype, layout):
    pixels = (RGB.astype(int) - 128).astype(dtype)
    pixels = pixels[..., 0] if layout == "gray" else pixels
    stored_pixels = np.moveaxis(pixels, -1, 0) if layout == "planar" else pixels
    options = {"planar": {"planarconfig": "separate"}}.get(layout, {})
    photometric = "minisblack" if layout == "gray" else "rgb"
    tifffile.imwrite(
        tmp_path / "1.tif", stored_pixels, photometric=photometric, compression="zlib", **options
    )
    np.testing.assert_array_equal(read_pixels(tmp_path / "1.tif"), pixels)


@pytest.fixture(
    params=["a.tif", "lzw.tif", "a.png", "a.webp", "a.gif", "gray16.tif", "rgb48.tif", "float.tif"]
)
def multipage_file(request, tmp_path):
    """A file of five pages, and their pixels."""
    path, pages = tmp_path / request.param, RGB_PAGES
    if path.stem == "rgb48":
        pages = pages.astype(np.uint16) * 4
        cv2.imwritemulti(str(path), list(pages[..., ::-1]))
    elif path.stem in ("gray16", "float"):
        pages = pages[..., 0].astype(np.uint16) + 7000 if path.stem == "gray16" else pages[..., 0] / 255
        tifffile.imwrite(path, pages)
    elif path.suffix == ".gif":
        write_pillow_pages(path, pages[..., 0])
        pages = pages[..., :1].repeat(3, axis=-1)
    else:
        write_pillow_pages(path, pages, lossless=True, compression="tiff_lzw" if path.stem == "lzw" else None)
    return path, pages


def convert_to_array(image):
    pixels = unwrap_pixels(image)
    return np.asarray(image.convert("RGB")) if pixels is image else pixels


def test_read_pages_yields_every_page_from_the_start_index(multipage_file):
    path, pages = multipage_file
    assert count_pages(path) == 5
    np.testing.assert_array_equal([convert_to_array(page) for page in list(read_pages(path, 2))], pages[2:])


def test_find_clips_extracts_each_page_losslessly_outside_the_dataset(multipage_file):
    path, pages = multipage_file
    path.with_name("groundtruth.txt").write_text("1,2,3,4\n" * 5)
    (clip,) = find_clips(path.parent)
    np.testing.assert_array_equal([convert_to_array(read_frame(frame)) for frame in clip.frames], pages)
    assert {file.name for file in path.parent.iterdir()} == {path.name, "groundtruth.txt"}


def test_read_frame_rejects_a_multipage_file(multipage_file):
    with pytest.raises(ValueError, match="several pages"):
        read_frame(multipage_file[0])


@pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Truncated File")
def test_read_pages_raises_for_a_truncated_multipage_file(multipage_file):
    truncate_file(multipage_file[0], 0.7)
    with pytest.raises(ValueError, match="cannot read the frame"):
        list(read_pages(multipage_file[0]))


def test_read_frame_ignores_the_thumbnail_of_a_tiff(tmp_path):
    with tifffile.TiffWriter(tmp_path / "1.tif") as writer:
        writer.write(RGB)
        writer.write(RGB[::4, ::4], subfiletype=1)
    np.testing.assert_array_equal(read_frame(tmp_path / "1.tif"), RGB)


def test_read_frame_ignores_the_second_image_of_a_phone_jpeg(tmp_path):
    write_pillow_pages(tmp_path / "1.jpg", RGB_PAGES[:2], format="MPO")
    assert read_frame(tmp_path / "1.jpg").size == (32, 24)


def test_read_pages_skips_the_default_image_of_an_apng(tmp_path):
    write_pillow_pages(tmp_path / "1.png", RGB_PAGES, default_image=True)
    np.testing.assert_array_equal(list(read_pages(tmp_path / "1.png")), RGB_PAGES[1:])


@pytest.mark.parametrize(
    ("axes", "options", "expected_message"),
    [("TCYX", {}, "interleave the axes TCYX"), ("TYX", {"truncate": True}, "a stack in one page")],
)
def test_read_pages_rejects_an_imagej_file_whose_pages_are_not_frames(
    tmp_path, axes, options, expected_message
):
    pixels = np.zeros((5, 2, 8, 8)[-len(axes) :], np.uint16)
    tifffile.imwrite(tmp_path / "1.tif", pixels, imagej=True, metadata={"axes": axes}, **options)
    with pytest.raises(ValueError, match=expected_message):
        list(read_pages(tmp_path / "1.tif"))
