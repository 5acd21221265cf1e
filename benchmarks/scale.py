"""What the default model's scores mean: percentiles, length and repetition."""

import random
from collections.abc import Iterable
from pathlib import Path

import numpy
import typer
from spacy.language import Language

import spacy_coherence
from spacy_coherence.arrays.ragged import Floats

from .common import find_sentences, print_table, read_rows

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 99)


def main(data: Path, split: str = "test") -> None:
    random.seed(0)
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    found = find_sentences(row["text"] for row in read_rows(data, f"prose/{split}"))
    texts = [text for text in found if len(text) > 1]
    own = score(nlp, texts)
    pool = [sentence for text in texts for sentence in text]
    changed = {
        "Edited prose": own,
        "Shuffled": score(nlp, (random.sample(t, len(t)) for t in texts)),
        "One sentence doubled": score(nlp, map(with_one_doubled, texts)),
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
                f"{100 * (s < own).mean():.1f}",
            ]
            for name, s in changed.items()
        ),
        digits=2,
    )
    lengths = (3, 10, 30)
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
    docs = (spacy_coherence.from_sentences(nlp, text) for text in texts)
    return numpy.array([doc._.coherence for doc in docs])


def with_one_doubled(text: list[str]) -> list[str]:
    place = random.randrange(len(text))
    return text[: place + 1] + text[place:]


if __name__ == "__main__":
    typer.run(main)
