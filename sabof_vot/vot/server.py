"""The TraX server. It does not import vot-toolkit, so any version of the toolkit can be its client."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import trax

from sabof_vot.clips.frames import read_frame
from sabof_vot.core.option_parser import parse_options
from sabof_vot.core.threads import limit_to_one_thread
from sabof_vot.core.tracker import Tracker
from sabof_vot.storage.tracker_fingerprint import compute_tracker_fingerprint
from sabof_vot.trackers.registry import create_tracker
from sabof_vot.trackers.session import TrackingSession
from sabof_vot.trackers.session_pool import SessionPool
from sabof_vot.vot.absence import read_absence_setting
from sabof_vot.vot.analysis_cache import clear_analysis_cache
from sabof_vot.vot.constants import OPTIONS_VARIABLE, TRACKER_VARIABLE
from sabof_vot.vot.frame_files import find_original_frame
from sabof_vot.vot.trax_regions import REGION_FORMATS, decode_region, encode_estimates


def serve_requests(log_exception: Callable[[], None]) -> int:
    """Reply to the toolkit until it quits, and return the exit status.

    Args:
        log_exception: Writes the exception that is being handled to the toolkit's log.
    """
    server = None
    try:
        # The toolkit's timeout and frame times start after the handshake.
        _create_configured_tracker().warm_up()
        report_absence = read_absence_setting()
        for directory in _list_workspace_candidates():
            clear_analysis_cache(directory)
        with limit_to_one_thread(), SessionPool[int](load_frame=read_frame) as pool:
            server = _open_server()
            _run_request_loop(server, pool, report_absence=report_absence)
    except Exception as error:
        log_exception()
        (server or _open_server()).quit(ascii(str(error))[1:-1])  # the toolkit prints this reason
        return 1
    server.quit()
    return 0


def compute_configured_fingerprint() -> str:
    """Return the fingerprint of the tracker that the environment variables select."""
    return compute_tracker_fingerprint(_create_configured_tracker(), __name__)


def _create_configured_tracker() -> Tracker[Any]:
    if TRACKER_VARIABLE not in os.environ:
        raise ValueError(f"the entry in trackers.ini lacks the key env_{TRACKER_VARIABLE.lower()}")
    assignments = re.sub(r"\s*=\s*", "=", os.environ.get(OPTIONS_VARIABLE, "")).replace(",", " ").split()
    return create_tracker(os.environ[TRACKER_VARIABLE], **parse_options(assignments))


def _list_workspace_candidates() -> list[Path]:
    """Return the directories that may be the workspace, whose path TraX does not send.

    The toolkit sets PYTHONPATH to the directory of trackers.ini.
    """
    directories = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), os.environ.get("PWD", "")]
    return [Path(directory) for directory in directories if directory]


def _open_server() -> trax.Server:
    """Send the handshake."""
    return trax.Server(REGION_FORMATS, [trax.Image.PATH], ["color"], multiobject=True)


def _run_request_loop(server: trax.Server, pool: SessionPool[int], *, report_absence: bool) -> None:
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        if request.type == trax.TraxStatus.INITIALIZE:
            pool.remove_all_sessions()
        frame_path = find_original_frame(Path(request.image["color"].path()))
        estimates = list(pool.update_sessions(frame_path).values())
        if request.objects:
            frame = read_frame(frame_path)
            for region, _ in request.objects:
                session = TrackingSession(
                    _create_configured_tracker(), frame, **decode_region(region, frame.size)
                )
                pool.add_session(len(estimates), session)
                estimates.append(session.estimate)
        server.status(encode_estimates(estimates, report_absence=report_absence))
