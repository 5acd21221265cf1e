"""Wins, losses and ties of texts against their permutations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Floats, Ints

ScoreOrders = Callable[[Doc, Sequence[Sequence[int]]], Sequence[float | None]]

# Sums that differ only in the order of their terms must tie.
TIE_TOLERANCE = 1e-9


def count_outcomes(scores: Floats) -> Ints:
    """Wins, losses and ties of the first row of scores against the other rows."""
    margins = scores[:1] - scores[1:]
    wins = (margins > TIE_TOLERANCE).sum(axis=0)
    losses = (margins < -TIE_TOLERANCE).sum(axis=0)
    return numpy.array([wins, losses, len(margins) - wins - losses])


def with_original(doc: Doc, orders: Sequence[Sequence[int]]) -> list[Sequence[int]]:
    """The Doc's own order, then those that differ from it."""
    original = list(range(sum(1 for _ in doc.sents)))
    return [original, *(order for order in orders if order != original)]


def compare(
    score_orders: ScoreOrders, doc: Doc, orders: Sequence[Sequence[int]]
) -> list[int] | None:
    """The Doc's wins, losses and ties against other orders; None if there are none."""
    own, *scores = score_orders(doc, with_original(doc, orders))
    scores = [score for score in scores if score is not None]
    if own is None or not scores:
        return None
    return count_outcomes(numpy.array([own, *scores])).tolist()


@dataclass
class Tally:
    """How a corpus fares against its permutations. A tie is not a win."""

    outcomes: list[list[int]] = field(default_factory=list)
    """The wins, losses and ties of each document that could be compared."""
    n_skipped: int = 0

    def add(
        self, score_orders: ScoreOrders, doc: Doc, orders: Sequence[Sequence[int]]
    ) -> None:
        self.record(compare(score_orders, doc, orders))

    def record(self, outcome: list[int] | None) -> None:
        if outcome is None:
            self.n_skipped += 1
        else:
            self.outcomes.append(outcome)

    @property
    def accuracy(self) -> float | None:
        """The share of pairs that the original wins; None if there are none."""
        wins, losses, ties = self.totals
        return wins / (wins + losses + ties) if self.outcomes else None

    @property
    def totals(self) -> list[int]:
        """All wins, losses and ties."""
        return numpy.reshape(self.outcomes, (-1, 3)).sum(axis=0, dtype=int).tolist()

    def interval(
        self, *, seed: int = 0, n_resamples: int = 2000
    ) -> tuple[float, float] | None:
        """A 95% bootstrap interval for the accuracy.

        It resamples documents, as the pairs of one document aren't independent.
        """
        if not self.outcomes:
            return None
        outcomes = numpy.array(self.outcomes)
        wins, pairs = outcomes[:, 0], outcomes.sum(axis=1)
        random = numpy.random.default_rng(seed)
        samples = (
            random.integers(len(wins), size=len(wins)) for _ in range(n_resamples)
        )
        accuracies = [wins[sample].sum() / pairs[sample].sum() for sample in samples]
        low, high = numpy.percentile(accuracies, [2.5, 97.5])
        return float(low), float(high)
