"""The words that a model knows: their frequency ranks and their frozen vectors."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..arrays.ragged import Floats, Ints, find
from ..arrays.sentences import Sentences
from ..arrays.vectors import principal_components, to_unit_length
from ..arrays.words import hash_strings
from ..lang.spelling import plain
from .baseline import usable_batches

# Vectors are stored as int8, with components of this root mean square.
_INT8_RMS = 32


class Lexicon(NamedTuple):
    keys: NDArray[numpy.uint64]
    """The words' hashes, sorted."""
    ranks: Ints
    """Each key's frequency rank, with 0 for the commonest word."""
    vectors: NDArray[numpy.int8]
    """A row per rank, and one of zeros for unknown words."""

    @classmethod
    def from_corpus(
        cls, corpus: Iterable[Sentences], n_words: int, width: int
    ) -> "Lexicon":
        """Build a lexicon of the commonest words, with any vectors of the pipeline."""
        counts: Counter[str] = Counter()
        for sentences in usable_batches(corpus):
            vocab, words = sentences.docs[0].vocab, sentences.words
            # Damp a batch's counts, so that one book's frequent name stays rare.
            damped = numpy.sqrt(numpy.bincount(words.ids)).tolist()
            for text, count in zip(words.texts, damped, strict=True):
                counts[plain(text).lower()] += count
        forms = [form for form, _ in counts.most_common(n_words)]
        keys = hash_strings(forms)
        ranks = keys.argsort().astype("int32")
        return cls(keys[ranks], ranks, _frozen_vectors(vocab, forms, width))

    @property
    def unknown(self) -> int:
        """The rank of every word that the lexicon lacks."""
        return len(self.keys)

    def rank(self, keys: NDArray[numpy.uint64]) -> Ints:
        places = find(self.keys, keys)
        return numpy.where(places < 0, self.unknown, self.ranks[places])

    def lookup(self, ranks: Ints) -> Floats:
        """Look up word vectors, whose components have a root mean square near 1/2."""
        return self.vectors[ranks].astype("float32") / (2 * _INT8_RMS)


def _frozen_vectors(vocab: Vocab, forms: list[str], width: int) -> NDArray[numpy.int8]:
    # A word without a vector gets a random one, which at least tells it from others.
    vectors = numpy.random.standard_normal((len(forms), width))
    known = [i for i, form in enumerate(forms) if vocab.has_vector(form)]
    if len(known) > width:
        full = numpy.stack([to_numpy(vocab.get_vector(forms[i])) for i in known])
        reduced = principal_components(to_unit_length(full).astype(float), width)
        # Whiten the components, so that the first few don't dominate every cosine.
        vectors[known] = reduced / reduced.std(axis=0).clip(min=1e-6)
    vectors /= numpy.sqrt((vectors**2).mean(axis=1, keepdims=True)).clip(min=1e-9)
    stored = (vectors * _INT8_RMS).round().clip(-127, 127).astype("int8")
    return numpy.pad(stored, ((0, 1), (0, 0)))
