"""Legacy networks for the senters and taggers that were saved in formats 1 to 4."""

from collections.abc import Callable

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ...arrays.ragged import Ints
from ...arrays.sentences import Sentences, Tokens, small_batches
from ...arrays.words import Feature
from ...errors import InputError
from ..layers import Array, dense, in_sequence, weighted_layer
from ..lexicon import Lexicon
from ..sentence_starts import build_sentence_starts_v3, token_cnn


@registry.architectures("spacy_coherence.SentenceStarts.v1")
def build_sentence_starts_v1(width: int, depth: int, rows: int) -> Model[Tokens, Array]:
    """Build v2 without its tag features. It can't split where a stop lacks a space."""
    model = in_sequence(token_cnn(width, depth, rows, _spacing), dense(1, width))
    model.attrs["strict_punctuation"] = True
    return model


@registry.architectures("spacy_coherence.SentenceStarts.v2")
def build_sentence_starts_v2(width: int, depth: int, rows: int) -> Model[Tokens, Array]:
    """Build v3's network, to run at every possible boundary, not only likely ones."""
    model = build_sentence_starts_v3(width, depth, rows)
    del model.attrs["likely_gaps_only"]
    return model


def _spacing(tokens: Tokens) -> Ints:
    """Return 1 for punctuation with no space before it, such as a closing quote."""
    return (tokens.is_glued & ~tokens.is_word).astype(int)


@registry.architectures("spacy_coherence.SentenceTok2Vec.v1")
def build_sentence_tok2vec_v1(
    width: int, depth: int, rows: int, n_vectors: int
) -> Model[list[Doc], list[Floats2d]]:
    """Build a tok2vec layer that reads each sentence alone. It can't be trained."""
    frozen = weighted_layer("frozen_vectors", _look_up, layers=[dense(width, width)])
    network = token_cnn(width, depth, rows, _spacing, frozen)
    return Model("sentence_tok2vec", _forward, layers=[network], dims={"nO": width})


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    outputs: list[Floats2d] = []
    for batch in small_batches(docs):
        sentences = Sentences.from_docs(batch)
        lengths = numpy.array([len(doc) for doc in batch])
        vectors: Array = model.ops.alloc2f(lengths.sum(), model.get_dim("nO"))
        if len(sentences.rows):
            vectors[sentences.rows] = model.layers[0].predict(sentences)
        outputs += model.ops.xp.split(vectors, lengths.cumsum()[:-1].tolist())
    return outputs, _refuse


def _refuse(gradient: object) -> None:
    raise InputError(
        "This tagger is of an earlier network, which tags but can't be trained. "
        "Use spacy_coherence.TrunkTagger.v1, or list it under frozen_components."
    )


def _look_up(model: Model, features: Array) -> Array:
    lexicon = Lexicon(*model.attrs["lexicon"])
    ranks = lexicon.rank(features[:, Feature.FORM])
    return model.layers[0].predict(model.ops.asarray(lexicon.lookup(ranks)))
