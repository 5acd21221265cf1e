"""Store a slow model's verdicts on reference Docs, for a fast model to learn from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Floats
from ..arrays.sentences import small_batches
from ..errors import InputError
from ..faults import FAULTS, LABELS, Fault
from ..models.interface import Orders, encode, settings_of
from ..models.judge import layout_at
from ..pipeline.coherence import Coherence

_KEY = "spacy_coherence.teacher"


class Teaching(NamedTuple):
    """What a teacher said of one text."""

    score: float
    probabilities: Floats
    """A row for each sentence of the text's prose, and a column for each `Fault`."""


def add_teaching(teacher: Coherence, docs: Iterable[Doc]) -> None:
    """Run a model that has a judge, and store its scores and probabilities."""
    judge = settings_of(teacher.model).judge
    if judge is None:
        raise InputError("A teacher needs a judge, as the contextual model has.")
    for sentences in map(teacher.read, small_batches(docs)):
        orders = Orders.as_written(sentences)
        scores = encode(teacher.model, sentences).inspect(orders)
        if scores.evidence is None:
            continue
        found = judge(scores.evidence(), layout_at(sentences, orders.sentences))
        tables = numpy.split(found.probabilities.astype("float16"), orders.firsts[1:])
        scored = (
            doc
            for doc, n in zip(sentences.docs, sentences.counts, strict=True)
            if n > 1
        )
        for doc, score, table in zip(
            scored, scores.orders.tolist(), tables, strict=True
        ):
            doc.user_data[_KEY] = [score, LABELS, table]


def read_teaching(doc: Doc) -> Teaching | None:
    """Return what `add_teaching` stored on the Doc, if anything."""
    if _KEY not in doc.user_data:
        return None
    score, labels, table = doc.user_data[_KEY]
    probabilities = numpy.zeros((len(table), len(Fault)))
    probabilities[:, [FAULTS[label] for label in labels]] = table
    return Teaching(score, probabilities)
