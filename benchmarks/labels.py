"""Count the labels, and measure the agreement of two labellings of the same texts."""

from collections import defaultdict
from pathlib import Path

import numpy
import typer

from scripts.marks.rows import Row, read_labelled, to_docs
from scripts.splitter import load_splitter
from spacy_coherence.arrays.ragged import Ints
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.stats import spearman
from spacy_coherence.training.labels import PLAIN, read_labels, sentence_targets

from .common import print_table

_PARTS = ("train", "judge", "dev", "test")


def main(data: Path) -> None:
    counts: dict[str, dict[str, str]] = defaultdict(dict)
    totals = dict.fromkeys(_PARTS, 0)
    for part in _PARTS:
        for kind, rows in read_labelled(data, part).items():
            # Only rows of corpus/labels have a slash in their source, like "prose/dev".
            if corpus_rows := [row for row in rows if "/" in row.get("source", "")]:
                faults = labels_of(corpus_rows)[:, 0]
                counts[kind][part] = f"{len(faults):,} ({(faults > 0).sum():,})"
                totals[part] += len(faults) * (not kind.endswith("_slips"))
    table = [
        [f"`{k}`", *map(by_part.get, _PARTS)] for k, by_part in sorted(counts.items())
    ]
    table.append(["All, without the slips", *(f"{n:,}" for n in totals.values())])
    print_table(["Sentences (marks)", *_PARTS], table)
    header = ["Read twice", "Sentences", "κ", "Marks that the other has, %"]
    print_table(
        [*header, "Plain ones, %", "ρ of the ratings"],
        (
            [f"`{kind}`", *agreement(rows, read_labelled(data, "test")[kind])]
            for kind, rows in read_labelled(data, "second").items()
        ),
        digits=2,
    )


def labels_of(rows: list[Row]) -> Ints:
    """Return the labelled fault and severity of each scored sentence."""
    nlp = load_splitter()
    found = (
        sentence_targets(read_labels(doc) or {}, read_prose([doc]).chars) or []
        for doc in to_docs(nlp, rows)
    )
    return numpy.array([target[:2] for targets in found for target in targets])


def agreement(second: list[Row], test: list[Row]) -> list[object]:
    by_id = {row["id"]: row for row in test}
    readings = [by_id[row["id"]] for row in second], second
    faults, severities = numpy.array(list(map(labels_of, readings))).transpose(2, 0, 1)
    marked = faults > 0
    shares = marked.mean(axis=1)
    by_chance = shares.prod() + (1 - shares).prod()
    kappa = ((marked[0] == marked[1]).mean() - by_chance) / (1 - by_chance)
    shared = (
        marked[::-1][mask].mean() for mask in (marked, marked & (severities == PLAIN))
    )
    ratings = numpy.array([[row["label"] for row in rows] for rows in readings])
    return [
        faults.shape[1],
        kappa,
        *(f"{100 * s:.0f}" for s in shared),
        spearman(*ratings),
    ]


if __name__ == "__main__":
    typer.run(main)
