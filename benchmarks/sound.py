"""Measure false alarms on sound texts, and off-topic sentences found in good essays."""

from collections.abc import Iterable
from pathlib import Path
from random import Random

import typer
from spacy.tokens import Doc

import spacy_coherence
from scripts.marks.rows import read_labelled, to_docs

from .common import load_lean, print_table, read_rows

# These sentences are model-written, and no weights were trained on them.
_STRAYS = """Simmer the sauce for twenty minutes.
The ferry to Calais leaves at dawn.
Owls hunt mice at night.
Oil prices fell again on Monday.
Tighten the bolts with a spanner.
Mozart wrote forty-one symphonies.
The glacier has shrunk by a mile.
Tomatoes need plenty of sun.
The senate passed the budget in June.
Copper conducts electricity well.""".splitlines()


def main(data: Path, method: str = "pretrained") -> None:
    nlp, rows, random = load_lean(method), read_labelled(data, "test"), Random(0)
    answers = to_docs(nlp, (row for row in rows["answers"] if not row["marks"]))
    is_flagged = [
        sentence._.coherence < doc._.coherence_weak_below
        for doc in nlp.pipe(row["text"] for row in read_rows(data, "prose/test"))
        for sentence in doc.sents
        if sentence._.coherence is not None
    ]
    is_found = []
    for row in (row for row in rows["essays"] if row["label"] >= 4):
        for stray in _STRAYS:
            cut = random.choice(list(nlp(row["text"]).sents)[1:]).start_char
            doc = nlp(f"{row['text'][:cut]}{stray} {row['text'][cut:]}")
            found = spacy_coherence.findings(doc)
            is_found.append(any(stray in finding.sentence.text for finding in found))
    brief = list(to_docs(nlp, rows["brief"]))
    sentences = [sentence.text for doc in brief for sentence in doc.sents]
    salads = nlp.pipe(" ".join(random.sample(sentences, 3)) for _ in brief)
    counted = {
        "Brief sound texts that score below 0.5": below(0.5, brief),
        "Three of their sentences at random, below 0.5": below(0.5, salads),
        "Sound chat answers that score below 0.25": below(0.25, answers),
        "Sentences of `prose/test` that are findings": is_flagged,
        "Short strays that are found, in learners' good essays": is_found,
    }
    print_table(
        ["", "Number", "%"],
        (
            [name, len(marks), 100 * sum(marks) / len(marks)]
            for name, marks in counted.items()
        ),
    )


def below(threshold: float, docs: Iterable[Doc]) -> list[bool]:
    return [doc._.coherence < threshold for doc in docs if doc._.coherence is not None]


if __name__ == "__main__":
    typer.run(main)
