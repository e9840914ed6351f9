"""The DAVIS layout, label images and mask ground truth."""

import numpy as np
import pytest
from mask_samples import FRAME_SIZE, render_frame, write_davis
from PIL import Image

from sabof_vot.clips.clip import Benchmark
from sabof_vot.clips.label_images import read_label_image, write_label_image
from sabof_vot.clips.layouts import find_clips
from sabof_vot.clips.mask_annotations import VotMasks


@pytest.fixture
def root(tmp_path):
    return write_davis(tmp_path / "DAVIS", {"one": 1, "two": 2}, length=3)


def test_find_clips_returns_each_object_with_its_masks_and_boxes(root):
    clips = find_clips(root)
    assert [clip.name for clip in clips] == ["one", "two.1", "two.2"]
    assert clips[2].benchmark is Benchmark.DAVIS
    assert np.array_equal(clips[2].read_mask(2).to_array(), render_frame(2, 2)[1] == 2)
    assert clips[2].boxes[2].tolist() == [96, 44, 41, 41]


def test_root_selects_the_validation_split_and_a_split_file_its_own_videos(root, caplog):
    (root / "ImageSets/2017/val.txt").write_text("one\n")
    (root / "ImageSets/2017/train.txt").write_text("two\nmissing\n")
    assert [clip.name for clip in find_clips(root)] == ["one"]
    assert [clip.name for clip in find_clips(root / "ImageSets/2017/train.txt")] == ["two.1", "two.2"]
    assert "missing (no frame directory)" in caplog.text


def test_split_of_2016_merges_the_objects(root):
    (root / "ImageSets/2017").rename(root / "ImageSets/2016")
    assert np.array_equal(find_clips(root, ["two"])[0].read_mask(1).to_array(), render_frame(1, 2)[1] > 0)


def test_split_with_frame_paths_names_their_videos(root):
    (root / "ImageSets/480p").mkdir()
    lines = (f"/JPEGImages/480p/one/0000{n}.jpg /Annotations/480p/one/0000{n}.png \n" for n in range(3))
    (root / "ImageSets/480p/val.txt").write_text("".join(lines))
    assert [clip.name for clip in find_clips(root / "ImageSets/480p/val.txt")] == ["one"]


def test_invalid_annotation_affects_only_its_video(root):
    (root / "Annotations/480p/two/00000.png").write_bytes(b"\x89PNG")
    assert len(find_clips(root, ["one"])) == 1
    with pytest.raises(ValueError, match=r"cannot read the mask .*two.00000\.png"):
        find_clips(root)


def test_read_mask_rejects_another_size_than_the_frames(root):
    write_label_image(root / "Annotations/480p/one/00001.png", np.ones((9, 8), np.uint8))
    with pytest.raises(ValueError, match="mask size 8x9 differs from frame size 160x120"):
        find_clips(root, ["one"])[0].read_mask(1)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "RGBA"])
def test_read_label_image_maps_white_to_object_1(tmp_path, mode):
    Image.fromarray(np.uint8([[0, 255]])).convert(mode).save(tmp_path / "mask.png")
    assert read_label_image(tmp_path / "mask.png").tolist() == [[0, 1]]


def test_label_image_has_the_davis_palette_and_void_is_background(tmp_path):
    write_label_image(tmp_path / "mask.png", np.uint8([[0, 1, 2, 255]]))
    assert read_label_image(tmp_path / "mask.png").tolist() == [[0, 1, 2, 0]]
    with Image.open(tmp_path / "mask.png") as image:
        assert np.array(image.convert("RGB"))[0, 1:3].tolist() == [[128, 0, 0], [0, 128, 0]]


def test_read_label_image_rejects_colors(tmp_path):
    Image.new("RGB", (4, 4), (128, 0, 0)).save(tmp_path / "mask.png")
    with pytest.raises(ValueError, match="RGB colors"):
        read_label_image(tmp_path / "mask.png")


def test_vot_masks_distinguish_absent_from_unknown():
    masks = VotMasks(["m2,3,2,2,1,3", "0,0,0,0", "1", "4,5,6,7", "0", "nan,nan,nan,nan"])
    areas = [mask and mask.pixels.sum() for mask in (masks.read_mask(n, FRAME_SIZE) for n in range(6))]
    assert areas == [3, 0, 0, 42, None, None]
