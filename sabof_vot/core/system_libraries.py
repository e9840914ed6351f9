"""Installation advice for the desktop libraries that opencv-python links to and servers often lack."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class MissingLibraryError(ImportError):
    """OpenCV cannot load a system library. The message gives the installation command."""


@contextmanager
def explain_missing_libraries() -> Iterator[None]:
    """Convert an `ImportError` about libGL, glib or X11 to a `MissingLibraryError`."""
    try:
        yield
    except ImportError as error:
        library = re.search(r"lib(GL|glib|gthread|xcb|X11)[\w.-]*(?=:)", str(error))
        if library is None:
            raise
        raise MissingLibraryError(
            f"OpenCV needs the system library {library[0]}: run `apt-get install libgl1 libglib2.0-0`, or "
            "`pip uninstall -y opencv-python && pip install opencv-python-headless`"
        ) from None
