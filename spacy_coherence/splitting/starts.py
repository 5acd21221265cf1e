"""Set sentence starts, in the steps that both senters share."""

from collections.abc import Callable
from itertools import pairwise

import numpy

from ..arrays.ragged import Bools, Ints
from ..arrays.sentences import Tokens
from ..layout import find_parts


def find_bounds(tokens: Tokens) -> tuple[Bools, Bools]:
    """Find the tokens that the layout makes open a sentence, and those that can't.

    The former begin or follow a paragraph, a list item or a title. The latter are the
    rest of a list marker, and what follows it.

    tokens: All those of some Docs.
    """
    parts = find_parts(tokens.columns)
    starts, continues = numpy.zeros((2, len(tokens.rows) + 1), dtype=bool)
    starts[parts.starts] = starts[tokens.starts] = True
    continues[1:][parts.markers] = True
    return starts[:-1], continues[:-1]


def fill_starts(tokens: Tokens, find_starts: Callable[[Tokens], Ints]) -> Ints:
    """Return the SENT_START column, with its unset values filled in.

    find_starts: Returns the rows that open a sentence.
    """
    marks = tokens.columns.read("SENT_START")[0].view("int64")
    found = numpy.full(len(marks), -1)
    if len(tokens.rows) and numpy.count_nonzero(marks) < len(marks):
        found[find_starts(tokens)] = 1
        # A run's first token is a start already, or follows whitespace that is.
        found[tokens.rows[tokens.is_first]] = -1
    return numpy.where(marks, marks, found)


def cut_long(starts: Bools, longest: int, choose: Callable[[int, int], int]) -> Bools:
    """Cut pieces off the front of each sentence for as long as it is too long.

    choose: Returns where to cut the tokens from `first` to `stop`, or else `stop`.
    """
    for first, stop in pairwise([*starts.nonzero()[0].tolist(), len(starts)]):
        while stop - first > longest and (first := choose(first, stop)) < stop:
            starts[first] = True
    return starts
