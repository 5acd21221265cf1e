"""Reproduce the tables and the figure of Ermakova et al."""

from collections.abc import Sequence
from pathlib import Path

import numpy
import spacy
import typer
from spacy.tokens import Doc

from spacy_coherence import from_sentences
from spacy_coherence.arrays.terms import LINKS
from spacy_coherence.report.figures import draw_grid
from spacy_coherence.tasks.evaluate.contests import KINDS, Contest
from spacy_coherence.tasks.evaluate.grid import (
    GRID,
    count_links,
    grid_outcomes,
    rank_weights,
)

from .common import (
    draw,
    find_sentences,
    method_scorer,
    print_table,
    read_ordering,
    read_rows,
    score_orders_of,
    tally,
    with_interval,
)
from .wikipedia import trained

PAPER_NAMES = {
    "TSP": "tsp",
    "TopCom": "cosine",
    "TSPNoun": "tsp-nouns",
    "TCNoun": "cosine-nouns",
}


def main(data: Path, plot: Path = Path("docs/images/weight-grid.png")) -> None:
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.add_pipe("topic_comment")
    scorers = {name: method_scorer(method) for name, method in PAPER_NAMES.items()}
    corpora = [
        read_ordering(nlp, data, f"{name}_test")
        for name in ("accidents", "earthquakes")
    ]
    print_table(
        ["Accuracy, %", "Accidents", "Earthquakes"],
        (
            [name, *(with_interval(tally(f, *c)) for c in corpora)]
            for name, f in scorers.items()
        ),
    )

    texts = [
        r["text"] for r in read_rows(data, "prose/test") if r["source"] == "wikipedia"
    ]
    split = find_sentences(texts)
    docs = [from_sentences(nlp, sentences) for sentences in split]
    orders = {kind: draw(docs, kind) for kind in KINDS}
    lapata = spacy.load(trained("word_transitions", data))
    methods = {
        "Lapata": (score_orders_of(lapata), [from_sentences(lapata, s) for s in split]),
        **{name: (scorer, docs) for name, scorer in scorers.items()},
    }
    print_table(
        [f"Wins / losses / ties, % ({len(docs)} texts)", *KINDS],
        (
            [name, *(shares(tally(*method, orders[kind]).totals) for kind in KINDS)]
            for name, method in methods.items()
        ),
    )
    links = numpy.sum([count_links(doc, "content") for doc in docs], axis=0)
    print_table(["", *LINKS], [["Links", *links], ["%", *(100 * links / links.sum())]])
    report_grid(docs, orders["R"], plot)


def shares(totals: Sequence[int]) -> str:
    return " / ".join(f"{100 * count / sum(totals):.1f}" for count in totals)


def report_grid(docs: list[Doc], orders: list[list[list[int]]], plot: Path) -> None:
    outcomes = numpy.sum(
        [
            grid_outcomes(Contest.against(doc, permutations), "content")
            for doc, permutations in zip(docs, orders, strict=True)
        ],
        axis=0,
    )
    accuracies = outcomes[0] / outcomes.sum(axis=0)
    rows = {"Best": accuracies.argmax(), "Worst": accuracies.argmin()}
    print_table(
        ["", "Weights", "Accuracy, %"],
        [
            [name, GRID[row].tolist(), 100 * accuracies[row]]
            for name, row in rows.items()
        ],
    )
    draw_grid(rank_weights(outcomes), plot)


if __name__ == "__main__":
    typer.run(main)
