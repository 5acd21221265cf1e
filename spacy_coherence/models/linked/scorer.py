"""Read the sentences of an order together, and score the order and each place."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy
from thinc.api import Model, to_numpy

from ...arrays.ragged import Floats, Ints
from ...faults import Fault
from ..calibration import squash
from ..interface import Orders, Scores
from ..judge import Evidence
from ..layers import Array, convolutions, dense, no_backprop, parent, rectify, sum_rows
from .encoder import PAIR_WIDTH, SentenceVectors
from .links import MEASURES, N_LINKS, Places, link_phrases, link_subjects, link_words

FAULTS = (Fault.STRAY, Fault.REPEAT, Fault.GARBLED, Fault.CUT_OFF)
# Training inserts these faults into unlabelled text. Only a judge can report others.
UNLABELLED_FAULTS = FAULTS[:2]
# Each convolution sees one sentence further in both directions.
_DEPTH = 2
# The parts of a sentence's vector.
_STATE, _AS_LATER = slice(-2 * PAIR_WIDTH), slice(-PAIR_WIDTH, None)
_AS_EARLIER = slice(_STATE.stop, _AS_LATER.start)
# Word counts for the length features: a long sentence, and the cap on any length.
_LONG, _LONGEST = 25, 120


class Unit(IntEnum):
    """The outputs per place. All but VOTE are logits. PLANTED means synthetic."""

    VOTE = 0
    """The place's raw score. The text's raw score is the mean over its places."""
    FOLLOWS = 1
    """In the original text, did this sentence directly follow the previous place's?"""
    IS_LATER = 2
    """In the original text, did it come anywhere after the previous place's?"""
    OPENS = 3
    """Was this sentence the first of the original text?"""
    MARKED = 4
    """Would a reader mark it for any fault?"""
    MARKED_STRAY, MARKED_REPEAT, MARKED_GARBLED, MARKED_CUT_OFF = range(5, 9)
    PLANTED_STRAY, PLANTED_REPEAT, PLANTED_GARBLED, PLANTED_CUT_OFF = range(9, 13)


MARKED = slice(Unit.MARKED_STRAY, Unit.PLANTED_STRAY)
PLANTED = slice(Unit.PLANTED_STRAY, None)
_EVIDENCE_NAMES = [
    *(output.name.lower().replace("_", " ") for output in Unit),
    *MEASURES,
    *("text vote", "text marked", "words", "words past the usual", "punctuation"),
]


class PlaceOutputs(NamedTuple):
    outputs: Array
    """A row for each place, and a column for each `Unit`."""
    measures: Floats
    """A row for each place, and a column for each of `MEASURES`."""
    closest: Ints
    """The earlier place that shares most phrases with each, or else -1."""


def build_scorer(hidden_width: int) -> Model[tuple[SentenceVectors, Orders], Scores]:
    mix = dense(hidden_width, PAIR_WIDTH + N_LINKS)
    layers = [mix, convolutions(hidden_width, _DEPTH), dense(len(Unit), hidden_width)]
    network = parent("read_places", _read_places, layers)
    return parent("score_places", _forward, [network])


def _read_places(
    model: Model, inputs: tuple[SentenceVectors, Orders], is_train: bool
) -> tuple[PlaceOutputs, Callable]:
    """Run the network. Its backprop gives the gradients of the vectors and roles."""
    xp = model.ops.xp
    encoded, orders = inputs
    mix, convolve, head = model.layers
    places = Places(orders)
    vectors = encoded.vectors.take(orders.sentences, axis=0)
    # An elementwise product with the previous sentence gives the pair's features.
    has_earlier = xp.asarray(places.n_before[1:, None] > 0)
    earlier = vectors[:-1, _AS_EARLIER] * has_earlier
    later = vectors[1:, _AS_LATER]
    pairs = xp.zeros((places.size, PAIR_WIDTH), vectors.dtype)
    pairs[1:] = earlier * later
    words, backprop_words = link_words(model, encoded.keywords, encoded.roles, places)
    repeats, closest = link_phrases(encoded.phrases, places)
    edges = places.n_before == 0, places.n_before == 1, places.n_after == 0
    columns = [*repeats, *link_subjects(encoded.subjects, places), *edges]
    measures = numpy.array(columns, vectors.dtype).T
    features = xp.concatenate([pairs, words, xp.asarray(measures)], axis=1)
    mixed, backprop_mix = mix(features, is_train)
    mixed += vectors[:, _STATE]
    rectify(model, mixed)
    states, backprop_convolve = convolve((mixed, orders.lengths), is_train)
    outputs, backprop_head = head(states, is_train)

    def backprop(d_outputs: Array) -> tuple[Array, Array]:
        d_mixed = backprop_convolve(backprop_head(d_outputs)) * (mixed > 0)
        d_features = backprop_mix(d_mixed)
        d_pairs, d_words, _ = xp.hsplit(d_features, [PAIR_WIDTH, -len(MEASURES)])
        d_vectors = xp.zeros_like(vectors)
        d_vectors[:, _STATE] = d_mixed
        d_vectors[:-1, _AS_EARLIER] = d_pairs[1:] * later * has_earlier
        d_vectors[1:, _AS_LATER] = d_pairs[1:] * earlier
        by_sentence = sum_rows(model, d_vectors, orders.sentences, len(encoded.vectors))
        return by_sentence, backprop_words(d_words)

    return PlaceOutputs(outputs, measures, closest), backprop


def _forward(
    model: Model, inputs: tuple[SentenceVectors, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    encoded, orders = inputs
    outputs, measures, closest = model.layers[0].predict(inputs)
    outputs = to_numpy(outputs).astype(float)
    means = numpy.add.reduceat(outputs, orders.firsts) / orders.lengths[:, None]
    odds = outputs[:, PLANTED][:, : len(UNLABELLED_FAULTS)]

    def evidence() -> Evidence:
        of_text = means[:, [Unit.VOTE, Unit.MARKED]].repeat(orders.lengths, axis=0)
        n_words = encoded.phrases.sizes[orders.sentences]
        n_others = encoded.sentences.lengths[orders.sentences] - n_words
        counts = [n_words, numpy.maximum(n_words, _LONG), n_others + 1]
        sizes = numpy.log(numpy.minimum(counts, _LONGEST)).T
        values = numpy.concatenate([outputs, measures, of_text, sizes], axis=1)
        return Evidence(_EVIDENCE_NAMES, values, closest)

    return Scores(
        squash(means[:, Unit.VOTE]),
        squash(-numpy.logaddexp.reduce(odds, axis=1)),
        numpy.take(FAULTS, odds.argmax(axis=1)),
        numpy.where(closest < 0, -1, orders.sentences[closest]),
        {"heads": means},
        evidence,
    ), no_backprop
