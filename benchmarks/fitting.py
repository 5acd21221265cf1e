"""Fit to 300 rated essays, and rate the other 900 with the saved pipeline."""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy
import spacy
import typer
from threadpoolctl import threadpool_limits

import spacy_coherence
from scripts.splitter import load_splitter
from spacy_coherence.analysis.rating.predictors import LENGTHS
from spacy_coherence.analysis.rating.ridge import fit_ridge
from spacy_coherence.analysis.rating.scale import read_ratings
from spacy_coherence.arrays.ragged import Floats
from spacy_coherence.stats import bootstrap, spearman
from spacy_coherence.tasks.fit.report import RatingAccuracy

from .common import print_table, read_rows

Rows = list[dict[str, Any]]


def main(
    data: Path, method: str = "pretrained", size: int = 300, seed: int = 0
) -> None:
    """Fit a rater to some learners' essays, and test it on the others.

    The predictors were chosen by cross-validation within the 300 essays of seed 0.
    """
    threadpool_limits(1)
    rows = read_rows(data, "ratings/essays")
    random.Random(seed).shuffle(rows)
    train, test = rows[:size], rows[size:]
    start = time.process_time()
    fitted = spacy_coherence.fit(
        column(train, "text"),
        column(train, "label"),
        spacy_coherence.Scorer(method=method),
    )
    seconds = time.process_time() - start
    typer.echo(f"{fitted.report}\n\nFitting took {seconds:.0f} seconds.", err=True)
    with TemporaryDirectory() as folder:
        fitted.to_disk(folder)
        docs = spacy.load(folder).pipe(column(test, "text"))
        found = [[d._.rating, d._.rating_low, d._.rating_high] for d in docs]
    is_rated = [rating is not None for rating, _, _ in found]
    ours, low, high = numpy.array(found, dtype=float)[is_rated].T
    scale, _ = read_ratings(column(rows, "label"))
    rated = numpy.array(column(test, "label"))[is_rated]
    table = []
    for name, values in (
        (method, ours),
        ("length alone", by_length(train, test)[is_rated]),
    ):
        acc = RatingAccuracy.between(values, rated, scale)
        figures = acc.rho, rho_interval(values, rated), acc.qwk, acc.exact, acc.adjacent
        table.append([name, *figures, acc.mean_error])
    header = ["Held out", "ρ", "95% interval", "QWK", "Exact", "Adjacent", "Mean error"]
    print_table(header, table, digits=3)
    print(
        f"\n{len(rated)} of {len(test)} essays got a rating. Their 90% intervals held "
        f"{((low <= rated) & (rated <= high)).mean():.1%} of the raters' ratings."
    )


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def by_length(train: Rows, test: Rows) -> Floats:
    """Predict the test ratings by ridge regression on the length indices alone."""
    nlp = load_splitter()
    found = map(spacy_coherence.indices, nlp.pipe(column(train + test, "text")))
    table = numpy.log([[indices[name] or 1 for name in LENGTHS] for indices in found])
    size, blocks = len(train), numpy.zeros(len(LENGTHS), dtype=int)
    labels = numpy.array(column(train, "label"))
    ridge = fit_ridge(table[:size], labels, blocks, numpy.arange(size), seed=0)
    return ridge.predict(table[size:])


def rho_interval(values: Floats, rated: Floats) -> str:
    low, high = bootstrap(
        lambda rows: spearman(values[rows], rated[rows]), len(rated), 0
    )
    return f"{low:.2f} to {high:.2f}"


if __name__ == "__main__":
    typer.run(main)
