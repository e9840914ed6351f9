"""Views of a sequence that avoid the cases in which vot-toolkit 0.7 aborts."""

from typing import Any

from vot.dataset import Sequence
from vot.dataset.proxy import FrameMapSequence, ObjectFilterSequence, ProxySequence
from vot.region import Special


def find_first_visible_frame(sequence: Any, object_name: str) -> int:
    """Return the index of the object's first nonempty region, or 0 if it has none."""
    return next(
        (index for index, region in enumerate(sequence.object(object_name)) if not region.is_empty()), 0
    )


def split_by_object(sequence: Any) -> list[Any]:
    """Return a single-object sequence for each target. Several are named `SEQUENCE_OBJECT`."""
    if len(sequence.objects()) == 1:
        return [sequence]
    names = sorted(name for name in sequence.objects() if not name.startswith("_"))
    return [_SingleObjectSequence(sequence, name) for name in names]


def delay_initialization(sequence: Any) -> Any:
    """Return a view that starts where the first object appears, and initializes each object when visible."""
    first_indices = {name: find_first_visible_frame(sequence, name) for name in sequence.objects()}
    if not any(first_indices.values()):
        return sequence
    frame_indices = list(range(min(first_indices.values()), len(sequence)))
    return FrameMapSequence(_LateObjectSequence(sequence, first_indices), frame_indices)


class _SingleObjectSequence(ObjectFilterSequence):
    def objects(self) -> list[str]:
        """Return the one object's name. The base class's method raises TypeError."""
        return [self._id]

    def object(self, id: str, index: int | None = None) -> Any:
        """Return any object, because analyses read the `_ignore` masks."""
        return self._source.object(id, index)


class _LateObjectSequence(ProxySequence):
    """Replaces leading empty regions by `Special`: the toolkit initializes on the first non-`Special` one."""

    def __init__(self, source: Any, first_indices: dict[str, int]) -> None:
        super().__init__(source)
        self._first_indices = first_indices

    def object(self, id: str, index: int | None = None) -> Any:
        if index is None:
            return [self.object(id, frame_index) for frame_index in range(len(self))]
        region = self._source.object(id, index)
        is_leading = index < self._first_indices.get(id, 0)
        return Special(Sequence.INVISIBLE) if is_leading and not isinstance(region, Special) else region
