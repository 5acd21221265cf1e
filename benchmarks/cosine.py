"""The tables and the figure of Ermakova et al., redone."""

from pathlib import Path

import numpy
import spacy
import typer
from spacy.tokens import Doc

from spacy_coherence import from_sentences
from spacy_coherence.batch.methods import METHODS
from spacy_coherence.evaluation.grid import GRID, count_links, grid_outcomes, plot_grid
from spacy_coherence.evaluation.metrics import Contest
from spacy_coherence.evaluation.permutations import KINDS
from spacy_coherence.models.weighted_cosine import LINKS
from spacy_coherence.pipeline.coherence import Coherence

from .common import draw, find_sentences, print_table, read_rows, tally, with_interval

PAPER_NAMES = {
    "TSP": "tsp",
    "TopCom": "cosine",
    "TSPNoun": "tsp-nouns",
    "TCNoun": "cosine-nouns",
}


def main(data: Path, plot: Path = Path("docs/images/weight-grid.png")) -> None:
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.add_pipe("topic_comment")
    scorers = {}
    for name, method in PAPER_NAMES.items():
        pipe = spacy.blank("en").add_pipe(
            "coherence", config={"model": METHODS[method]}
        )
        assert isinstance(pipe, Coherence)
        scorers[name] = pipe.score_orders

    corpora = []
    for name in ("accidents", "earthquakes"):
        rows = read_rows(data, f"ordering/{name}_test")
        docs = [from_sentences(nlp, row["sentences"]) for row in rows]
        corpora.append((docs, [row["permutations"] for row in rows]))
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
    docs = [from_sentences(nlp, sentences) for sentences in find_sentences(texts)]
    orders = {kind: draw(docs, kind) for kind in KINDS}
    print_table(
        [f"Wins / losses / ties, % ({len(docs)} texts)", *KINDS],
        (
            [name, *(shares(tally(f, docs, orders[kind]).totals) for kind in KINDS)]
            for name, f in scorers.items()
        ),
    )
    links = numpy.sum([count_links(doc, "content") for doc in docs], axis=0)
    print_table(["", *LINKS], [["Links", *links], ["%", *(100 * links / links.sum())]])
    report_grid(docs, orders["R"], plot)


def shares(totals: list[int]) -> str:
    return " / ".join(f"{100 * count / sum(totals):.1f}" for count in totals)


def report_grid(docs: list[Doc], orders: list[list[list[int]]], plot: Path) -> None:
    outcomes = numpy.sum(
        [
            grid_outcomes(Contest.against(doc, own), "content")
            for doc, own in zip(docs, orders, strict=True)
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
    plot_grid(accuracies, plot)


if __name__ == "__main__":
    typer.run(main)
