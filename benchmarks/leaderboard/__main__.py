"""Print the leaderboard's tables."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import srsly
import typer
from threadpoolctl import threadpool_limits

from scripts.contextual.people import read_people
from spacy_coherence.models.language_model import DEFAULT_NAME

from ..common import print_table, read_articles, read_rows
from ..sets import Figure, Ratings, Texts, excerpts, with_sentences
from ..wikipedia import WORK
from .cache import cache_path
from .entrants import BASELINE, Entrant, entrants

Sets = Mapping[str, Texts | Ratings]


def main(
    data: Path,
    work: Path = WORK,
    language_model: str = DEFAULT_NAME,
    sample: int = 30,
    sample_rounds: int = 2,
    only: list[str] | None = None,
) -> None:
    """Trained pipelines and each method's figures are kept in --work, so that a run
    can go on where it stopped. With --only, just those rows are measured.
    """
    threadpool_limits(1)
    whole = read_sets(data)
    sampled = {
        name: test_set.sample(sample, sample_rounds) for name, test_set in whole.items()
    }
    methods = entrants(data, work, language_model)
    figures = {
        name: measure(name, entrant, sampled if entrant.is_sampled else whole, work)
        for name, entrant in methods.items()
        if not only or name in only
    }
    for title, kind, digits in (("Accuracy, %", Texts, 1), ("ρ", Ratings, 2)):
        columns = [
            name for name, test_set in whole.items() if isinstance(test_set, kind)
        ]
        means = {m: mean([row[c] for c in columns]) for m, row in figures.items()}
        print_table(
            [title, *columns, "Mean"],
            (
                [name, *(describe(row[c], digits) for c in columns), means[name]]
                for name, row in figures.items()
                if not (name == BASELINE and kind is Ratings)
            ),
            digits=digits,
        )


def read_sets(data: Path) -> Sets:
    news = with_sentences(read_articles(data))
    return {
        "Accidents": Texts(read_rows(data, "ordering/accidents_test")),
        "Earthquakes": Texts(read_rows(data, "ordering/earthquakes_test")),
        "News": Texts(news),
        "Five": Texts(excerpts(news, 5)),
        "Blocks": Texts(excerpts(news, 8), "block2"),
        "Insertion": Texts(excerpts(news, 8), "insertion"),
        "Intruder": Texts(excerpts(news, 8), "intruder"),
        "SummEval": Ratings(with_sentences(read_rows(data, "ratings/summeval_test"))),
        "HANNA": Ratings(with_sentences(read_people(data, "hanna_test"))),
    }


def measure(name: str, entrant: Entrant, sets: Sets, work: Path) -> dict[str, Figure]:
    path = cache_path(work, entrant, sets)
    if not path.exists():
        typer.echo(f"Measuring: {name}", err=True)
        method = entrant.annotate, entrant.get_scorer(entrant.load())
        path.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(
            path, {n: test_set.measure(*method) for n, test_set in sets.items()}
        )
    return {column: Figure(*found) for column, found in srsly.read_json(path).items()}


def mean(figures: list[Figure]) -> float:
    """Return the mean of the figures, or NaN if any is undefined."""
    return fmean(float("nan") if f.value is None else f.value for f in figures)


def describe(figure: Figure, digits: int) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return "not defined"
    return f"{figure.value:.{digits}f} ±{(figure.high - figure.low) / 2:.{digits}f}"


if __name__ == "__main__":
    typer.run(main)
