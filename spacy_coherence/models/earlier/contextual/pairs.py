"""Find contradictions and repeats, by classifying pairs of similar sentences.

The encoder, without its adapter, is an NLI model. Its entailment logit is used as is,
but it calls unrelated facts contradictory, so a `PairHead` decides on contradiction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy

from ....arrays.ragged import Bools, Floats, Ints
from ....arrays.vectors import to_unit_length
from ...contextual.adapter import Adapter
from ...contextual.reading import CutSentences
from ...contextual.windows import Pieces, Window, WindowText
from ...interface import Orders
from .endings import Ending

# A text's budget of pairs: at least the first number, or one per so many sentences.
_MIN_PAIRS, _SENTENCES_A_PAIR = 5, 7
# A pair with a cosine below _UNRELATED is never read. A sentence's most similar pair is
# always read if its cosine is above _VERY_CLOSE, even beyond the budget.
_UNRELATED, _VERY_CLOSE = 0.25, 0.6
_N_CLOSEST, _ROWS_AT_ONCE = 2, 512
# "Yes." and "Step 2." contradict nothing.
_MIN_WORDS, _ITEM_WORDS = 3, 12
# The encoder can't calculate, and takes any two sums for a contradiction.
_FORMULA = frozenset("=≈±×≤≥<>{}+")
_COPIED_SHARE = 0.75

Pair: TypeAlias = tuple[Pieces, Pieces]


class PairHead(NamedTuple):
    centre: Floats
    """The average sentence vector, which is subtracted before cosines are taken."""
    peaks: Mapping[str, Floats]
    W: Floats
    b: float
    """`W` and `b` give the log-odds of a contradiction."""
    entailed_above: float
    mutual_above: float
    """The entailment log-odds that make a repeat: in one direction, and in both."""


class Meaning:
    """Evidence for each place. Column 0 is for contradiction, and 1 for restating."""

    def __init__(self, n_places: int) -> None:
        # The highest log-odds with any earlier sentence, and which sentence that is.
        self.odds = numpy.full((n_places, 2), -numpy.inf)
        self.related = numpy.full((n_places, 2), -1)


def read_meaning(
    adapter: Adapter,
    encoded: CutSentences,
    orders: Orders,
    endings: Ints,
    is_item: Bools,
) -> Meaning:
    """Find contradictions and repeats. `endings` and `is_item` are per sentence."""
    meaning = Meaning(len(orders.sentences))
    if not (saved := (adapter.learned.earlier or {}).get("pairs")):
        return meaning
    head, pieces = PairHead(*saved), encoded.pieces(adapter)
    vectors = numpy.zeros((len(pieces), len(head.centre)), "float32")
    for i in numpy.unique(orders.sentences):
        if _is_statement(encoded.texts[i], endings[i], is_item[i]):
            vectors[i] = adapter.encoder.mean_vector(pieces[i]) - head.centre
    # Key pairs by wordpieces, since a pair recurs in other orders and in looping texts.
    uses: dict[Pair, list[tuple[int, int]]] = {}
    for span in orders.slices():
        order = orders.sentences[span]
        for earlier, later in close_pairs(to_unit_length(vectors[order])):
            pair = pieces[order[earlier]], pieces[order[later]]
            uses.setdefault(pair, []).append((span.start + later, order[earlier]))
    judged = encoded.cache.setdefault("pairs", {})
    if new := [pair for pair in uses if pair not in judged]:
        judged.update(zip(new, _judge(adapter, head, new), strict=True))
    for pair, places in uses.items():
        for place, sentence in places:
            is_higher = judged[pair] > meaning.odds[place]
            # List items describe separate cases, so they never count as contradicting.
            is_higher[0] &= not (is_item[sentence] or is_item[orders.sentences[place]])
            meaning.odds[place, is_higher] = judged[pair][is_higher]
            meaning.related[place, is_higher] = sentence
    return meaning


def _is_statement(text: str, ending: int, is_item: bool) -> bool:
    """Check that a text is no question, lead-in, heading, list entry or formula."""
    text = text.rstrip("\"')] ")
    return (
        (ending in (Ending.OPEN, Ending.DANGLING) or text.endswith((".", "!")))
        and sum(word[0].isalpha() for word in text.split()) >= _MIN_WORDS
        and not (is_item and len(text.split()) < _ITEM_WORDS)
        and _FORMULA.isdisjoint(text)
    )


def close_pairs(vectors: Floats) -> Ints:
    """Select a text's most similar sentence pairs, as rows of (earlier, later)."""
    earlier = numpy.zeros((len(vectors), _N_CLOSEST), dtype=int)
    cosines = numpy.zeros(earlier.shape)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        stop = start + _ROWS_AT_ONCE
        table = numpy.tril(vectors[start:stop] @ vectors[:stop].T, start - 1)
        best = numpy.argsort(-table, kind="stable")[:, :_N_CLOSEST]
        earlier[start:stop] = best
        cosines[start:stop] = numpy.take_along_axis(table, best, axis=1)
    budget = max(_MIN_PAIRS, len(vectors) // _SENTENCES_A_PAIR)
    is_read = numpy.zeros(cosines.shape, dtype=bool)
    is_read.flat[numpy.argsort(-cosines, axis=None, kind="stable")[:budget]] = True
    is_read[:, 0] |= cosines[:, 0] > _VERY_CLOSE
    later, rank = (is_read & (cosines > _UNRELATED)).nonzero()
    return numpy.column_stack([earlier[later, rank], later])


def _judge(adapter: Adapter, head: PairHead, pairs: Sequence[Pair]) -> Floats:
    """Return the log-odds that each later sentence contradicts, and restates."""
    features = _infer(adapter, head, pairs)
    contradicts, entails = (features * head.W).sum(axis=1) + head.b, features[:, -1]
    restates = entails - head.entailed_above
    # Paraphrases entail each other, and false alarms seldom do. A near copy only has to
    # entail the earlier sentence, which can't entail the words that the copy adds.
    is_copy = [len({*a} & {*b}) >= _COPIED_SHARE * len({*b}) for a, b in pairs]
    entails = numpy.where(is_copy, numpy.inf, entails)
    if suspects := numpy.flatnonzero(entails > head.mutual_above).tolist():
        turned = _infer(adapter, head, [pairs[i][::-1] for i in suspects])[:, -1]
        mutual = numpy.minimum(entails[suspects], turned) - head.mutual_above
        restates[suspects] = numpy.maximum(restates[suspects], mutual)
    return numpy.column_stack([contradicts, restates])


def _infer(adapter: Adapter, head: PairHead, pairs: Sequence[Pair]) -> Floats:
    """Return each pair's pooled vector, and log-odds of contradicting and entailing."""
    config, tensor = adapter.encoder.config, adapter.encoder.tensor
    pooler, pooler_bias = tensor("pooler.dense.weight"), tensor("pooler.dense.bias")
    classifier, bias = tensor("classifier.weight"), tensor("classifier.bias")
    labels = [config["label2id"][x] for x in ("contradiction", "entailment", "neutral")]

    def classify(window: Window, states: Floats) -> Floats:
        x = pooler @ states[0] + pooler_bias
        # This is GELU to within 0.0005, since numpy has no erf.
        pooled = 0.5 * x * (1 + numpy.tanh(0.7978845608 * (x + 0.044715 * x**3)))
        contradiction, entailment, neutral = (classifier @ pooled + bias)[labels]
        contradicts = contradiction - numpy.logaddexp(entailment, neutral)
        entails = entailment - numpy.logaddexp(contradiction, neutral)
        return numpy.append(pooled, [contradicts, entails])

    n_layers = config["num_hidden_layers"]
    base = replace(adapter.weights, n_layers=n_layers, changes={}, peaks=head.peaks)
    # The layout of a prompt and a sentence is the pair format DeBERTa was trained on.
    texts = [WindowText((later,), prompt=earlier) for earlier, later in pairs]
    return numpy.array(list(adapter.run(base, texts, classify)))
