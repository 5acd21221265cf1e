"""Rebuild sentence texts from tokens, and count the line breaks between tokens."""

import re

import numpy

from ..lang.spelling import plain
from .ragged import Ints
from .sentences import Sentences, Tokens
from .words import per_word

# Mail programs double the carriage return of "\r\n", and a few write "\n\r".
_NEWLINE = re.compile(r"\r{0,4}\n(?:\r(?![\r\n]))?|\r")
_RARE_NEWLINE = re.compile("[\v\x85\u2028]")
_PARAGRAPH_SEPARATOR = "\u2029"


def sentence_texts(sentences: Sentences) -> list[str]:
    """Return each sentence's text, normalised so that layout can't change a score."""
    spellings = list(map(plain, sentences.words.texts))
    # Add no space before punctuation that touched a removed citation mark: "it [4].".
    offsets, sizes, is_space = sentences.columns.read("IDX", "LENGTH", "IS_SPACE")
    rows, before = sentences.rows, sentences.rows - 1
    touches = (offsets[rows] == (offsets + sizes)[before]) & (is_space[before] == 0)
    is_glued = sentences.is_glued | (touches & ~sentences.is_word)
    spaces = numpy.where(is_glued | sentences.is_first, "", " ").tolist()
    words = [s + spellings[i] for s, i in zip(spaces, sentences.words.ids, strict=True)]
    bounds = zip(sentences.starts, sentences.lengths.cumsum(), strict=True)
    return ["".join(words[start:stop]) for start, stop in bounds]


def line_breaks_before(tokens: Tokens) -> Ints:
    """Count the line breaks between each token and the one before."""
    (spaces,) = (tokens.columns.read("IS_SPACE")[0] != 0).nonzero()
    n_breaks, has_page_break = _count_breaks(tokens.columns.written.take(spaces)).T
    following = tokens.rows.searchsorted(spaces)

    def totals(values: Ints) -> Ints:
        return numpy.bincount(following.repeat(values), None, len(tokens.rows) + 1)[:-1]

    breaks = totals(n_breaks)
    if numpy.count_nonzero(has_page_break):
        # Blank lines at a page break don't end a paragraph if a lowercase word follows.
        goes_on = tokens.words.matches(lambda word: word[0].islower())
        breaks[(totals(has_page_break) > 0) & goes_on & (breaks > 1)] = 1
    return breaks


@per_word(2, dtype="int64")
def _count_breaks(whitespace: str) -> list[int]:
    # Beside a real line break, a control character adds no blank line.
    n_breaks = max(len(kind.findall(whitespace)) for kind in (_NEWLINE, _RARE_NEWLINE))
    return [2 if _PARAGRAPH_SEPARATOR in whitespace else n_breaks, "\f" in whitespace]
