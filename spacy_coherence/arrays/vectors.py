"""Look up word vectors, compare them, and reduce their dimensions."""

import numpy
from spacy.vectors import Vectors
from thinc.api import to_numpy

from .ragged import Floats
from .words import Words


def look_up_vectors(vectors: Vectors, words: Words) -> Floats:
    """Look up each distinct word's vector. A word without one gets zeros."""
    if vectors.mode == "floret":
        return to_numpy(vectors.get_batch(words.texts))
    rows = vectors.find(keys=words.keys)
    table = vectors.data[rows]
    table[rows < 0] = 0
    return to_numpy(table)


def to_unit_length(vectors: Floats) -> Floats:
    return vectors / numpy.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def cosines(rows: Floats, others: Floats) -> Floats:
    """Compute each row's cosine with the same row of `others`, or with one vector.

    A vector of zeros has a cosine of 0 with any other.
    """
    return (to_unit_length(rows) * to_unit_length(others)).sum(axis=-1)


def principal_components(vectors: Floats, width: int) -> Floats:
    """Reduce the rows to `width` dimensions by PCA, zero-padding narrower vectors."""
    centred = vectors - vectors.mean(axis=0)
    _, axes = numpy.linalg.eigh(centred.T @ centred)
    reduced = centred @ axes[:, ::-1][:, :width]
    return numpy.pad(reduced, [(0, 0), (0, width - reduced.shape[1])])
