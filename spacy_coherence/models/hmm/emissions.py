"""The language models by which an HMM's states emit sentences."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from ...arrays.bags import Bags
from ...arrays.ragged import Floats, Ints, find, run_ids, run_positions, run_sums
from ..saved import Saved

_CLUSTERING_ROUNDS = 8
_empty: Callable[[], Any] = partial(numpy.zeros, 0)


class Symbols(NamedTuple):
    """The sentences' symbols, concatenated: hashes of words or of phrase labels."""

    keys: NDArray[numpy.uint64]
    lengths: Ints

    def bigrams(self, known: NDArray[numpy.uint64]) -> Ints:
        """Encode each symbol b and its predecessor a as a × (len(known) + 2) + b.

        0 stands for a sentence's start, and 1 for any symbol that is not known.
        """
        ids = find(known, self.keys) + 2
        earlier = numpy.where(run_positions(self.lengths), numpy.roll(ids, 1), 0)
        return earlier * (len(known) + 2) + ids


def cluster(symbols: Symbols, n_clusters: int) -> Ints:
    """Cluster the sentences by k-means on the cosine of their bigram counts."""
    n_sentences = len(symbols.lengths)
    bigrams = symbols.bigrams(numpy.unique(symbols.keys))
    bags, entries = Bags.from_keys(run_ids(symbols.lengths), bigrams, n_sentences)
    owners, counts = run_ids(bags.sizes), numpy.bincount(entries)
    values = counts / numpy.sqrt(run_sums(counts**2, bags.sizes))[owners]

    def cosines(is_member: NDArray[numpy.bool_]) -> Floats:
        centre = numpy.bincount(bags.terms, values * is_member[owners])
        products = numpy.bincount(owners, values * centre[bags.terms], n_sentences)
        return products / (numpy.linalg.norm(centre) or 1)

    # At first, each cluster has one sentence, drawn at random.
    clusters = numpy.random.permutation(n_sentences)
    for _ in range(1 + _CLUSTERING_ROUNDS):
        clusters = numpy.argmax([cosines(clusters == c) for c in range(n_clusters)], 0)
    return clusters


@dataclass(slots=True)
class BigramModels(Saved):
    """A bigram language model for each state, with Lidstone smoothing."""

    known: NDArray[numpy.uint64] = field(default_factory=_empty)
    """The symbols' hashes, sorted."""
    seen: Ints = field(default_factory=_empty)
    """Each bigram that a state has emitted, as bigram × states + state, sorted."""
    boosts: Floats = field(default_factory=_empty)
    """The log of how much likelier each of those is than one that it has not."""
    floors: Floats = field(default_factory=_empty)
    """log P(b | a) of any that it has not: a row per state, a column per a."""

    @classmethod
    def fit(
        cls, symbols: Symbols, states: Ints, n_states: int, smoothing: float
    ) -> tuple["BigramModels", Floats]:
        """Count the models, and give the sentences' emissions under them."""
        known = numpy.unique(symbols.keys)
        bigrams, owners = symbols.bigrams(known), states.repeat(symbols.lengths)
        seen, counts = numpy.unique(bigrams * n_states + owners, return_counts=True)
        width = len(known) + 2
        totals = numpy.full((n_states, width), smoothing * (width - 1))
        numpy.add.at(totals, (owners, bigrams // width), 1)
        logs = numpy.log1p(counts / smoothing), numpy.log(smoothing / totals)
        models = cls(known, seen, *(array.astype("float32") for array in logs))
        return models, models.emissions(symbols)

    def emissions(self, symbols: Symbols) -> Floats:
        """Compute log P(sentence | state), with a row per sentence."""
        bigrams, ids = numpy.unique(symbols.bigrams(self.known), return_inverse=True)
        n_states, width = self.floors.shape
        owners, columns = run_ids(symbols.lengths), []
        for state, floors in enumerate(self.floors):
            rows = find(self.seen, bigrams * n_states + state)
            logs = floors[bigrams // width] + self.boosts[rows] * (rows >= 0)
            columns.append(numpy.bincount(owners, logs[ids], len(symbols.lengths)))
        return numpy.column_stack(columns)


@dataclass(slots=True)
class UnigramModels(Saved):
    """A unigram language model for each state, with Dirichlet smoothing."""

    known: NDArray[numpy.uint64] = field(default_factory=_empty)
    """The symbols' hashes, sorted."""
    log_ratios: Floats = field(default_factory=_empty)
    """log P(symbol | state) / P(symbol), with a row per state."""

    @classmethod
    def fit(
        cls, symbols: Symbols, states: Ints, n_states: int, smoothing: float
    ) -> tuple["UnigramModels", Floats]:
        """Count the models, and give each sentence's emissions without its own counts.

        With them, as in a Gibbs sampler's step, it would hardly ever leave its state.
        """
        known, ids = numpy.unique(symbols.keys, return_inverse=True)
        sentences = run_ids(symbols.lengths)
        owners, shares = states[sentences], numpy.bincount(ids) / len(ids)
        counts = numpy.tile(smoothing * shares, (n_states, 1))
        numpy.add.at(counts, (owners, ids), 1)
        totals = numpy.bincount(owners, minlength=n_states) + smoothing
        ratios = counts / totals[:, None] / shares
        models = cls(known, numpy.log(ratios).astype("float32"))
        entries = Bags.collect(sentences, ids, len(states))[1]
        rest = counts[owners, ids] - numpy.bincount(entries)[entries]
        rest /= (totals[owners] - symbols.lengths[sentences]) * shares[ids]
        emissions = models.emissions(symbols)
        held_out = run_sums(numpy.log(rest), symbols.lengths)
        emissions[range(len(states)), states] = held_out
        return models, emissions

    def emissions(self, symbols: Symbols) -> Floats:
        """Sum the log ratios of each sentence's known symbols, under each state."""
        ids = find(self.known, symbols.keys)
        logs = (numpy.append(ratios, 0)[ids] for ratios in self.log_ratios)
        return numpy.column_stack([run_sums(row, symbols.lengths) for row in logs])
