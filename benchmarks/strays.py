"""Measure how often a model finds a sentence planted from a similar abstract."""

from pathlib import Path
from random import Random

import typer

from spacy_coherence import findings, from_sentences
from spacy_coherence.training.passages.library import Library, SourceText

from .common import find_sentences, load_lean, print_table, read_rows


def main(data: Path, method: str = "contextual") -> None:
    """Plant strays in IteraTeR's arXiv abstracts, which no weights learned from."""
    nlp, random = load_lean(method), Random(0)
    rows = read_rows(data, "marks/iterater")
    latest = {row["group"]: row["after"] for row in rows if row["domain"] == "arxiv"}
    texts = [text for text in find_sentences(latest.values()) if len(text) > 3]
    library = Library([SourceText(text, [0]) for text in texts], "en")
    n_flagged = n_found = n_named = 0
    for index, text in enumerate(texts):
        n_flagged += len(findings(from_sentences(nlp, text)))
        # Abstracts that share the most rare words stand in for those of the same field.
        donor = texts[random.choice(library.similar_texts(index, text))]
        place = random.randint(1, len(text) - 1)
        doc = from_sentences(
            nlp, [*text[:place], random.choice(donor[1:]), *text[place:]]
        )
        kinds = [found.kind for found in findings(doc) if found.index == place]
        n_found, n_named = n_found + len(kinds), n_named + kinds.count("stray")
    shares = (
        n_found / len(texts),
        n_named / len(texts),
        n_flagged / sum(map(len, texts)),
    )
    print_table(
        ["Abstracts", "Stray found, %", "and named, %", "Sound sentences flagged, %"],
        [[len(texts), *(100 * share for share in shares)]],
    )


if __name__ == "__main__":
    typer.run(main)
