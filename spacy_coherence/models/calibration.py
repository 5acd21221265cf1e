"""Calibrate any method's scores onto a common scale."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from ..arrays.ragged import Floats

# Scores are clipped by this much, since 0 and 1 have infinite raw scores.
_NEAREST_TO_END = 1e-15


def squash(raw: Floats) -> Floats:
    """Map raw scores into (0, 1) with the smooth, rising curve ½ + x / 2√(1 + x²).

    Its tails are long: under a logistic curve, all poor texts would print as 0.000.
    """
    root = numpy.hypot(1, raw)
    tail = 0.5 / (root * (root + abs(raw)))
    return numpy.where(raw < 0, tail, 1 - tail)


def unsquash(scores: Floats) -> Floats:
    scores = numpy.clip(scores, _NEAREST_TO_END, 1 - _NEAREST_TO_END)
    return (scores - 0.5) / numpy.sqrt(scores * (1 - scores))


class Scale(NamedTuple):
    """A monotonic rescaling of scores: unsquash, shift and scale, then squash."""

    centre: float
    slope: float

    @classmethod
    def through(cls, scores: Floats, targets: Floats) -> "Scale":
        """Fit the scale that takes a low and a high score to their targets."""
        (low, high), (low_target, high_target) = unsquash(scores), unsquash(targets)
        slope = float((high_target - low_target) / (high - low))
        return cls(float(low - low_target / slope), slope)

    def __call__(self, scores: Floats) -> Floats:
        if self == (0, 1):
            return scores
        return squash(self.slope * (unsquash(scores) - self.centre))


class Calibration(NamedTuple):
    """The scales for text and sentence scores. Without them, scores are unchanged."""

    text: Scale | None = None
    sentence: Scale | None = None
    weak_below: float | None = None
    """The threshold below which a sentence is reported as a finding."""

    @classmethod
    def from_saved(cls, saved: Sequence[Any]) -> "Calibration":
        text, sentence, weak_below = saved
        return cls(text and Scale(*text), sentence and Scale(*sentence), weak_below)

    def apply(self, texts: Floats, sentences: Floats) -> tuple[Floats, Floats]:
        texts, sentences = texts.astype(float), sentences.astype(float)
        if self.text is None or self.sentence is None:
            return texts, sentences
        return self.text(texts), self.sentence(sentences)
