"""Work out the layout of a batch of Docs, once for all the pipes that read it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc

from ..arrays.columns import Columns
from ..arrays.ragged import Bools, Ints, differences
from ..arrays.sentences import Tokens, doc_ends
from ..documents.prose import Block, BlockKind
from ..extensions import BLOCKS
from ..lang import Description, description_of
from .lines import Line, Role, read_lines
from .listings import mark_code, mark_markdown
from .references import mark_closing_references, mark_references
from .titles import mark_courtesies, mark_titles

_STORED_ROLES = {"heading": Role.HEADING, "other": Role.LISTING}


class Parts(NamedTuple):
    """A batch's blocks in order. A document's heading or code takes up no room."""

    starts: Ints
    """Each one's first token, counting all of the batch's tokens but whitespace."""
    roles: Ints
    is_item: Bools
    docs: Ints
    markers: Ints
    """The tokens of all the list markers."""


def find_parts(columns: Columns) -> Parts:
    """Return the paragraphs, list items, headings and other parts of the Docs."""
    key = stored_blocks(columns.docs)
    return columns.share("parts", key, lambda: _read_parts(columns))


def store_blocks(doc: Doc, blocks: Iterable[Block]) -> None:
    """Store blocks on the Doc as plain lists. With none, all of its text is prose."""
    doc.user_data[BLOCKS] = [
        [kind, text * (kind == "heading"), start, end]
        for kind, text, start, end in blocks
    ]


def read_blocks(doc: Doc) -> list[Block]:
    """Return the Doc's stored blocks, or else work them out from its plain text."""
    if stored := doc.user_data.get(BLOCKS):
        return [Block(*block) for block in stored]
    columns, text, blocks = Columns([doc]), doc.text, []
    parts, (offsets,) = find_parts(columns), columns.read("IDX")
    bounds = pairwise([*offsets[columns.rows[parts.starts]].tolist(), len(text)])
    for (start, end), is_item in zip(bounds, parts.is_item, strict=True):
        if content := text[start:end].rstrip():
            kind: BlockKind = "list_item" if is_item else "paragraph"
            blocks.append(Block(kind, content, start, start + len(content)))
    return blocks


def stored_blocks(docs: Sequence[Doc]) -> list[list[tuple] | None]:
    """Copy each Doc's stored blocks, on which its layout depends."""
    found = [doc.user_data.get(BLOCKS) for doc in docs]
    return [None if blocks is None else list(map(tuple, blocks)) for blocks in found]


def _read_parts(columns: Columns) -> Parts:
    lengths = differences(columns.rows.searchsorted(doc_ends(columns.docs)))
    tokens = Tokens(columns, columns.rows, lengths)
    rows: list[int] = []
    markers: list[int] = []
    for number, lines in enumerate(read_lines(tokens)):
        doc = columns.docs[number]
        stored = doc.user_data.get(BLOCKS)
        if stored and lines:
            lines = _with_blocks(lines, stored)
        if stored is not None and not stored:
            lines = [replace(line, body=line.first, is_item=False) for line in lines]
        elif len(lines) > 1:
            _mark_roles(lines, description_of(doc.lang_))
        # The lines of a paragraph or a list item make one part.
        for index, line in enumerate(lines):
            if line.opens_block or line.role or lines[index - 1].role:
                rows += line.first, line.role, line.is_item, number
                markers += range(line.first, line.body)
    starts, roles, is_item, docs = numpy.array(rows, int).reshape(-1, 4).T
    return Parts(starts, roles, is_item > 0, docs, numpy.array(markers, int))


def _with_blocks(lines: list[Line], blocks: Any) -> list[Line]:
    """Merge a document's stored list items, headings and code into its lines."""
    tokens, found, done = lines[0].tokens, [], 0
    rows = tokens.rows[[line.first for line in lines]]
    starts = tokens.columns.read("IDX")[0][rows].tolist()
    for kind, text, start, end in blocks:
        index = bisect_left(starts, start)
        found += lines[done:index]
        done = max(done, index)
        if kind in _STORED_ROLES:
            at = lines[index].first if index < len(lines) else lines[-1].stop
            found.append(Line(tokens, at, at, at, "", "", True, True, False))
            found[-1].role, found[-1].text = _STORED_ROLES[kind], text
        elif kind == "list_item":
            for line in lines[index : bisect_left(starts, end)]:
                line.is_item = True
    return found + lines[done:]


def _mark_roles(lines: list[Line], known: Description) -> None:
    mark_markdown(lines)
    mark_references(lines, known)
    mark_courtesies(lines, known)
    mark_code(lines)
    mark_closing_references(lines, known)
    mark_titles(lines, known)
