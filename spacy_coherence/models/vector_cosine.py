"""The cosine of sentences' mean word vectors, as TextDescriptives measures it."""

from functools import partial

import numpy
from spacy.attrs import NAMES
from spacy.util import registry
from thinc.api import NumpyOps

from ..arrays.ragged import Floats, Ints, pieces, run_positions
from ..arrays.sentences import BATCH_TOKENS, Sentences
from ..arrays.vectors import look_up_vectors
from ..arrays.words import Words
from ..settings import check_int
from .interface import CoherenceModel, Orders, Scores, Traits, build_method
from .layers import plain_layer
from .needs import Needs


@registry.architectures("spacy_coherence.VectorCosine.v1")
def build_vector_cosine_v1(distance: int = 1) -> CoherenceModel:
    """Build a model that scores (1 + cosine) / 2 for sentences `distance` apart.

    Args:
        distance: 1 gives TextDescriptives' first-order coherence, and 2 its second.

    Returns:
        A model that needs no training.
    """
    check_int("distance", distance, minimum=1)
    return build_method(
        "vector_cosine",
        plain_layer("mean_vectors", _encode),
        plain_layer("cosines", partial(_score, distance)),
        traits=Traits(str(distance), needs=Needs.VECTORS),
    )


def _encode(sentences: Sentences) -> tuple[Floats, Ints]:
    """Return each sentence's vector, of length 1 or 0, and a hash of its tokens."""
    vectors = sentences.docs[0].vocab.vectors
    (keys,) = sentences.attrs(NAMES[vectors.attr])
    sums = []
    for lengths, tokens in pieces(sentences.lengths, BATCH_TOKENS):
        words = Words.from_keys(sentences.docs, keys[tokens])
        rows = look_up_vectors(vectors, words).take(words.ids, axis=0)
        sums.append(NumpyOps().reduce_sum(rows, lengths.astype("int32")))
    units = numpy.concatenate(sums)
    units /= numpy.linalg.norm(units, axis=1, keepdims=True).clip(min=1e-30)
    placed = keys * (keys + run_positions(sentences.lengths).astype("uint64"))
    return units, numpy.add.reduceat(placed, sentences.starts)


def _score(distance: int, encoded: tuple[Floats, Ints], orders: Orders) -> Scores:
    units, hashes = encoded
    _, earlier, later = orders.pairs(distance)
    cosines = numpy.einsum("ij,ij->i", units[earlier], units[later]).astype(float)
    # As in `Span.similarity`, identical sentences get 1 even without vectors.
    cosines[hashes[earlier] == hashes[later]] = 1
    return Scores.from_links(orders, (1 + cosines.clip(-1, 1)) / 2, distance)
