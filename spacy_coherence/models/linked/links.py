"""Measure what links each sentence of an order to the others.

The links are repeated words, repeated phrases and a common subject (that is, topic).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy
from thinc.api import Model

from ...arrays.ragged import Floats, Ints, run_ids, run_positions
from ..interface import Orders
from ..layers import Array, logistic_curve, sum_rows

# Ermakova et al. weight a shared word by whether it is in the topic or the comment.
# Here each mention of a word gets learned weights from 0 to 1 instead, called roles.
# The first few are also multiplied with the last few of the word's previous mention.
N_ROLES, _N_MATCHED = 12, 4
# Mentions further back than this many sentences are ignored, so length matters less.
_MEMORY = 20
# Buckets for the distance to the previous and next mention. The last means no mention.
_BACK = numpy.array([0, 1, 2, 3, 3, *[4] * (_MEMORY - 4), 5])
_AHEAD = numpy.array([0, 1, *[2] * (_MEMORY - 1), 3])
NEW = len(_BACK) - 1
# Each sentence's subject is compared with this many on either side.
_REACH = 6
_DISTANCES = numpy.arange(1, _REACH + 1)[:, None]
_PLACE_BITS = 28

# What `link_phrases` and `link_subjects` measure, and then the place's position.
MEASURES = [
    *("own pairs", "own triples", "recent pairs", "recent triples", "repeated fours"),
    *("shared with closest", "new pairs", "share of closest"),
    *(f"cosine {distance}" for distance in (*range(-1, -_REACH - 1, -1), 1, 2)),
    *("best before", "best after", "mean before", "mean near", "mean whole", "usual"),
    *("is first", "is second", "is last"),
]
_N_SUMS = (_BACK[-1] + 1) * (N_ROLES + _N_MATCHED) + (_AHEAD[-1] + 1) * _N_MATCHED
N_LINKS = _N_SUMS + len(MEASURES)


class TermLists(NamedTuple):
    """Each sentence's terms in their order, as hashes."""

    keys: Ints
    sizes: Ints


class Places:
    """Each place's order, and the number of places before and after it there."""

    def __init__(self, orders: Orders) -> None:
        self.orders, lengths = orders, orders.lengths
        self.owners, self.size = run_ids(lengths), len(orders.sentences)
        self.n_before = run_positions(lengths)
        self.n_after = lengths[self.owners] - 1 - self.n_before


class TermMentions(NamedTuple):
    """Every occurrence of a term in some orders, with links between repeats."""

    terms: Ints
    """Each mention's index in its `TermLists`."""
    places: Ints
    later: Ints
    """The indices of the mentions whose term occurs earlier in the same order."""
    earlier: Ints
    """The index of the previous mention, for each entry of `later`."""

    @classmethod
    def find(cls, terms: TermLists, places: Places) -> "TermMentions":
        sentences = places.orders.sentences
        sizes = terms.sizes[sentences]
        at = run_ids(sizes)
        numbers = numpy.arange(len(at))
        indices = numbers + (terms.sizes.cumsum()[sentences] - sizes.cumsum())[at]
        # Sorting a key and its number as one integer is far quicker than an argsort.
        packed = terms.keys[indices] << _PLACE_BITS | numbers
        packed.sort()
        keys, numbers = packed >> _PLACE_BITS, packed & (2**_PLACE_BITS - 1)
        owners = places.owners[at][numbers]
        again = ((keys[1:] == keys[:-1]) & (owners[1:] == owners[:-1])).nonzero()[0]
        return cls(indices, at, numbers[1:][again], numbers[again])

    def distances(self) -> tuple[Ints, Ints]:
        """Count the sentences to each term's previous and next mention, up to `NEW`."""
        gaps = numpy.minimum(self.places[self.later] - self.places[self.earlier], NEW)
        back, ahead = numpy.full((2, len(self.places)), NEW)
        back[self.later] = ahead[self.earlier] = gaps
        return back, ahead


def link_words(
    model: Model, keywords: TermLists, logits: Array, places: Places
) -> tuple[Array, Callable]:
    """Sum each place's roles, bucketed by distance to the previous and next mention."""
    xp = model.ops.xp
    mentions = TermMentions.find(keywords, places)
    back, ahead = mentions.distances()
    roles = logistic_curve(logits.take(mentions.terms, axis=0))
    previous = numpy.arange(len(back))
    previous[mentions.later] = mentions.earlier
    ours, theirs = roles[:, :_N_MATCHED], roles.take(previous, axis=0)[:, -_N_MATCHED:]
    tables = (
        (xp.concatenate([roles, ours * theirs], axis=1), _BACK, back),
        (roles[:, -_N_MATCHED:], _AHEAD, ahead),
    )
    cells, sums = [], []
    for values, classes, distances in tables:
        n_classes = classes[-1] + 1
        cells.append(mentions.places * n_classes + classes[distances])
        total = sum_rows(model, values, cells[-1], places.size * n_classes)
        sums.append(total.reshape(places.size, -1))
    totals = xp.concatenate(sums, axis=1)
    totals += 1

    def backprop(d_links: Array) -> Array:
        d_back, d_ahead = xp.hsplit(d_links / totals, [sums[0].shape[1]])
        d_values = d_back.reshape(-1, N_ROLES + _N_MATCHED).take(cells[0], axis=0)
        d_roles, d_matched = xp.hsplit(d_values, [N_ROLES])
        d_roles[:, :_N_MATCHED] += d_matched * theirs
        d_last = d_roles[:, -_N_MATCHED:]
        d_last += d_ahead.reshape(-1, _N_MATCHED).take(cells[1], axis=0)
        d_last += sum_rows(model, d_matched * ours, previous, len(back))
        d_logits = d_roles * roles * (1 - roles)
        return sum_rows(model, d_logits, mentions.terms, len(logits))

    return xp.log(totals), backprop


def link_phrases(phrases: TermLists, places: Places) -> tuple[list[Floats], Ints]:
    """Return repetition features, and the earlier place sharing most phrases or -1."""
    _, at, later, earlier = TermMentions.find(phrases, places)
    size, here, there = places.size, at[later], at[earlier]
    gaps = here - there
    # Two consecutive repeated bigrams are a repeated trigram, and three a 4-gram.
    offsets = numpy.zeros(len(at) + 2, int)
    offsets[later + 2] = spans = later - earlier
    is_long = offsets[later + 1] == spans
    is_longer = is_long & (offsets[later] == spans)
    is_own, is_recent = gaps == 0, (gaps > 0) & (gaps < NEW)
    kinds = is_own, is_own & is_long, is_recent, is_recent & is_long, is_longer
    counts = [numpy.bincount(here, kind, size) for kind in kinds]
    n_shared, closest = _most_shared(here[~is_own], there[~is_own], size)
    n_words = phrases.sizes[places.orders.sentences]
    shares = numpy.array([*counts, n_shared]) / (n_words + 1)
    n_new = numpy.log1p(n_words - numpy.maximum(counts[2], n_shared)) - 2
    return [*(2 * shares), n_new, n_shared / (n_words[closest] + 1)], closest


def _most_shared(here: Ints, there: Ints, size: int) -> tuple[Ints, Ints]:
    pairs = here * size + there
    pairs.sort()
    # After sorting, a pair's last copy gets its total count. Ties go to the nearer one.
    counts = numpy.arange(1, len(pairs) + 1) - pairs.searchsorted(pairs)
    here, there = numpy.divmod(pairs, size)
    best = numpy.full(size, -1)
    numpy.maximum.at(best, here, counts * size + there)
    n_shared = numpy.maximum(best // size, 0)
    return n_shared, best - n_shared * size


def link_subjects(subjects: Floats, places: Places) -> list[Floats]:
    """Compute the cosines of each place's subject with the others of its order."""
    orders, size = places.orders, places.size
    padded = numpy.zeros((_REACH + size, subjects.shape[1]), subjects.dtype)
    vectors = subjects.take(orders.sentences, axis=0, out=padded[_REACH:], mode="clip")
    # A view of the vectors that lie 1, 2, ... places earlier.
    shape, strides = (_REACH, *vectors.shape), (padded.strides[0], *padded.strides)
    earlier = numpy.ndarray(shape, vectors.dtype, padded, 0, strides)[::-1]
    # A row for each distance, with room to read the cosines in the other direction.
    table = numpy.zeros((_REACH, size + _REACH), vectors.dtype)
    back = numpy.einsum("dij,ij->di", earlier, vectors, out=table[:, :size])
    back *= places.n_before >= _DISTANCES
    ahead = table[_DISTANCES - 1, numpy.arange(size) + _DISTANCES]
    n_back, n_ahead = numpy.minimum([places.n_before, places.n_after], _REACH)
    sum_back = back.sum(axis=0)
    near = (sum_back + ahead.sum(axis=0)) / (n_back + n_ahead)
    firsts, lengths = orders.firsts, orders.lengths
    centres = numpy.add.reduceat(vectors, firsts).take(places.owners, axis=0) - vectors
    whole = numpy.einsum("ij,ij->i", vectors, centres) / (lengths - 1)[places.owners]
    usual = (numpy.add.reduceat(near, firsts) / lengths)[places.owners]
    means = [sum_back / numpy.maximum(n_back, 1), near, whole, usual]
    peaks = [back.max(axis=0), ahead.max(axis=0)]
    return [*(4 * numpy.array([*back, *ahead[:2], *peaks, *means]))]
