"""Line breaks and paragraphs, from a Doc's whitespace tokens."""

import numpy

from .ragged import Ints, run_starts
from .sentences import Sentences, Tokens
from .words import Words


def line_breaks_before(tokens: Tokens) -> Ints:
    """How many line breaks lie between each token and the one before."""
    keys, is_space = tokens.columns.read("ORTH", "IS_SPACE")
    spaces = numpy.flatnonzero(is_space)
    breaks = numpy.zeros(len(keys), dtype=int)
    breaks[spaces] = Words.from_keys(tokens.docs, keys[spaces]).map(_count_breaks)
    return numpy.diff(breaks.cumsum()[tokens.rows], prepend=0)


def _count_breaks(whitespace: str) -> int:
    # U+2029 is Unicode's paragraph separator.
    return len(f"{whitespace}.".replace("\u2029", "\n\n").splitlines()) - 1


def paragraph_numbers(sentences: Sentences) -> Ints:
    """The paragraph of each of one Doc's sentences, from 0. A blank line ends one."""
    blank_lines = (line_breaks_before(sentences) > 1).cumsum()
    return numpy.unique(
        blank_lines[run_starts(sentences.lengths)], return_inverse=True
    )[1]
