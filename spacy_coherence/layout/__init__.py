"""Divide Docs into paragraphs and other parts, and locate each sentence in them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc

from ..arrays.columns import Columns
from ..arrays.ragged import Bools, Ints, differences, run_ids, run_lengths, run_starts
from ..arrays.sentences import Sentences, Tokens, doc_ends
from ..documents.prose import Block, BlockKind
from ..extensions import BLOCKS
from ..lang import description_of
from .lines import Role, TokenLine, read_lines
from .listings import mark_closing_references, mark_code, mark_markdown, mark_references
from .titles import mark_courtesies, mark_titles

_STORED_ROLES = {"heading": Role.HEADING, "other": Role.LISTING}
_LABEL_TOKENS = 8


class Parts(NamedTuple):
    """A batch's blocks in order. Stored headings and code blocks have no tokens."""

    starts: Ints
    """The index of each block's first token, among the non-whitespace tokens."""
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
    """Store blocks on the Doc as plain lists. An empty list marks all text as prose."""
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
    stored = [doc.user_data.get(BLOCKS) for doc in docs]
    return [None if blocks is None else list(map(tuple, blocks)) for blocks in stored]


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
            known = description_of(doc.lang_).frame
            mark_markdown(lines)
            mark_references(lines, known)
            mark_courtesies(lines, known)
            mark_code(lines)
            mark_closing_references(lines, known)
            mark_titles(lines, known)
        # The lines of a paragraph or a list item make one part.
        for index, line in enumerate(lines):
            if line.opens_block or line.role or lines[index - 1].role:
                rows += line.first, line.role, line.is_item, number
                markers += range(line.first, line.body)
    starts, roles, is_item, docs = numpy.array(rows, int).reshape(-1, 4).T
    return Parts(starts, roles, is_item > 0, docs, numpy.array(markers, int))


def _with_blocks(lines: list[TokenLine], blocks: Any) -> list[TokenLine]:
    """Merge a document's stored list items, headings and code into its lines."""
    tokens, merged, done = lines[0].tokens, [], 0
    rows = tokens.rows[[line.first for line in lines]]
    starts = tokens.columns.read("IDX")[0][rows].tolist()
    for kind, text, start, end in blocks:
        index = bisect_left(starts, start)
        merged += lines[done:index]
        done = max(done, index)
        if kind in _STORED_ROLES:
            at = lines[index].first if index < len(lines) else lines[-1].stop
            merged.append(TokenLine(tokens, at, at, at, role=_STORED_ROLES[kind]))
            merged[-1].text = text
        elif kind == "list_item":
            for line in lines[index : bisect_left(starts, end)]:
                line.is_item = True
    return merged + lines[done:]


@dataclass(frozen=True)
class SentenceLayout:
    """Arrays with an item for each sentence of a batch."""

    is_item: Bools
    """Whether it is in an item of a list."""
    opens_block: Bools
    """Whether it is the first of its paragraph or item."""
    closes_block: Bools
    follows_heading: Bools
    """Whether a title or a heading stands between it and the sentence before."""
    follows_listing: Bools
    """Whether code, a table or a formula stands between it and the sentence before."""
    precedes_listing: Bools
    blocks: Ints
    """The number of its paragraph or item within the Doc, from 0."""
    sections: Ints
    """The number of its section, which a heading opens."""


def find_layout(sentences: Sentences) -> SentenceLayout:
    """Find the layout of the sentences that `read_prose` returned."""
    columns, counts = sentences.columns, sentences.counts
    parts, docs = find_parts(columns), run_ids(counts)
    tokens = columns.rows.searchsorted(sentences.rows[sentences.starts])
    at = parts.starts.searchsorted(tokens, "right") - 1
    # The parts that lie between a sentence and its neighbours, or its Doc's ends.
    since, until = parts.docs.searchsorted(docs), parts.docs.searchsorted(docs, "right")
    since[1:] = numpy.maximum(since[1:], at[:-1])
    until[:-1] = numpy.minimum(until[:-1], at[1:])
    headings, listings = (
        (parts.roles == role).nonzero()[0].searchsorted([since, at, until])
        for role in (Role.HEADING.value, Role.LISTING.value)
    )
    firsts = run_starts(counts).repeat(counts)
    opens_block, follows_heading = at > since, headings[1] > headings[0]
    opens_block[firsts] = True
    blocks, sections = opens_block.cumsum(), follows_heading.cumsum()
    return SentenceLayout(
        is_item=parts.is_item[at],
        opens_block=opens_block,
        closes_block=numpy.concatenate([opens_block[1:], opens_block[:1]]),
        follows_heading=follows_heading,
        follows_listing=listings[1] > listings[0],
        precedes_listing=listings[2] > listings[1],
        blocks=blocks - blocks[firsts],
        sections=sections - sections[firsts],
    )


def cut_at_blocks(sentences: Sentences) -> Sentences:
    """Cut the sentences that run on into another paragraph or list item.

    A label that a parser split off, like "Tip:" in "Tip: Stir it.", is rejoined. Each
    piece keeps the index and offsets of the Doc's sentence in which it ends.
    """
    columns, docs = sentences.columns, sentences.docs
    parts = find_parts(columns)
    # An empty list of blocks means that the caller fixed the sentence boundaries.
    may_resplit = numpy.array([blocks != [] for blocks in stored_blocks(docs)])
    starts = parts.starts[may_resplit[parts.docs] & (parts.starts < len(columns.rows))]
    opens_block = numpy.zeros(len(sentences.rows) + 1, dtype=bool)
    opens_block[sentences.rows.searchsorted(columns.rows[starts])] = True
    is_start = sentences.is_first | opens_block[:-1]
    if any(is_parsed := [doc.has_annotation("DEP") for doc in docs]):
        may_join = (may_resplit & is_parsed)[run_ids(sentences.counts)]
        may_join[1:] &= differences(run_ids(sentences.counts))[1:] == 0
        may_join = may_join[sentences.sentence_ids] & ~opens_block[:-1]
        is_start &= ~(may_join & _follows_label(sentences, is_start))
    if is_start.tobytes() == sentences.is_first.tobytes():
        return sentences
    lengths = run_lengths(is_start)
    wholes = sentences.sentence_ids[lengths.cumsum() - 1]
    return replace(
        sentences,
        lengths=lengths,
        counts=differences(wholes.searchsorted(sentences.counts.cumsum())),
        numbers=sentences.numbers[wholes],
        chars=sentences.chars[wholes],
    ).having_words()


def _follows_label(sentences: Sentences, is_start: Bools) -> Bools:
    follows, (starts,) = numpy.zeros_like(is_start), is_start.nonzero()
    is_label = sentences.words.take(starts[1:] - 1).matches(":".__eq__)
    follows[starts[1:]] = is_label & (numpy.diff(starts) <= _LABEL_TOKENS)
    return follows
