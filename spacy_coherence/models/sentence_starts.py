"""The embedded senter's network: a CNN over the tokens around a possible boundary.

Unlike spaCy's own tok2vec it is blind to whitespace tokens, curly quotes and
Unicode normal form, and it never looks past the end of a run of tokens.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
from spacy.util import registry
from thinc.api import HashEmbed, Model, add

from ..arrays.ragged import Bools, Floats, Ints, is_among, run_ids, shifted
from ..arrays.sentences import Tokens
from ..arrays.words import Feature, VectorTable, Words, hash_strings
from ..lang.en.word_list import word_classes
from .layers import Array, convolutions, dense, in_sequence, parent, sum_rows, table

# Each word feature has a hash embedding table, with this share of `rows`.
_TABLES = {
    Feature.FORM: 0.6,
    Feature.SUFFIX: 0.2,
    Feature.SHORT_SUFFIX: 0.08,
    Feature.SHAPE: 0.08,
    Feature.PREFIX: 0.04,
}
_N_CLASSES = 256
_SPACINGS = numpy.arange(3, dtype="uint64")[:, None]
_STOPS = hash_strings(".!?")
_WINDOW = numpy.array([-1, 0, 1])


@registry.architectures("spacy_coherence.SentenceStarts.v3")
def build_sentence_starts_v3(width: int, depth: int, rows: int) -> Model[Tokens, Array]:
    """Build a model that gives each token the logit that it starts a sentence.

    It knows words' usual tags, so it can tell "vitamin C. Sailors" from "John F.
    Kennedy". The senter runs it only where a sentence is likely to end.

    Args:
        width: The size of a token's vector.
        depth: The number of convolutions, and so of tokens read on either side.
        rows: The number of rows in all the embedding tables together.
    """
    classes = parent("word_classes", _classes_forward, [table(width, _N_CLASSES)])
    classes.init = _classes_init
    classes.attrs["words"] = ()
    network = token_cnn(width, depth, rows, _spacing, classes)
    model = in_sequence(network, dense(1, width))
    model.attrs.update(strict_punctuation=False, likely_gaps_only=True)
    return model


def _classes_init(model: Model, X: Any = None, Y: Any = None) -> None:
    """Copy the word list into the model, so editing the list changes no saved model."""
    classes = word_classes()
    keys = _short_keys(hash_strings(classes))
    # To save space, one number holds a word's short hash and its class.
    entries = keys * _N_CLASSES + numpy.array(list(classes.values()), dtype="uint32")
    model.attrs["words"] = numpy.sort(entries)
    model.layers[0].initialize()


def _short_keys(hashes: Array) -> Array:
    return (hashes % (2**32 // _N_CLASSES)).astype("uint32")


def _classes_forward(
    model: Model, features: Array, is_train: bool
) -> tuple[Array, Callable]:
    entries, keys = model.attrs["words"], _short_keys(features[:, Feature.FORM])
    nearest = entries.take(entries.searchsorted(keys * _N_CLASSES), mode="clip")
    classes = numpy.where(nearest // _N_CLASSES == keys, nearest % _N_CLASSES, 0)
    return model.layers[0](classes.astype(int), is_train)


def _spacing(tokens: Tokens) -> Ints:
    """Flag tokens with no space before: 1 for punctuation, 2 for a word after .!?"""
    after_stop = shifted(is_among(tokens.words.feature(Feature.PREFIX), _STOPS))
    return numpy.where(tokens.is_word, 2 * after_stop, 1) * tokens.is_glued


def token_cnn(
    width: int, depth: int, rows: int, spacing: Callable[[Tokens], Ints], *extra: Model
) -> Model[Tokens, Array]:
    """Build hash embeddings and convolutions. `extra` layers embed words too."""
    tables = [
        HashEmbed(width, int(rows * share), column=int(feature), seed=int(feature))
        for feature, share in _TABLES.items()
    ]
    layers = [add(*tables), HashEmbed(width, 16, column=0, seed=0), *extra]
    attrs = {"dropout_rate": 0.0, "read_spacing": spacing}
    embed = parent("embed_tokens", _embed_forward, layers, attrs=attrs)
    return in_sequence(embed, convolutions(width, depth))


def _embed_forward(
    model: Model, tokens: Tokens, is_train: bool
) -> tuple[tuple[Array, Ints], Callable]:
    words, kinds = tokens.words, model.attrs["read_spacing"](tokens)
    vectors, callbacks = _embed_words(model, words, is_train)
    spacing, backprop_spacing = model.layers[1](model.ops.asarray(_SPACINGS), is_train)

    def backprop(dX: Array) -> None:
        d_words = sum_rows(model, dX, words.ids, len(vectors))
        for callback in callbacks:
            callback(d_words)
        backprop_spacing(sum_rows(model, dX, kinds, len(_SPACINGS)))

    return (vectors[words.ids] + spacing[kinds], tokens.lengths), backprop


def _embed_words(
    model: Model, words: Words, is_train: bool
) -> tuple[Array, list[Callable]]:
    hashed, _, *extra = model.layers
    features = words.features
    if is_train:
        # Hiding some words teaches the network to rely on the other features.
        features = features.copy()
        hidden = numpy.random.random(len(features)) < model.attrs["dropout_rate"]
        features[hidden, Feature.FORM] = numpy.random.randint(2**31, size=hidden.sum())
    parts = [hashed(model.ops.asarray(features), is_train)]
    parts += [layer(words.features, is_train) for layer in extra]
    return sum(vectors for vectors, _ in parts), [callback for _, callback in parts]


class _Cache(NamedTuple):
    """A cache of each word's summed embeddings, valid for one set of weights."""

    fingerprint: bytes
    words: VectorTable
    spacings: Floats


def logits_at(model: Model[Tokens, Array], tokens: Tokens, wanted: Bools) -> Floats:
    """Predict the wanted tokens' logits, from only the tokens that they depend on."""
    (embed, convolve), output = model.layers[0].layers, model.layers[1]
    to_numpy = model.ops.to_numpy
    W, b, W_out, b_out = (
        to_numpy(layer.get_param(name)) for layer in (convolve, output) for name in "Wb"
    )
    # Loading, training and averaging all change the last layer's weights.
    cache = model.attrs.get("folded")
    if cache is None or cache.fingerprint != W_out.tobytes():
        spacings = to_numpy(embed.layers[1].predict(model.ops.asarray(_SPACINGS)))
        cache = _Cache(W_out.tobytes(), VectorTable(len(W_out)), spacings)
        model.attrs["folded"] = cache

    # Working back from the output, each layer needs one more token on either side.
    needed = [wanted.nonzero()[0]]
    for _ in W:
        near = wanted.copy()
        near[1:] |= wanted[:-1]
        near[:-1] |= wanted[1:]
        needed.append((wanted := near).nonzero()[0])
    read = needed.pop()
    vectors = cache.words(
        tokens.words.take(read),
        lambda new: to_numpy(_embed_words(embed, new, False)[0]),
    )
    vectors += cache.spacings.take(embed.attrs["read_spacing"](tokens)[read], axis=0)
    # Pack the needed tokens into one array, with a row of zeros between runs.
    places = numpy.empty(len(wanted), dtype=int)
    places[read] = numpy.arange(1, len(read) + 1) + run_ids(tokens.lengths)[read]
    states = numpy.zeros((len(read) + len(tokens.lengths) + 1, len(W_out)), "float32")
    states[places[read]] = vectors
    zeros = states[0]
    for weights, bias in zip(W, b, strict=True):
        rows = places[needed.pop()]
        windows = states.take(rows[:, None] + _WINDOW, axis=0)
        vectors = windows.reshape(len(rows), len(weights)) @ weights
        vectors += bias
        numpy.maximum(vectors, zeros, out=vectors)
        vectors += windows[:, 1]
        states[rows] = vectors
    return vectors @ W_out[:, 0] + b_out
