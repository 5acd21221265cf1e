"""Build the legacy linked window model, which scores orders from sentence pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy
from thinc.api import Model, noop, use_ops

from ....arrays.ragged import Floats, Ints, run_ids, run_positions, run_starts, run_sums
from ....errors import InputError
from ....faults import Fault
from ...baseline import once_per_pair
from ...calibration import squash
from ...interface import CoherenceModel, Orders, Scores, Traits, build_method
from ...judge import Evidence
from ...layers import convolutions, dense, table, weighted_layer
from ...repetition import REPEAT, SamenessMix, measure_repeats, repeated_shares
from ...word_evidence import in_context, word_evidence
from .network import SentenceRoles, encode, judge_pairs

_PAIRS_AT_ONCE = 2000
# A word is new again after this many sentences.
_MEMORY = 20
# The cap on the "sentences" feature. Past it, an unshared word is no more surprising.
_LONG = 30
_NEAR = 6

# The questions asked about a pair of sentences, one per column of logits.
Head = IntEnum("Head", "FOLLOWS NEXT BEFORE NEAR SAME_TEXT", start=0)


@dataclass(slots=True)
class LinkedMix(SamenessMix):
    """The weight of each kind of evidence. Format 1 lacks some, which stay neutral."""

    pairs: Sequence[Sequence[float]] = ()
    """A row for each distance from 1, and a column for each Head."""
    opening: float = 0.0
    introductions: float = 0.0
    # A short text proves little, so every text is scored as if it had this many more
    # pairs of adjacent sentences, each with this raw score.
    prior_links: float = 0.0
    prior_evidence: float = 0.0
    belonging: float = 0.0
    repetition: float = 0.0
    looping: float = 0.0
    repetition_gain: float = 75.0
    closest_share: float = 1.0
    closest_factor: Sequence[float] = (1.0, 0.0)
    # For a sentence's own score.
    link_out: float = 0.0
    best_link: float = 0.0
    sentence_belonging: float = 0.0
    sentence_repetition: float = 0.0
    said_before: float = 0.0


class _Refusal:
    def backprop(self, model: CoherenceModel, sentences: object) -> float:
        raise InputError(
            "These weights are of an earlier network, which scores but can't be "
            "trained further. Train again from configs/finetune.cfg or "
            "configs/linked.cfg, or list the component under frozen_components."
        )

    def initialize(self, model: CoherenceModel, corpus: object) -> None:
        self.backprop(model, corpus)


def build_earlier_linked() -> CoherenceModel:
    """Build the layers, on the CPU. They take their sizes from the loaded weights."""
    # A `noop` only holds layers, in the places where they were saved.
    with use_ops("numpy"):
        embed = noop(table(1, 1), dense(1, 1), *(table(1, 1) for _ in range(4)))
        layers: list[Model] = [embed, convolutions(1, 1), dense(1, 1), noop()]
        layers += [dense(1, 1), dense(1, 1)]
        encoder = weighted_layer("encode_sentences", encode, layers=layers)
        pairs = noop(dense(1, 1), dense(1, 1), dense(1, 1))
    scorer = weighted_layer("score_orders", _score, layers=[pairs])
    scorer.attrs["mix"] = LinkedMix()
    name, traits = "linked_window", Traits(has_evidence=True)
    return build_method(name, encoder, scorer, trainer=_Refusal(), traits=traits)


def _score(model: Model, encoded: SentenceRoles, orders: Orders) -> Scores:
    """Score the orders. The features are each head's mean logit between neighbours."""
    mix, phrases, n_links = model.attrs["mix"], encoded.phrases, orders.lengths - 1
    distances, laters, logits = _judge(model.layers[0], encoded, orders, len(mix.pairs))
    # A sentence's "belonging" is its mean SAME_TEXT logit with the sentences near it.
    ends = numpy.append(laters, laters - distances)
    same_text = logits[:, Head.SAME_TEXT]
    belonging = numpy.bincount(ends, numpy.tile(same_text, 2)) / numpy.bincount(ends)
    shares = repeated_shares(phrases, orders)
    said, sameness, looping = measure_repeats(phrases, orders, mix, shares)
    votes = (logits * numpy.array(mix.pairs)[distances - 1]).sum(axis=1)
    flow = _flow(mix, encoded, orders, numpy.bincount(laters, votes).astype(float))
    texts = (
        flow
        + mix.prior_links / (n_links + mix.prior_links) * (mix.prior_evidence - flow)
        # The log-sigmoid levels off at 0: an unrelated sentence lowers the score, but
        # staying ever closer to one subject does not raise it.
        + mix.belonging * orders.means(-numpy.logaddexp(0, -belonging))
        - mix.repetition * sameness
        - mix.looping * looping
    )
    places, neighbours = laters[distances == 1], logits[distances == 1]
    # An order's first and last sentence have one link, which counts as both.
    links_in, links_out = links = numpy.empty((2, len(belonging), len(Head)))
    links_in[places - 1] = links_out[places] = neighbours
    links_in[places] = links_out[places - 1] = neighbours
    # The better link counts for more: a stray has two bad ones, and its neighbours one.
    follows = links[:, :, Head.FOLLOWS]
    mean = numpy.average(follows, axis=0, weights=[1, mix.link_out])
    sentences = (
        mean
        + mix.best_link * (follows.max(axis=0) - mean)
        + mix.sentence_belonging * belonging
        - mix.sentence_repetition * shares**2
        - mix.said_before * said**2
    )
    faults = numpy.where(said >= REPEAT, Fault.REPEAT, Fault.STRAY * (belonging < 0))

    def evidence() -> Evidence:
        columns, closest = word_evidence(encoded.sentences, phrases, orders)
        columns |= in_context("belonging", belonging, orders)
        for head in Head:
            name = head.name.lower().replace("_", " ")
            columns[f"{name} in"], columns[f"{name} out"] = links[:, :, head]
        # "bridge" is the SAME_TEXT logit of the two neighbours: high around a stray.
        columns["bridge"] = belonging.copy()
        columns["bridge"][laters[distances == 2] - 1] = same_text[distances == 2]
        columns |= _unshared_words(encoded, orders) | _closeness(encoded, orders)
        return Evidence.from_columns(columns, closest)

    heads = numpy.add.reduceat(neighbours, run_starts(n_links)) / n_links[:, None]
    scores = Scores(squash(texts), squash(sentences), faults)
    return scores._replace(features={"heads": heads}, evidence=evidence)


def _judge(
    network: Model, encoded: SentenceRoles, orders: Orders, reach: int
) -> tuple[Ints, Ints, Floats]:
    """Return the distance, later place and logits of each pair within reach."""

    def judge(earlier: Ints, later: Ints) -> Floats:
        logits = numpy.empty((len(later), len(Head)))
        for first in range(0, len(later), _PAIRS_AT_ONCE):
            part = slice(first, first + _PAIRS_AT_ONCE)
            logits[part] = judge_pairs(network, encoded, earlier[part], later[part])
        return logits

    n_earlier = run_positions(orders.lengths).clip(max=reach)
    distances, places = run_positions(n_earlier) + 1, run_ids(n_earlier)
    earlier, later = orders.sentences[places - distances], orders.sentences[places]
    return distances, places, once_per_pair(judge, earlier, later)


def _flow(
    mix: LinkedMix, encoded: SentenceRoles, orders: Orders, votes: Floats
) -> Floats:
    """Score each order by its pairs' weighted logits, its opening and its new words."""
    # Subtract the order's mean, so that the term doesn't depend on the order's length.
    opens = encoded.opens[orders.sentences]
    opening = opens[orders.firsts] - orders.means(opens)
    sequence = run_sums(votes, orders.lengths) + mix.opening * opening
    # Penalise a first mention that reads as a later one: "the quake", not "a quake".
    owners, n_orders = run_ids(orders.lengths), len(orders.lengths)
    places, entries, keys = encoded.stems.postings(orders.sentences, owners)
    is_new = numpy.ones(len(keys), dtype=bool)
    is_new[1:] = (keys[1:] != keys[:-1]) | (numpy.diff(places) > _MEMORY)
    counted = is_new & (encoded.weights[entries] > 0)
    owners, logits = owners[places[counted]], encoded.is_known[entries[counted]]
    totals = numpy.bincount(owners, -numpy.logaddexp(0, logits), n_orders)
    introductions = totals / numpy.bincount(owners, minlength=n_orders).clip(min=1)
    return sequence / (orders.lengths - 1) + mix.introductions * introductions


def _closeness(encoded: SentenceRoles, orders: Orders) -> dict[str, Floats]:
    """Compute the cosines of each sentence's subject vector with those near it."""
    subjects = encoded.subjects[orders.sentences]
    positions = run_positions(orders.lengths)
    totals, counts, best = numpy.zeros((3, len(positions)))
    for distance in range(1, _NEAR + 1):
        is_pair = positions[distance:] >= distance
        cosines = numpy.einsum("ij,ij->i", subjects[distance:], subjects[:-distance])
        for side in (slice(distance, None), slice(-distance)):
            totals[side] += cosines * is_pair
            counts[side] += is_pair
            best[side] = numpy.maximum(best[side], cosines * is_pair)
    means = in_context("mean cosine", totals / counts, orders)
    return means | in_context("best cosine", best, orders)


def _unshared_words(encoded: SentenceRoles, orders: Orders) -> dict[str, Floats]:
    """Measure how much of each sentence is rare words that its text uses only there."""
    n_places, owners = len(orders.sentences), run_ids(orders.lengths)
    places, entries, keys = encoded.stems.postings(orders.sentences, owners)
    is_again = keys[1:] == keys[:-1]
    is_new, is_last = numpy.append(True, ~is_again), numpy.append(~is_again, True)
    weights = encoded.weights[entries]
    rare, new, lone = (
        numpy.bincount(places, weights * mask, n_places)
        for mask in (True, is_new, is_new & is_last)
    )
    return in_context("lone share", lone / (rare + 1), orders) | {
        "lone words": numpy.log1p(lone),
        "shared words": numpy.log1p(rare - lone),
        "new words": numpy.log1p(new),
        "new share": new / (rare + 1),
        "sentences": numpy.log(orders.lengths.clip(max=_LONG)).repeat(orders.lengths),
    }
