"""Measure how often a shipped model prefers a text to its shuffles."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

import spacy_coherence
from scripts.splitter import load_splitter

from .common import load_lean, print_table, read_articles, read_rows, score_orders_of
from .sets import Row, Texts, excerpts, with_sentences


def main(
    data: Path, method: str = "pretrained", rounds: int = 20, short: bool = False
) -> None:
    """Count how often a text outscores its shuffles.

    --short takes only the excerpts, and only one reading level of each article.
    """
    blank = load_splitter()
    annotate = partial(spacy_coherence.from_sentences, blank)
    score_orders = score_orders_of(load_lean(method))
    articles = read_articles(data) if short else read_rows(data, "readability/onestop")
    news = with_sentences(articles)
    sets: dict[str, Callable[[], list[Row]]] = {
        "OneStopEnglish, first five sentences": lambda: excerpts(news, 5),
        "OneStopEnglish, five from the middle": lambda: excerpts(news, 5, middle=True),
    }
    if not short:
        sets |= {
            "OneStopEnglish, whole": lambda: news,
            "Accidents": lambda: read_rows(data, "ordering/accidents_test"),
            "Earthquakes": lambda: read_rows(data, "ordering/earthquakes_test"),
            "prose/test": lambda: with_sentences(read_rows(data, "prose/test")),
        }

    def table_row(name: str) -> list[str]:
        figure = Texts(sets[name](), n_rounds=rounds).measure(annotate, score_orders)
        return [name, "{:.1f} ({:.1f} to {:.1f})".format(*figure)]

    print_table(["Texts", "Shuffle accuracy, %"], map(table_row, sets))


if __name__ == "__main__":
    typer.run(main)
