"""Map a character of the prose back to its line and column in the source."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

Anchors: TypeAlias = Sequence[tuple[int, int]]
"""Pairs of matching offsets in a text and in the source that it was taken from.

Between one pair and the next, both offsets rise by the same amount.
"""

JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_JSON_ESCAPE = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.")


class Position(NamedTuple):
    """A line and a column in a file. Both count from 1, the column in characters."""

    line: int
    column: int


@dataclass(frozen=True)
class SourceMap:
    """A map from offsets in a text to positions in its file, computed on demand."""

    source: str
    """The whole file, or the lines of one row."""
    first_line: int = 1
    find_text: Callable[[str], Anchors] | None = None
    """A function that takes `source` and returns the anchors of the text within it."""

    def position(self, offset: int) -> Position:
        offset = follow(self._anchors, offset)
        index = bisect_right(self._line_starts, offset) - 1
        return Position(self.first_line + index, offset - self._line_starts[index] + 1)

    @cached_property
    def _anchors(self) -> Anchors:
        return self.find_text(self.source) if self.find_text else ()

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.source)


class Cursor:
    """A forward search of the source, for parsers that don't report column numbers."""

    def __init__(self, source: str) -> None:
        self.source, self.at, self.stop = source, 0, len(source)
        self._line_starts = [*line_starts(source), len(source)]

    @property
    def ahead(self) -> str:
        return self.source[self.at : self.stop]

    def line_start(self, index: int) -> int:
        return self._line_starts[min(index, len(self._line_starts) - 1)]

    def find(self, text: str, *, advance: bool = True) -> int:
        """Return the next offset of `text` before `stop`, or `at` if there is none."""
        # The search is bounded, so that misses can't take quadratic time.
        stop = min(self.stop, self.at + len(text) + 10_000)
        offset = self.source.find(text, self.at, stop)
        if offset < 0:
            return self.at
        self.at = offset + len(text) * advance
        return offset

    def place(self, text: str, shown: str) -> Iterator[tuple[str, int]]:
        """Move past `text` word by word, yielding pieces of `shown` and their offsets.

        shown: The visible form of `text`, with each character at the same index.
        """
        for piece in re.finditer(r"\S+|\s+", text):
            offset = self.at if piece[0].isspace() else self.find(piece[0])
            yield shown[piece.start() : piece.end()], offset


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]


def follow(anchors: Anchors, offset: int) -> int:
    """Map an offset in the extracted text to its offset in the source."""
    index = bisect_right(anchors, offset, key=lambda anchor: anchor[0])
    inner, outer = anchors[index - 1] if index else (0, 0)
    return outer + offset - inner


def string_anchors(string: re.Match[str]) -> Anchors:
    """Map offsets in a matched JSON string's value to offsets in the searched text."""
    anchors = [(0, string.start() + 1)]
    for escape in _JSON_ESCAPE.finditer(string.string, string.start(), string.end()):
        inner, outer = anchors[-1]
        anchors.append((inner + escape.start() - outer + 1, escape.end()))
    return anchors
