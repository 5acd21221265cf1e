"""Evaluate the shipped classifier of discourse relations against people's labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy
import spacy
import typer

from spacy_coherence.arrays.ragged import Floats, Ints
from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.models.discourse_roles import RELATIONS, Arguments
from spacy_coherence.pretrained import RELATION_WEIGHTS

from .common import find_sentences, print_table, read_rows

# DiscoGeM gives only the lowest level of a sense. Its other senses are expansions.
_SENSES = {
    "Temporal": ("precedence", "succession", "synchronous"),
    "Contingency": ("result", "reason", "arg1-as-goal", "arg2-as-goal"),
    "Comparison": ("contrast", "similarity", "arg1-as-denier", "arg2-as-denier"),
}
_CLASSES = {sense: name for name, senses in _SENSES.items() for sense in senses}
_UNCLASSED = ("Hypophora", "differentcon", "norel")
_SIDES = ("before", "after")


def main(data: Path, split: str = "dev") -> None:
    """Test the classifier of relations. On DiscoGeM it has only four classes."""

    def rows() -> Iterator[list[object]]:
        for name, corpus, n in [("DiscoGeM", "discogem", 4), ("TED-MDB", "tedmdb", 6)]:
            logits, labels = classify(read_rows(data, f"relations/{corpus}_{split}"))
            commonest = numpy.full(len(labels), numpy.bincount(labels).argmax())
            found = measure(logits[:, :n].argmax(axis=1), labels)
            yield [name, len(labels), n, *found, *measure(commonest, labels)]

    header = ["Accuracy, %", "Macro F1, %", "Commonest class: accuracy", "Macro F1"]
    print_table(["Relations", "Pairs", "Classes", *header], rows())


def classify(rows: list[dict[str, str]]) -> tuple[Floats, Ints]:
    """Return the logits for the sentence pair at each row's boundary, and labels."""
    rows = [row for row in rows if row["label"] not in _UNCLASSED]
    texts = (row[side].replace("PARA_BREAK", "\n\n") for row in rows for side in _SIDES)
    split, nlp = find_sentences(texts), spacy.blank("en")
    docs = [nlp(sentences[i % 2 - 1]) for i, sentences in enumerate(split)]
    arguments = Arguments.read(Sentences.from_docs(docs), numpy.load(RELATION_WEIGHTS))
    earlier = 2 * numpy.arange(len(rows))
    tops = (row["label"].partition(".")[0] for row in rows)
    names = (
        top if top in RELATIONS else _CLASSES.get(top, "Expansion") for top in tops
    )
    labels = numpy.array(list(map(RELATIONS.index, names)))
    return arguments.logits(earlier, earlier + 1), labels


def measure(found: Ints, labels: Ints) -> tuple[float, float]:
    f1s = [
        2 * sum((found == c) & (labels == c)) / (sum(found == c) + sum(labels == c))
        for c in set(labels)
    ]
    return 100 * float(numpy.mean(found == labels)), 100 * float(numpy.mean(f1s))


if __name__ == "__main__":
    typer.run(main)
