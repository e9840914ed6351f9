"""`python -m sabof_vot.vot`, the command that the toolkit starts. Its settings are environment variables.

With `--fingerprint` it prints the configured tracker's fingerprint and exits.
"""

import os
import sys
import tempfile
import traceback

_MAX_LOG_BYTES = 20_000


def format_trax_descriptor(descriptor: int) -> str:
    """Return a file descriptor as TraX parses `TRAX_OUT`: on Windows, a hexadecimal Win32 handle."""
    if sys.platform == "win32":
        import msvcrt

        return f"{msvcrt.get_osfhandle(descriptor):x}"
    return str(descriptor)


def main() -> int:
    """Serve one session, and return the exit status.

    stdout and stderr are redirected to a temporary file, because the toolkit reads them as protocol
    messages: a non-ASCII character aborts the run, and a line without a newline stalls it.
    """
    toolkit_pipe = os.dup(1)
    os.environ["TRAX_OUT"] = format_trax_descriptor(os.dup(1))
    with tempfile.TemporaryFile() as captured_output:
        os.dup2(captured_output.fileno(), 1)
        os.dup2(captured_output.fileno(), 2)

        def log_exception() -> None:
            captured_output.seek(0)
            log = captured_output.read() + b"\n" + traceback.format_exc().encode(errors="replace")
            os.write(toolkit_pipe, log.decode("ascii", "backslashreplace").encode()[-_MAX_LOG_BYTES:])

        try:
            from sabof_vot.vot import server  # after the redirection: a library may print on import

            if "--fingerprint" not in sys.argv:
                return server.serve_requests(log_exception)
            os.write(toolkit_pipe, f"\n{server.compute_configured_fingerprint()}\n".encode())
        except Exception:
            log_exception()
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
