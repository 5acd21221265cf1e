"""Sentence ordering on Accidents and Earthquakes (section 5.1 of the paper)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy
import typer
from spacy.tokens import Doc

from spacy_coherence.pipeline.coherence import Coherence

from .. import runs
from ..common import print_table, read_ordering, tally
from ..runs import ENCODERS, MODEL, PAPER_NEGATIVES, PAPER_POOLING, PAPER_TRAINING

CORPORA = ("accidents", "earthquakes")
# These lead from the paper's settings to those of configs/, one change at a time.
RECIPES: dict[str, dict[str, Any]] = {
    "as written": PAPER_NEGATIVES | PAPER_POOLING | PAPER_TRAINING,
    "+ swapped negatives": PAPER_POOLING | PAPER_TRAINING,
    "+ max pooling": PAPER_TRAINING,
    "+ rate and dropout": {},
}
EPOCHS_BETWEEN_CHECKS = 4

app = typer.Typer(add_completion=False)


@app.command()
def reproduce(
    data: Path,
    windows: str = "3,5,7",
    l2: str = "0.1,2.5",
    folds: int = 2,
    epochs: int = 20,
    seeds: int = 3,
    parser: str = "en_core_web_sm",
    vectors: str = "en_core_web_md",
) -> None:
    """Choose L, Q and the epochs by cross-validation, then train on all and test."""
    nlp = runs.load_parser(parser, vectors)
    grid = [
        {f"{MODEL}.window_size": int(size), f"{MODEL}.l2": float(weight)}
        for size, weight in product(windows.split(","), l2.split(","))
    ]
    recipes = {"as written": RECIPES["as written"], "configs/": {}}

    def rows(corpus: str) -> Iterator[list[object]]:
        docs, _ = read_ordering(nlp, data, f"{corpus}_train")
        test_set = read_ordering(nlp, data, f"{corpus}_test")
        for encoder, (name, recipe) in product(ENCODERS, recipes.items()):
            trials = [
                (*cross_validate(encoder, recipe | point, docs, folds, epochs), point)
                for point in grid
            ]
            held_out, n_epochs, best = max(trials, key=lambda trial: trial[0])
            pipes = (
                runs.train(encoder, recipe | best, docs, n_epochs=n_epochs, seed=seed)
                for seed in range(seeds)
            )
            scores = [accuracy(pipe, *test_set) for pipe in pipes]
            chosen = [*map(str, best.values()), n_epochs]
            by_seed = ", ".join(f"{score:.1f}" for score in scores)
            yield [encoder, name, *chosen, held_out, fmean(scores), by_seed]

    for corpus in CORPORA:
        header = [corpus, "Recipe", "L", "Q", "Epochs", "CV", "Test", "By seed"]
        print_table(header, rows(corpus))


@app.command()
def ablate(
    data: Path,
    corpus: str = "accidents",
    folds: int = 2,
    epochs: int = 20,
    parser: str = "en_core_web_sm",
    vectors: str = "en_core_web_md",
) -> None:
    """Cross-validate each change to the recipe, at the configs' L and Q."""
    docs, _ = read_ordering(runs.load_parser(parser, vectors), data, f"{corpus}_train")
    rows = (
        [name, *(cross_validate(e, recipe, docs, folds, epochs)[0] for e in ENCODERS)]
        for name, recipe in RECIPES.items()
    )
    print_table(["Recipe", *ENCODERS], rows)


def cross_validate(
    encoder: str,
    settings: Mapping[str, Any],
    docs: Sequence[Doc],
    n_folds: int,
    max_epochs: int,
) -> tuple[float, int]:
    """Return the best mean held-out accuracy, and the number of epochs it took."""
    step = min(EPOCHS_BETWEEN_CHECKS, max_epochs)
    curves = []
    for kept, held_out in runs.folds_of(docs, [doc.text for doc in docs], n_folds):
        epochs = runs.train_epochs(encoder, settings, kept, seed=0)
        checks = islice(epochs, step - 1, max_epochs, step)
        examples = runs.as_examples(held_out)
        curves.append([pipe.score(examples)["coherence_acc"] for pipe in checks])
    means = 100 * numpy.mean(curves, axis=0)
    return float(means.max()), step * (int(means.argmax()) + 1)


def accuracy(
    pipe: Coherence, docs: Sequence[Doc], permutations: Sequence[list[list[int]]]
) -> float:
    return 100 * (tally(pipe.score_orders, docs, permutations).accuracy or 0)


if __name__ == "__main__":
    app()
