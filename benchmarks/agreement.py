"""The default model against shuffles, and against people's ratings."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import typer

import spacy_coherence
from spacy_coherence.evaluation.ratings import Agreement
from spacy_coherence.report.wording import number

from .common import print_table, read_rows, score_orders_of
from .sets import Ratings, Texts, excerpts, with_sentences


def main(data: Path) -> None:
    blank = spacy_coherence.load(exclude=["tagger", "topic_comment", "coherence"])
    method = (
        partial(spacy_coherence.from_sentences, blank),
        score_orders_of(spacy_coherence.load()),
    )
    news = with_sentences(data, "readability/onestop")
    sets = {
        "Accidents": read_rows(data, "ordering/accidents_test"),
        "Earthquakes": read_rows(data, "ordering/earthquakes_test"),
        "OneStopEnglish, first five sentences": excerpts(news, 5),
        "OneStopEnglish, five from the middle": excerpts(news, 5, middle=True),
        "OneStopEnglish, whole": news,
        "prose/test": with_sentences(data, "prose/test"),
    }
    print_table(
        ["Texts", "Shuffle accuracy, %"],
        (
            [name, "{:.1f} ({:.1f} to {:.1f})".format(*Texts(rows).measure(*method))]
            for name, rows in sets.items()
        ),
    )

    def rating_rows() -> Iterator[list[object]]:
        for name in ("summeval_test", "summeval_dev", "hanna", "newsroom"):
            rows = with_sentences(data, f"ratings/{name}")
            found = Ratings(rows).agreement(*method)
            share = 100 * found["overall"].documents / len(rows)
            yield [name, share, *map(describe, found.values())]

    measures = ["Overall", "Length held fixed", "Within a group", "Within a system"]
    print_table(["ρ [length only]", "Scored, %", *measures], rating_rows())


def describe(found: Agreement) -> str:
    figure = "{} ({} to {})".format(*map(number, found[1:4]))
    return figure if found.baseline is None else f"{figure} [{found.baseline:.2f}]"


if __name__ == "__main__":
    typer.run(main)
