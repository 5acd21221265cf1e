"""A scoring method from a hidden Markov model over any kind of symbol.

`moves` holds P(column's state | row's). Its last row is a text's start, and its last
column a text's end. `emissions` holds log P(sentence | state), a row per sentence.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray
from thinc.api import Model, to_numpy

from ...arrays.bags import Bags
from ...arrays.ragged import Floats, Ints, find, run_ids, run_positions, run_sums
from ...arrays.sentences import Sentences
from ...settings import check_int, check_number
from ..baseline import CountingTrainer, trained_by
from ..interface import CoherenceModel, Orders, Scores, build_method
from ..layers import logistic_curve, weighted_layer
from ..needs import Needs
from ..saved import Saved

_MOVE_SMOOTHING = 0.1
_LEAST_SMOOTHING = 1e-9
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
    """For each entry of `seen`, the log-probability that it adds to its floor."""
    floors: Floats = field(default_factory=_empty)
    """log P(b | a) of an unseen bigram, with a row per state and a column per a."""

    @classmethod
    def fit(
        cls, symbols: Symbols, states: Ints, n_states: int, smoothing: float
    ) -> tuple["BigramModels", Floats]:
        """Estimate the models from counts, and return them and the emissions."""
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
        """Estimate the models from counts, and return them and leave-one-out emissions.

        As in Gibbs sampling, a sentence's own counts would keep it in its state.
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


def score_states(
    scorer: Model, emissions: Floats, orders: Orders, other_gains: Floats | int = 0
) -> Scores:
    """Score each place by its gain: log P(sentence | those before it) / P(sentence).

    Every order of a text has the same divisors, so orders rank by their likelihood.
    """
    counts = to_numpy(scorer.get_param("move_counts")).astype("float64")
    shares = numpy.log(counts.sum(axis=0) / counts.sum())
    alone = numpy.logaddexp.reduce(emissions + shares[:-1], axis=1)
    gains = forward(_as_chances(counts), emissions - alone[:, None], orders)
    gains[orders.lengths.cumsum() - 1] -= shares[-1]
    gains += other_gains
    return Scores(orders.means(gains), gains).map(logistic_curve)


def _as_chances(counts: Floats) -> Floats:
    return counts / counts.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Estimator:
    """The settings of an HMM, which it fits by clustering and then re-estimating."""

    read: Callable[[Sentences], Symbols]
    n_states: int
    smoothing: float
    attr: str = "bigrams"
    """The encoder's attr that holds the states' language models."""
    n_rounds: int = 3

    def __post_init__(self) -> None:
        check_int("n_states", self.n_states, minimum=2)
        check_number("smoothing", self.smoothing, minimum=_LEAST_SMOOTHING)

    def build(self, name: str, needs: Needs = Needs.NOTHING) -> CoherenceModel:
        encoder = weighted_layer("emit", self.emit, attrs={"bigrams": BigramModels()})
        params = {"move_counts": None}
        scorer = weighted_layer("follow_states", score_states, params=params)
        trainer, traits = CountingTrainer(self.fit), trained_by(name, needs)
        return build_method(name, encoder, scorer, trainer=trainer, traits=traits)

    def emit(self, encoder: Model, sentences: Sentences) -> Floats:
        return encoder.attrs[self.attr].emissions(self.read(sentences))

    def fit(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        parts = []
        for batch in corpus:
            texts = Orders.as_written(batch)
            parts.append((*self.read(batch.take(texts.sentences)), texts.lengths))
        keys, sizes, lengths = map(numpy.concatenate, zip(*parts, strict=True))
        symbols, texts = Symbols(keys, sizes), Orders(numpy.arange(len(sizes)), lengths)
        n_states, attrs = self.n_states, model.get_ref("encoder").attrs
        models, states = attrs[self.attr], cluster(symbols, n_states)
        for rounds_left in reversed(range(1 + self.n_rounds)):
            models, emissions = models.fit(symbols, states, n_states, self.smoothing)
            counts = count_moves(states, lengths, n_states) + _MOVE_SMOOTHING
            if rounds_left:
                states = viterbi(_as_chances(counts), emissions, texts)
        attrs[self.attr], scorer = models, model.get_ref("scorer")
        scorer.set_param("move_counts", scorer.ops.asarray2f(counts))


def count_moves(states: Ints, lengths: Ints, n_states: int) -> Floats:
    """Count the transitions between states in texts whose sentences have `states`."""
    counts = numpy.zeros((n_states + 1, n_states + 1))
    earlier = numpy.where(run_positions(lengths), numpy.roll(states, 1), -1)
    numpy.add.at(counts, (earlier, states), 1)
    numpy.add.at(counts, (states[lengths.cumsum() - 1], -1), 1)
    return counts


def forward(moves: Floats, emissions: Floats, orders: Orders) -> Floats:
    """Compute log P(sentence | earlier ones) per place. The last includes the end."""
    peaks = emissions.max(axis=1)
    scaled = numpy.exp(emissions - peaks[:, None])
    logs, firsts = peaks[orders.sentences], orders.firsts
    expected = numpy.tile(moves[-1], (len(firsts), 1))
    for step in range(orders.lengths.max()):
        going = orders.lengths > step
        places = firsts[going] + step
        joint = expected[going, :-1] * scaled[orders.sentences[places]]
        totals = joint.sum(axis=1)
        logs[places] += numpy.log(totals)
        expected[going] = joint / totals[:, None] @ moves[:-1]
    logs[firsts + orders.lengths - 1] += numpy.log(expected[:, -1])
    return logs


def viterbi(moves: Floats, emissions: Floats, orders: Orders) -> Ints:
    """Find the state of each place on its order's most likely path."""
    logs, best = numpy.log(moves), emissions[orders.sentences]
    firsts, steps = orders.firsts, range(1, orders.lengths.max())
    best[firsts] += logs[-1, :-1]
    for step in steps:
        places = firsts[orders.lengths > step] + step
        best[places] += (best[places - 1, :, None] + logs[:-1, :-1]).max(axis=1)
    states = (best + logs[:-1, -1]).argmax(axis=1)
    for step in reversed(steps):
        places = firsts[orders.lengths > step] + step
        into = logs[:-1, states[places]].T
        states[places - 1] = (best[places - 1] + into).argmax(axis=1)
    return states
