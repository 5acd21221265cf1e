"""Measure how well a shipped model names faults planted in held-out news."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

import typer
from spacy.language import Language
from spacy.training import Example

from scripts.splitter import load_splitter
from spacy_coherence import from_sentences
from spacy_coherence.training.passages.damage import swap_connective
from spacy_coherence.training.passages.drawing import draw_passages
from spacy_coherence.training.passages.library import Excerpt, Library
from spacy_coherence.training.passages.passage import Passage
from spacy_coherence.training.passages.reader import read_text
from spacy_coherence.training.scorers import score_faults

from .common import load_lean, print_table, read_rows, sample


def main(
    data: Path, method: str = "contextual", n_passages: int = 900, n_pairs: int = 80
) -> None:
    nlp = load_lean(method)
    senter = load_splitter()
    docs = senter.pipe(row["text"] for row in read_rows(data, "readability/onestop"))
    library = Library(list(map(read_text, docs)), "en")
    passages = list(islice(draw_passages(library, seed=0), n_passages))
    scored = list(nlp.pipe(passage.to_doc(nlp) for passage in passages))
    found = score_faults([Example(doc, doc) for doc in scored], extension="coherence")
    sentences = [
        (line.fault.label, (sentence._.coherence or 1) < doc._.coherence_weak_below)
        for passage, doc in zip(passages, scored, strict=True)
        for line, sentence in zip(passage.lines, doc.sents, strict=True)
        if line.fault is not None
    ]

    def fault_row(label: str | None) -> list[object]:
        weak = [is_weak for planted, is_weak in sentences if planted == label]
        named = found["coherence_per_fault"].get(label)
        shares = [100 * named[key] for key in "pr"] if named else ["", ""]
        return [label, len(weak), 100 * sum(weak) / len(weak), *shares]

    labels = sorted({label for label, _ in sentences if label})
    print_table(
        ["Planted", "Sentences", "Weak, %", "Precision, %", "Recall, %"],
        map(fault_row, [*labels, None]),
        digits=0,
    )
    print_table(
        ["Connective", "Pairs", "The true one wins, %"],
        connective_rows(nlp, library, n_pairs),
    )


def connective_rows(
    nlp: Language, library: Library, n_pairs: int
) -> Iterator[list[object]]:
    """Yield, per relation, how often the true connective outscores a swapped one."""
    random = Random(0)
    for relation, sites in sorted(library.connectives.items()):
        wins = []
        for text, place in sample(sites, n_pairs):
            excerpt = Excerpt(
                library, text, max(0, place - 2), place + 1, random, place
            )
            true, false = (
                from_sentences(nlp, Passage(lines or []).texts)._.coherence or 0
                for lines in (excerpt.lines, swap_connective(excerpt))
            )
            wins.append(true > false)
        yield [relation, len(wins), 100 * sum(wins) / len(wins)]


if __name__ == "__main__":
    typer.run(main)
