"""The small network under the embedded senter and tagger.

Unlike spaCy's own tok2vec it is blind to whitespace tokens, curly quotes and
Unicode normal form, and it never looks past the end of a sentence, so tags can't
give away a sentence's true neighbours.
"""

from collections.abc import Callable

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import HashEmbed, Model, add, chain
from thinc.types import Floats2d

from ..arrays.sentences import Sentences, Tokens, small_batches
from ..arrays.words import Feature
from .layers import Array, Runs, convolutions, dense, initialize_layers, sum_rows

# The share of the rows that each feature's table gets.
_TABLES = {
    Feature.FORM: 0.6,
    Feature.SUFFIX: 0.2,
    Feature.SHORT_SUFFIX: 0.08,
    Feature.SHAPE: 0.08,
    Feature.PREFIX: 0.04,
}


@registry.architectures("spacy_coherence.SentenceStarts.v1")
def build_sentence_starts_v1(width: int, depth: int, rows: int) -> Model[Tokens, Array]:
    """For each token, the logit that it opens a sentence."""
    return _sequence(_token_cnn(width, depth, rows), dense(1, width))


@registry.architectures("spacy_coherence.SentenceTok2Vec.v1")
def build_sentence_tok2vec_v1(
    width: int, depth: int, rows: int
) -> Model[list[Doc], list[Floats2d]]:
    """A tok2vec layer that reads each sentence alone. Whitespace gets zeros."""
    return Model(
        "sentence_tok2vec",
        _tok2vec_forward,
        init=initialize_layers,
        layers=[_token_cnn(width, depth, rows)],
        dims={"nO": width},
    )


def _tok2vec_forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    ops = model.ops
    outputs: list[Floats2d] = []
    callbacks = []
    for batch in small_batches(docs):
        sentences = Sentences.from_docs(batch)
        lengths = numpy.array([len(doc) for doc in batch])
        vectors: Array = ops.alloc2f(lengths.sum(), model.get_dim("nO"))
        if len(sentences.rows):
            vectors[sentences.rows], callback = model.layers[0](sentences, is_train)
            if is_train:
                callbacks.append((len(outputs), sentences, callback))
        outputs.extend(ops.xp.split(vectors, lengths.cumsum()[:-1].tolist()))

    def backprop(d_outputs: list[Floats2d]) -> list[Doc]:
        for start, sentences, callback in callbacks:
            d_vectors = d_outputs[start : start + len(sentences.docs)]
            callback(ops.xp.concatenate(d_vectors)[sentences.rows])
        return []

    return outputs, backprop


def _sequence(first: Model, second: Model) -> Model:
    model: Model = chain(first, second)
    # chain's own init would infer sizes by running the layers on sample data.
    model.init = initialize_layers
    return model


def _token_cnn(width: int, depth: int, rows: int) -> Model[Tokens, Array]:
    tables = [
        HashEmbed(width, int(rows * share), column=int(feature), seed=int(feature))
        for feature, share in _TABLES.items()
    ]
    embed: Model[Tokens, Runs] = Model(
        "embed_tokens",
        _embed_forward,
        init=initialize_layers,
        layers=[add(*tables), HashEmbed(width, 16, column=0, seed=0)],
        attrs={"dropout_rate": 0.0},
    )
    return _sequence(embed, convolutions(width, depth))


def _embed_forward(
    model: Model, tokens: Tokens, is_train: bool
) -> tuple[Runs, Callable]:
    ops = model.ops
    embed_words, embed_spacing = model.layers
    words = tokens.words
    features = words.features
    if is_train:
        # Hiding some words teaches the network to read suffixes and context.
        features = features.copy()
        hidden = numpy.random.random(len(features)) < model.attrs["dropout_rate"]
        features[hidden, Feature.FORM] = numpy.random.randint(2**31, size=hidden.sum())
    word_vectors, backprop_words = embed_words(ops.asarray(features), is_train)
    # Spacing is what tells a closing quote from an opening one.
    is_glued = (tokens.is_glued & ~tokens.is_word).astype("int32")
    both = ops.asarray(numpy.array([[0], [1]], dtype="uint64"))
    spacing, backprop_spacing = embed_spacing(both, is_train)

    def backprop(dX: Array) -> None:
        backprop_words(sum_rows(model, dX, words.ids, len(features)))
        backprop_spacing(sum_rows(model, dX, is_glued, 2))

    return (word_vectors[words.ids] + spacing[is_glued], tokens.lengths), backprop
