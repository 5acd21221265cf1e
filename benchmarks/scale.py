"""Measure a shipped model's score percentiles, and the effect of text length."""

import random
from collections.abc import Iterable
from pathlib import Path

import numpy
import typer
from spacy.language import Language

import spacy_coherence
from spacy_coherence.arrays.ragged import Floats

from .common import find_sentences, load_lean, print_table, read_rows, sample

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 99)


def main(
    data: Path, split: str = "test", method: str = "pretrained", n_texts: int = 0
) -> None:
    random.seed(0)
    nlp = load_lean(method)
    rows = sample(read_rows(data, f"prose/{split}"), n_texts)
    found = find_sentences(row["text"] for row in rows)
    texts = [text for text in found if len(text) > 1]
    original = score(nlp, texts)
    pool = [sentence for text in texts for sentence in text]
    changed = {
        "Edited prose": original,
        "Shuffled": score(nlp, (random.sample(t, len(t)) for t in texts)),
        "First sentence over and over": score(nlp, (t[:1] * len(t) for t in texts)),
        "Sentences of unrelated texts": score(
            nlp, (random.sample(pool, len(t)) for t in texts)
        ),
    }
    print_table(
        ["Text", "Mean", *(f"{p}%" for p in PERCENTILES), "Below the original, %"],
        (
            [
                name,
                s.mean(),
                *numpy.percentile(s, PERCENTILES),
                f"{100 * (s < original).mean():.1f}",
            ]
            for name, s in changed.items()
        ),
        digits=2,
    )
    lengths = (2, 3, 10, 30)
    long = [text for text in texts if len(text) >= max(lengths)]
    groups = {
        f"The {len(long)} texts of 30 or more": long,
        "Every text long enough": texts,
    }
    print_table(
        ["Mean score, cut to", *(f"{n} sentences" for n in lengths)],
        (
            [
                name,
                *(
                    score(nlp, (t[:n] for t in group if len(t) >= n)).mean()
                    for n in lengths
                ),
            ]
            for name, group in groups.items()
        ),
        digits=3,
    )


def score(nlp: Language, texts: Iterable[list[str]]) -> Floats:
    """Score the texts. A text that gets no score counts as 0, as in a filter."""
    docs = (spacy_coherence.from_sentences(nlp, text) for text in texts)
    return numpy.array([doc._.coherence or 0.0 for doc in docs])


if __name__ == "__main__":
    typer.run(main)
