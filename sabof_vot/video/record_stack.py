"""A last-in, first-out stack in a file, so that memory does not grow with the frame count."""

import os
import pickle
from collections.abc import Iterator
from typing import IO, Any

_LENGTH_BYTES = 8


def append_record(file: IO[bytes], record: Any) -> None:
    """Write the picklable `record`, followed by its length."""
    data = pickle.dumps(record)
    file.write(data + len(data).to_bytes(_LENGTH_BYTES))


def read_records_reversed(file: IO[bytes]) -> Iterator[Any]:
    """Yield the records of `file`, from the last to the first."""
    position = file.seek(0, os.SEEK_END)
    while position:
        position = file.seek(position - _LENGTH_BYTES)
        position = file.seek(position - int.from_bytes(file.read(_LENGTH_BYTES)))
        yield pickle.load(file)
