"""Store a slow model's verdicts on reference Docs, for a fast model to learn from."""

from collections.abc import Iterable
from itertools import compress

import numpy
from spacy.tokens import Doc

from spacy_coherence.arrays.sentences import small_batches
from spacy_coherence.errors import InputError
from spacy_coherence.faults import LABELS
from spacy_coherence.models.interface import Orders, encode, settings_of
from spacy_coherence.models.judge import layout_at
from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.training.labels import TEACHING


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
        scored = compress(sentences.docs, sentences.counts > 1)
        verdicts = zip(scored, scores.orders.tolist(), tables, strict=True)
        for doc, score, table in verdicts:
            doc.user_data[TEACHING] = [score, LABELS, table]
