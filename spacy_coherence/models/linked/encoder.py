"""Encode each sentence on its own, without regard to its neighbours."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy
from thinc.api import Dropout, Model, NumpyOps

from ...arrays.ragged import Floats, Ints, pieces
from ...arrays.sentences import Sentences
from ..layers import Array, dense, in_sequence, no_backprop, parent
from .links import N_ROLES, TermLists
from .trunk import TokenStates

# The width of each part of a sentence's vector that is multiplied with a neighbour's.
PAIR_WIDTH = 32
# The commonest words are function words, which link no sentences.
_N_FUNCTION_WORDS = 100
# Added in quadrature to a subject's norm, so a vague sentence gets small cosines.
_VAGUE = 40.0
_TOKENS_AT_ONCE = 20_000
_ODD_MULTIPLIER = 0x9E3779B1
_MAX_TAGS = 64
_CPU = NumpyOps()


class SentenceVectors(NamedTuple):
    sentences: Sentences
    vectors: Array
    """Per sentence: its state, and its vectors as the earlier and later of a pair."""
    roles: Array
    """The logits of each keyword's roles, the learned weights that `links` sums."""
    subjects: Floats
    """Each sentence's topic: the sum of its words' vectors, at about unit length."""
    keywords: TermLists
    """The stems of each sentence's words, other than function words."""
    phrases: TermLists
    """The hashes of each sentence's bigrams of stems."""
    states: Array = None
    """The trunk's output for each token. It is kept only in training."""


def build_encoder(
    trunk: Model[Sentences, TokenStates], width: int, hidden_width: int
) -> Model[Sentences, SentenceVectors]:
    summarise = in_sequence(
        Dropout(),
        dense(hidden_width, 4 * width + 2, relu=True),
        dense(hidden_width + 2 * PAIR_WIDTH, hidden_width),
    )
    # An auxiliary tagging head, trained if it has labels. The tagger copies this layer.
    tags = dense(_MAX_TAGS, width)
    tags.attrs["labels"] = []
    layers: list[Model] = [trunk, summarise, dense(N_ROLES, width), tags]
    refs = {"trunk": trunk, "embed": trunk.layers[0], "tags": tags}
    # `fit_subjects` gives each word of the lexicon a vector.
    attrs = {"subjects": ()}
    return parent("encode_sentences", _forward, layers, refs=refs, attrs=attrs)


def _forward(
    model: Model, sentences: Sentences, is_train: bool
) -> tuple[SentenceVectors, Callable]:
    if is_train or len(sentences.rows) <= _TOKENS_AT_ONCE:
        return _encode(model, sentences, is_train)
    parts = [_encode(model, piece, False)[0] for piece in in_pieces(sentences)]
    _, vectors, roles, subjects, keywords, phrases, _ = zip(*parts, strict=True)
    join = model.ops.xp.concatenate
    arrays = join(vectors), join(roles), numpy.concatenate(subjects)
    terms = _join_terms(keywords), _join_terms(phrases)
    return SentenceVectors(sentences, *arrays, *terms), no_backprop


def _join_terms(parts: Sequence[TermLists]) -> TermLists:
    return TermLists(*map(numpy.concatenate, zip(*parts, strict=True)))


def in_pieces(sentences: Sentences) -> Iterator[Sentences]:
    """Divide a long text, to bound the memory that the layers use."""
    if len(sentences.rows) <= _TOKENS_AT_ONCE:
        yield sentences
        return
    for _, tokens in pieces(sentences.lengths, _TOKENS_AT_ONCE):
        yield sentences.take(numpy.unique(sentences.sentence_ids[tokens]))


def _encode(
    model: Model, sentences: Sentences, is_train: bool
) -> tuple[SentenceVectors, Callable]:
    trunk, summarise, assign_roles, _ = model.layers
    (states, ranks, stems), backprop_trunk = trunk(sentences, is_train)
    lengths, ids = sentences.lengths, sentences.sentence_ids
    words = stems.nonzero()[0]
    # The last row is for unknown words, which are keywords even in a tiny lexicon.
    table = model.attrs["subjects"]
    keywords = words[ranks[words] >= min(_N_FUNCTION_WORDS, len(table) - 1)]
    subjects, norms = _sum_subjects(table, ranks, lengths)
    counts = numpy.log(numpy.array([lengths / 20, norms / 100], "float32")).T
    pooled, backprop_pool = _pool(model, states, lengths, counts)
    vectors, backprop_summarise = summarise(pooled, is_train)
    roles, backprop_roles = assign_roles(states.take(keywords, axis=0), is_train)

    def backprop(gradients: tuple[Array, Array, Array]) -> None:
        d_vectors, d_roles, d_states = gradients
        d_states += backprop_pool(backprop_summarise(d_vectors))
        d_states[keywords] += backprop_roles(d_roles)
        backprop_trunk(d_states)

    # A phrase is a word's stem, mixed with that of the word before it in its sentence.
    phrases, owners = stems[words], ids[words]
    phrases[1:] += phrases[:-1] * (owners[1:] == owners[:-1]) * _ODD_MULTIPLIER
    return SentenceVectors(
        sentences,
        vectors,
        roles,
        subjects,
        TermLists(stems[keywords], numpy.bincount(ids[keywords], None, len(lengths))),
        TermLists(phrases, numpy.bincount(owners, None, len(lengths))),
        states if is_train else None,
    ), backprop


def _sum_subjects(table: Ints, ranks: Ints, lengths: Ints) -> tuple[Floats, Floats]:
    vectors = table.take(ranks, axis=0).astype("float32")
    sums: Floats = _CPU.reduce_sum(vectors, lengths.astype("int32"))
    norms = numpy.sqrt(numpy.einsum("ij,ij->i", sums, sums) + _VAGUE**2)
    return sums / norms[:, None], norms


def _pool(
    model: Model, states: Array, lengths: Ints, counts: Floats
) -> tuple[Array, Callable]:
    """Concatenate each sentence's mean, maximum, first and last state, and `counts`."""
    ops: Array = model.ops
    sizes, ends = ops.xp.asarray(lengths, "int32"), lengths.cumsum()
    firsts, lasts = ends - lengths, ends - 1
    peaks, which = ops.reduce_max(states, sizes)
    parts = [ops.reduce_mean(states, sizes), peaks, states[firsts], states[lasts]]

    def backprop(d_pooled: Array) -> Array:
        d_parts = ops.xp.hsplit(d_pooled[:, : -counts.shape[1]], len(parts))
        d_mean, d_peaks, d_first, d_last = map(ops.as_contig, d_parts)
        d_states = ops.backprop_reduce_mean(d_mean, sizes)
        d_states += ops.backprop_reduce_max(d_peaks, which, sizes)
        d_states[firsts] += d_first
        d_states[lasts] += d_last
        return d_states

    return ops.xp.concatenate([*parts, ops.xp.asarray(counts)], axis=1), backprop
