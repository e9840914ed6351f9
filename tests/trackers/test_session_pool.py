import pickle
from operator import itemgetter

import numpy as np
import pytest
from PIL import Image
from video_samples import FRAMES, SCENE, convert_to_thermal, write_video

import sabof_vot
from sabof_vot.clips.video_reader import VideoReader
from sabof_vot.core.frame import Frame, wrap_pixels
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.trackers.session import TrackingSession
from sabof_vot.trackers.session_pool import SessionPool
from sabof_vot.trackers.shared_frames import SharedFrameReader, SharedFrameWriter

NAMES = ("ivt", "fusion-fast", "fusion-mask", "fusion")


def create_session(name, frame):
    return TrackingSession(sabof_vot.create(name), frame, SCENE.boxes[0])


def test_a_worker_gives_identical_estimates_and_reports_errors(tmp_path):
    frames = list(VideoReader(write_video(tmp_path / "in.mp4", FRAMES[:12])).read_frames(lazy=True))
    with limit_to_one_thread(), SessionPool(2, load_frame=itemgetter(0)) as pool:
        expected_sessions = {name: create_session(name, frames[0]) for name in NAMES}
        for name in NAMES:
            pool.add_session(name, create_session(name, frames[0]))
        for index, frame in enumerate(frames[1:]):
            expected = [(name, session.update(frame)) for name, session in expected_sessions.items()]
            assert list(pool.update_sessions([frame]).items()) == expected
            (worker,) = pool._workers
            assert worker.is_ready(timeout=300)
            if index == 8:
                assert worker.keys == {"fusion-mask", "fusion"}
                for name in NAMES[:3]:
                    pool.remove_session(name)
                    del expected_sessions[name]
        with pytest.raises(ValueError, match="frame size changed"):
            pool.update_sessions([np.zeros((500, 500, 3), np.uint8)])
        worker._process.kill()
        with pytest.raises(ChildProcessError, match="exited with status"):
            pool.update_sessions(frames)


def test_pending_updates_keep_their_frames_while_sessions_are_added_and_removed():
    with limit_to_one_thread(), SessionPool(2) as pool:
        expected_sessions, expected = {}, []
        for index, frame in enumerate(FRAMES[:10]):
            pool.start_update(frame)
            expected.append({key: session.update(frame) for key, session in expected_sessions.items()})
            assert all(worker.is_ready(timeout=300) for worker in pool._workers)
            if index < 4:
                pool.add_session(index, create_session("fusion-fast", frame))
                expected_sessions[index] = create_session("fusion-fast", frame)
            if index == 7:
                key = max(pool._workers[0].keys)
                pool.remove_session(key)
                del expected_sessions[key]
        assert [pool.finish_update() for _ in expected] == expected


@pytest.mark.parametrize(
    ("process_count", "names"),
    [(2, ["ivt"]), (1, ["ivt"] * 2), (2, ["mil"] * 2), (2, ["user_trackers:RandomWalk"] * 2)],
)
def test_pool_starts_no_worker_for_one_object_one_process_or_an_external_tracker(process_count, names):
    with SessionPool(process_count) as pool:
        for index, name in enumerate(names):
            pool.add_session(index, create_session(name, FRAMES[0]))
        assert len(pool.update_sessions(FRAMES[1])) == len(names)
        assert pool._workers == []


def test_shared_frames_keep_their_pixels_outside_the_pickle_and_leave_no_file():
    writer, reader = SharedFrameWriter(), SharedFrameReader()
    image = Image.fromarray(FRAMES[1])
    for frame in (
        FRAMES[0][..., 0].copy(),
        image,
        image.convert("P"),
        wrap_pixels(convert_to_thermal(FRAMES[2])),
    ):
        packed_frame = writer.pack_frame(frame)
        assert len(pickle.dumps(packed_frame)) < 1000
        unpacked_frame = Frame(reader.unpack_frame(packed_frame))
        assert unpacked_frame.intensity_range == Frame(frame).intensity_range
        np.testing.assert_array_equal(unpacked_frame.to_rgb(), Frame(frame).to_rgb())
    del reader, unpacked_frame
    writer.close()
    assert not packed_frame.path.exists()
