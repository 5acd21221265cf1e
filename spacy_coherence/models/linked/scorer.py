"""From the network's judgements to a score for an order and for each place in it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
from thinc.api import Model

from ...arrays.ragged import Floats, Ints, run_ids, run_starts, run_sums
from ..interface import Orders, Scores
from ..layers import initialize_layers, no_backprop
from .encoder import Encoded
from .mentions import mentions, repeated_shares
from .pairs import Head, Pairs, build_pair_network

_PAIRS_AT_ONCE = 2000

# Chosen on dev data. They are saved with the weights, as a model's attrs.
DEFAULT_MIX = {
    # A row for each distance from 1, and a column for each Head.
    "pairs": [
        [0.5, 0.5, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.3, 0.2, 0.0],
        [0.0, 0.0, 0.2, 0.0, 0.0],
        [0.0, 0.0, 0.2, 0.0, 0.0],
    ],
    "opening": 0.35,
    "introductions": 5.0,
    "repetition": 80.0,
    # For a sentence's score: its links with those before it and after it.
    "link_in": 1.0,
    "link_out": 0.5,
    "same_text": 0.5,
    "sentence_repetition": 6.0,
}


class Line(NamedTuple):
    """The logit of a score is `slope * (raw - centre)`."""

    centre: float = 0.0
    slope: float = 1.0

    def squash(self, raw: Floats) -> Floats:
        return numpy.exp(_log_sigmoid(self.slope * (raw - self.centre)))


def build_scorer(hidden_width: int) -> Model[tuple[Encoded, Orders], Scores]:
    network = build_pair_network(hidden_width)
    return Model(
        "score_orders",
        _forward,
        init=initialize_layers,
        layers=[network],
        refs={"pairs": network},
        attrs={
            "mix": dict(DEFAULT_MIX),
            "text_line": (-1.0, 1.5),
            "sentence_line": (0.0, 1.0),
        },
    )


def _forward(
    model: Model, inputs: tuple[Encoded, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    encoded, orders = inputs
    mix = model.attrs["mix"]
    judged = _judge(model.get_ref("pairs"), encoded, orders, len(mix["pairs"]))
    repeats = repeated_shares(encoded.phrases, orders) ** 2

    by_place = numpy.zeros(len(orders.sentences))
    for (places, logits), weights in zip(judged, mix["pairs"], strict=True):
        by_place[places] += logits @ weights
    opens = model.ops.to_numpy(encoded.learned.opens)[orders.sentences, 0]
    # Against the other sentences' claim to open, or length would creep in.
    opening = opens[run_starts(orders.lengths)] - _means(opens, orders)
    # The closest of more sentences is closer by chance, about as the logarithm.
    repetition = _means(repeats, orders) / numpy.log2(orders.lengths)
    texts = (
        (run_sums(by_place, orders.lengths) + mix["opening"] * opening)
        / (orders.lengths - 1)
        + mix["introductions"] * _introductions(model, encoded, orders)
        - numpy.log1p(mix["repetition"] * repetition)
    )
    sentences = _fit_in_place(judged, mix)
    sentences -= mix["sentence_repetition"] * repeats
    text_line, sentence_line = model.attrs["text_line"], model.attrs["sentence_line"]
    scores = Scores(
        Line(*text_line).squash(texts), Line(*sentence_line).squash(sentences)
    )
    return scores, no_backprop


def _judge(
    network: Model, encoded: Encoded, orders: Orders, reach: int
) -> list[tuple[Ints, Floats]]:
    """For each distance: the later places and their pairs' logits, each pair run once."""
    n_sentences = len(encoded.sentences)
    by_distance = [orders.pairs(distance) for distance in range(1, reach + 1)]
    keys = numpy.concatenate([a * n_sentences + b for _, a, b in by_distance])
    distinct, ids = numpy.unique(keys, return_inverse=True)
    pieces = numpy.array_split(distinct, 1 + len(distinct) // _PAIRS_AT_ONCE)
    outputs = [network.predict(Pairs(encoded, *divmod(p, n_sentences))) for p in pieces]
    logits = numpy.concatenate([network.ops.to_numpy(o) for o in outputs], dtype=float)
    places = [later_places for later_places, _, _ in by_distance]
    bounds = numpy.cumsum([len(p) for p in places[:-1]])
    return list(zip(places, numpy.split(logits[ids], bounds), strict=True))


def _introductions(model: Model, encoded: Encoded, orders: Orders) -> Floats:
    """How fit for a first mention the new words are: "a quake", not "the quake"."""
    places, entries, is_new = mentions(encoded.stems, orders)
    counted = is_new & (encoded.weights[entries] > 0)
    logits = model.ops.to_numpy(encoded.learned.is_known)[entries[counted], 0]
    owners, n_orders = run_ids(orders.lengths)[places[counted]], len(orders.lengths)
    totals = numpy.bincount(owners, _log_sigmoid(-logits.astype(float)), n_orders)
    return totals / numpy.bincount(owners, minlength=n_orders).clip(min=1)


def _fit_in_place(judged: list[tuple[Ints, Floats]], mix: dict) -> Floats:
    """A weighted mean of each sentence's two links, plus its topic's fit nearby."""
    places, logits = judged[0]
    ends = numpy.concatenate([places, places - 1])
    weights = numpy.repeat([mix["link_in"], mix["link_out"]], len(places))
    links = numpy.bincount(ends, weights * numpy.tile(logits[:, Head.FOLLOWS], 2))
    links /= numpy.bincount(ends, weights)
    ends = numpy.concatenate(
        [p - s for d, (p, _) in enumerate(judged, 1) for s in (0, d)]
    )
    topics = numpy.concatenate([numpy.tile(x[:, Head.SAME_TEXT], 2) for _, x in judged])
    return links + mix["same_text"] * numpy.bincount(ends, topics) / numpy.bincount(
        ends
    )


def _means(values: Floats, orders: Orders) -> Floats:
    return run_sums(values, orders.lengths) / orders.lengths


def _log_sigmoid(logits: Floats) -> Floats:
    return -numpy.logaddexp(0, -logits)
