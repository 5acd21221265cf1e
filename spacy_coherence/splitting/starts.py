"""Provide the steps for setting sentence starts that both senters share."""

from collections.abc import Callable
from itertools import pairwise

import numpy

from ..arrays.ragged import Bools, Ints
from ..arrays.sentences import Tokens
from ..layout import find_parts


def find_bounds(tokens: Tokens) -> tuple[Bools, Bools]:
    """Return masks of the tokens that must, and must not, start a sentence by layout.

    A sentence must start at and after each paragraph, list item or title. None starts
    inside a list marker or right after it. `tokens` must cover whole Docs.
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
    predicted = numpy.full(len(marks), -1)
    if len(tokens.rows) and numpy.count_nonzero(marks) < len(marks):
        predicted[find_starts(tokens)] = 1
        # A run's first token is a start already, or follows whitespace that is.
        predicted[tokens.rows[tokens.is_first]] = -1
    return numpy.where(marks, marks, predicted)


def cut_long(starts: Bools, longest: int, choose: Callable[[int, int], int]) -> Bools:
    """Add starts in place to split sentences of more than `longest` tokens.

    choose: Takes a token range and returns where to split it, or its end for no split.
    """
    for first, stop in pairwise([*starts.nonzero()[0].tolist(), len(starts)]):
        while stop - first > longest and (first := choose(first, stop)) < stop:
            starts[first] = True
    return starts
