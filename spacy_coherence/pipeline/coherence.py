"""The `coherence` component: any method's scores, on a Doc and its sentences."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from ..arrays.paragraphs import paragraph_numbers
from ..arrays.ragged import Ints, find
from ..arrays.sentences import Sentences, require_sentences, small_batches
from ..extensions import register_score, store_doc_score, store_sentence_values
from ..models.interface import (
    OTHER_LANGUAGES,
    CoherenceModel,
    Orders,
    Trainer,
    describe,
    encode,
    mark_trained,
)
from ..models.search import best_order
from .versioned import VersionedPipe


@Language.factory(
    "coherence",
    requires=["token.is_sent_start"],
    assigns=["doc._.coherence", "span._.coherence"],
    default_config={
        "model": {"@architectures": "spacy_coherence.Pretrained.v1"},
        "extension": "coherence",
        "scorer": {"@scorers": "spacy_coherence.shuffle_scorer.v1"},
    },
    default_score_weights={"coherence_acc": 1.0},
)
def make_coherence(
    nlp: Language,
    name: str,
    model: CoherenceModel,
    extension: str,
    scorer: Callable | None,
) -> "Coherence":
    for other, pipe in nlp.components:
        if isinstance(pipe, Coherence) and pipe.extension == extension:
            warnings.warn(
                f"'{name}' and '{other}' both write doc._.{extension}, so the later "
                "one wins. Give each its own `extension` setting.",
                stacklevel=2,
            )
    if model.attrs["lang"] not in ("", nlp.lang):
        warnings.warn(
            f"The weights of '{name}' are for the language {model.attrs['lang']!r}, so "
            f"their scores mean little in {nlp.lang!r}. {OTHER_LANGUAGES}",
            stacklevel=2,
        )
    return Coherence(nlp.vocab, model, name, extension=extension, scorer=scorer)


class Prediction(NamedTuple):
    """The scores of one Doc."""

    score: float | None
    sentence_chars: list[list[int]]
    sentence_scores: list[float | None]


class Coherence(VersionedPipe):
    """Sets `doc._.coherence` and `sent._.coherence`, or the name in `extension`."""

    def __init__(
        self,
        vocab: Vocab,
        model: CoherenceModel,
        name: str = "coherence",
        *,
        extension: str = "coherence",
        scorer: Callable | None = None,
    ) -> None:
        super().__init__(vocab, model, name)
        register_score(extension)
        self.extension = extension
        self.scorer = scorer

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        return [p for batch in small_batches(docs) for p in self._predict_batch(batch)]

    def _predict_batch(self, docs: Sequence[Doc]) -> list[Prediction]:
        sentences = self._read(docs)
        if not len(sentences):
            return [Prediction(None, [], []) for _ in docs]
        orders = Orders.as_written(sentences)
        scores = encode(self.model, sentences)(orders)
        by_doc = numpy.full(len(docs), numpy.nan)
        by_doc[sentences.counts > 1] = scores.orders
        by_sentence = numpy.full(len(sentences), numpy.nan)
        by_sentence[orders.sentences] = scores.places
        chars, values = sentences.chars.tolist(), _none_for_nan(by_sentence)
        return [
            Prediction(score, chars[own], values[own])
            for score, (_, own) in zip(
                _none_for_nan(by_doc), sentences.by_doc(), strict=True
            )
        ]

    def set_annotations(
        self, docs: Iterable[Doc], predictions: Iterable[Prediction]
    ) -> None:
        # Again here: an unpickled pipe has not run __init__, and TextDescriptives
        # unregisters the name.
        register_score(self.extension)
        for doc, (score, chars, values) in zip(docs, predictions, strict=True):
            store_doc_score(doc, self.extension, score, self.model.attrs["weak_below"])
            store_sentence_values(doc, self.extension, chars, values)

    def score_orders(
        self, doc: Doc, orders: Iterable[Sequence[int]]
    ) -> list[float | None]:
        """The Doc's score with its sentences in each order, encoding each once.

        An order holds indices into `list(doc.sents)` and may leave some out. It
        scores None if fewer than two of its sentences have a word.
        """
        sentences = self._read([doc])
        n_sentences = sum(1 for _ in doc.sents)
        found = [find(sentences.numbers, _check_order(o, n_sentences)) for o in orders]
        worded = [order[order >= 0] for order in found]
        scorable = [i for i, order in enumerate(worded) if len(order) > 1]
        scores = numpy.full(len(worded), numpy.nan)
        if scorable:
            flat = Orders.from_lists([worded[i] for i in scorable])
            scores[scorable] = encode(self.model, sentences)(flat).orders
        return _none_for_nan(scores)

    def best_order(self, doc: Doc, *, keep_paragraphs: bool = False) -> list[int]:
        """An order of all the Doc's sentences that scores no lower than its own.

        Up to eight sentences, it is the best there is; beyond, a local search's.
        Sentences without a word stay where they are. With `keep_paragraphs`, a
        sentence moves only within its paragraph.
        """
        sentences = self._read([doc])
        order = numpy.arange(sum(1 for _ in doc.sents))
        if len(sentences) > 1:
            runs = sentences.counts
            if keep_paragraphs:
                runs = numpy.bincount(paragraph_numbers(sentences))
            found = best_order(encode(self.model, sentences), runs)
            order[sentences.numbers] = sentences.numbers[found]
        return order.tolist()

    @property
    def model_name(self) -> str:
        """The method's name, then its variant or the version of its weights."""
        return describe(self.model)

    @property
    def is_trainable(self) -> bool:
        return self._trainer is not None

    @property
    def _trainer(self) -> Trainer | None:
        return self.model.attrs["trainer"]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
    ) -> None:
        """Get the model ready to learn. Weights that are trained already are kept."""
        if self._trainer is not None and not self.model.attrs["is_trained"]:
            docs = (example.reference for example in get_examples())
            batches = map(self._read_references, small_batches(docs))
            self._trainer.initialize(self.model, batches)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the reference Docs. A method without weights does nothing."""
        losses = {} if losses is None else losses
        if self._trainer is None:
            return losses
        examples = list(examples)
        validate_examples(examples, "Coherence.update")
        losses.setdefault(self.name, 0.0)
        docs = [example.reference for example in examples]
        if docs and (sentences := self._read_references(docs)).counts.max() > 1:
            set_dropout_rate(self.model, drop)
            losses[self.name] += self._trainer.backprop(self.model, sentences)
            mark_trained(self.model)
            if sgd:
                self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(
            examples, score_orders=self.score_orders, extension=self.extension
        )

    def _read_references(self, docs: Sequence[Doc]) -> Sentences:
        if not all(doc.has_annotation("SENT_START") for doc in docs):
            raise ValueError(
                f"'{self.name}' learns from examples that have sentence boundaries, "
                "such as `spacy-coherence prepare` makes. To train other components "
                "alone, list it under [training] frozen_components."
            )
        return Sentences.with_words(docs)

    def _read(self, docs: Sequence[Doc]) -> Sentences:
        require_sentences(docs, self.name)
        return Sentences.with_words(docs)


def _none_for_nan(scores: numpy.ndarray) -> list[float | None]:
    return [None if math.isnan(score) else score for score in scores.tolist()]


def _check_order(order: Sequence[int], n_sentences: int) -> Ints:
    if isinstance(order, Iterable) and not isinstance(order, str):
        indices = list(order)
        if (
            all(type(i) is int or isinstance(i, numpy.integer) for i in indices)
            and len(set(indices)) == len(indices)
            and all(0 <= i < n_sentences for i in indices)
        ):
            return numpy.array(indices, dtype=int)
    raise ValueError(
        f"Bad order: {order!r:.200}. Pass a list of orders, as in [[0, 1], [1, 0]]. "
        "An order holds whole-number indices into list(doc.sents), each at most "
        f"once, and this Doc has {n_sentences} sentences."
    )
