"""Run an adapter over the texts that its heads are fitted on, and keep its outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy
from spacy.tokens import Doc

from spacy_coherence.arrays.ragged import Floats, Ints, run_starts
from spacy_coherence.models.contextual.adapter import Adapter
from spacy_coherence.models.contextual.heads import PLANTED
from spacy_coherence.models.contextual.reading import Outputs, read_orders
from spacy_coherence.models.contextual.scorer import find_evidence
from spacy_coherence.models.contextual.weighing import (
    SHORT,
    Mix,
    Weigher,
    count_repeats,
)
from spacy_coherence.models.interface import CoherenceModel, Orders, encode
from spacy_coherence.models.repetition import Repeats
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.training.fit_judge import Cases
from spacy_coherence.training.passages.drawing import draw_passages
from spacy_coherence.training.passages.library import Library
from spacy_coherence.training.passages.passage import Line, Passage

from ..marks.planting import read_kind
from ..marks.rows import to_docs
from ..splitter import load_splitter
from .common import read_library
from .people import Row, read_people

_LONG = 25
# Not the training's seed, so that these passages are new to the adapter.
_SEED = 1


@dataclass(frozen=True)
class Read:
    rows: list[Row]
    """The metadata and labels of each text."""
    orders: Orders
    outputs: Outputs
    repeats: Repeats
    cases: Cases
    views: Floats
    """Each sentence's views: the vectors of its first, mean and last wordpiece."""
    texts: list[str]

    def means(self, values: Floats) -> Floats:
        """Average the rows of each text's sentences."""
        starts, lengths = run_starts(self.orders.lengths), self.orders.lengths
        return numpy.add.reduceat(values, starts, dtype=float) / lengths[:, None]

    def terms(self, mix: Mix) -> dict[str, Floats]:
        """Compute the terms of each text's score."""
        return Weigher(mix, self.orders, self.repeats).text_terms(self.outputs)

    def column(self, name: str) -> Any:
        return numpy.array([row[name] for row in self.rows])

    def rivals(self) -> tuple[Ints, ...]:
        """Pair sound passages with their damaged copies, as two arrays of indices."""
        origins, is_sound = self.column("origin"), self.column("sound")
        return (
            (origins[:, None] == origins) & (is_sound[:, None] > is_sound)
        ).nonzero()


def features(read: Read) -> Floats:
    """Return each sentence's log-odds of the planted faults, rating and views."""
    logits = read.outputs.planted
    columns = [logits[:, PLANTED] - logits[:, :1], read.outputs.rating, read.views]
    return numpy.column_stack(columns).astype("float32")


def read_set(
    model: CoherenceModel, data: Path, corpus: Path, name: str, share: float = 1
) -> Read:
    """Encode a rated set, a set in `_DRAWN`, or labelled texts like "judge/answers".

    share: The fraction of the set to read. Groups are kept whole.
    """
    nlp = load_splitter()
    if name in _DRAWN:
        draw, size = _DRAWN[name]
        library = read_library(corpus / name.partition("_")[2])
        rows = list(draw(library, round(share * size)))
        return read_docs(model, rows, [row["passage"].to_doc(nlp) for row in rows])
    part, _, kind = name.rpartition("/")
    rows = read_kind(nlp, data, [part], kind) if part else read_people(data, name)
    groups = list(dict.fromkeys(row["group"] for row in rows))
    rows = [row for row in rows if row["group"] in groups[: round(share * len(groups))]]
    return read_docs(model, rows, list(to_docs(nlp, rows)))


def _passages(library: Library, size: int) -> Iterator[Row]:
    for passage in islice(draw_passages(library, _SEED), size):
        yield {"passage": passage, "origin": passage.origin, "sound": passage.is_sound}


def _lengths(library: Library, size: int) -> Iterator[Row]:
    """Yield three rows per text: a short opening, a long one, and its shuffle."""
    random = Random(_SEED)
    texts = (library.texts[library.draw_text(random)] for _ in iter(int, 1))
    for text in islice((t for t in texts if len(t.sentences) >= _LONG), size):
        long = text.sentences[:_LONG]
        for sentences in (long[:SHORT], long, random.sample(long, _LONG)):
            yield {"passage": Passage([Line(sentence, None) for sentence in sentences])}


# The sets that are cut from the corpus, and their sizes.
_DRAWN = {
    "passages_train": (_passages, 900),
    "lengths_train": (_lengths, 60),
    "lengths_dev": (_lengths, 60),
}


def read_docs(model: CoherenceModel, rows: Sequence[Row], docs: list[Doc]) -> Read:
    sentences = read_prose(docs)
    adapter, encoded = (
        Adapter(model.get_ref("scorer")),
        encode(model, sentences).encoded,
    )
    orders = Orders.as_written(sentences)
    views = numpy.zeros((len(orders.sentences), len(adapter.learned.centre)), "float16")

    def keep_views(places: slice, inputs: Floats) -> None:
        views[places] = inputs

    outputs = read_orders(adapter, encoded, orders, keep_views)
    repeats = count_repeats(encoded.phrases, orders, adapter.scorer.attrs["mix"])
    evidence = find_evidence(adapter.learned, encoded, orders, outputs)
    return Read(
        [row for row, n in zip(rows, sentences.counts, strict=True) if n > 1],
        orders,
        outputs,
        repeats,
        Cases.from_evidence(sentences, orders, evidence),
        views,
        [encoded.texts[index] for index in orders.sentences],
    )
