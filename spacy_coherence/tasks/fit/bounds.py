"""Find the bounds within which the rated texts lie, using held-out texts."""

from collections.abc import Sequence
from itertools import compress
from random import Random

import numpy
from spacy.language import Language

from ...analysis.rating.predictors import Profile, find_predictors
from ...analysis.rating.rater import Likeness, wording_distance
from ...analysis.rating.ridge import Ridge, fit_ridge
from ...analysis.text import AnalysedText
from ...arrays.ragged import Bools, Floats
from .validation import Sample

# A text may be this many times shorter than the shortest, or longer than the longest.
_LENGTH_ROOM = 2
# These are in standard deviations of the rated texts.
_WORDING_ROOM = 4.0
# The margins for the lower and the upper half of the ratings. Weak writing is often
# disordered too, and it is a high rating that would mislead.
_ORDER_ROOMS = (2.6, 1.6)
# Near a half, a text is as much like the originals as like their shuffled copies.
_MIN_LIMIT = 0.6
_QUARTILES_APART = 1.349


def find_bounds(
    sample: Sample,
    predicted: Floats,
    profiles: list[Profile],
    shuffled: list[Profile | None],
) -> Likeness:
    """Fit the bounds to each text's profile, and to those of the shuffled copies."""
    has_copy = numpy.array([copy is not None for copy in shuffled])
    orders = numpy.array([profile.order for profile in profiles])
    pairs = zip(shuffled, profiles, strict=True)
    copies = numpy.array([(copy or profile).order for copy, profile in pairs])

    def fit_disorder(rows: Bools) -> Ridge:
        # With no copy to learn from, it gives every text a half.
        rows = rows & has_copy if (rows & has_copy).any() else rows
        table = numpy.vstack([orders[rows], copies[rows]])
        targets = numpy.repeat([0.0, 1.0], rows.sum())
        blocks, units = numpy.zeros(table.shape[1], int), sample.units[rows]
        return fit_ridge(table, targets, blocks, numpy.tile(units, 2), sample.seed)

    distances, disorders = numpy.empty((2, len(profiles)))
    for fold in sample.folds:
        usual = _usual_wording(list(compress(profiles, ~fold)))
        distances[fold] = [
            wording_distance(profile.wording, *usual)
            for profile in compress(profiles, fold)
        ]
        disorders[fold] = fit_disorder(~fold).predict(orders[fold])
    middle, lengths = float(numpy.median(predicted)), [p.n_words for p in profiles]
    halves = disorders[predicted <= middle], disorders[predicted >= middle]
    centres, spreads = _usual_wording(profiles)
    return Likeness(
        min_words=min(lengths) / _LENGTH_ROOM,
        max_words=max(lengths) * _LENGTH_ROOM,
        centres=centres,
        spreads=spreads,
        max_distance=_fence(distances, _WORDING_ROOM),
        disorder=fit_disorder(numpy.ones(len(profiles), dtype=bool)),
        middle=middle,
        max_disorder=[max(_MIN_LIMIT, x) for x in map(_fence, halves, _ORDER_ROOMS)],
    )


def _usual_wording(profiles: Sequence[Profile]) -> tuple[list[Floats], list[Floats]]:
    """Compute each block's means and standard deviations, raising tiny deviations."""
    tables = list(map(numpy.array, zip(*(p.wording for p in profiles), strict=True)))
    spreads = [table.std(axis=0) for table in tables]
    return (
        [table.mean(axis=0) for table in tables],
        [spread.clip(min=max(spread.mean() / 2, 1e-6)) for spread in spreads],
    )


def _fence(values: Floats, room: float) -> float:
    """Return the median plus `room` standard deviations, estimated from quartiles.

    Unlike the variance, quartiles are not moved by one outlier.
    """
    low, median, high = numpy.quantile(values, [0.25, 0.5, 0.75])
    return float(median + room * (high - low) / _QUARTILES_APART)


def profile_shuffled(nlp: Language, text: AnalysedText) -> Profile | None:
    """Profile a copy with shuffled sentences, keeping the whitespace between them."""
    whole, done = text.doc.text, 0
    pieces: list[str] = []
    spans = [(a, whole[a:b]) for a, b in text.sentences.chars.tolist()]
    moved = Random(" ".join(text.forms)).sample(spans, len(spans))
    for (start, sentence), (_, other) in zip(spans, moved, strict=True):
        start += len(sentence) - len(sentence.lstrip())
        pieces += whole[done:start], other.strip()
        done = start + len(sentence.strip())
    doc = nlp("".join([*pieces, whole[done:]]))
    if moved == spans or doc._.get(text.extension) is None:
        return None
    copy = AnalysedText.of(doc, text.extension)
    return None if copy is None else Profile.of(copy, find_predictors(copy, ()))
