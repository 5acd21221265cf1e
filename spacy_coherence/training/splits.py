"""Split a corpus into parts, keeping near-duplicate texts in the same part."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy

from ..arrays.ragged import Ints, find, run_ids
from ..arrays.words import hash_strings
from ..lang.spelling import plain
from ..stats import link_up

Item = TypeVar("Item")

# Texts are near-duplicates if their word 4-grams have at least this Jaccard similarity.
_SIMILARITY = 0.2
_SHINGLE = 4
_N_COMPARED = 3
# Skip pairs that share a smaller fraction of 4-grams: those are only stock phrases.
_WORTH_COMPARING = 0.01
_WORD = re.compile(r"\w+")


def group_near_duplicates(texts: Iterable[str], *, seed: int = 0) -> list[list[int]]:
    """Group the indices of similar texts: largest group first, otherwise shuffled."""
    shingles = list(map(_shingles, texts))
    members = defaultdict(list)
    for text, label in enumerate(link_up(len(shingles), _similar_pairs(shingles))):
        members[label].append(text)
    groups = random.Random(seed).sample(list(members.values()), len(members))
    return sorted(groups, key=len, reverse=True)


def deal(
    groups: Iterable[list[Item]], shares: Sequence[float]
) -> Iterator[tuple[int, list[Item]]]:
    """Yield each group with the index of the part that is furthest below its share."""
    sizes = numpy.zeros(len(shares))
    for group in groups:
        side = int((sizes / shares).argmin())
        sizes[side] += len(group)
        yield side, group


def _shingles(text: str) -> Ints:
    words = _WORD.findall(plain(text).lower())
    starts = range(max(1, len(words) - _SHINGLE + 1))
    runs = (" ".join(words[start : start + _SHINGLE]) for start in starts)
    return numpy.unique(hash_strings(runs))


def _similar_pairs(shingles: list[Ints]) -> Iterator[tuple[int, int]]:
    """Find near-duplicates, comparing each text with the next few that share a 4-gram.

    That keeps the work linear, and many copies of a text still link up in a chain.
    """
    if not shingles:
        return
    sizes = numpy.array(list(map(len, shingles)))
    hashes = numpy.concatenate(shingles)
    order = hashes.argsort(kind="stable")
    hashes, owners = hashes[order], run_ids(sizes)[order]
    pairs = [
        (owners[:-step] * len(sizes) + owners[step:])[hashes[:-step] == hashes[step:]]
        for step in range(1, _N_COMPARED + 1)
    ]
    keys, n_runs = numpy.unique(numpy.concatenate(pairs), return_counts=True)
    candidates = numpy.column_stack(numpy.divmod(keys, len(sizes)))
    is_likely = n_runs >= _WORTH_COMPARING * sizes[candidates].max(axis=1)
    for first, second in candidates[is_likely].tolist():
        n_shared = numpy.count_nonzero(find(shingles[first], shingles[second]) >= 0)
        if n_shared >= _SIMILARITY * (sizes[first] + sizes[second] - n_shared):
            yield first, second
