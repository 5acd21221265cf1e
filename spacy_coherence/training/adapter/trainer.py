"""Train an adapter on labelled texts, and on passages with planted faults."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy
from spacy.util import registry
from thinc.api import Model

from ...arrays.ragged import Floats
from ...arrays.sentences import Sentences
from ...errors import NOT_INITIALIZED, NOTHING_TO_LEARN, InputError, require_extra
from ...faults import LABELS, Fault, columns_of
from ...models.contextual.adapter import Adapter, AdapterSettings
from ...models.contextual.heads import LINK_COLUMNS, N_MARK_OUTPUTS, N_OUTPUTS, PLANTED
from ...models.contextual.source import open_encoder
from ...models.contextual.windows import LONG_WINDOWS, N_VIEWS
from ...models.interface import CoherenceModel, settings_of
from ..labels import read_labels
from ..passages.drawing import draw_passages
from ..passages.library import Library
from ..passages.passage import Passage
from ..passages.reader import read_text
from .lessons import read_lessons, vary

# How many passages are used to standardise the heads' input, and are cut from a text.
_N_MEASURED = 96
_PASSAGES_A_TEXT = 3
# The marks head starts as the planted head's weights times the first number, and has
# the second as its bias for "no fault".
_INHERITED, _SOUND_BIAS = 0.5, 3.0
_MATRICES = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


@registry.misc("spacy_coherence.adapter_trainer.v1")
@dataclass(frozen=True)
class ContextualTrainer:
    """The trainer of Contextual.v1. Its fields are that architecture's arguments."""

    encoder: str
    n_layers: int
    n_adapted_layers: int
    rank: int

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        require_extra("torch", "contextual-torch", "Training the contextual model")
        from .batches import measure

        passages: list[Passage] = []
        for sentences in corpus:
            settings_of(model).lang = sentences.docs[0].lang_
            passages += _passages(sentences, cut_labelled=True)
            if len(passages) >= _N_MEASURED:
                break
        if not passages:
            raise InputError(NOTHING_TO_LEARN)
        scorer = model.get_ref("scorer")
        self._init_params(scorer)
        measure(Adapter(scorer), passages[:_N_MEASURED])

    def _init_params(self, scorer: Model) -> None:
        """Set the initial weights: the LoRA updates and fault logits start at zero."""
        encoder = open_encoder(self.encoder)
        n_layers = min(self.n_layers, encoder.config["num_hidden_layers"])
        labels = [str(fault.label) for fault in PLANTED]
        scorer.attrs["adapter"] = AdapterSettings(
            self.encoder, encoder.fingerprint, n_layers, labels=labels
        )
        width = N_VIEWS * encoder.config["hidden_size"]
        params = {"W": _start_head(width, N_OUTPUTS), "b": numpy.zeros(N_OUTPUTS)}
        layers = range(n_layers)[-self.n_adapted_layers :]
        for name in (f"{layer}.{matrix}" for layer in layers for matrix in _MATRICES):
            n_out, n_in = encoder.tensor(f"encoder.layer.{name}.weight").shape
            down = numpy.random.uniform(-1, 1, (n_in, self.rank))
            params[f"{name}.down"] = down / n_in**0.5
            params[f"{name}.up"] = numpy.zeros((self.rank, n_out))
        _add_params(scorer, params)

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        require_extra("torch", "contextual-torch", "Training the contextual model")
        from .batches import backprop_batch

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
            # The model's scores change here, even if the optimizer takes no step.
            settings_of(model).mark_tuned(model.name)
            adapter.learned.earlier = None
        if is_new_head:
            _add_marks_head(adapter)
            settings_of(model).faults = adapter.learned.mark_labels
        return backprop_batch(adapter, _passages(sentences), lessons)


def _add_marks_head(adapter: Adapter) -> None:
    """Add the marks head, and switch to long windows to fit whole labelled texts."""
    learned, planted = adapter.learned, adapter.param("W")
    W, b = _start_head(len(planted), N_MARK_OUTPUTS), numpy.zeros(N_MARK_OUTPUTS)
    columns = columns_of(learned.labels)
    W[:, columns] = _INHERITED * planted[:, : len(columns)]
    b[Fault.NONE] = _SOUND_BIAS
    _add_params(adapter.scorer, {"marks.W": W, "marks.b": b})
    learned.mark_labels, learned.sizes = list(filter(None, LABELS)), LONG_WINDOWS


def _start_head(width: int, n_outputs: int) -> Floats:
    weights = numpy.zeros((width, n_outputs))
    # Link logits are dot products, which would get no gradient if both sides were zero.
    links = weights[:, LINK_COLUMNS]
    links[:] = numpy.random.normal(0, width**-0.5, links.shape)
    return weights


def _add_params(scorer: Model, params: dict[str, Floats]) -> None:
    for name, param in params.items():
        scorer.set_param(name, scorer.ops.asarray(param.astype("float32")))
    scorer.attrs["adapter"].names = sorted([*scorer.attrs["adapter"].names, *params])


def _passages(sentences: Sentences, cut_labelled: bool = False) -> list[Passage]:
    """Return the passages that the corpus reader made, and cut more from texts."""
    passages, texts = [], []
    for doc, count in zip(sentences.docs, sentences.counts, strict=True):
        if passage := Passage.from_doc(doc):
            passages.append(passage)
        # Labelled texts may have faults of their own, so they are skipped by default.
        elif count > 1 and (cut_labelled or not read_labels(doc)):
            texts.append(read_text(doc))
    if not texts:
        return passages
    library = Library(texts, sentences.docs[0].lang_)
    drawn = draw_passages(library, numpy.random.randint(2**31))
    return [*passages, *islice(drawn, _PASSAGES_A_TEXT * len(texts))]
