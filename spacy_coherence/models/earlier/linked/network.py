"""Encode each sentence alone, and judge pairs by their vectors and shared words."""

from typing import NamedTuple

import numpy
from thinc.api import Model

from ....arrays.bags import Bags
from ....arrays.ragged import Floats, Ints, run_starts, run_sums
from ....arrays.sentences import Sentences
from ....arrays.words import Feature
from ...layers import Array, logistic_curve, sum_rows
from ...lexicon import Lexicon
from ...linked.encoder import in_pieces
from ...linked.trunk import place_ids, rarity_of, without_capitals, word_inputs
from ...repetition import Phrases

# Roles are learned gates on a token: one set for the earlier sentence of a pair and one
# for the later. A shared word's match roles are multiplied across the pair, and single
# roles are only summed. A theme is a weighted sum of a sentence's word vectors.
_MATCH_ROLES, _SINGLE_ROLES, _N_THEMES = 32, 16, 4
_N_ROLES = _MATCH_ROLES + _SINGLE_ROLES
# Rarity is log2(rank). A word's weight is 0 up to the first, and full this much above.
_COMMON_RARITY, _TELLING_RARITY = 7, 4


class SentenceRoles(NamedTuple):
    sentences: Sentences
    stems: Bags
    phrases: Phrases
    vectors: Floats
    """Each sentence's vector as the earlier of a pair, then its vector as the later."""
    opens: Floats
    """The logit that each sentence opens a text."""
    themes: Floats
    subjects: Floats
    """The sum of each sentence's rare words' vectors, at unit length."""
    roles: Floats
    """The sum of the tokens' roles for each stem of each sentence."""
    total_roles: Floats
    is_known: Floats
    """The logit that each stem of each sentence was mentioned before."""
    weights: Floats
    """How much rarer each sentence's stems are than a function word, or 0."""
    total_weights: Floats


def encode(model: Model, sentences: Sentences) -> SentenceRoles:
    parts = (_encode_piece(model, piece) for piece in in_pieces(sentences))
    arrays = map(numpy.concatenate, zip(*parts, strict=True))
    stems, phrases = _bag_stems(sentences)[0], Phrases.collect(sentences)
    return SentenceRoles(sentences, stems, phrases, *arrays)


def _encode_piece(model: Model, sentences: Sentences) -> list[Floats]:
    ops: Array = model.ops
    embed, convolve, gate, _, summarise, project = model.layers
    learned, frozen, rarity = _embed(embed, sentences)
    lengths = sentences.lengths.astype("int32")
    states = convolve.predict((learned, lengths))
    pooled = [ops.reduce_mean(states, lengths), ops.reduce_max(states, lengths)[0]]
    pooled += [states[run_starts(lengths)], states[lengths.cumsum() - 1]]
    vectors = project.predict(summarise.predict(numpy.hstack(pooled)))
    logits = gate.predict(states)
    gates = logistic_curve(logits[:, :-1])
    roles = gates[:, :-_N_THEMES].copy()
    stems, entries = _bag_stems(sentences)
    counts = numpy.bincount(entries)
    weights = (numpy.bincount(entries, rarity) / counts - _COMMON_RARITY).clip(min=0)

    def direction(shares: Floats) -> Floats:
        sums = ops.reduce_sum(frozen * shares[:, None].astype("float32"), lengths)
        return sums / numpy.sqrt((sums**2).sum(axis=1, keepdims=True) + 1e-2)

    return [
        vectors[:, :-1],
        vectors[:, -1],
        numpy.stack(list(map(direction, gates[:, -_N_THEMES:].T)), axis=1),
        direction((rarity - _COMMON_RARITY).clip(0, _TELLING_RARITY)),
        sum_rows(model, roles, entries, len(stems)),
        ops.reduce_sum(roles, lengths),
        numpy.bincount(entries, logits[:, -1]) / counts,
        weights,
        run_sums(weights, stems.sizes),
    ]


def _embed(model: Model, sentences: Sentences) -> tuple[Floats, Floats, Floats]:
    """Return each token's learned vector, frozen vector and rarity."""
    lexicon, words = Lexicon(*model.attrs["lexicon"]), sentences.words
    ranks = lexicon.rank(words.features[:, Feature.FORM])
    inputs, cases, has_letters = word_inputs(words, ranks, lexicon)
    cases = cases[words.ids]
    if model.attrs["ignores_capitals"]:
        cases = without_capitals(cases, has_letters[words.ids] > 0, sentences)
    by_place, *by_word = model.layers
    parts: Array = sum(map(Model.predict, by_word, inputs))
    vectors = by_place.predict(place_ids(cases, sentences)) + parts[words.ids]
    return vectors, inputs[0][words.ids], rarity_of(ranks, lexicon)[words.ids]


def _bag_stems(sentences: Sentences) -> tuple[Bags, Ints]:
    stems = sentences.words.feature(Feature.STEM)
    return Bags.from_keys(sentences.sentence_ids, stems, len(sentences))


def judge_pairs(
    model: Model, encoded: SentenceRoles, earlier: Ints, later: Ints
) -> Floats:
    """Compute the logit of each `Head` for each pair of sentences."""
    mix, hide, judge = model.layers
    # A sentence's vector has two parts. One is added to the first layer's output, and
    # the other is multiplied with the other sentence's.
    as_earlier, as_later = numpy.hsplit(encoded.vectors, 2)
    left, right, themes = as_earlier[earlier], as_later[later], encoded.themes
    width = left.shape[1] * 2 // 3
    matches = encoded.stems.match(earlier, later)
    # Eq. 1 of Ermakova et al. with learned roles, and then the unshared roles.
    before = encoded.roles[matches.left, :_N_ROLES]
    after = encoded.roles[matches.right, _N_ROLES:]
    match, single = slice(_MATCH_ROLES), slice(_MATCH_ROLES, _N_ROLES)
    by_match = [before[:, match] * after[:, match], before[:, single], after[:, single]]
    shared = sum_rows(model, numpy.hstack(by_match), matches.pairs, len(later))
    totals = encoded.total_roles
    wholes = numpy.hstack([totals[earlier, single], totals[later, -_SINGLE_ROLES:]])
    sums = numpy.hstack([shared, wholes - shared[:, _MATCH_ROLES:]])
    features = [
        left[:, width:] * right[:, width:],
        # Rounding can take a difference of large sums below zero.
        numpy.log(1 + sums.clip(min=0)),
        (themes[earlier] @ themes[later].transpose(0, 2, 1)).reshape(len(later), -1),
    ]
    # The share of each sentence's stems that the other has, by count and by rarity.
    n_shared = numpy.bincount(matches.pairs, minlength=len(later))
    for entries, sentences in ((matches.left, earlier), (matches.right, later)):
        weight = numpy.bincount(matches.pairs, encoded.weights[entries], len(later))
        features.append(n_shared / (encoded.stems.sizes[sentences] + 1))
        features.append(weight / (encoded.total_weights[sentences] + 1))
    mixed = mix.predict(numpy.column_stack(features).astype("float32"))
    hidden = (mixed + left[:, :width] + right[:, :width]).clip(min=0)
    return judge.predict(hide.predict(hidden))
