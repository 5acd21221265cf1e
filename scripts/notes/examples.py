"""Turn labelled texts into training examples for the classifiers of notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc

from spacy_coherence.arrays.ragged import Bools, Floats, Ints
from spacy_coherence.layout import find_layout
from spacy_coherence.models.interface import CoherenceModel
from spacy_coherence.models.notes.features import Shape
from spacy_coherence.models.notes.judging import find_shapes
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.training.labels import read_labels

from ..contextual.readings import read_docs
from ..marks.rows import to_docs
from ..splitter import load_splitter
from .texts import read_texts

# The contextual model's features that notes use, in addition to its linear probes.
_EVIDENCE = (
    "marked fault",
    "marked stray",
    "marked gap",
    "marked repeat",
    "planted stray",
    "shared phrases",
)


class Set(NamedTuple):
    """Some of the texts of one kind, as written or with a planted fault."""

    kind: str
    fault: str
    size: int | None


@dataclass
class Example:
    source: Set
    row: dict[str, Any]
    shape: Shape
    labels: dict[str, Any]
    chars: Ints
    views: Floats
    """The contextual model's vectors for each sentence, if it read the text."""

    @cached_property
    def features(self) -> tuple[dict[str, Floats], ...]:
        """The sentence, paragraph and text features. Fit the probes before use."""
        paragraphs = self.shape.of_paragraphs()
        return self.shape.of_sentences(), paragraphs, self.shape.of_text(paragraphs)

    def has(self, kind: str) -> bool:
        return kind in self.labels.get("whole", ())

    def marked(self, field: str) -> Bools:
        return mark_sentences(self.labels, field, self.chars)


def knows_prompt(example: Example) -> bool:
    """Check whether a text clearly answers its prompt, or had its prompt swapped.

    A real text labelled `off_prompt` is on the subject but misses part of the request.
    No model here can detect that, and training on it makes one doubt sound answers.
    """
    is_planted = example.source.fault == "off_prompt"
    is_sound = not (example.source.fault or example.has("off_prompt"))
    return example.shape.has_prompt and (is_planted or is_sound)


def mark_sentences(labels: dict[str, Any], field: str, chars: Ints) -> Bools:
    """Return a mask of the sentences in which a span of `labels[field]` begins."""
    spans = labels.get(field, [])
    starts = [
        start for start, _ in ([spans] if field == "main_point" and spans else spans)
    ]
    return numpy.isin(range(len(chars)), chars[:, 1].searchsorted(starts, "right"))


def read_examples(
    data: Path, part: str, source: Set, model: CoherenceModel | None
) -> list[Example]:
    """Read one set. With a contextual model, add its evidence and its vectors."""
    rows = read_texts(data, part, source.kind, source.fault)[: source.size]
    docs = to_docs(load_splitter(), rows)
    return [
        example
        for row, doc in zip(rows, docs, strict=True)
        for example in _example(source, row, doc, model)
    ]


def _example(
    source: Set, row: dict[str, Any], doc: Doc, model: CoherenceModel | None
) -> Iterator[Example]:
    sentences, readings = read_prose([doc]), {}
    views: Floats = numpy.zeros(0)
    if len(sentences) < 2:
        return
    if model:
        read = read_docs(model, [row], [doc])
        readings = {name: read.cases.features[name] for name in _EVIDENCE}
        views = read.views
    (_, shape), *rest = find_shapes(sentences, find_layout(sentences), readings)
    if not rest:
        yield Example(
            source, row, shape, read_labels(doc) or {}, sentences.chars, views
        )
