"""Decide whether a text is enough like the rated ones to be given a rating."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy

from ...arrays.ragged import Floats
from ...arrays.vectors import to_unit_length
from ..text import AnalysedText
from .predictors import Predictors
from .ridge import Ridge

UNLIKE = {
    "unlike_length": "it is far shorter or longer than any of the rated texts",
    "unlike_wording": "its words and grammar are unlike those of the rated texts",
    "unlike_order": "its sentences read as if shuffled, unlike the rated texts'",
}
"""Why a text that has a score may get no rating."""

_LAGS = (1, 2, 3)
# In standard deviations. One rare tag can't make a text unlike the rest.
_FURTHEST = 6.0


class Profile(NamedTuple):
    """The features that texts are compared by. Fitted pipelines depend on them."""

    n_words: int
    wording: list[Floats]
    order: Floats

    @classmethod
    def of(cls, text: AnalysedText, blocks: Predictors) -> "Profile":
        wording = [blocks[name] for name in ("tags", "word vectors")]
        score = text.doc._.get(text.extension)
        order = [score, numpy.log(len(text.sentences)), *_closeness(text)]
        return cls(
            text.n_words,
            [block for block in wording if len(block)],
            numpy.array([*order, *blocks.get("model heads", ())]),
        )


def _closeness(text: AnalysedText) -> list[float]:
    """Measure how alike sentences are at each lag, as z-scores against chance."""
    found, n = [numpy.nan] * len(_LAGS), len(text.sentences)
    if text.word_sums is None or n < 3:
        return found
    vectors = to_unit_length(text.word_sums)
    vectors = to_unit_length(vectors - vectors.mean(axis=0))
    # The moments of all pairs' cosines, without a table of them.
    diagonal, n_pairs = (vectors**2).sum(), n * (n - 1)
    mean = ((vectors.sum(axis=0) ** 2).sum() - diagonal) / n_pairs
    variance = (((vectors.T @ vectors) ** 2).sum() - diagonal) / n_pairs - mean**2
    for place, lag in enumerate(_LAGS):
        if lag < n and variance > 1e-9:
            cosines = (vectors[lag:] * vectors[:-lag]).sum(axis=1)
            found[place] = (cosines - mean).sum() / (variance * len(cosines)) ** 0.5
    return found


def wording_distance(
    wording: list[Floats], centres: list[Floats], spreads: list[Floats]
) -> float:
    """Compute the root mean square of z-scores, with each block counting the same."""
    squares = [
        numpy.mean((abs(block - centre) / spread).clip(max=_FURTHEST) ** 2)
        for block, centre, spread in zip(wording, centres, spreads, strict=True)
    ]
    return float(numpy.mean(squares) ** 0.5)


@dataclass(frozen=True)
class Likeness:
    """The bounds within which the rated texts lie."""

    min_words: float
    max_words: float
    centres: list[Floats]
    spreads: list[Floats]
    max_distance: float
    disorder: Ridge
    """A model that gives about 0 to a text as written, and 1 to a shuffled one."""
    middle: float
    max_disorder: list[float]
    """The limits on disorder for a rating below `middle`, and for a higher one."""

    def doubt(self, profile: Profile, rating: float) -> str | None:
        """Return a key of `UNLIKE`, or None for a text like the rated ones."""
        distance = wording_distance(profile.wording, self.centres, self.spreads)
        if distance > self.max_distance:
            return "unlike_wording"
        if not self.min_words <= profile.n_words <= self.max_words:
            return "unlike_length"
        limit = self.max_disorder[rating >= self.middle]
        return "unlike_order" if self.disorder.predict(profile.order) > limit else None
