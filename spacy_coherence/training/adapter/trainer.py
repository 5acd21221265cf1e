"""Train an adapter on labelled texts, and on passages with planted faults."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy
from spacy.util import registry

from ...arrays.sentences import Sentences
from ...errors import NOT_INITIALIZED, NOTHING_TO_LEARN, InputError
from ...models.contextual.adapter import Adapter
from ...models.contextual.libraries import require_torch
from ...models.interface import CoherenceModel, settings_of
from ..labels import read_labels
from ..passages.drawing import draw_passages
from ..passages.library import Library
from ..passages.passage import Passage
from ..passages.reader import read_text
from .lessons import read_lessons, vary

# How many passages set the heads' scale, and how many are cut from a whole text.
_N_MEASURED = 96
_PASSAGES_A_TEXT = 3


@registry.misc("spacy_coherence.adapter_trainer.v1")
@dataclass(frozen=True)
class ContextualTrainer:
    """The trainer of Contextual.v1, whose arguments of these names it is given."""

    encoder: str
    n_layers: int
    n_adapted_layers: int
    rank: int

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        require_torch("Training")
        from .starting import measure, start_adapter

        passages: list[Passage] = []
        for sentences in corpus:
            settings_of(model).lang = sentences.docs[0].lang_
            passages += _passages(sentences, of_all=True)
            if len(passages) >= _N_MEASURED:
                break
        if not passages:
            raise InputError(NOTHING_TO_LEARN)
        scorer = model.get_ref("scorer")
        start_adapter(
            scorer, self.encoder, self.n_layers, self.n_adapted_layers, self.rank
        )
        measure(Adapter(scorer), passages[:_N_MEASURED])

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        require_torch("Training")
        from .batches import backprop_batch
        from .starting import add_marks_head

        if not model.get_ref("scorer").param_names:
            raise InputError(NOT_INITIALIZED)
        adapter = Adapter(model.get_ref("scorer"))
        random = Random(numpy.random.randint(2**31))
        given = list(read_lessons(sentences))
        lessons = [
            vary(lesson, given[:index] + given[index + 1 :], random)
            for index, lesson in enumerate(given)
        ]
        is_new_head = bool(lessons) and not adapter.learned.mark_labels
        if is_new_head or adapter.learned.earlier:
            # Its scores change now, even if no step is taken.
            settings_of(model).mark_tuned(model.name)
            adapter.learned.earlier = None
        if is_new_head:
            add_marks_head(adapter)
            settings_of(model).faults = adapter.learned.mark_labels
        return backprop_batch(adapter, _passages(sentences), lessons)


def _passages(sentences: Sentences, of_all: bool = False) -> list[Passage]:
    """Return the passages that the corpus reader made, and cut more from whole texts.

    of_all: Cut them from labelled texts too, although those may have faults.
    """
    found, texts = [], []
    for doc, count in zip(sentences.docs, sentences.counts, strict=True):
        if passage := Passage.from_doc(doc):
            found.append(passage)
        elif count > 1 and (of_all or not read_labels(doc)):
            texts.append(read_text(doc))
    if not texts:
        return found
    library = Library(texts, sentences.docs[0].lang_)
    drawn = draw_passages(library, numpy.random.randint(2**31))
    return [*found, *islice(drawn, _PASSAGES_A_TEXT * len(texts))]
