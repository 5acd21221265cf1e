"""A shipped model against people's ratings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy
import typer
from scipy.stats import rankdata

import spacy_coherence
from spacy_coherence.arrays.ragged import Ints
from spacy_coherence.evaluation.metrics import bootstrap
from spacy_coherence.evaluation.ratings import Agreement
from spacy_coherence.report.wording import number

from .common import load_lean, print_table, read_rows, sample, score_orders_of
from .sets import Ratings, Scored, agreement, with_sentences

_SETS = ["summeval_test", "summeval_dev", "hanna", "essays", "newsroom"]
_MEASURES = ["overall", "length held fixed", "within a group", "within a system"]


def main(
    data: Path,
    method: str = "pretrained",
    only: list[str] = _SETS,
    n_essays: int = 0,
    precision: str | None = None,
) -> None:
    """--n-essays takes a sample of them. --precision is the contextual model's."""
    config = {"components.coherence.model.precision": precision} if precision else {}
    score_orders = score_orders_of(load_lean(method, config))
    blank = spacy_coherence.load(exclude=["tagger", "topic_comment", "coherence"])
    annotate = partial(spacy_coherence.from_sentences, blank)

    def table_row(name: str) -> list[object]:
        rows = sample(read_rows(data, f"ratings/{name}"), n_essays * (name == "essays"))
        scored = Ratings(with_sentences(rows)).scores(annotate, score_orders)
        found = agreement(scored) | {"length held fixed": with_length_fixed(scored)}
        cells = [describe(found[m]) if m in found else "" for m in _MEASURES]
        return [name, 100 * len(scored) / len(rows), *cells]

    print_table(["ρ [length only]", "Scored, %", *_MEASURES], map(table_row, only))


def with_length_fixed(scored: Sequence[Scored]) -> Agreement:
    """The partial ρ, given the numbers of both words and sentences."""
    table = numpy.array([[r.score, r.rating, r.n_words, n] for r, n in scored])

    def rho(rows: Ints) -> float:
        inverse = numpy.linalg.inv(numpy.corrcoef(rankdata(table[rows], axis=0).T))
        return -inverse[0, 1] / (inverse[0, 0] * inverse[1, 1]) ** 0.5

    low, high = bootstrap(rho, len(table), seed=0)
    return Agreement("", rho(numpy.arange(len(table))), low, high, None, len(table))


def describe(found: Agreement) -> str:
    figure = "{} ({} to {})".format(*map(number, found[1:4]))
    return figure if found.baseline is None else f"{figure} [{found.baseline:.2f}]"


if __name__ == "__main__":
    typer.run(main)
