"""The two linear heads that say what is wrong with each sentence of a window.

The "planted" head learns from synthetic faults that training puts into good text. The
"marks" head learns from real text, with labelled faults (marks) and ratings.
"""

from typing import NamedTuple

from ...arrays.ragged import Floats
from ...faults import Fault
from ..layers import Array

_LINK_WIDTH = 32
LINK_COLUMNS = slice(-2 * _LINK_WIDTH, None)
RATING_COLUMN = LINK_COLUMNS.start - 1
# After its fault columns, the planted head has sound, opens, lateness and two links.
N_OTHERS = 3 + 2 * _LINK_WIDTH
# The faults that a new adapter learns. NONE has a column too.
PLANTED = [fault for fault in Fault if fault.about.planted_by]
N_OUTPUTS = 1 + len(PLANTED) + N_OTHERS
# The marks head has a column for every Fault, one for the rating, and its links.
N_MARK_OUTPUTS = len(Fault) + 1 + 2 * _LINK_WIDTH


class Linear(NamedTuple):
    W: Floats
    b: Floats


class PlantedLogits:
    """The planted-damage head's logits for one window, in numpy or torch."""

    def __init__(self, outputs: Array) -> None:
        sound, opens, lateness = (outputs[:, i - N_OTHERS] for i in range(3))
        # A row per sentence, and a column per fault.
        self.faults = outputs[:, :-N_OTHERS]
        # Whether the window is undamaged.
        self.sound = sound.mean()
        # Whether each sentence is the first of its text.
        self.opens = opens
        # Whether the row's sentence belongs anywhere before the column's.
        self.before = lateness[None, :] - lateness[:, None]
        # Whether the row's sentence belongs right before the column's.
        self.next = _link_logits(outputs)


class MarkLogits:
    """The marks head's logits for one window, in numpy or torch."""

    def __init__(self, outputs: Array) -> None:
        # A row per sentence, and a column per fault.
        self.faults = outputs[:, :RATING_COLUMN]
        # The mean of these predicts the text's rating, with 0 for a rating of 3.
        self.rating = outputs[:, RATING_COLUMN]
        # Whether the row's sentence repeats or contradicts the column's.
        self.related = _link_logits(outputs)


def _link_logits(outputs: Array) -> Array:
    links = outputs[:, LINK_COLUMNS]
    return links[:, :_LINK_WIDTH] @ links[:, _LINK_WIDTH:].T / _LINK_WIDTH**0.5
