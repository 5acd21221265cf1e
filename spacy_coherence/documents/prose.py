"""Build Prose: a text without its markup, and the blocks that it was made of."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from ..lang.scripts import ITEM_OPENING, STOPS
from .positions import Anchors

BlockKind: TypeAlias = Literal[
    "paragraph", "heading", "list_item", "quotation", "other"
]

# Replaces each character of removed markup, so that later offsets don't shift.
FILLER = "\ufdd2"
# A placeholder word for something that needs rendering, such as a formula or variable.
STAND_IN = "X"
SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_BETWEEN_BLOCKS = "\n\n"
_SENTENCE_END = re.compile(
    rf"[{STOPS}!?…！？؟][\"'”’»」』)\]]*(?:\[[\d, –-]+\]|[⁰¹²³⁴-⁹†]+)*$"
)
_ANY_STOP = re.compile(rf"[{STOPS}!?…！？؟:;]")
_LONGEST_TITLE = 14
_PIECE = re.compile(rf"\s+|{FILLER}+|[^\s{FILLER}]+(?: [^\s{FILLER}]+)*")
# In plain text, a block opens at a list marker or after a blank line.
_PLAIN_START = re.compile(
    rf"^[ \t]*(?P<marker>{ITEM_OPENING.pattern})|\A|\n[^\S\n]*\n", re.MULTILINE
)


class Block(NamedTuple):
    """A paragraph, list item or other block, with its offsets in the prose.

    Headings and "other" blocks (code, tables, formulas and captions) are not part of
    the prose. Their `start` and `end` are both the offset of the next prose block.
    """

    kind: BlockKind
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Prose:
    text: str
    marked_blocks: tuple[Block, ...] | None = None
    """The blocks that the markup gives. Plain text has None, and is split by layout."""
    anchors: Anchors = ()
    """The anchors that map offsets in `text` to offsets in the marked-up text."""
    comments: tuple[tuple[int, str], ...] = ()
    """The markup's comments, as (offset, text) pairs."""
    code: tuple[tuple[int, int], ...] = ()
    """The spans of inline code with punctuation that could pass for a sentence end."""
    numbers: tuple[tuple[int, int], ...] = ()
    """The items of numbered lists, as (offset, number) pairs."""

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        if self.marked_blocks is None:
            return tuple(_plain_blocks(self.text))
        return self.marked_blocks


def _plain_blocks(text: str) -> Iterator[Block]:
    kinds: dict[int, BlockKind] = {0: "paragraph"}
    for match in _PLAIN_START.finditer(text):
        if match["marker"]:
            kinds[match.start()] = "list_item"
        else:
            kinds[match.end()] = "paragraph"
    for start, end in pairwise([*kinds, len(text)]):
        if content := text[start:end].strip():
            first = text.index(content[0], start)
            yield Block(kinds[start], content, first, first + len(content))


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-24:]))


def could_be_title(text: str) -> bool:
    n_words = len(text.split(None, _LONGEST_TITLE))
    return n_words <= _LONGEST_TITLE and not ends_a_sentence(text)


def is_a_label(text: str) -> bool:
    """Check whether a line would be a heading if it were all in bold."""
    return could_be_title(text.rstrip("?")) and any(map(str.isalpha, text))


def reads_as_prose(text: str) -> bool:
    """Check whether a table cell holds prose, as opposed to a label or a number."""
    return len(text.split(None, 3)) >= 3 and not could_be_title(text)


def is_plainly_prose(text: str) -> bool:
    """Check whether text that is laid out like code is really sentences."""
    n_letters = sum(char.isalpha() or char.isspace() for char in text[:1000])
    is_long = len(text.split(None, 6)) > 6
    return is_long and ends_a_sentence(text) and n_letters > 0.9 * len(text[:1000])


class ProseBuilder:
    """Builds Prose from the text that a format's reader finds, block by block."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._anchors: list[tuple[int, int]] = []
        self._comments: list[tuple[int, str]] = []
        self._code: list[tuple[int, int]] = []
        self._numbers: list[tuple[int, int]] = []
        # A reader sets this before an item of a numbered list.
        self.item_number: int | None = None
        self._next_start = 0
        self._start_block()

    def _start_block(self) -> None:
        self._text = io.StringIO(newline="")
        self._block_anchors: list[tuple[int, int]] = []
        self._block_code: list[tuple[int, int]] = []
        self._is_in_code = self._follows_filler = False
        self._gap = ""
        self._is_all_bold = True

    def add(
        self,
        text: str,
        offset: int | None = None,
        *,
        bold: bool = False,
        code: bool = False,
    ) -> None:
        """Add text that stands at `offset` in the source. Whitespace is collapsed."""
        self._is_in_code &= code or not text
        for match in _PIECE.finditer(text):
            piece = match[0]
            if piece.isspace():
                self._gap = self._gap or " "
            elif piece[0] != FILLER:
                # Drop the space that removed markup leaves, as in "It rained [1]."
                is_attached = self._follows_filler and piece[0] in ".,;:!?)"
                if self._text.tell() and not is_attached:
                    self._text.write(self._gap)
                start = self._next_start + self._text.tell()
                if offset is not None:
                    self._block_anchors.append((start, offset + match.start()))
                self._text.write(piece)
                if code:
                    first = self._block_code.pop()[0] if self._is_in_code else start
                    self._block_code.append((first, start + len(piece)))
                self._gap, self._is_in_code = "", code
                self._is_all_bold &= bold or not any(map(str.isalpha, piece))
            self._follows_filler = piece[0] == FILLER

    def break_line(self) -> None:
        self._gap = "\n"

    def add_comment(self, text: str) -> None:
        self._comments.append((self._next_start + self._text.tell(), text.strip()))

    def end_block(self, kind: BlockKind, *, only_if_prose: bool = False) -> None:
        """Finish the current block, unless no text has been added to it."""
        text, start = self._text.getvalue(), self._next_start
        if not text:
            return
        if kind == "other" or (only_if_prose and not reads_as_prose(text)):
            self.leave_out()
        # People and chat models alike type headings as bold lines.
        elif kind == "heading" or (
            kind == "paragraph" and self._is_all_bold and is_a_label(text)
        ):
            self._blocks.append(Block("heading", text, start, start))
        else:
            self._blocks.append(Block(kind, text, start, start + len(text)))
            self._anchors += self._block_anchors
            self._code += self._block_code
            if kind == "list_item" and self.item_number is not None:
                self._numbers.append((start, self.item_number))
            self.item_number = None
            self._next_start += len(text) + len(_BETWEEN_BLOCKS)
        self._start_block()

    def leave_out(self) -> None:
        """Record that content other than prose, such as code, was skipped here."""
        if not self._blocks or self._blocks[-1].kind != "other":
            self._blocks.append(Block("other", "", self._next_start, self._next_start))

    def build(self) -> Prose:
        text = _BETWEEN_BLOCKS.join(b.text for b in self._blocks if b.end > b.start)
        blocks = tuple(
            b if b.start < len(text) else b._replace(start=len(text), end=len(text))
            for b in self._blocks
        )
        code = tuple(span for span in self._code if _ANY_STOP.search(text, *span))
        comments, numbers = tuple(self._comments), tuple(self._numbers)
        return Prose(text, blocks, self._anchors, comments, code, numbers)
