"""Split a text into lines, undoing automatic wrapping and finding list markers."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy

from ..arrays.ragged import Bools, Ints
from ..arrays.sentences import Sentences, Tokens
from ..arrays.texts import line_breaks_before
from ..arrays.words import word_test
from ..documents.prose import ends_a_sentence
from ..lang.scripts import BULLET, INITIAL, MARKER, ROMAN
from ..lang.spelling import plain

# The range of widths, in characters, at which programs are assumed to wrap lines.
_NARROWEST, _WIDEST = 30, 130
# A line under this share of the widest was not wrapped. The slack is there because
# letters differ in width.
_SHORT = 0.8
_STOPS = tuple(".!?:")
_MARKUP = ("#", "|", "`", "~~~", "---", "===", "**", "─", "━")
_TAIL_TOKENS, _BRIEF_TOKENS, _BRIEF_CHARS = 8, 30, 300
_MARKER_TOKENS = 3


class Role(IntEnum):
    PROSE = 0
    HEADING = 1
    LISTING = 2
    """Code, a table or a formula."""
    OUTSIDE = 3
    """Text outside the body, such as a name, a date or a reference."""


@dataclass
class TokenLine:
    """A line of tokens, from `first` to `stop`. Any before `body` are a list marker."""

    tokens: Tokens
    first: int
    body: int
    stop: int
    opening: str = ""
    """The word at `body`."""
    last: str = ""
    """The word before `stop`."""
    opens_block: bool = True
    """Whether a blank line or its marker sets it apart from the line above."""
    is_typed: bool = True
    """Whether the line break above was surely typed, and not made by wrapping."""
    is_item: bool = False
    role: Role = Role.PROSE
    ends_typed: bool = True
    """Whether the line break below was surely typed, and not made by wrapping."""

    @cached_property
    def text(self) -> str:
        """The line's text, without its list marker."""
        return plain(self.tokens.spell(self.body, self.stop))

    @cached_property
    def tail(self) -> str:
        """The line's last few tokens, or only its full stop if it has one."""
        if self.last == "." and self.size:
            return "."
        return self.tokens.spell(max(self.body, self.stop - _TAIL_TOKENS), self.stop)

    @property
    def is_closed(self) -> bool:
        return self.tail == "." or ends_a_sentence(self.tail.rstrip("*_"))

    @property
    def is_finished(self) -> bool:
        """Whether the line ends in a stop or a colon, or is a list item."""
        return self.is_item or self.is_closed or self.tail.endswith(":")

    @property
    def size(self) -> int:
        return self.stop - self.body

    @property
    def is_brief(self) -> bool:
        return self.size <= _BRIEF_TOKENS and len(self.text) <= _BRIEF_CHARS


def read_lines(tokens: Tokens) -> Iterator[list[TokenLine]]:
    """Yield the lines of each run of tokens. Each run is one Doc."""
    breaks = line_breaks_before(tokens)
    breaks[tokens.is_first] = 2
    (firsts,), opens_block = (breaks > 0).nonzero(), breaks > 1
    bodies = _find_item_markers(tokens, firsts, opens_block)
    stops = numpy.concatenate([firsts, [len(breaks)]])[1:]
    # Find where each line's first word ends, to test if it would have fitted above.
    (word_starts,) = (~tokens.is_glued).nonzero()
    word_stops = numpy.concatenate([word_starts, [len(breaks)]])
    word_stops = word_stops[word_starts.searchsorted(firsts, "right")]
    lasts = tokens.rows[numpy.array([stops, numpy.minimum(word_stops, stops)]) - 1]
    offsets, sizes = tokens.columns.read("IDX", "LENGTH")
    widths = offsets[lasts] + sizes[lasts] - offsets[tokens.rows[firsts]]
    columns = [firsts.tolist(), stops.tolist(), opens_block[firsts].tolist()]
    columns += [tokens.words.take(at).token_texts() for at in (firsts, stops - 1)]
    rows = list(zip(*columns, *widths.tolist(), strict=True))
    bounds = firsts.searchsorted(tokens.starts).tolist()
    for start, stop in pairwise([*bounds, len(rows)]):
        yield _unwrap(tokens, rows[start:stop], bodies)


def _unwrap(
    tokens: Tokens, rows: list[tuple], bodies: dict[int, int]
) -> list[TokenLine]:
    """Join wrapped lines, but keep each line break that may be deliberate."""
    # Ignore one-word lines for the margin, because a long URL can overrun it.
    widest = max([width for *_, width, reach in rows if width > reach], default=0)
    room = _SHORT * widest * (widest >= _NARROWEST)
    lines: list[TokenLine] = []
    above, is_after_markup = 0, False
    for first, stop, opens_block, word, last, width, reach in rows:
        is_item, is_markup = first in bodies, word.startswith(_MARKUP) or word == "*"
        opens = opens_block or is_item
        is_typed = opens or (
            (above + reach < room or above > _WIDEST)
            and (not word[0].islower() or above < room / 3 > width)
        )
        if is_typed or is_markup or is_after_markup or lines[-1].last.endswith(_STOPS):
            if lines:
                lines[-1].ends_typed = is_typed
            if (body := bodies.get(first, first)) > first:
                word = tokens.word(body)
            is_item |= not opens and lines[-1].is_item
            line = TokenLine(
                tokens, first, body, stop, word, last, opens, is_typed, is_item
            )
            lines.append(line)
        else:
            lines[-1].stop, lines[-1].last = stop, last
        above, is_after_markup = width, is_markup
    return lines


class _Marker(NamedTuple):
    first: int
    stop: int
    label: int | str
    """The marker's position in a sequence of numbers or letters, or else its symbol."""
    is_initial: bool = False


@word_test
def _may_open(text: str) -> object:
    is_label = text == "(" or MARKER.fullmatch(text) or MARKER.fullmatch(f"{text}.")
    return is_label or BULLET.match(text)


def _find_item_markers(
    tokens: Tokens, firsts: Ints, opens_paragraph: Bools
) -> dict[int, int]:
    """Map the first token of each list item to the first token after its marker.

    Wrapping can leave a dash or "21." at the head of a line, so in mid-sentence
    a marker counts only if the paragraph has another like it, or the next
    or previous number. An initial always needs the next or previous letter.

    firsts: The first token of each line.
    """
    markers = [
        marker
        for marker in _read_markers(tokens, firsts)
        if marker.stop < len(tokens.rows) and not opens_paragraph[marker.stop]
    ]
    if not markers:
        return {}
    paragraphs, docs = opens_paragraph.nonzero()[0].tolist(), tokens.starts.tolist()

    def scope(marker: _Marker) -> int:
        if tokens.word(marker.first)[0].isupper():
            return -bisect_right(docs, marker.first)
        return bisect_right(paragraphs, marker.first)

    counts = Counter((scope(marker), marker.label) for marker in markers)

    def opens_item(marker: _Marker) -> bool:
        first, _, label, is_initial = marker
        if label == "•" or (
            not is_initial
            and (opens_paragraph[first] or tokens.word(first - 1) in _STOPS)
        ):
            return True
        if isinstance(label, str):
            return counts[scope(marker), label] > 1
        return any(counts[scope(marker), label + step] for step in (-1, 1))

    return {marker.first: marker.stop for marker in markers if opens_item(marker)}


def find_opening_markers(sentences: Sentences) -> Iterator[int]:
    """Yield the tokens of markers that open a sentence, wherever it is in a line."""
    for marker in _read_markers(sentences, sentences.starts[sentences.lengths > 0]):
        if not marker.is_initial:
            yield from range(marker.first, marker.stop)


def _read_markers(tokens: Tokens, firsts: Ints) -> list[_Marker]:
    firsts = firsts[_may_open(tokens.words.take(firsts))]
    return [m for first in firsts.tolist() if (m := _read_marker(tokens, first))]


def _read_marker(tokens: Tokens, first: int) -> _Marker | None:
    text = tokens.word(first)
    if BULLET.match(text):
        # A tokenizer may leave the bullet on the word.
        return _Marker(first, first + (len(text) == 1), "•")
    stop, limit = first + 1, min(len(tokens.rows), first + _MARKER_TOKENS + 1)
    while stop < limit and tokens.is_glued[stop]:
        # "1.Boil the water"
        if text[-1] == "." and text[0].isdigit() and tokens.word(stop).istitle():
            break
        text += tokens.word(stop)
        stop += 1
    if not (match := MARKER.fullmatch(text)):
        return None
    label = _number(match["label"]) if match["label"] else text
    return _Marker(first, stop, label, bool(INITIAL.match(text)))


def _number(label: str) -> int:
    """Number a list label so that consecutive ones differ by 1, as "i" and "ii" do."""
    if label.isdigit():
        return int(label)
    if len(label) == 1:
        return ord(label)
    return ord("I" if label.isupper() else "i") + ROMAN.index(label.lower())
