"""A subprocess that holds tracking sessions, and updates them on request.

Threads would not help, because a tracker's many small NumPy calls hold the GIL. `multiprocessing` would
import the caller's main script again.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import IO, Any, cast

from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.core.tracker import Estimate, Tracker
from sabof_vot.core.worker_command import build_worker_command
from sabof_vot.trackers.session import TrackingSession
from sabof_vot.trackers.shared_frames import PackedFrame, SharedFrameReader

FrameLoader = Callable[[Any], Any]
_Response = dict[Hashable, Estimate] | Exception


class SessionWorker:
    """The parent's side of the subprocess, which starts in the background and exits with the parent.

    Args:
        tracker: The subprocess runs the `warm_up` of its class and config.
        load_frame: If it is not None, the subprocess applies it to each unpacked frame.

    Attributes:
        keys: The keys of the sessions that the subprocess holds.
    """

    def __init__(self, tracker: Tracker[Any], load_frame: FrameLoader | None) -> None:
        self.keys: set[Hashable] = set()
        self._process = subprocess.Popen(
            build_worker_command(serve_requests),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C must reach only the parent, which then closes the worker
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._responses = cast(IO[bytes], self._process.stdout)
        self._unread_count = 0  # updates whose response is still to be read from the pipe
        self._received_responses: deque[_Response] = deque()
        self._ready_event = threading.Event()
        self._startup_thread = threading.Thread(
            target=self._wait_for_startup, args=[pickle.dumps((tracker, load_frame))], daemon=True
        )
        self._startup_thread.start()

    def is_ready(self, timeout: float = 0.0) -> bool:
        """Return whether the subprocess accepts requests, after waiting for up to `timeout` seconds."""
        return self._ready_event.wait(timeout)

    def add_session(self, key: Hashable, session: TrackingSession) -> None:
        """Copy `session` to the subprocess."""
        while self._unread_count:  # otherwise both processes could block on a full pipe
            self._receive_response()
        self._send_request("add", key, session)
        self.keys.add(key)

    def remove_session(self, key: Hashable) -> None:
        """Delete a session in the subprocess."""
        self._send_request("remove", key)
        self.keys.remove(key)

    def start_update(self, frame: PackedFrame) -> None:
        """Start updating all sessions, after the updates that were started earlier."""
        self._send_request("update", frame)
        self._unread_count += 1

    def finish_update(self) -> dict[Hashable, Estimate]:
        """Return the oldest unfinished update's estimates by key, or raise a tracker's exception.

        Raises:
            ChildProcessError: The subprocess has exited.
        """
        if not self._received_responses:
            self._receive_response()
        response = self._received_responses.popleft()
        if isinstance(response, Exception):
            raise response
        return response

    def close(self) -> None:
        """End the subprocess, whether it is starting, idle or busy."""
        self._process.kill()
        self._process.wait()
        self._startup_thread.join()
        self._responses.close()
        with contextlib.suppress(OSError):  # a request is still in the buffer
            self._requests.close()

    def _wait_for_startup(self, settings: bytes) -> None:
        self._write_bytes(settings)
        if self._responses.read(1):
            self._ready_event.set()

    def _receive_response(self) -> None:
        try:
            response = pickle.load(self._responses)
        except (EOFError, pickle.UnpicklingError):
            response = ChildProcessError(f"a worker process exited with status {self._process.wait()}")
        self._received_responses.append(response)
        self._unread_count -= 1

    def _send_request(self, *request: Any) -> None:
        self._write_bytes(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))

    def _write_bytes(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # the subprocess has exited, which the next read reports
            self._requests.write(data)
            self._requests.flush()


def serve_requests() -> None:
    """Handle the parent's requests until it exits. This is the subprocess's main function."""
    requests, responses = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's output must not corrupt the responses
    with contextlib.suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), responses:
        tracker, load_frame = pickle.load(requests)
        tracker.warm_up()
        with limit_to_one_thread():
            responses.write(b"\n")
            responses.flush()
            _run_request_loop(requests, responses, load_frame)


def _run_request_loop(requests: IO[bytes], responses: IO[bytes], load_frame: FrameLoader | None) -> None:
    sessions: dict[Hashable, TrackingSession] = {}
    frame_reader = SharedFrameReader()
    while True:
        match pickle.load(requests):
            case "add", key, session:
                sessions[key] = session
            case "remove", key:
                del sessions[key]
            case "update", packed_frame:
                response: _Response
                try:
                    frame = frame_reader.unpack_frame(packed_frame)
                    frame = load_frame(frame) if load_frame else frame
                    response = {key: session.update(frame) for key, session in sessions.items()}
                except Exception as error:
                    response = error
                pickle.dump(response, responses)
                responses.flush()
