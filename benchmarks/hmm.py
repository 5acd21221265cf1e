"""The hidden Markov models, alone and combined, on Accidents and Earthquakes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import spacy
import typer
from spacy.tokens import Doc

from spacy_coherence.tasks.evaluate.contests import Tally

from . import runs
from .common import print_table, read_ordering
from .runs import MODEL

CORPORA = ("accidents", "earthquakes")
N_FOLDS = 4

Texts = Sequence[tuple[Doc, list[list[int]]]]
"""Docs, with their official permutations."""


class Row(NamedTuple):
    config: str
    settings: Mapping[str, object]
    n_epochs: int
    published: Sequence[float | str]


WITH_CONTENT = {
    f"{MODEL}.methods.second.@architectures": "spacy_coherence.ContentHMM.v1"
}
# The published figures are from Table 1 of Li & Hovy (2014).
ROWS = {
    "Syntax HMM": Row("syntax_hmm", {}, 1, (82.2, 93.8)),
    "Content HMM": Row("content_hmm", {}, 1, ("", "")),
    "Syntax HMM + entity grid": Row("combined", {}, 20, (84.2, 91.1)),
    "Syntax HMM + content HMM": Row("combined", WITH_CONTENT, 15, (74.2, 95.3)),
}


def main(data: Path, folds: bool = False, seeds: int = 3) -> None:
    """Each learns from a corpus's own training texts, and gets the mean of the seeds.

    With --folds, it is cross-validated on those, and the test texts are not read.
    """
    compare(ROWS, data, folds, seeds)


def compare(rows: Mapping[str, Row], data: Path, folds: bool, seeds: int) -> None:
    nlp = spacy.load("en_core_web_sm", exclude=["ner"])

    def read(name: str) -> Texts:
        return list(zip(*read_ordering(nlp, data, name), strict=True))

    def split(corpus: str) -> Sequence[tuple[Texts, Texts]]:
        train = read(f"{corpus}_train")
        if folds:
            return list(runs.folds_of(train, [doc.text for doc, _ in train], N_FOLDS))
        return [(train, read(f"{corpus}_test"))]

    corpora = list(map(split, CORPORA))

    def cells(row: Row) -> Iterator[object]:
        for splits, published in zip(corpora, row.published, strict=True):
            found = [accuracy(row, splits, seed) for seed in range(seeds)]
            yield f"{fmean(found):.1f} ({min(found):.1f} to {max(found):.1f})"
            yield published

    header = [cell for name in CORPORA for cell in (name.title(), "Published")]
    print_table(
        ["Accuracy, % (range of seeds)", *header],
        ([name, *cells(row)] for name, row in rows.items()),
    )


def accuracy(row: Row, splits: Sequence[tuple[Texts, Texts]], seed: int) -> float:
    found = Tally()
    for seen, held_out in splits:
        docs = [doc for doc, _ in seen]
        pipe = runs.train(
            row.config, row.settings, docs, n_epochs=row.n_epochs, seed=seed
        )
        for doc, permutations in held_out:
            found.add(pipe.score_orders, doc, permutations)
    return 100 * (found.accuracy or 0)


if __name__ == "__main__":
    typer.run(main)
