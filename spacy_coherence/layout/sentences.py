"""Fit the scored sentences to their text's layout, and tell where each stands."""

from dataclasses import dataclass, replace

import numpy

from ..arrays.ragged import Bools, Ints, differences, run_ids, run_lengths, run_starts
from ..arrays.sentences import Sentences
from .lines import Role
from .parts import find_parts, stored_blocks

_LABEL_TOKENS = 8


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

    A label that a parser split off, as in "Tip: Stir it.", is put back. Each piece has
    the number and the offsets of the Doc's sentence that it ends in.
    """
    columns, docs = sentences.columns, sentences.docs
    parts = find_parts(columns)
    # An empty list of blocks says that the sentences were given as they are.
    is_free = numpy.array([blocks != [] for blocks in stored_blocks(docs)])
    starts = parts.starts[is_free[parts.docs] & (parts.starts < len(columns.rows))]
    opens_block = numpy.zeros(len(sentences.rows) + 1, dtype=bool)
    opens_block[sentences.rows.searchsorted(columns.rows[starts])] = True
    is_start = sentences.is_first | opens_block[:-1]
    if any(is_parsed := [doc.has_annotation("DEP") for doc in docs]):
        may_join = (is_free & is_parsed)[run_ids(sentences.counts)]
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
    found, (starts,) = numpy.zeros_like(is_start), is_start.nonzero()
    is_label = sentences.words.take(starts[1:] - 1).matches(":".__eq__)
    found[starts[1:]] = is_label & (numpy.diff(starts) <= _LABEL_TOKENS)
    return found
