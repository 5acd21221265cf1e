"""The model of Louis & Nenkova (2012): each state is a pattern of syntax."""

from functools import partial

import numpy
from spacy.util import registry

from ...arrays.ragged import follow, run_counts
from ...arrays.sentences import Sentences
from ...arrays.words import ODD_MULTIPLIER
from ...errors import InputError
from ...settings import check_int
from ..interface import CoherenceModel
from ..needs import Needs
from .model import Estimator, Symbols


@registry.architectures("spacy_coherence.SyntaxHMM.v1")
def build_syntax_hmm_v1(
    n_states: int = 10, smoothing: float = 0.1, depth: int = 3
) -> CoherenceModel:
    """Build a hidden Markov model whose states emit the top of a sentence's parse.

    Args:
        n_states: How many kinds of sentence to find.
        smoothing: What is added to the count of every bigram.
        depth: How many arcs below its root each parse is cut.

    Returns:
        A model that needs training.
    """
    read = partial(read_d_sequences, depth=check_int("depth", depth, minimum=1))
    estimator = Estimator(read, n_states, smoothing)
    return estimator.build("syntax_hmm", Needs.TAGS | Needs.PARSE)


def read_d_sequences(sentences: Sentences, depth: int) -> Symbols:
    """Make a symbol for each token within `depth` arcs of the root.

    A symbol is the token's dependency label plus the tag of its phrase's first token.
    The paper uses a constituent's label plus the label of its leftmost child.
    """
    labels, fine, coarse = sentences.attrs("DEP", "TAG", "POS")
    tags = numpy.where(fine, fine, coarse)
    if not run_counts(tags > 0, sentences.lengths).all():
        raise InputError(
            "The model 'syntax_hmm' needs `tag_` or `pos_`. Put a 'tagger' or a "
            "'morphologizer' in the pipeline."
        )
    heads, longest = sentences.heads, int(sentences.lengths.max(initial=0))
    tokens = numpy.arange(len(heads))
    is_kept = heads == tokens
    # Clear the root's label, which differs if the parser's own root was whitespace.
    labels = labels * ~is_kept
    for _ in range(min(depth, longest)):
        is_kept = is_kept[heads]
    phrases = follow(numpy.where(is_kept, tokens, heads), longest)
    firsts = numpy.unique(phrases, return_index=True)[1]
    keys = labels[is_kept] * ODD_MULTIPLIER + tags[firsts]
    return Symbols(keys, run_counts(is_kept, sentences.lengths))
