"""The words of a text's sentences and of its prompt, as dense matrices."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy
from spacy.strings import hash_string

from ...arrays.ragged import Floats, run_starts
from ...arrays.sentences import Sentences
from ...arrays.vectors import to_unit_length
from ...arrays.words import Feature
from ...lang.spelling import plain, stem
from ..lexicon import Lexicon
from ..pretrained import build_pretrained_v1

# The word of this rank by frequency gets half the weight of a rare one.
_HALF_WEIGHT_AT = 300
_OPENING = numpy.array([1, 0.8, 0.6, 0.3])
_WORD = re.compile(r"\w+")


@cache
def english_lexicon() -> Lexicon:
    """Return the default model's word vectors, which are the same in every release."""
    embed = build_pretrained_v1().get_ref("encoder").get_ref("embed")
    return Lexicon(*embed.attrs["lexicon"])


def weigh_stems(sentences: Sentences, prompt: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the weights of a text's stems in each sentence, and their unit vectors.

    The weights have a last row for the prompt. A rarer stem has more weight.
    """
    asked = _WORD.findall(plain(" ".join(prompt)).lower())
    is_word, feature = sentences.is_word, sentences.words.feature
    forms = numpy.append(feature(Feature.FORM)[is_word], _hashes(asked))
    stems = numpy.append(feature(Feature.STEM)[is_word], _hashes(map(stem, asked)))
    last_row = numpy.full(len(asked), len(sentences))
    rows = numpy.append(sentences.sentence_ids[is_word], last_row)
    _, firsts, columns = numpy.unique(stems, return_index=True, return_inverse=True)
    ranks = english_lexicon().rank(forms[firsts])
    weights = numpy.zeros((len(sentences) + 1, len(firsts)), dtype="float32")
    weights[rows, columns] = ((ranks + 1) / (ranks + _HALF_WEIGHT_AT))[columns]
    return weights, to_unit_length(english_lexicon().lookup(ranks))


def _hashes(strings: Iterable[str]) -> numpy.ndarray:
    return numpy.array(list(map(hash_string, strings)), dtype="uint64")


def opening_vectors(sentences: Sentences) -> Floats:
    """Sum the vectors of each sentence's first few tokens, with falling weights."""
    steps = numpy.minimum(range(len(_OPENING)), sentences.lengths[:, None] - 1)
    tokens = run_starts(sentences.lengths)[:, None] + steps
    forms = sentences.words.feature(Feature.FORM)[tokens.ravel()]
    ranks = english_lexicon().rank(forms).reshape(tokens.shape)
    return _OPENING @ english_lexicon().lookup(ranks)
