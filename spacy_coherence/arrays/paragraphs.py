"""Line breaks, from a Doc's whitespace tokens."""

import re

import numpy

from .ragged import Ints
from .sentences import Tokens
from .words import per_word

# Mail programs double the carriage return of "\r\n", and a few write "\n\r".
_NEWLINE = re.compile(r"\r{0,4}\n(?:\r(?![\r\n]))?|\r")
_RARE_NEWLINE = re.compile("[\v\x85\u2028]")
_PARAGRAPH_SEPARATOR = "\u2029"


def line_breaks_before(tokens: Tokens) -> Ints:
    """Count the line breaks between each token and the one before."""
    (spaces,) = (tokens.columns.read("IS_SPACE")[0] != 0).nonzero()
    n_breaks, has_page_break = _count_breaks(tokens.columns.written.take(spaces)).T
    following = tokens.rows.searchsorted(spaces)

    def totals(values: Ints) -> Ints:
        return numpy.bincount(following.repeat(values), None, len(tokens.rows) + 1)[:-1]

    breaks = totals(n_breaks)
    if numpy.count_nonzero(has_page_break):
        # A page may end anywhere, and comes with blank lines that mean nothing.
        goes_on = tokens.words.matches(lambda word: word[0].islower())
        breaks[(totals(has_page_break) > 0) & goes_on & (breaks > 1)] = 1
    return breaks


@per_word(2, dtype="int64")
def _count_breaks(whitespace: str) -> list[int]:
    """Return the number of line breaks, and whether there is a page break."""
    # Beside a real line break, a control character adds no blank line.
    n_breaks = max(len(kind.findall(whitespace)) for kind in (_NEWLINE, _RARE_NEWLINE))
    return [2 if _PARAGRAPH_SEPARATOR in whitespace else n_breaks, "\f" in whitespace]
