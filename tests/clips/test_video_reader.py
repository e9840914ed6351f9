import itertools
from fractions import Fraction

import av
import numpy as np
import pytest
from video_samples import (
    FRAMES,
    compute_mean_difference,
    convert_to_thermal,
    corrupt_packet,
    truncate_file,
    write_16_bit_video,
    write_video,
)

from sabof_vot.clips.video_image import VideoImage
from sabof_vot.clips.video_reader import VideoReader

FORMATS = [
    ("a.mp4", "libx264"),
    ("a.mkv", "libx264"),
    ("a.webm", "libvpx"),
    ("a.avi", "mjpeg"),
    ("a.avi", "mpeg4"),
    ("a.mpg", "mpeg1video"),
]


def read_all_frames(path, start_index=0, **options):
    return list(VideoReader(path).read_frames(start_index, **options))


def read_until_error(path):
    frames = []
    with pytest.raises(ValueError, match="cannot read frame") as error:
        frames.extend(VideoReader(path).read_frames())
    assert f"frame {len(frames)} of {path}" in str(error.value)
    return frames


def create_codec_configurator(**options):
    """Return a `configure_stream` function that sets attributes of the codec context."""

    def configure_stream(stream):
        for name, value in options.items():
            setattr(stream.codec_context, name, value)

    return configure_stream


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_read_frames_yields_each_frame_from_the_start_index_in_order(tmp_path, name, codec):
    path = write_video(tmp_path / name, FRAMES, codec)
    assert VideoReader(path).frame_rate == 25
    nearest_indices = [
        np.argmin([compute_mean_difference(frame, source) for source in FRAMES])
        for frame in read_all_frames(path, 20)
    ]
    assert nearest_indices == list(range(20, 30))


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_read_frames_raises_after_the_complete_frames_of_a_truncated_file(tmp_path, name, codec):
    path = write_video(tmp_path / name, FRAMES, codec, **({"movflags": "faststart"} if "mp4" in name else {}))
    expected_frames = read_all_frames(path)
    truncate_file(path, 0.6)
    frames = read_until_error(path)
    assert 5 < len(frames) < 30
    np.testing.assert_array_equal(frames, expected_frames[: len(frames)])


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mjpeg"), ("a.avi", "mpeg4")])
def test_read_frames_raises_at_a_corrupt_frame_unless_it_precedes_the_start(tmp_path, name, codec):
    configure_stream = create_codec_configurator(gop_size=10, max_b_frames=0)
    path = write_video(tmp_path / name, FRAMES, codec, configure_stream=configure_stream)
    expected_frames = read_all_frames(path)
    corrupt_packet(path, 14)
    np.testing.assert_array_equal(read_until_error(path), expected_frames[:14])
    np.testing.assert_array_equal(read_all_frames(path, 20), expected_frames[20:])


def test_read_frames_does_not_skip_a_corrupt_first_frame(tmp_path):
    path = write_video(tmp_path / "a.avi", FRAMES, "mjpeg")
    corrupt_packet(path, 0)
    assert read_until_error(path) == []


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_read_frames_starts_a_mid_stream_recording_at_its_first_keyframe(tmp_path, codec):
    configure_stream = create_codec_configurator(
        options={f"{codec[3:]}-params": "keyint=10:min-keyint=10:scenecut=0"}
    )
    path = write_video(tmp_path / "a.ts", FRAMES, codec, configure_stream=configure_stream)
    expected_frames = read_all_frames(path)[10:]
    with av.open(str(path)) as container:
        offset = [packet.pos for packet in container.demux(video=0)][3]
    path.write_bytes(path.read_bytes()[offset:])
    np.testing.assert_array_equal(read_all_frames(path), expected_frames)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_read_frames_accepts_audio_that_is_longer_than_the_video(tmp_path, name):
    def add_audio(video_stream):
        stream = video_stream.container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 32000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        video_stream.container.mux([*stream.encode(silence), *stream.encode(None)])

    assert len(read_all_frames(write_video(tmp_path / name, configure_stream=add_audio))) == 30


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_read_frames_applies_the_display_matrix(tmp_path, quarter_turns, is_mirrored):
    def set_rotation(stream):  # counterclockwise, then mirrored
        stream.set_display_rotation(90 * quarter_turns, hflip=is_mirrored)

    frame = read_all_frames(write_video(tmp_path / "a.mov", FRAMES[:2], configure_stream=set_rotation))[0]
    expected = np.rot90(FRAMES[0], quarter_turns)
    assert compute_mean_difference(frame, expected[:, ::-1] if is_mirrored else expected) < 6


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mpg", "mpeg1video")])
def test_read_frames_keeps_odd_dimensions(tmp_path, name, codec):
    frames = [frame[:119, :157].copy() for frame in FRAMES[:3]]
    assert compute_mean_difference(read_all_frames(write_video(tmp_path / name, frames, codec)), frames) < 6


def test_read_frames_applies_the_pixel_aspect_ratio(tmp_path):
    configure_stream = create_codec_configurator(sample_aspect_ratio=Fraction(3, 2))
    path = write_video(tmp_path / "a.mp4", FRAMES[:2], configure_stream=configure_stream)
    assert read_all_frames(path)[0].shape == (120, 240, 3)


@pytest.mark.parametrize("channels", [0, slice(None)], ids=["gray", "rgb"])
def test_read_frames_keeps_16_bit_samples(tmp_path, channels):
    frames = [convert_to_thermal(frame[..., channels]) for frame in FRAMES[:2]]
    np.testing.assert_array_equal(
        read_all_frames(write_16_bit_video(tmp_path / "a.mkv", frames), lazy=True), frames
    )


@pytest.mark.parametrize(
    ("name", "text"), [("a.mp4", ""), ("a.mp4", "no video"), ("a.txt", "1,2,3,4\n" * 999)]
)
def test_video_reader_rejects_a_text_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=rf"{name} (as a|contains no) video"):
        VideoReader(tmp_path / name)


def test_video_reader_rejects_an_oversized_frame_before_decoding(tmp_path):
    (tmp_path / "wide.y4m").write_bytes(b"YUV4MPEG2 W20000 H2 F25:1 Cmono\nFRAME\n" + bytes(40000))
    with pytest.raises(ValueError, match="20000x2 exceeds the limit"):
        VideoReader(tmp_path / "wide.y4m")


@pytest.mark.parametrize(("colorspace", "color_range"), [(2, 0), (1, 1), (1, 2), (5, 2)])
def test_video_image_regions_equal_those_of_the_converted_frame(tmp_path, colorspace, color_range):
    configure_stream = create_codec_configurator(colorspace=colorspace, color_range=color_range)
    frames = [rgb[:118, :150].copy() for rgb in FRAMES[:3]]
    path = write_video(tmp_path / "a.mp4", frames, configure_stream=configure_stream)
    all_bounds = [(0, 0, 150, 118), (33, 65, 34, 66), (1, 3, 31, 30), (65, 33, 95, 63), (131, 97, 150, 118)]
    for rgb, image in zip(read_all_frames(path), read_all_frames(path, lazy=True), strict=True):
        assert isinstance(image, VideoImage)
        assert image.size == (150, 118)
        regions = [image.read_region(*bounds, 1) for bounds in all_bounds]
        for (left, top, right, bottom), region in zip(all_bounds, regions, strict=True):
            np.testing.assert_array_equal(region, rgb[top:bottom, left:right])
        for stride, top, bottom in itertools.product((2, 4, 8, 64), (0, 64), (65, 101, 118)):
            region = image.read_region(33, top, 149, bottom, stride)
            np.testing.assert_array_equal(region, rgb[top:bottom:stride, 33:149])


@pytest.mark.parametrize(
    "configure_stream",
    [
        lambda stream: stream.set_display_rotation(180),
        create_codec_configurator(sample_aspect_ratio=Fraction(4, 3)),
        create_codec_configurator(pix_fmt="yuv444p"),
    ],
    ids=["rotated", "stretched", "yuv444p"],
)
def test_lazy_read_frames_converts_frames_that_video_image_does_not_support(tmp_path, configure_stream):
    path = write_video(tmp_path / "a.mp4", FRAMES[:2], configure_stream=configure_stream)
    np.testing.assert_array_equal(read_all_frames(path, lazy=True), read_all_frames(path))


def test_read_frames_names_the_file_with_an_unsupported_color_space(tmp_path):
    path = write_video(
        tmp_path / "a.mp4", FRAMES[:2], configure_stream=create_codec_configurator(colorspace=8)
    )
    with pytest.raises(ValueError, match=r"cannot read frame 0 of .*a\.mp4"):
        read_all_frames(path, lazy=True)
