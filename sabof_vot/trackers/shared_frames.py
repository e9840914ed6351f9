"""Transfer of frames to other processes through a memory-mapped file. A pipe takes several times longer."""

import mmap
import pickle
import tempfile
from contextlib import ExitStack
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from sabof_vot.core.frame import Frame, unwrap_pixels


class PackedFrame(NamedTuple):
    """A pickled frame whose arrays are in the file `path`, each between two consecutive `offsets`."""

    header: bytes
    path: Path | None
    offsets: list[int]


class SharedFrameWriter:
    """Holds one frame at a time. The file is created for the first frame that contains an array."""

    def __init__(self) -> None:
        self._resources = ExitStack()
        self._path: Path | None = None
        self._memory: mmap.mmap | bytearray = bytearray()

    def pack_frame(self, frame: Any) -> PackedFrame:
        """Overwrite the previous frame with `frame`, which is any picklable object."""
        if isinstance(frame, Image.Image):  # PIL's pickle holds no array, and omits `wrap_pixels`' attribute
            frame = unwrap_pixels(frame)
            frame = Frame(frame).to_rgb() if isinstance(frame, Image.Image) else frame
        buffers: list[pickle.PickleBuffer] = []
        header = pickle.dumps(frame, protocol=5, buffer_callback=buffers.append)
        offsets = [0, *accumulate(buffer.raw().nbytes for buffer in buffers)]
        if offsets[-1] > len(self._memory):
            self._create_file(offsets[-1])
        for buffer, (start, stop) in zip(buffers, pairwise(offsets), strict=True):
            self._memory[start:stop] = buffer.raw()
        return PackedFrame(header, self._path, offsets)

    def close(self) -> None:
        """Delete the files. The readers must have exited."""
        self._resources.close()

    def _create_file(self, byte_count: int) -> None:
        directory = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="sabof-vot-"))
        self._path = Path(directory, "frame")
        self._path.write_bytes(bytes(byte_count))  # with a sparse file, a full disk would raise SIGBUS
        self._memory = self._resources.enter_context(_map_file(self._path))


class SharedFrameReader:
    """The other process's side of any number of `SharedFrameWriter` objects."""

    def __init__(self) -> None:
        self._map_file = cache(_map_file)

    def unpack_frame(self, frame: PackedFrame) -> Any:
        """Return the frame. Its arrays are views that its writer's next frame overwrites."""
        memory = memoryview(self._map_file(frame.path) if frame.path else b"")
        buffers = [memory[start:stop] for start, stop in pairwise(frame.offsets)]
        return pickle.loads(frame.header, buffers=buffers)


def _map_file(path: Path) -> mmap.mmap:
    with path.open("r+b") as file:
        return mmap.mmap(file.fileno(), 0)
