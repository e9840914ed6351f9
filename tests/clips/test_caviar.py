import numpy as np
import pytest
from clip_samples import find_clip_names
from video_samples import FRAMES, compute_mean_difference, write_video

from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
from sabof_vot.clips.vot_regions import read_region_lines
from sabof_vot.storage.cache_directory import get_cache_directory


def write_xml(path, frame_indices_by_id):
    frames = "".join(
        f'<frame number="{index}"><objectlist>'
        + "".join(
            f'<object id="{object_id}"><box h="20" w="11" xc="{50 + index}" yc="60"/></object>'
            for object_id, frame_indices in frame_indices_by_id.items()
            if index in frame_indices
        )
        + '</objectlist><grouplist><group id="9"><box h="9" w="9" xc="9" yc="9"/></group></grouplist></frame>'
        for index in range(40)
    )
    path.write_text(f'<?xml version="1.0"?><dataset name="Walk">{frames}</dataset>')


@pytest.fixture(autouse=True)
def frame_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return get_cache_directory() / "frames"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "data").mkdir()
    write_video(tmp_path / "data" / "Walk.mpg", codec="mpeg1video")
    write_xml(tmp_path / "data" / "wk1gt.xml", {0: range(30), 1: [20, 21, 23]})
    return tmp_path / "data"


def test_each_object_is_a_clip_from_its_first_frame_to_its_last(root):
    first_clip, second_clip = find_clips(root)
    assert (first_clip.name, len(first_clip.frames), second_clip.name) == ("Walk.0", 30, "Walk.1")
    expected_boxes = [[64.5, 50, 11, 20], [65.5, 50, 11, 20], [np.nan] * 4, [67.5, 50, 11, 20]]
    np.testing.assert_array_equal(second_clip.boxes, expected_boxes)
    assert read_region_lines(second_clip)[2] == "0,0,0,0"
    image = read_frame(second_clip.frames[0])
    assert np.argmin([compute_mean_difference(image, frame) for frame in FRAMES]) == 20


def test_a_video_is_decoded_into_the_cache_once_per_content(root, frame_cache):
    frame_path = find_clips(root)[0].frames[0]
    modification_time = frame_path.stat().st_mtime_ns
    assert find_clips(root / "wk1gt.xml")[0].frames[0].stat().st_mtime_ns == modification_time
    assert list(frame_cache.iterdir()) == [frame_path.parent]
    assert sorted(path.name for path in root.iterdir()) == ["Walk.mpg", "wk1gt.xml"]
    write_video(root / "Walk.mpg", [255 - frame for frame in FRAMES], "mpeg1video")
    assert compute_mean_difference(read_frame(find_clips(root)[0].frames[0]), 255 - FRAMES[0]) < 8


def test_a_truncated_video_leaves_the_cache_empty(root, frame_cache):
    (root / "Walk.mpg").write_bytes((root / "Walk.mpg").read_bytes()[:20_001])
    with pytest.raises(ValueError, match="cannot read frame"):
        find_clips(root)
    assert list(frame_cache.iterdir()) == []


def test_annotations_without_a_video_are_left_out_with_a_warning(root, caplog):
    (root / "other.xml").write_text((root / "wk1gt.xml").read_text().replace("Walk", "Browse"))
    assert find_clip_names(root) == ["Walk.0", "Walk.1"]
    assert caplog.messages == ["left out Browse.0, Browse.1 (no video file)"]


def test_find_clips_rejects_annotations_past_the_last_frame(root):
    write_xml(root / "wk1gt.xml", {0: range(35)})
    with pytest.raises(ValueError, match="has 30 frames but is annotated from frame 0 to 34"):
        find_clips(root)


def test_find_clips_names_the_missing_video_of_the_only_annotations(root):
    (root / "Walk.mpg").unlink()
    with pytest.raises(ValueError, match=r"need their video, Walk\.mpg"):
        find_clips(root)


def test_find_clips_rejects_malformed_xml(root):
    (root / "wk1gt.xml").write_text("<dataset><frame")
    with pytest.raises(ValueError, match=r"cannot read .*wk1gt\.xml"):
        find_clips(root)


def test_find_clips_reads_a_real_caviar_video(shared_data):
    (clip,) = find_clips(shared_data / "native" / "caviar", ["OneLeaveShop1cor.0"])
    assert clip.boxes[0].tolist() == [85.5, 184, 57, 100]
    assert read_frame(clip.frames[0]).size == (384, 288)
    assert len(list(clip.frames[0].parent.iterdir())) == 295
