"""Measure how much a text repeats itself, in two-word phrases.

Repetition is counted, not learned: shuffle tests reward it, but readers dislike it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy

from ..arrays.bags import Bags
from ..arrays.ragged import Floats, Ints, run_counts, run_ids, run_starts, run_sums
from ..arrays.sentences import Sentences
from ..arrays.words import ODD_MULTIPLIER, Feature
from .interface import Orders
from .saved import Saved

# Among the sentences that have a phrase, each is compared with this many on either
# side, which keeps the work linear when thousands have it.
_N_COMPARED = 4
# Added to each sentence's length, since short ones share a phrase or two by chance.
_SMOOTHING_WORDS = 3
# A sentence is penalized only if at least this share of its phrases is repeated.
_MIN_SHARE = 0.3
# A sentence with this share of its phrases said before is called a repeat.
REPEAT = 0.4
# A text of this many words gets half the penalty for repetition, and a long one all.
_FEW_WORDS = 25


@dataclass(frozen=True)
class Phrases:
    """Each sentence's bag of stem bigrams. A one-word sentence has its stem instead."""

    bags: Bags
    n_words: Ints
    n_repeated: Ints
    """The number of repeated phrases within each sentence."""
    fingerprints: Ints
    """A hash of each sentence that does not depend on where it stands."""

    @classmethod
    def collect(cls, sentences: Sentences) -> "Phrases":
        stems = sentences.words.feature(Feature.STEM)[sentences.is_word]
        n_words = run_counts(sentences.is_word, sentences.lengths)
        firsts = run_starts(n_words)
        previous = numpy.roll(stems, 1)
        previous[firsts] = 0
        hashes = numpy.delete(previous * ODD_MULTIPLIER + stems, firsts[n_words > 1])
        lengths = (n_words - 1).clip(min=1)
        bags, _ = Bags.from_keys(run_ids(lengths), hashes, len(sentences))
        fingerprints = numpy.add.reduceat(hashes * hashes, run_starts(lengths))
        return cls(bags, n_words, lengths - bags.sizes, fingerprints)

    def overlaps(self, sentences: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
        """Find the pairs of places in a run that share phrases, and how many."""
        runs = run_ids(lengths)
        # Sorted by content, so that which sentences are compared doesn't depend on
        # their order in the text.
        by_content = numpy.lexsort((self.fingerprints[sentences], runs))
        places, _, keys = self.bags.postings(sentences[by_content], runs)
        places = by_content[places]
        votes = []
        for step in range(1, _N_COMPARED + 1):
            same = numpy.flatnonzero(keys[step:] == keys[:-step])
            votes.append(places[same] * len(sentences) + places[same + step])
        pairs, n_shared = numpy.unique(numpy.concatenate(votes), return_counts=True)
        return *numpy.divmod(pairs, len(sentences)), n_shared


@dataclass(slots=True)
class SamenessMix(Saved):
    """The saved weights that control `Repeats.sameness`."""

    repetition_gain: float = 50.0
    closest_share: float = 0.3
    """The cap on the two highest repeated shares, which may be a summary or a quote."""
    closest_factor: Sequence[float] = (-0.15, 0.2)
    """(base, step): the two highest squared shares are multiplied by base + step ×
    sentences, up to 1, because some repetition is normal in a short text."""


def repeated_shares(phrases: Phrases, orders: Orders) -> Floats:
    """Compute the share of each place's phrases that it or one other sentence repeats.

    Both occurrences of a phrase count, so the result does not depend on the order.
    """
    first, second, n_shared = phrases.overlaps(orders.sentences, orders.lengths)
    n_repeated = numpy.zeros_like(orders.sentences)
    for side in (first, second):
        numpy.maximum.at(n_repeated, side, n_shared)
    n_words = phrases.n_words[orders.sentences]
    # A phrase said twice in one sentence counts for both of its mentions.
    n_repeated += 2 * phrases.n_repeated[orders.sentences]
    return n_repeated.clip(max=n_words) / (n_words + _SMOOTHING_WORDS)


def closest_earlier(phrases: Phrases, orders: Orders) -> tuple[Ints, Ints]:
    """Find the earlier place that shares most phrases. Ties go to the nearer one."""
    first, second, n_shared = phrases.overlaps(orders.sentences, orders.lengths)
    size = len(orders.sentences)
    best = numpy.zeros(size, dtype=int)
    keys = n_shared * size + numpy.minimum(first, second)
    numpy.maximum.at(best, numpy.maximum(first, second), keys)
    most, closest = numpy.divmod(best, size)
    # A one-word sentence has a phrase but no bigram, so it counts as sharing none.
    most = most.clip(max=phrases.n_words[orders.sentences] - 1)
    return numpy.where(best > 0, closest, -1), most


class Repeats(NamedTuple):
    """Measures of repetition, counted over the whole order."""

    said_before: Floats
    """Each place's share of repeated phrases, counting only the later copy."""
    sameness: Floats
    """How much each order's sentences use the same phrases."""
    looping: Floats
    """Above 0 if most sentences repeat another, as in a loop or a filled template."""


def measure_repeats(
    phrases: Phrases, orders: Orders, mix: SamenessMix, shares: Floats | None = None
) -> Repeats:
    """Measure repetition. If given, `shares` replaces the `repeated_shares`."""
    shares = repeated_shares(phrases, orders) if shares is None else shares
    lengths, n_words = orders.lengths, phrases.n_words[orders.sentences]
    n_said, is_suspect = numpy.zeros(len(shares)), shares >= _MIN_SHARE
    if is_suspect.any():
        # Keep all that share anything: a long source may have only a small share.
        kept = shares > 0
        sharing = Orders(orders.sentences[kept], run_counts(kept, lengths))
        _, n_said[kept] = closest_earlier(phrases, sharing)
    said = is_suspect * n_said / (n_words + _SMOOTHING_WORDS)

    rising = shares[numpy.lexsort((shares, run_ids(lengths)))]
    medians = rising[orders.firsts + (lengths - 1) // 2]
    squares = rising**2
    closest = lengths.cumsum() - [[1], [2]]
    base, step = mix.closest_factor
    squares[closest] = numpy.minimum(squares[closest], mix.closest_share**2)
    squares[closest] *= numpy.minimum(1, base + step * lengths)
    # Among more sentences, the best match is better by chance alone. That grows about
    # as the logarithm, so divide by it.
    mean = orders.means(squares) / numpy.log2(lengths)
    sizes = run_sums(n_words, lengths)
    gain = mix.repetition_gain * mean * sizes / (sizes + _FEW_WORDS)
    return Repeats(said, numpy.log1p(gain), numpy.maximum(medians - _MIN_SHARE, 0))
