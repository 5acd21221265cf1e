"""Measure the cohesion indices' speed, and their correlation with essay ratings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import spacy
import typer
from threadpoolctl import threadpool_limits

import spacy_coherence
from spacy_coherence.analysis.cohesion import INDICES
from spacy_coherence.stats import spearman

from .common import best_seconds, print_table, read_rows, sample

app = typer.Typer()


@app.command()
def speed(data: Path, size: int = 200, rounds: int = 3) -> None:
    """Time the indices, beside the parse that TAACO needs before it starts."""
    threadpool_limits(1)
    texts = [row["text"] for row in sample(read_rows(data, "ratings/essays"), size)]
    n_words = sum(len(text.split()) for text in texts)
    parser = spacy.load("en_core_web_sm")
    jobs: dict[str, Callable[[], object]] = {
        "`en_core_web_sm` alone": lambda: list(parser.pipe(texts)),
        "`en_core_web_sm` without `ner`": lambda: list(
            parser.pipe(texts, disable=["ner"])
        ),
        "`index_documents`, written as CSV": partial(write_table, texts),
    }
    times = best_seconds(list(jobs.values()), rounds)
    print_table(
        ["Job", "Words a second", "Ratio"],
        (
            [name, f"{n_words / seconds:,.0f}", times[0] / seconds]
            for name, seconds in zip(jobs, times, strict=True)
        ),
    )


def write_table(texts: list[str]) -> None:
    with TemporaryDirectory() as folder:
        records = spacy_coherence.index_documents(texts)
        spacy_coherence.write(records, Path(folder, "indices.csv"))


@app.command()
def ratings(data: Path, method: str = "pretrained") -> None:
    """Correlate each index with the ratings, also with length held fixed."""
    rows = read_rows(data, "ratings/essays")
    docs = spacy_coherence.load(method=method).pipe(row["text"] for row in rows)
    table = numpy.array(
        [list(spacy_coherence.indices(d).values()) for d in docs], float
    )
    columns = dict(zip(INDICES, table.T, strict=True))
    rated = numpy.array([row["label"] for row in rows])
    lengths = numpy.column_stack([columns["n_words"], columns["n_sentences"]])
    print_table(
        ["Index", "ρ", "ρ, length fixed"],
        (
            [
                f"`{name}`",
                spearman(values, rated),
                spearman(values, rated, lengths),
            ]
            for name, values in columns.items()
            if not numpy.isnan(values).all()
        ),
        digits=2,
    )


if __name__ == "__main__":
    app()
