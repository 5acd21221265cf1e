"""From the network's judgements to a score for an order and for each place in it."""

from collections.abc import Callable
from typing import TypeAlias

import numpy
from thinc.api import Model

from ...arrays.ragged import Floats, Ints, run_ids, run_sums
from ...faults import Fault
from ..calibration import squash
from ..interface import Orders, Scores
from ..layers import initialize_layers, no_backprop
from ..repetition import (
    REPEAT,
    SAMENESS_MIX,
    looping,
    repeated_shares,
    said_before,
    sameness,
)
from .encoder import Encoded
from .mentions import mentions
from .pairs import Head, Pairs, build_pair_network

_PAIRS_AT_ONCE = 2000

Judged: TypeAlias = list[tuple[Ints, Floats]]
"""For each distance: the later places of the pairs, and their logits."""

# How much each finding counts. Chosen on dev data, and saved with the weights.
DEFAULT_MIX = {
    # A row for each distance from 1, and a column for each Head.
    "pairs": [
        [0.3, 0.7, 0.1, 0.0, 0.0],
        [0.0, 0.0, 0.35, 0.1, 0.0],
        [0.0, 0.0, 0.25, 0.0, 0.0],
        [0.0, 0.0, 0.25, 0.0, 0.0],
    ],
    "opening": 0.5,
    "introductions": 4.0,
    # One or two links prove little, so every text has this many of middling evidence.
    "prior_links": 2.0,
    "prior_evidence": -1.0,
    "belonging": 0.8,
    "repetition": 3.0,
    **SAMENESS_MIX,
    "looping": 10.0,
    # For a sentence's own score.
    "link_out": 0.5,
    "best_link": 0.5,
    "sentence_belonging": 1.0,
    "sentence_repetition": 0.0,
    "said_before": 40.0,
}


def build_scorer(hidden_width: int) -> Model[tuple[Encoded, Orders], Scores]:
    network = build_pair_network(hidden_width)
    return Model(
        "score_orders",
        _forward,
        init=initialize_layers,
        layers=[network],
        refs={"pairs": network},
        attrs={"mix": dict(DEFAULT_MIX)},
    )


def _forward(
    model: Model, inputs: tuple[Encoded, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    encoded, orders = inputs
    mix = model.attrs["mix"]
    judged = _judge(model.get_ref("pairs"), encoded, orders, len(mix["pairs"]))
    shares = repeated_shares(encoded.phrases, orders)
    repeats = said_before(encoded.phrases, orders, shares)
    belonging = _belonging(judged)
    evidence = _sequence(model, encoded, orders, judged)
    evidence += mix["introductions"] * _introductions(model, encoded, orders)
    doubt = mix["prior_links"] / (orders.lengths - 1 + mix["prior_links"])
    texts = (
        evidence
        + doubt * (mix["prior_evidence"] - evidence)
        # It levels off, so straying is punished but sameness earns nothing.
        + mix["belonging"] * _means(_log_sigmoid(belonging), orders)
        - mix["repetition"] * sameness(encoded.phrases, orders, shares, mix)
        - mix["looping"] * looping(orders, shares)
    )
    sentences = (
        _links(judged, mix["link_out"], mix["best_link"])
        + mix["sentence_belonging"] * belonging
        - mix["sentence_repetition"] * shares**2
        - mix["said_before"] * repeats**2
    )
    faults = numpy.where(repeats >= REPEAT, Fault.REPEAT, Fault.STRAY * (belonging < 0))
    return Scores(squash(texts), squash(sentences), faults), no_backprop


def _judge(network: Model, encoded: Encoded, orders: Orders, reach: int) -> Judged:
    """Run the network once on each pair that any of the orders has within reach."""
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


def _sequence(model: Model, encoded: Encoded, orders: Orders, judged: Judged) -> Floats:
    """The evidence for each order, per link: its pairs, and its first sentence."""
    mix = model.attrs["mix"]
    by_place = numpy.zeros(len(orders.sentences))
    for (places, logits), weights in zip(judged, mix["pairs"], strict=True):
        by_place[places] += logits @ weights
    opens = model.ops.to_numpy(encoded.learned.opens)[orders.sentences, 0]
    # Against the other sentences' claim to open, or length would creep in.
    opening = opens[orders.firsts] - _means(opens, orders)
    total = run_sums(by_place, orders.lengths) + mix["opening"] * opening
    return total / (orders.lengths - 1)


def _links(judged: Judged, weight_out: float, weight_best: float) -> Floats:
    """For each place, a weighted mean of its link in, its link out, and the better.

    A stray has two bad links, and each of its neighbours has only one.
    """
    places, logits = judged[0]
    follows = logits[:, Head.FOLLOWS]
    # An order's first and last sentence have one link, which counts as both.
    links_in, links_out = numpy.empty((2, places.max(initial=-1) + 1))
    links_in[places - 1] = links_out[places] = follows
    links_in[places] = links_out[places - 1] = follows
    mean = (links_in + weight_out * links_out) / (1 + weight_out)
    return mean + weight_best * (numpy.maximum(links_in, links_out) - mean)


def _belonging(judged: Judged) -> Floats:
    """For each place, the mean logit that it and those around it are of one text."""
    ends, values = [], []
    for distance, (places, logits) in enumerate(judged, 1):
        ends += [places, places - distance]
        values += [logits[:, Head.SAME_TEXT]] * 2
    both = numpy.concatenate(ends)
    return numpy.bincount(both, numpy.concatenate(values)) / numpy.bincount(both)


def _means(values: Floats, orders: Orders) -> Floats:
    return run_sums(values, orders.lengths) / orders.lengths


def _log_sigmoid(logits: Floats) -> Floats:
    return -numpy.logaddexp(0, -logits)
