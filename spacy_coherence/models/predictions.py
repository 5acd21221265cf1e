"""Turn a model's arrays into each Doc's scores, faults or warning."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from ..arrays.ragged import Floats, Ints, run_ids
from ..arrays.sentences import Sentences
from ..faults import LABELS, NO_TEXT, NOT_PROSE, TOO_SHORT, Fault
from .interface import CoherenceModel, Orders, Scores, encode, settings_of, traits_of
from .judge import Evidence, layout_at
from .notes.judging import find_outline, place_splits
from .screening import screen

_HAS_RELATED = numpy.array([fault.about.has_related for fault in Fault])


class Prediction(NamedTuple):
    """The results for one Doc. Each list has an item per sentence with a word."""

    score: float | None
    sentence_chars: list[list[int]]
    sentence_scores: Sequence[float | None]
    faults: Sequence[str | None]
    warning: str | None
    """The reason why the Doc has no score."""
    features: dict[str, list[float]] | None = None
    related: Sequence[tuple[int, int]] = ()
    """Index pairs: a sentence, and the one that it contradicts or restates."""
    notes: Any = None
    """The value of `doc._.coherence_notes`."""


class Predictor(NamedTuple):
    """A model with the checks that skip texts in another language or not in prose."""

    model: CoherenceModel
    lang: str = ""
    needs_prose: bool = False

    def predict(self, sentences: Sentences) -> list[Prediction]:
        """Score each Doc of a batch as it was written, or give it a warning."""
        warnings, counts = self.screen_docs(sentences), sentences.counts
        is_scored = numpy.array([warning is None for warning in warnings])
        orders = Orders(is_scored.repeat(counts).nonzero()[0], counts[is_scored])
        scored = list(_predict(self.model, sentences, orders)) if len(sentences) else []
        return [
            _unscored(sentences.chars[rows], warning) if warning else scored.pop(0)
            for warning, (_, rows) in zip(warnings, sentences.by_doc(), strict=True)
        ]

    def score_orders(
        self, sentences: Sentences, orders: Sequence[Ints]
    ) -> list[float | None]:
        """Score each order, or give None where the same text would get a warning."""
        lengths = numpy.array(list(map(len, orders)), dtype=int)
        members = numpy.concatenate([numpy.zeros(0, int), *orders])
        is_scored = [not found for found in self._screen(sentences, members, lengths)]
        scores = numpy.full(len(orders), numpy.nan)
        if any(is_scored):
            kept = Orders(members[numpy.repeat(is_scored, lengths)], lengths[is_scored])
            scores[is_scored] = encode(self.model, sentences)(kept).orders
        return _none_for_nan(scores)

    def screen_docs(self, sentences: Sentences) -> list[str | None]:
        """Return each Doc's warning, or None if it can be scored."""
        return self._screen(sentences, numpy.arange(len(sentences)), sentences.counts)

    def _screen(
        self, sentences: Sentences, members: Ints, lengths: Ints
    ) -> list[str | None]:
        found = iter(screen(self.lang, sentences, members, lengths[lengths > 0]))
        warnings = []
        for length in lengths.tolist():
            warning = next(found) if length else NO_TEXT
            if warning == NOT_PROSE and not self.needs_prose:
                warning = None
            warnings.append(warning or (TOO_SHORT if length == 1 else None))
        return warnings


def _unscored(chars: Ints, warning: str) -> Prediction:
    blanks = [None] * len(chars)
    return Prediction(None, chars.tolist(), blanks, blanks, warning)


def _predict(
    model: CoherenceModel, sentences: Sentences, orders: Orders
) -> Iterator[Prediction]:
    """Make a prediction for each order, which is one Doc as it was written."""
    scores, evidence = _judge(model, sentences, orders)
    values, labels, pairs = _by_whole_sentence(sentences, orders, scores)
    texts, chars = _none_for_nan(scores.orders), sentences.chars[orders.sentences]
    # A fast model stores its packed judges on the Doc, and notes are found on demand.
    packed = settings_of(model).notes
    notes: list[Any] = [packed or None] * len(texts)
    if packed and evidence and traits_of(model).is_slow:
        notes = list(_outlines(packed, sentences, orders, scores, evidence))
    for i, rows in enumerate(orders.slices()):
        features = {name: block[i].tolist() for name, block in scores.features.items()}
        yield Prediction(
            texts[i],
            chars[rows].tolist(),
            values[rows],
            labels[rows],
            # A method may need more sentences than two.
            TOO_SHORT if texts[i] is None else None,
            None if texts[i] is None else features,
            [pair for pair in pairs[rows] if pair[0] != pair[1]],
            notes[i],
        )


def _judge(
    model: CoherenceModel, sentences: Sentences, orders: Orders
) -> tuple[Scores, Evidence | None]:
    """Score the orders, apply any judge, and keep faults only below the threshold."""
    settings, places = settings_of(model), orders.sentences
    scores, evidence = encode(model, sentences).inspect(orders), None
    if settings.judge and scores.evidence:
        evidence = scores.evidence()
        found = settings.judge(evidence, layout_at(sentences, places))
        related = numpy.where(found.related < 0, -1, places[found.related])
        scores = Scores(scores[0], found.scores, found.faults, related, scores.features)
    is_weak = scores.places < (settings.thresholds[0] or 0)
    return scores._replace(faults=scores.faults * is_weak), evidence


def _by_whole_sentence(
    sentences: Sentences, orders: Orders, scores: Scores
) -> tuple[list[float | None], list[str | None], list[tuple[int, int]]]:
    """Give all pieces of a split sentence the results of its lowest-scoring piece.

    Return scores, fault labels and (sentence, related sentence or itself) index pairs.
    """
    numbers, faults = sentences.numbers[orders.sentences], numpy.asarray(scores.faults)
    wholes = run_ids(orders.lengths) * 2.0**32 + numbers
    weakest = numpy.lexsort((scores.places, wholes))[wholes.searchsorted(wholes)]
    is_related = _HAS_RELATED[faults] & (scores.related >= 0)
    others = numpy.where(is_related, sentences.numbers[scores.related], numbers)
    return (
        _none_for_nan(scores.places[weakest]),
        [LABELS[fault] for fault in faults[weakest].tolist()],
        list(zip(numbers.tolist(), others[weakest].tolist(), strict=True)),
    )


def _outlines(
    packed: str, sentences: Sentences, orders: Orders, scores: Scores, seen: Evidence
) -> Iterator[dict[str, Any]]:
    """Yield each Doc's stored `Outline`, with the splits of its run-on sentences."""
    is_garbled = numpy.equal(scores.faults, Fault.GARBLED)
    for rows in orders.slices():
        places = orders.sentences[rows]
        text = sentences.take(places)
        readings = dict(zip(seen.names, seen.values[rows].T, strict=True))
        outline = find_outline(packed, text, layout_at(sentences, places), readings)
        if seen.splits is not None:
            splits = place_splits(text, seen.splits[rows] * is_garbled[rows])
            outline = outline._replace(splits=splits)
        yield outline.to_stored()


def _none_for_nan(scores: Floats) -> list[float | None]:
    return [None if math.isnan(score) else score for score in scores.tolist()]
