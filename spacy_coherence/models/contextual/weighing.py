"""Turn the heads' outputs into text scores, and sentence scores without a judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy

from ...arrays.ragged import Floats, run_sums
from ...faults import Fault
from ..calibration import squash
from ..interface import Orders, Scores
from ..judge import softmax
from ..repetition import REPEAT, Phrases, Repeats, SamenessMix, measure_repeats
from .reading import Outputs

# How fast the log-odds of a repeat rise with a sentence's share of repeated phrases.
_REPEAT_SLOPE = 10.0
# In normal prose, at most this share of words repeat a phrase of their own sentence.
_USUAL_WITHIN = 0.2
# Texts of up to this many sentences all count as equally short.
SHORT = 5


@dataclass(slots=True)
class Mix(SamenessMix):
    """The weight of each kind of evidence in a text's score."""

    faults: Mapping[str, float] = field(
        default_factory={"gap": -0.3, "misplaced": -0.8, "stray": 0.8}.copy
    )
    """A bias on each fault's logit, to correct for how often training plants it."""
    # The weight of each term from `text_terms`.
    sound: float = 1.0
    sentences: float = 1.0
    opening: float = 0.5
    repetition: float = 3.0
    looping: float = 10.0
    meaning: float = 10.0
    length: float = 0.0


def by_fault(values: Mapping[str, float]) -> Floats:
    return numpy.array([values.get(fault.label or "", 0.0) for fault in Fault])


def count_repeats(
    phrases: Phrases, orders: Orders, mix: Mix, shares: Floats | None = None
) -> Repeats:
    """Measure repetition between sentences, and also within each sentence."""
    said, sameness, looping = measure_repeats(phrases, orders, mix, shares)
    # Generated text may loop within a sentence, which the training data seldom does.
    n_repeated = phrases.n_repeated[orders.sentences]
    n_words = phrases.n_words[orders.sentences]
    of_order = run_sums(n_repeated, orders.lengths) / run_sums(n_words, orders.lengths)
    within = n_repeated / (n_words + 1)
    within[within < REPEAT] = 0
    said = numpy.maximum(said, within)
    return Repeats(said, sameness, looping + (of_order - _USUAL_WITHIN).clip(min=0))


@dataclass(frozen=True)
class Weigher:
    """A callable that turns the heads' outputs into text and sentence scores."""

    mix: Mix
    orders: Orders
    repeats: Repeats

    def __call__(self, outputs: Outputs) -> Scores:
        if outputs.marks.any():
            odds: Floats = outputs.marks - outputs.marks[:, :1]
            odds[:, Fault.NONE] = -numpy.inf
        else:
            odds, lasts = self.planted_odds(outputs), self.orders.lengths.cumsum() - 1
            logits = outputs.planted[lasts]
            odds[lasts, Fault.CUT_OFF] = logits[:, Fault.CUT_OFF] - logits[:, 0]
        texts = self.text_scores(outputs, self.text_terms(outputs))
        sentences = self.orders.sentences
        related = numpy.where(outputs.related < 0, -1, sentences[outputs.related])
        return Scores(texts, squash(soundness(odds)), odds.argmax(axis=1), related)

    def text_scores(self, outputs: Outputs, terms: Mapping[str, Floats]) -> Floats:
        """Score each order by its weighted terms plus the `readers` head's mean."""
        weighted = sum(getattr(self.mix, name) * term for name, term in terms.items())
        return squash(self.orders.means(outputs.readers[:, 0]) + weighted)

    def text_terms(self, outputs: Outputs) -> dict[str, Floats]:
        """Compute each order's score terms, keyed by `Mix` field. Higher is better."""
        lengths, firsts = self.orders.lengths, self.orders.firsts
        chances = softmax(outputs.marks if outputs.marks.any() else outputs.planted)
        n_faults = run_sums(chances[:, Fault.CONTRADICTION], lengths)
        n_faults += chances[lengths.cumsum() - 1, Fault.CUT_OFF]
        looping = self.repeats.looping
        if outputs.marks.any():
            n_faults += run_sums(chances[:, Fault.STRAY], lengths)
            # Parallel sentences share phrases too, so weight by the chance of a repeat.
            looping = looping * numpy.maximum.reduceat(chances[:, Fault.REPEAT], firsts)
        return {
            "sound": self.orders.means(outputs.sound),
            "sentences": self.orders.means(soundness(self.planted_odds(outputs))),
            "opening": outputs.opening[firsts] / lengths,
            "repetition": -self.repeats.sameness,
            "looping": -looping,
            "meaning": -n_faults / lengths.clip(min=SHORT),
            # Openings score higher than later sentences, and count less in a long text.
            "length": (1 / SHORT - 1 / lengths).clip(min=0),
        }

    def planted_odds(self, outputs: Outputs) -> Floats:
        """Compute the log-odds of each `Fault` against the sentence being sound."""
        # Being cut off is a fault only in a text's last sentence.
        harmless = [Fault.NONE, Fault.CUT_OFF]
        sound = numpy.logaddexp.reduce(outputs.planted[:, harmless], axis=1)
        odds = outputs.planted - sound[:, None] + by_fault(self.mix.faults)
        odds[:, harmless] = -numpy.inf
        shares = self.repeats.said_before
        counted = numpy.where(shares > 0, _REPEAT_SLOPE * (shares - REPEAT), -numpy.inf)
        odds[:, Fault.REPEAT] = numpy.maximum(odds[:, Fault.REPEAT], counted)
        return odds


def soundness(odds: Floats) -> Floats:
    """Compute each row's log-odds of having no fault, from those of each fault."""
    return -numpy.logaddexp.reduce(odds, axis=1)
