"""Define the `coherence` component, which scores a Doc and each of its sentences."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from .. import extensions
from ..arrays.ragged import Ints, ranges, run_starts
from ..arrays.sentences import Sentences, require_sentences, small_batches
from ..errors import OTHER_LANGUAGES, InputError
from ..layout import cut_at_blocks, find_layout
from ..models.interface import CoherenceModel, require_usable, settings_of, traits_of
from ..models.migrations import load_model
from ..models.needs import Needs, require
from ..models.predictions import Prediction, Predictor
from ..models.search import find_order
from ..settings import check_bool
from ..splitting.prose import read_prose
from .tagger import VersionedTagger
from .versioned import VersionedPipe


class Coherence(VersionedPipe):
    """The `coherence` component. It sets `doc._.coherence` and `sent._.coherence`."""

    unsaved_cfg = {"skips_citations": False, "cuts_at_blocks": False}
    tags_lang = ""
    """The language of the bundled tagger, if it runs earlier in the pipeline."""

    def __init__(
        self,
        vocab: Vocab,
        model: CoherenceModel,
        name: str = "coherence",
        *,
        extension: str = "coherence",
        scorer: Callable | None = None,
        screen: bool = True,
        keep_features: bool = False,
    ) -> None:
        super().__init__(vocab, model, name)
        if adapt := traits_of(model).adapt:
            adapt(model, vocab.lang)
        extensions.register_score(extension)
        self.cfg |= dict.fromkeys(self.unsaved_cfg, True)
        self.extension = extension
        self.scorer = scorer
        self.screen = check_bool("screen", screen)
        self.keep_features = check_bool("keep_features", keep_features)

    def fit_into(self, nlp: Language) -> None:
        """Inspect the earlier components, and warn of settings that can't work."""
        for other, pipe in nlp.components:
            if isinstance(pipe, Coherence) and pipe.extension == self.extension:
                warnings.warn(
                    f"'{self.name}' and '{other}' both write doc._.{self.extension}, "
                    "so the later one wins. Give each its own `extension` setting.",
                    stacklevel=2,
                )
            if isinstance(pipe, VersionedTagger):
                self.tags_lang = nlp.vocab.lang
        if (lang := settings_of(self.model).lang) not in ("", nlp.lang):
            warnings.warn(
                f"The weights of '{self.name}' are for the language {lang!r}, so they "
                f"can't judge {nlp.lang!r}. {OTHER_LANGUAGES}",
                stacklevel=2,
            )

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        batches = map(self._read_pieces, small_batches(docs))
        return [found for batch in batches for found in self._predictor.predict(batch)]

    def set_annotations(
        self, docs: Iterable[Doc], predictions: Iterable[Prediction]
    ) -> None:
        # Register again: an unpickled pipe has not run __init__, and TextDescriptives
        # unregisters the name.
        name, settings = self.extension, settings_of(self.model)
        extensions.register_score(name)
        (weak_below, sure_below), model_name = settings.thresholds, self.model_name
        named_faults = " ".join(settings.named_faults)
        for doc, result in zip(docs, predictions, strict=True):
            values = extensions.DocValues(
                warning=result.warning,
                weak_below=weak_below,
                sure_below=sure_below,
                lang=doc.lang_,
                model=model_name,
                named_faults=named_faults,
                related=tuple(result.related),
                notes=result.notes,
            )
            extensions.store_doc_values(doc, name, result.score, values)
            if self.keep_features:
                features = {"model": model_name, "blocks": result.features}
                doc._.set(f"{name}_features", features)
            chars, of_faults = result.sentence_chars, extensions.fault_name(name)
            extensions.store_sentence_values(doc, name, chars, result.sentence_scores)
            extensions.store_sentence_values(doc, of_faults, chars, result.faults)

    def score_orders(
        self, doc: Doc, orders: Iterable[Sequence[int]]
    ) -> list[float | None]:
        """Score the Doc's sentences in other orders, encoding each only once.

        Args:
            doc: A Doc with the annotations that the model needs.
            orders: Lists of indices into `list(doc.sents)`. One may leave some out.

        Returns:
            For each order, the score that a text of those sentences would get. As in
            normal scoring, a sentence that spans paragraphs is split at the breaks, and
            a label like "Tip:" that a parser split off moves with the next sentence.
        """
        sentences = self._read_pieces([doc])
        n_sentences, numbers = sum(1 for _ in doc.sents), sentences.numbers
        n_pieces = numpy.bincount(numbers, minlength=n_sentences)
        firsts = run_starts(n_pieces)
        checked = (_check_order(order, n_sentences) for order in orders)
        piece_orders = [ranges(firsts[order], n_pieces[order]) for order in checked]
        return self._predictor.score_orders(sentences, piece_orders)

    def best_order(self, doc: Doc, *, keep_paragraphs: bool = False) -> list[int]:
        """Find an order of the sentences that scores no lower than the Doc's own.

        A fast model tries every order of up to eight sentences, and hill-climbs in
        longer texts by moving a few at a time. A slow model scores only the orders that
        a cheap estimate ranks best. Sentences without a score stay where they are.

        Args:
            doc: A Doc with the annotations that the model needs.
            keep_paragraphs: Move a sentence only within its paragraph or list item.

        Returns:
            Indices into `list(doc.sents)`.
        """
        sentences, written = self.read([doc]), list(range(sum(1 for _ in doc.sents)))
        if any(self._predictor.screen_docs(sentences)):
            return written
        runs = sentences.counts
        if keep_paragraphs:
            runs = numpy.bincount(find_layout(sentences).blocks)
        best = find_order(self.model, sentences, runs)
        order = numpy.array(written)
        order[sentences.numbers] = sentences.numbers[best]
        # The search ignored `cut_at_blocks`, so check its result with normal scoring.
        if not numpy.array_equal(self._read_pieces([doc]).lengths, sentences.lengths):
            before, after = self.score_orders(doc, [written, order.tolist()])
            if (after or 0) <= (before or 0):
                return written
        return order.tolist()

    @property
    def model_name(self) -> str:
        """The method's name, then its variant or the version of its weights."""
        variant = traits_of(self.model).variant
        release = settings_of(self.model).release
        return "/".join(filter(None, [self.model.name, variant, release]))

    @property
    def faults(self) -> list[str]:
        """The values of `sent._.coherence_fault` that the model can give."""
        return list(settings_of(self.model).named_faults)

    @property
    def is_trainable(self) -> bool:
        return self.model.attrs["trainer"] is not None

    @property
    def _predictor(self) -> Predictor:
        if not self.screen:
            return Predictor(self.model)
        if lang := settings_of(self.model).lang:
            return Predictor(self.model, lang, needs_prose=True)
        reads_tags = Needs.TAGS in traits_of(self.model).needs
        return Predictor(self.model, self.tags_lang if reads_tags else "")

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
    ) -> None:
        """Initialize the model for training, unless it already has trained weights."""
        if self.is_trainable and not settings_of(self.model).is_trained:
            docs = (example.reference for example in get_examples())
            batches = map(self._read_references, small_batches(docs))
            self.model.attrs["trainer"].initialize(self.model, batches)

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
        if not self.is_trainable:
            return losses
        examples = list(examples)
        validate_examples(examples, "Coherence.update")
        losses.setdefault(self.name, 0.0)
        docs = [example.reference for example in examples]
        if docs and (sentences := self._read_references(docs)).counts.max() > 1:
            set_dropout_rate(self.model, drop)
            trainer = self.model.attrs["trainer"]
            losses[self.name] += trainer.backprop(self.model, sentences)
            settings_of(self.model).mark_trained(self.vocab.lang)
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        # A warm-up step at learning rate 0 tunes nothing, yet may be saved as the best.
        if sgd.learn_rate and any(node.grad_names for node in self.model.walk()):
            settings_of(self.model).mark_tuned(self.model.name)
        super().finish_update(sgd)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(
            examples, score_orders=self.score_orders, extension=self.extension
        )

    def _load_model(self, weights: bytes) -> None:
        load_model(self.model, weights, self.cfg["format"], self.vocab.lang)

    def _after_loading(self) -> None:
        require_usable(self.model)

    def _read_references(self, docs: Sequence[Doc]) -> Sentences:
        if not all(doc.has_annotation("SENT_START") for doc in docs):
            raise InputError(
                f"'{self.name}' learns from examples that have sentence boundaries, "
                "such as `spacy-coherence prepare` makes. To train other components "
                "alone, list it under [training] frozen_components."
            )
        return self.read(docs)

    def read(self, docs: Sequence[Doc]) -> Sentences:
        """Check the Docs' annotations, and return their prose as the model's input."""
        require_sentences(docs, self.name)
        require(traits_of(self.model).needs, docs, self.model.name)
        return read_prose(docs, keep_citations=not self.cfg["skips_citations"])

    def _read_pieces(self, docs: Sequence[Doc]) -> Sentences:
        sentences = self.read(docs)
        return cut_at_blocks(sentences) if self.cfg["cuts_at_blocks"] else sentences


def _check_order(order: Sequence[int], n_sentences: int) -> Ints:
    if isinstance(order, Iterable) and not isinstance(order, str):
        indices = list(order)
        if (
            all(type(i) is int or isinstance(i, numpy.integer) for i in indices)
            and len(set(indices)) == len(indices)
            and all(0 <= i < n_sentences for i in indices)
        ):
            return numpy.array(indices, dtype=int)
    raise InputError(
        f"Bad order: {order!r:.200}. Pass a list of orders, as in [[0, 1], [1, 0]]. "
        "An order holds whole-number indices into list(doc.sents), each at most "
        f"once, and this Doc has {n_sentences} sentences."
    )
