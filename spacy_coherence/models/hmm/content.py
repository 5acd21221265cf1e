"""The content model of Barzilay & Lee (2004): each state is a topic."""

import numpy
from spacy.util import registry

from ...arrays.ragged import run_counts
from ...arrays.sentences import Sentences
from ...arrays.words import Feature
from ..interface import CoherenceModel
from .model import Estimator, Symbols

_ANY_NUMBER = numpy.uint64(0)


@registry.architectures("spacy_coherence.ContentHMM.v1")
def build_content_hmm_v1(n_states: int = 20, smoothing: float = 0.01) -> CoherenceModel:
    """Build a hidden Markov model whose states emit a sentence's words.

    Args:
        n_states: How many topics to find.
        smoothing: What is added to the count of every bigram.

    Returns:
        A model that needs training.
    """
    return Estimator(read_words, n_states, smoothing).build("content_hmm")


def read_words(sentences: Sentences) -> Symbols:
    """Return lower-case words as symbols, without punctuation. Numbers share one."""
    (is_number,) = sentences.attrs("LIKE_NUM")
    keys = numpy.where(is_number, _ANY_NUMBER, sentences.words.feature(Feature.FORM))
    is_word = sentences.is_word
    return Symbols(keys[is_word], run_counts(is_word, sentences.lengths))
