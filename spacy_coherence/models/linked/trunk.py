"""The token encoder (the trunk) that the tagger and `coherence` share.

Each component saves its own copy. The tagger caches its output, and `coherence` reuses
it if their weights are equal. models/earlier/linked calls the word-level functions
here, so their results must not change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import is_
from typing import NamedTuple
from zlib import crc32

import numpy
from thinc.api import Model, to_numpy

from ...arrays.ragged import Bools, Floats, Ints, run_ids, run_positions
from ...arrays.sentences import Sentences
from ...arrays.words import Feature, VectorTable, Words, shape_hash
from ...lang.spelling import plain
from ..layers import Array, convolutions, dense, no_backprop, parent, sum_rows, table
from ..lexicon import Lexicon

VECTOR_WIDTH = 96
_N_RARITIES = 18
_N_SUFFIXES = 2000
_N_SHAPES = 250
_N_POSITIONS = 12
_LOWER, _TITLE, _UPPER, _MIXED = _CASES = range(4)
_CAPITALS_SHARE = 0.8
# Stem hashes are stored as float32, which is exact for integers below this.
_N_STEMS = 2**24
# A word's vector is cached with its rank, its stem, its case and `isalpha()`.
_N_FACTS = 4

# Training hides this share of the rarer words, and lower-cases this share of the texts,
# so that the model copes with unknown words and with text that has no capitals.
_HIDDEN_WORDS = 0.15
_NEVER_HIDDEN = 1000
_LOWER_CASED_DOCS = 0.2


class TokenStates(NamedTuple):
    vectors: Array
    ranks: Ints
    """Each word's rank in the lexicon."""
    stems: Ints
    """A short hash of each word's stem, or 0 for punctuation."""


# This limits the cached trunk outputs to about 30 MB.
_MAX_WAITING_TOKENS = 100_000
# The cache is keyed by the weights and the words, so it is never stale and pins no Doc.
_WAITING: dict[tuple[int, bytes, bytes], TokenStates] = {}


@dataclass
class _Version:
    """Identifies the trunk's weights as they were last used. It is never saved."""

    arrays: tuple[Array, ...] = ()
    bias: bytes = b""
    """A copy of the convolutions' bias, to detect an optimizer's in-place updates."""
    checksum: int | None = None


def build_trunk(width: int, depth: int, n_words: int) -> Model[Sentences, TokenStates]:
    """Build the embeddings and the convolutions, which stop at a sentence's end.

    Only the `n_words` commonest words learn a vector, as rarer ones would overfit.
    """
    places = table(width, _N_POSITIONS * len(_CASES))
    frozen = dense(width, VECTOR_WIDTH)
    sizes = (n_words + 1, _N_RARITIES, _N_SUFFIXES, _N_SHAPES)
    layers: list[Model] = [places, frozen, *(table(width, size) for size in sizes)]
    # The lexicon is an attr and not a parameter, so it is saved but never trained.
    embed = parent("embed_words", _embed, layers, attrs={"lexicon": ()})
    layers = [embed, convolutions(width, depth)]
    return parent("trunk", _forward, layers, attrs={"version": _Version()})


def _forward(
    model: Model, sentences: Sentences, is_train: bool
) -> tuple[TokenStates, Callable]:
    if not is_train:
        _clear_stale_caches(model)
        if _WAITING and (tokens := _WAITING.pop(_key(model, sentences), None)):
            return tokens, no_backprop
    embed, convolve = model.layers
    tokens, backprop_embed = embed(sentences, is_train)
    states, backprop_convolve = convolve((tokens.vectors, sentences.lengths), is_train)

    def backprop(d_states: Array) -> None:
        backprop_embed(backprop_convolve(d_states))

    return TokenStates(states, tokens.ranks, tokens.stems), backprop


def leave_states(trunk: Model, sentences: Sentences, tokens: TokenStates) -> None:
    """Cache the output, for a trunk with equal weights to reuse on these sentences."""
    n_waiting = sum(len(waiting.ranks) for waiting in list(_WAITING.values()))
    if n_waiting + len(tokens.ranks) <= _MAX_WAITING_TOKENS:
        _WAITING[_key(trunk, sentences)] = tokens


def drop_states() -> None:
    """Clear the cached states that no later component used."""
    _WAITING.clear()


def _key(trunk: Model, sentences: Sentences) -> tuple[int, bytes, bytes]:
    version = trunk.attrs["version"]
    if version.checksum is None:
        version.checksum = crc32(trunk.to_bytes())
    words = sentences.attrs("ORTH")[0]
    return version.checksum, words.tobytes(), sentences.lengths.tobytes()


def _clear_stale_caches(trunk: Model) -> None:
    embed, convolve = trunk.layers
    arrays = embed.attrs["lexicon"], convolve.get_param("W"), convolve.get_param("b")
    version, bias = trunk.attrs["version"], arrays[-1].tobytes()
    if bias != version.bias or not all(map(is_, arrays, version.arrays)):
        # thinc does not save a VectorTable, so this cache stays out of the weights.
        embed.attrs["words"] = VectorTable(arrays[-1].shape[1] + _N_FACTS)
        trunk.attrs["version"] = _Version(arrays, bias)


def _embed(
    model: Model, sentences: Sentences, is_train: bool
) -> tuple[TokenStates, Callable]:
    """Embed each token from its word, its case and its position in the sentence."""
    words = sentences.words
    if is_train:
        by_word, backprop_words = _word_rows(model, words, is_train)
        rows = by_word[words.ids]
    else:
        rows = model.attrs["words"](words, lambda new: _word_rows(model, new, False)[0])
    ranks, stems, cases, has_letters = rows[:, -_N_FACTS:].T.astype(int, order="C")
    cases = without_capitals(cases, has_letters > 0, sentences)
    if is_train:
        cases[_lower_cased(sentences)] = _LOWER
    vectors, backprop_places = model.layers[0](place_ids(cases, sentences), is_train)
    vectors += model.ops.xp.asarray(rows[:, :-_N_FACTS])

    def backprop(d_vectors: Array) -> None:
        backprop_places(d_vectors)
        backprop_words(sum_rows(model, d_vectors, words.ids, len(words.keys)))

    return TokenStates(vectors, ranks, stems), backprop


def _word_rows(model: Model, words: Words, is_train: bool) -> tuple[Floats, Callable]:
    """Compute a row per word: its embedding, then rank, stem, case and `isalpha()`."""
    lexicon, features = Lexicon(*model.attrs["lexicon"]), words.features
    ranks = lexicon.rank(features[:, Feature.FORM])
    if is_train:
        is_hidden = numpy.random.random(len(ranks)) < _HIDDEN_WORDS
        ranks[is_hidden & (ranks >= _NEVER_HIDDEN)] = lexicon.unknown
    inputs, cases, has_letters = word_inputs(words, ranks, lexicon)
    # Predict in float64. In float32, a row's last digits would depend on its batch.
    inputs[0] = model.ops.xp.asarray(inputs[0], "float32" if is_train else "float64")
    by_layer = zip(model.layers[1:], inputs, strict=True)
    parts, callbacks = zip(*(layer(x, is_train) for layer, x in by_layer), strict=True)
    vectors = to_numpy(sum(parts))
    stems = 1 + features[:, Feature.STEM] % (_N_STEMS - 1)
    stems *= features[:, Feature.IS_WORD]
    facts = numpy.array([ranks, stems, cases, has_letters], vectors.dtype)

    def backprop(d_words: Array) -> None:
        for callback in callbacks:
            callback(d_words)

    return numpy.hstack([vectors, facts.T]), backprop


def word_inputs(
    words: Words, ranks: Ints, lexicon: Lexicon
) -> tuple[list[Array], Ints, Ints]:
    """Return the embedding layers' inputs, and each word's case and `isalpha()`."""
    shapes, cases, has_letters = numpy.array(list(map(_shape_and_case, words.texts))).T
    suffixes = (words.features[:, Feature.SUFFIX] % _N_SUFFIXES).astype(int)
    rarities = rarity_of(ranks, lexicon).astype(int)
    inputs = [lexicon.lookup(ranks), ranks, rarities, suffixes, shapes]
    return inputs, cases, has_letters


def rarity_of(ranks: Ints, lexicon: Lexicon) -> Floats:
    """Return the base-2 logarithm of each rank. An unknown word is the rarest."""
    return numpy.where(ranks == lexicon.unknown, _N_RARITIES - 1, numpy.log2(ranks + 1))


def place_ids(cases: Ints, sentences: Sentences) -> Ints:
    """Return an embedding index for each token's position in its sentence and case."""
    positions = numpy.minimum(run_positions(sentences.lengths), _N_POSITIONS - 1)
    return positions * len(_CASES) + cases


def _shape_and_case(text: str) -> tuple[int, int, bool]:
    text = plain(text)
    lower = text.lower()
    if text == lower:
        case = _LOWER
    elif text[1:] == lower[1:]:
        case = _TITLE
    else:
        case = _UPPER if text.isupper() else _MIXED
    return shape_hash(lower) % _N_SHAPES, case, text.isalpha()


def without_capitals(cases: Ints, has_letters: Bools, sentences: Sentences) -> Ints:
    """Give sentences in capitals or title case the case ids of ordinary text."""
    ids = sentences.sentence_ids
    n_capitals = numpy.bincount(ids, has_letters & (cases != _LOWER))
    is_capitals = n_capitals >= _CAPITALS_SHARE * numpy.bincount(ids, has_letters)
    cases[is_capitals[ids]] = _LOWER
    return numpy.maximum(cases, sentences.is_first & has_letters)


def _lower_cased(sentences: Sentences) -> Ints:
    """Pick random Docs' tokens to lower-case. Half keep sentence-initial capitals."""
    draws = numpy.random.random(len(sentences.docs)) / _LOWER_CASED_DOCS
    by_token = draws[run_ids(sentences.counts)][sentences.sentence_ids]
    return numpy.flatnonzero(by_token < numpy.where(sentences.is_first, 0.5, 1))
