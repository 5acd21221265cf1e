"""What an order's words say of it, apart from any pair: repeats and first mentions."""

import numpy

from ...arrays.bags import Bags
from ...arrays.phrases import Phrases
from ...arrays.ragged import Bools, Floats, Ints, ranges, run_ids, run_starts
from ..interface import Orders

# A word is new again after this many sentences, so long texts are judged like short.
_MEMORY = 20
# Short sentences share a phrase or two by chance.
_SMOOTHING_WORDS = 3


def mentions(stems: Bags, orders: Orders) -> tuple[Ints, Ints, Bools]:
    """Every stem at every place: the place, its entry, and whether it is new there."""
    places, entries, keys = stems.postings(orders.sentences, run_ids(orders.lengths))
    is_new = numpy.ones(len(keys), dtype=bool)
    is_new[1:] = (keys[1:] != keys[:-1]) | (numpy.diff(places) > _MEMORY)
    return places, entries, is_new


def repeated_shares(phrases: Phrases, orders: Orders) -> Floats:
    """For each place, the share of its phrases that it or one other sentence repeats.

    It is counted, not learned: shuffle tests reward repetition, and readers punish it.
    """
    sorted_places = numpy.lexsort((orders.sentences, run_ids(orders.lengths)))
    sets, set_ids = _distinct_sets(
        Orders(orders.sentences[sorted_places], orders.lengths)
    )
    first, second, n_shared = phrases.overlaps(sets.sentences, sets.lengths)
    most_shared = numpy.zeros_like(sets.sentences)
    for side in (first, second):
        numpy.maximum.at(most_shared, side, n_shared)
    n_repeated = numpy.empty_like(orders.sentences)
    n_repeated[sorted_places] = most_shared[
        ranges(run_starts(sets.lengths)[set_ids], orders.lengths)
    ]
    n_words = phrases.n_words[orders.sentences]
    # A phrase said twice in one sentence counts for both of its mentions.
    n_repeated += 2 * phrases.n_repeated[orders.sentences]
    return n_repeated.clip(max=n_words) / (n_words + _SMOOTHING_WORDS)


def _distinct_sets(orders: Orders) -> tuple[Orders, Ints]:
    """Repetition is the same in every order of a set of sentences, so count it once."""
    random = numpy.random.default_rng(0)
    tokens = random.integers(2**64, size=orders.sentences.max() + 1, dtype="uint64")
    starts = run_starts(orders.lengths)
    hashes = numpy.add.reduceat(tokens[orders.sentences], starts)
    _, firsts, set_ids = numpy.unique(hashes, return_index=True, return_inverse=True)
    lengths = orders.lengths[firsts]
    return Orders(orders.sentences[ranges(starts[firsts], lengths)], lengths), set_ids
