"""The entity grid and the entity graph on Accidents and Earthquakes."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import spacy
import typer
from spacy.tokens import Doc

from spacy_coherence.tasks.evaluate.contests import Tally

from . import runs
from .common import method_scorer, print_table, read_ordering, tally, with_interval
from .runs import MODEL

CORPORA = ("accidents", "earthquakes")
GRIDS = {
    "Grid": {},
    "Grid, no salience": {f"{MODEL}.salience": 1},
    "Grid, transitions of two only": {f"{MODEL}.length": 2},
}
GRAPHS = {
    "Graph, syntactic": "entity-graph",
    "Graph, weighted": "entity-graph-weighted",
    "Graph, unweighted": "entity-graph-unweighted",
}


def main(data: Path, split: str = "test", epochs: int = 120, seeds: int = 3) -> None:
    """The grid learns from each corpus's own training texts."""
    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
    train = [read_ordering(nlp, data, f"{name}_train") for name in CORPORA]
    tests = [read_ordering(nlp, data, f"{name}_{split}") for name in CORPORA]

    def rows() -> Iterator[list[object]]:
        for name, settings in GRIDS.items():
            cells = []
            for (docs, _), test in zip(train, tests, strict=True):
                pipes = (
                    runs.train(
                        "entity_grid", settings, docs, n_epochs=epochs, seed=seed
                    )
                    for seed in range(seeds)
                )
                found = [
                    tally(pipe.score_orders, *test).accuracy or 0 for pipe in pipes
                ]
                cells.append(100 * fmean(found))
            yield [name, *cells]
        yield [
            "Grid, cross-validated on train",
            *(with_interval(cross_validate(*own, epochs)) for own in train),
        ]
        for name, method in GRAPHS.items():
            scorer = method_scorer(method)
            yield [name, *(with_interval(tally(scorer, *test)) for test in tests)]

    print_table(["Accuracy, %", *map(str.title, CORPORA)], rows())


def cross_validate(
    docs: list[Doc], orders: list[list[list[int]]], epochs: int
) -> Tally:
    found = Tally()
    items = list(zip(docs, orders, strict=True))
    for seen, held_out in runs.folds_of(items, [doc.text for doc in docs], 4):
        own = [doc for doc, _ in seen]
        pipe = runs.train("entity_grid", {}, own, n_epochs=epochs, seed=0)
        for doc, permutations in held_out:
            found.add(pipe.score_orders, doc, permutations)
    return found


if __name__ == "__main__":
    typer.run(main)
