"""Sentences as strings, for models that cut their own tokens."""

import numpy

from .ragged import run_starts
from .sentences import Sentences
from .words import plain


def sentence_texts(sentences: Sentences) -> list[str]:
    """With single spaces and plain spelling, so that layout can't change a score."""
    spellings = list(map(plain, sentences.words.texts))
    spaces = numpy.where(sentences.is_glued | sentences.is_first, "", " ").tolist()
    words = [s + spellings[i] for s, i in zip(spaces, sentences.words.ids, strict=True)]
    bounds = zip(run_starts(sentences.lengths), sentences.lengths.cumsum(), strict=True)
    return ["".join(words[start:stop]) for start, stop in bounds]
