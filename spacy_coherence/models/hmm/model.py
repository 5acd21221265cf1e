"""A scoring method from a hidden Markov model over any kind of symbol.

`moves` holds P(column's state | row's). Its last row is a text's start, and its last
column a text's end. `emissions` holds log P(sentence | state), a row per sentence.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy
from thinc.api import Model, to_numpy

from ...arrays.ragged import Floats, Ints, run_positions, run_sums
from ...arrays.sentences import Sentences
from ...settings import check_int, check_number
from ..baseline import CountingTrainer, weighted_layer
from ..interface import CoherenceModel, Orders, Scores, Traits, build_method
from ..layers import logistic_curve
from .emissions import BigramModels, Symbols, cluster

_MOVE_SMOOTHING = 0.1
_LEAST_SMOOTHING = 1e-9


def build_hmm(name: str, estimator: "Estimator", traits: Traits) -> CoherenceModel:
    """Build an HMM that scores each place by its gain in log-likelihood."""
    encoder = weighted_layer("emit", estimator.emit, attrs={"bigrams": BigramModels()})
    scorer = weighted_layer("follow_states", score_states, params={"move_counts": None})
    trainer = CountingTrainer(estimator.fit)
    return build_method(name, encoder, scorer, trainer=trainer, traits=traits)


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
    means = run_sums(gains, orders.lengths) / orders.lengths
    return Scores(means, gains).map(logistic_curve)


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
        states = cluster(symbols, n_states)
        for rounds_left in reversed(range(1 + self.n_rounds)):
            attrs[self.attr], emissions = attrs[self.attr].fit(
                symbols, states, n_states, self.smoothing
            )
            counts = count_moves(states, lengths, n_states) + _MOVE_SMOOTHING
            if rounds_left:
                states = viterbi(_as_chances(counts), emissions, texts)
        scorer = model.get_ref("scorer")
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
