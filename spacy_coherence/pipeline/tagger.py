"""Define the bundled pipeline's tagger: spaCy's Tagger, with versioned weights."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy
from spacy.attrs import IS_SPACE, TAG
from spacy.pipeline import Tagger
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..models.migrations import FORMAT
from .versioned import VersionedPipe


class VersionedTagger(VersionedPipe, Tagger):
    """A tagger that is saved with a checksum, and keeps its weights on `initialize`."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, label_smoothing: float
    ) -> None:
        Tagger.__init__(self, vocab, model, name, label_smoothing=label_smoothing)
        self.cfg["format"] = FORMAT
        self._label_smoothing = label_smoothing

    def _after_loading(self) -> None:
        self.vocab.strings.add("_SP")
        # Loading overwrites the config's value with the saved one, so put it back.
        self.cfg["label_smoothing"] = self._label_smoothing

    def set_annotations(self, docs: Iterable[Doc] | Doc, tag_ids: list[Any]) -> None:
        """Set the tags in bulk, which is faster than spaCy's lookup for each token."""
        labels = numpy.array([self.vocab.strings[tag] for tag in self.labels], "uint64")
        space = self.vocab.strings.add("_SP")
        docs = [docs] if isinstance(docs, Doc) else docs
        for doc, ids in zip(docs, tag_ids, strict=True):
            tags = labels[self.model.ops.to_numpy(ids).astype(int).ravel()]
            given, is_space = doc.to_array([TAG, IS_SPACE]).T
            tags[is_space != 0] = space
            if not self.cfg["overwrite"]:
                tags = numpy.where(given, given, tags)
            doc.from_array([TAG], tags)

    def initialize(
        self, get_examples: Callable, *, nlp: Any = None, labels: Any = None
    ) -> None:
        """Find the labels and draw random weights, unless trained ones are loaded."""
        if not self.has_weights:
            super().initialize(get_examples, nlp=nlp, labels=labels)
