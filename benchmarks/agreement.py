"""Measure how well a shipped model's scores agree with people's ratings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy
import typer

import spacy_coherence
from scripts.contextual.people import read_people
from scripts.splitter import load_splitter
from spacy_coherence.arrays.ragged import Ints
from spacy_coherence.stats import bootstrap, spearman
from spacy_coherence.tasks.evaluate.results import Correlation
from spacy_coherence.wording import number

from .common import load_scorer, print_table, sample, score_orders_of
from .sets import Ratings, Scored, agreement, with_sentences

_SETS = ["summeval_test", "summeval_dev", "hanna_test", "essays", "newsroom"]
_MEASURES = ["overall", "length held fixed", "within a group", "within a system"]


def main(
    data: Path,
    method: str = "pretrained",
    only: list[str] = _SETS,
    n_essays: int = 0,
    precision: str | None = None,
    pipeline: Path | None = None,
) -> None:
    """Correlate a model's scores with people's ratings, on each rated set.

    --n-essays takes a sample of the essays. --precision sets the contextual model's.
    """
    config = {"components.coherence.model.precision": precision} if precision else {}
    score_orders = score_orders_of(load_scorer(method, pipeline, config))
    blank = load_splitter()
    annotate = partial(spacy_coherence.from_sentences, blank)

    def table_row(name: str) -> list[object]:
        rows = sample(read_people(data, name), n_essays * (name == "essays"))
        scored = Ratings(with_sentences(rows)).scores(annotate, score_orders)
        found = agreement(scored) | {"length held fixed": with_length_fixed(scored)}
        cells = [describe(found[m]) if m in found else "" for m in _MEASURES]
        return [name, 100 * len(scored) / len(rows), *cells, medians(scored)]

    header = ["ρ [length only]", "Scored, %", *_MEASURES]
    print_table([*header, "Median score, rated ≤ 2, 3, ≥ 4"], map(table_row, only))


def medians(scored: Sequence[Scored]) -> str:
    scores, ratings = numpy.array([[r.score, r.rating] for r, _ in scored]).T
    bands = ratings <= 2, abs(ratings - 3) < 0.5, ratings >= 4
    return ", ".join(f"{numpy.median(scores[band]):.2f}" for band in bands)


def with_length_fixed(scored: Sequence[Scored]) -> Correlation:
    """Compute the partial Spearman ρ, controlling for word and sentence counts."""
    table = numpy.array([[r.score, r.rating, r.n_words, n] for r, n in scored])

    def rho(rows: Ints) -> float:
        drawn = table[rows]
        return spearman(drawn[:, 0], drawn[:, 1], held_fixed=drawn[:, 2:]) or 0.0

    low, high = bootstrap(rho, len(table), seed=0)
    return Correlation("", rho(numpy.arange(len(table))), low, high, None, len(table))


def describe(found: Correlation) -> str:
    figure = "{} ({} to {})".format(*map(number, (found.rho, found.low, found.high)))
    return figure if found.baseline is None else f"{figure} [{found.baseline:.2f}]"


if __name__ == "__main__":
    typer.run(main)
