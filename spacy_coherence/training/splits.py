"""Split a corpus so that near-duplicate texts stay on one side."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy
from spacy.strings import hash_string

from ..arrays.ragged import Ints
from ..arrays.words import plain

Item = TypeVar("Item")

# Texts are near-duplicates from this Jaccard similarity of their runs of four words.
_SIMILARITY = 0.2
_SHINGLE = 4
_N_HASHES = 256
_MULTIPLIERS = (
    numpy.random.default_rng(0).integers(2**64, size=_N_HASHES, dtype="u8") | 1
)
_WORD = re.compile(r"\w+")


def group_near_duplicates(texts: Iterable[str], *, seed: int = 0) -> list[list[int]]:
    """The texts' indices in groups: the largest first, and otherwise shuffled."""
    signatures = numpy.array([_min_hashes(text) for text in texts])
    leaders = list(range(len(signatures)))

    def leader(text: int) -> int:
        while leaders[text] != text:
            leaders[text] = leaders[leaders[text]]
            text = leaders[text]
        return text

    for first, second in _similar_pairs(signatures):
        leaders[leader(first)] = leader(second)
    members = defaultdict(list)
    for text in range(len(leaders)):
        members[leader(text)].append(text)
    groups = random.Random(seed).sample(list(members.values()), len(members))
    return sorted(groups, key=len, reverse=True)


def deal(
    groups: Iterable[list[Item]], shares: Sequence[float]
) -> Iterator[tuple[int, list[Item]]]:
    """Give each group in turn to the side that is furthest below its share."""
    sizes = numpy.zeros(len(shares))
    for group in groups:
        side = int((sizes / shares).argmin())
        sizes[side] += len(group)
        yield side, group


def _min_hashes(text: str) -> Ints:
    """Two texts agree in about the share of these that is their similarity."""
    words = _WORD.findall(plain(text).lower())
    starts = range(max(1, len(words) - _SHINGLE + 1))
    shingles = (" ".join(words[start : start + _SHINGLE]) for start in starts)
    hashes = numpy.fromiter(map(hash_string, shingles), "uint64")
    blocks = numpy.array_split(hashes, len(hashes) // 1000 + 1)
    lowest = [numpy.outer(block, _MULTIPLIERS).min(axis=0) for block in blocks]
    # The high bits of a minimum are mostly 0, and the lowest are poorly mixed.
    return (numpy.min(lowest, axis=0) >> 16).astype("uint32")


def _similar_pairs(signatures: Ints) -> Iterator[list[int]]:
    """Compare only the texts that two of their hashes sort next to each other."""
    if len(signatures) < 2:
        return
    for band in signatures.view("uint64").T:
        order = band.argsort(kind="stable")
        pairs = numpy.column_stack([order[:-1], order[1:]])
        pairs = pairs[band[pairs[:, 0]] == band[pairs[:, 1]]]
        agreement = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).mean(axis=1)
        yield from pairs[agreement >= _SIMILARITY].tolist()
