"""The experiment types of the stacks that `sabof-vot workspace` writes. Users' stack files store these names.

They have the protocols and result files of the toolkit's types, and also handle the sequences on which
those abort.
"""

from typing import Any

from attributee import List, String
from vot.dataset import Sequence
from vot.experiment import Experiment

from sabof_vot.vot.constants import ABSENT_TAG
from sabof_vot.vot.plugin import InvalidatingMultistart, InvalidatingSupervised, InvalidatingUnsupervised
from sabof_vot.vot.sequence_proxies import delay_initialization, find_first_visible_frame, split_by_object


class _SequenceProxyMixin(Experiment):
    def transform(self, sequences: Any) -> list[Any]:
        sequences = [sequences] if isinstance(sequences, Sequence) else sequences
        if not self._multiobject:
            sequences = [view for sequence in sequences for view in split_by_object(sequence)]
        return [delay_initialization(sequence) for sequence in super().transform(sequences)]


class Unsupervised(_SequenceProxyMixin, InvalidatingUnsupervised):
    """One pass from each object's first visible frame."""

    def _get_initialization(self, sequence: Any, index: int, id: str | None = None) -> Any:
        """The toolkit passes index 0 even for an object that appears later."""
        index = index if id is None else find_first_visible_frame(sequence, id)
        return super()._get_initialization(sequence, index, id)


class Supervised(_SequenceProxyMixin, InvalidatingSupervised):
    """Reinitialization after each failure, on a frame in which the target is visible."""

    skip_tags = List(String(), default=[ABSENT_TAG])


class Multistart(_SequenceProxyMixin, InvalidatingMultistart):
    """One pass from each anchor frame."""
