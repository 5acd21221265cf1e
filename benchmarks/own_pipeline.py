"""Compare the scores of chat answers under en_core_web_sm and under `load()`."""

from pathlib import Path

import numpy
import spacy
import typer

import spacy_coherence

from .common import print_table, read_rows, sample


def main(data: Path, n_texts: int = 50) -> None:
    embedded = spacy_coherence.load()
    parser, sourced = (spacy.load("en_core_web_sm", exclude="ner") for _ in range(2))
    sourced.add_pipe("senter", "splitter", source=embedded, first=True)
    for nlp in (parser, sourced):
        nlp.add_pipe("coherence")
    rows = []
    for name in ("generated", "alpacaeval_dev"):
        texts = [r["text"] for r in sample(read_rows(data, f"prose/{name}"), n_texts)]
        expected, *others = (
            numpy.array([doc._.coherence or 0 for doc in nlp.pipe(texts)])
            for nlp in (embedded, parser, sourced)
        )
        rows.append([name, *((abs(found - expected) > 0.1).sum() for found in others)])
    title = f"Answers of {n_texts} that score over 0.1 away from `load()`"
    print_table([title, "en_core_web_sm", "With our senter first"], rows)


if __name__ == "__main__":
    typer.run(main)
