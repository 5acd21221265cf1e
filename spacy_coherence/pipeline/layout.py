"""Sentence boundaries that a text's layout decides: blank lines and lists."""

import re
from collections import Counter
from typing import NamedTuple

import numpy

from ..arrays.ragged import Bools, Ints, ranges
from ..arrays.sentences import Tokens, read_attrs
from ..arrays.words import Words, plain

_BULLETS = tuple("•◦‣⁃▪▫■□●○")
_MARKER = re.compile(r"[-*+–·]|\(?(?P<label>\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]")
_MAX_MARKER_TOKENS = 3
_LINE_ENDINGS = tuple(".!?:")


class Layout(NamedTuple):
    starts: Bools
    """Tokens that open a sentence, whatever the words say."""
    continues: Bools
    """Tokens that can't: the rest of a list marker, and what follows it."""


class _Marker(NamedTuple):
    token: int
    n_tokens: int
    series: tuple[int, str]
    """Its paragraph, and what it has in common with the list's other markers."""
    stands_alone: bool


def read_layout(tokens: Tokens, *, line_per_sentence: bool) -> Layout:
    breaks = _line_breaks_before(tokens)
    opens_line = tokens.is_first | (breaks > 0)
    starts = opens_line if line_per_sentence else tokens.is_first | (breaks > 1)
    markers = _list_markers(tokens, opens_line, starts)
    firsts = numpy.array([marker.token for marker in markers], dtype=int)
    sizes = numpy.array([marker.n_tokens for marker in markers], dtype=int)
    starts[firsts] = True
    continues = numpy.zeros_like(starts)
    continues[ranges(firsts + 1, sizes)] = True
    return Layout(starts, continues)


def _line_breaks_before(tokens: Tokens) -> Ints:
    keys, is_space = read_attrs(tokens.docs, "ORTH", "IS_SPACE")
    spaces = numpy.flatnonzero(is_space)
    breaks = numpy.zeros(len(keys), dtype=int)
    breaks[spaces] = Words.from_keys(tokens.docs, keys[spaces]).map(_count_breaks)
    return numpy.diff(breaks.cumsum()[tokens.rows], prepend=0)


def _count_breaks(whitespace: str) -> int:
    # U+2029 is Unicode's paragraph separator.
    return len(f"{whitespace}.".replace("\u2029", "\n\n").splitlines()) - 1


def _list_markers(tokens: Tokens, opens_line: Bools, starts: Bools) -> list[_Marker]:
    """The markers that open list items.

    Wrapping can leave a dash or "21." at the head of a line, so in mid-sentence
    a marker counts only if the paragraph has another of its series.
    """
    texts, ids = tokens.words.texts, tokens.words.ids
    paragraphs = starts.cumsum()
    found = []
    for first in numpy.flatnonzero(opens_line[:-1]).tolist():
        stop, limit = first + 1, min(len(ids), first + _MAX_MARKER_TOKENS + 1)
        while stop < limit and tokens.is_glued[stop]:
            stop += 1
        if stop == limit or opens_line[stop]:
            continue
        text = "".join(texts[i] for i in ids[first:stop])
        if text.startswith(_BULLETS):
            found.append(_Marker(first, 1, (0, ""), stands_alone=True))
        elif match := _MARKER.fullmatch(text):
            series = (paragraphs[first], _series(match))
            after_stop = plain(texts[ids[first - 1]]).endswith(_LINE_ENDINGS)
            # "J." after a full stop is more often an initial than a marker.
            is_initial = text[0].isalpha() and text.endswith(".")
            alone = starts[first] or (after_stop and not is_initial)
            found.append(_Marker(first, stop - first, series, alone))
    sizes = Counter(marker.series for marker in found)
    return [m for m in found if m.stands_alone or sizes[m.series] > 1]


def _series(marker: re.Match[str]) -> str:
    label = marker["label"]
    if label is None:
        return marker[0]
    return marker[0].replace(label, "1" if label.isdigit() else "a")
