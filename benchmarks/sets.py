"""The two kinds of test set, which measure a method's accuracy or correlation."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from spacy.tokens import Doc

from spacy_coherence.splitting.prose import count_words
from spacy_coherence.tasks.evaluate.contests import (
    INTRUDER,
    Contest,
    ScoreOrders,
    Tally,
    draw_contest,
)
from spacy_coherence.tasks.evaluate.results import (
    Correlation,
    Rated,
    measure_agreement,
)

from .common import find_sentences

Annotate = Callable[[list[str]], Doc]
Row = dict[str, Any]
Scored = tuple[Rated, int]
"""A rated text, and its number of sentences."""


class Figure(NamedTuple):
    """A value, and its 95% interval; None where they are not defined."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Texts:
    """A test set in which each text should outscore damaged versions of itself."""

    rows: list[Row]
    """Each has `sentences`, and perhaps its own `permutations`."""
    test: str = "R"
    n_rounds: int = 20

    def sample(self, size: int, n_rounds: int) -> "Texts":
        rows = random.Random(0).sample(self.rows, min(size, len(self.rows)))
        return replace(self, rows=rows, n_rounds=n_rounds)

    def measure(self, annotate: Annotate, score_orders: ScoreOrders) -> Figure:
        """Return the accuracy, in percent."""
        docs = [annotate(row["sentences"]) for row in self.rows]
        outcomes = []
        for index, (doc, row) in enumerate(zip(docs, self.rows, strict=True)):
            if "permutations" in row:
                contest = Contest.against(doc, row["permutations"][: self.n_rounds])
            else:
                donor = docs[index - 1] if self.test == INTRUDER else None
                contest = draw_contest(
                    doc, self.test, count=self.n_rounds, seed=[index], donor=donor
                )
            outcomes.append(contest.outcome(score_orders))
        tally = Tally(outcomes)
        shares = (tally.accuracy, *(tally.interval() or (None, None)))
        return Figure(*(None if share is None else 100 * share for share in shares))


@dataclass(frozen=True)
class Ratings:
    rows: list[Row]

    def sample(self, size: int, n_rounds: int) -> "Ratings":
        """Keep the texts of `size` random groups. `n_rounds` is ignored."""
        groups = sorted({row["group"] for row in self.rows} - {None})
        drawn = random.Random(0).sample(groups, min(size, len(groups)))
        return Ratings([row for row in self.rows if row["group"] in drawn])

    def scores(self, annotate: Annotate, score_orders: ScoreOrders) -> list[Scored]:
        """Score the texts, and leave out any that get no score."""
        found = []
        for row in self.rows:
            doc = annotate(row["sentences"])
            (score,) = score_orders(doc, [range(len(row["sentences"]))])
            if score is not None:
                labels = row["label"], row["group"], row.get("system")
                found.append(
                    (Rated(score, count_words(doc), *labels), len(row["sentences"]))
                )
        return found

    def measure(self, annotate: Annotate, score_orders: ScoreOrders) -> Figure:
        """Return the mean Spearman ρ between scores and ratings within a group."""
        found = agreement(self.scores(annotate, score_orders))["within a group"]
        return Figure(found.rho, found.low, found.high)


def agreement(scored: Sequence[Scored]) -> dict[str, Correlation]:
    return {a.measure: a for a in measure_agreement([rated for rated, _ in scored])}


def with_sentences(rows: Sequence[Row]) -> list[Row]:
    """Add `sentences` to each row, as split by the embedded senter."""
    found = find_sentences(row["text"] for row in rows)
    return [row | {"sentences": s} for row, s in zip(rows, found, strict=True)]


def excerpts(rows: Sequence[Row], length: int, *, middle: bool = False) -> list[Row]:
    texts = (row["sentences"] for row in rows)
    return [
        {"sentences": text[middle * max(0, len(text) - length) // 2 :][:length]}
        for text in texts
    ]
