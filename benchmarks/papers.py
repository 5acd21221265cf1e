"""Compare the papers' baselines with their published figures on sentence ordering."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import spacy
import typer
from spacy.tokens import Doc

from spacy_coherence.tasks.evaluate.contests import Contest, ScoreOrders, Tally

from . import runs
from .common import method_scorer, print_table, read_ordering
from .runs import MODEL

CORPORA = ("accidents", "earthquakes")
N_FOLDS = 4

Texts = Sequence[tuple[Doc, list[list[int]]]]
"""Docs, with their official permutations."""


class Row(NamedTuple):
    config: str
    """The name of a config in configs/, or of a method if `n_epochs` is 0."""
    n_epochs: int
    published: tuple[float | None, float | None]
    settings: Mapping[str, object] = {}

    def train(self, docs: Sequence[Doc], seed: int) -> ScoreOrders:
        if not self.n_epochs:
            return method_scorer(self.config)
        pipe = runs.train(
            self.config, self.settings, docs, n_epochs=self.n_epochs, seed=seed
        )
        return pipe.score_orders


def roles(published: tuple[float, float], **settings: object) -> Row:
    overrides = {f"{MODEL}.{name}": value for name, value in settings.items()}
    return Row("discourse_roles", 20, published, overrides)


# Chosen by cross-validation on the training texts. L2 is a loss term, as in an SVM.
COREFERENCE = {
    f"{MODEL}.coreference": True,
    f"{MODEL}.length": 4,
    "training.optimizer.L2": 1e-4,
    "training.optimizer.L2_is_weight_decay": False,
}
CONTENT = {f"{MODEL}.methods.second.@architectures": "spacy_coherence.ContentHMM.v1"}
# The published figures are from Table 5 of Barzilay & Lapata (2008), Table 1 of Li &
# Hovy (2014), Table 4 of Lin, Ng & Kan (2011), and Table 1 of Elsner et al. (2007).
ROWS = {
    "Grid": Row("entity_grid", 120, (None, None)),
    "Grid with coreference": Row("entity_grid", 120, (90.4, 87.2), COREFERENCE),
    "Graph, syntactic": Row("entity-graph", 0, (84.6, 63.5)),
    "Syntax HMM": Row("syntax_hmm", 1, (82.2, 93.8)),
    "Content HMM": Row("content_hmm", 1, (None, None)),
    "Syntax HMM + entity grid": Row("combined", 20, (84.2, 91.1)),
    "Syntax HMM + content HMM": Row("combined", 15, (74.2, 95.3), CONTENT),
    "Discourse roles, Type+Arg+Sal": roles((89.4, 86.5)),
    "Discourse roles, Arg+Sal": roles((87.1, 85.9), types=False),
    "Discourse roles, Type+Sal": roles((86.1, 83.0), arguments=False),
    "Discourse roles, Type+Arg": roles((87.9, 82.7), salience=1),
    "Discourse roles + entity grid": roles((91.6, 89.7), entity_grid=True),
    "Relaxed grid with topics": Row("relaxed_grid", 1, (94, None)),
}


def main(data: Path, folds: bool = False, seeds: int = 3, only: str = "") -> None:
    """Train each baseline on a corpus's training texts, and print the seeds' mean.

    --folds cross-validates on those texts, and leaves the test texts unread.
    --only measures just the rows that have that text in their names.
    """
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
        ([name, *cells(row)] for name, row in ROWS.items() if only in name),
    )


def accuracy(row: Row, splits: Sequence[tuple[Texts, Texts]], seed: int) -> float:
    outcomes = []
    for seen, held_out in splits:
        score_orders = row.train([doc for doc, _ in seen], seed)
        for doc, permutations in held_out:
            outcomes.append(Contest.against(doc, permutations).outcome(score_orders))
    return 100 * (Tally(outcomes).accuracy or 0)


if __name__ == "__main__":
    typer.run(main)
