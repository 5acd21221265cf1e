"""Calibrate a model's scores against well-written reference texts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Floats, run_ids
from ..arrays.sentences import small_batches
from ..errors import InputError
from ..models.calibration import Calibration, Scale
from ..models.interface import Orders, encode, settings_of
from ..pipeline.coherence import Coherence
from ..settings import check_fraction

# The calibrated scores of the median reference text, and of the median shuffled text.
PROSE, SHUFFLED = 0.78, 0.22
# The score of the median reference sentence, and the threshold for a weak one.
SENTENCE, WEAK = 0.75, 0.25


def calibrate(
    pipe: Coherence,
    docs: Iterable[Doc],
    *,
    seed: int = 0,
    weak_share: float = 0.08,
) -> None:
    """Rescale a model's scores to fit some good texts, without changing any ranking.

    The median text then scores 0.78, and the median shuffle 0.22. Without a judge, the
    median sentence scores 0.75. A judge's scores are probabilities, and don't change.

    Args:
        pipe: A `coherence` component.
        docs: Good texts that the model was not trained on.
        seed: The random seed of the shuffles.
        weak_share: The share of their sentences that is to score below 0.25, without
            a judge.
    """
    if not 0 < check_fraction("weak_share", weak_share) < 0.5:
        raise InputError(f"`weak_share` must lie between 0 and 0.5, not {weak_share}.")
    texts, shuffled, sentences = _score_all(pipe, docs, seed)
    medians = numpy.median([shuffled, texts], axis=1)
    quantiles = numpy.quantile(sentences, [weak_share, 0.5])
    if not (medians[0] < medians[1] and quantiles[0] < quantiles[1]):
        raise InputError(
            "The model doesn't prefer these texts to their shuffles, or gives most of "
            "their sentences one score, so they can't set its scale. Use more texts, "
            "or train it longer."
        )
    if min(medians[0], quantiles[0]) == 0 or max(medians[1], quantiles[1]) == 1:
        raise InputError(
            "So many of these sentences or shuffles score exactly 0 or 1 that no scale "
            "can tell them apart. Raise `weak_share`, or use another method."
        )
    settings_of(pipe.model).calibration = Calibration(
        Scale.through(medians, numpy.array([SHUFFLED, PROSE])),
        Scale.through(quantiles, numpy.array([WEAK, SENTENCE])),
        WEAK,
    )


def _score_all(pipe: Coherence, docs: Iterable[Doc], seed: int) -> list[Floats]:
    """Return uncalibrated scores of the texts, a shuffle of each, and the sentences."""
    random = numpy.random.default_rng(seed)
    batches: list[tuple[Floats, Floats, Floats]] = []
    for sentences in map(pipe.read, small_batches(docs)):
        written = Orders.as_written(sentences)
        if len(written.lengths):
            keys = random.random(len(written.sentences)), run_ids(written.lengths)
            shuffled = Orders(written.sentences[numpy.lexsort(keys)], written.lengths)
            score = replace(encode(pipe.model, sentences), calibration=Calibration())
            texts, places, *_ = score(written)
            if (is_scored := ~numpy.isnan(texts)).any():
                rivals = score(shuffled).orders[is_scored]
                batches.append((texts[is_scored], rivals, places[~numpy.isnan(places)]))
    if not batches:
        raise InputError("Calibration needs texts of two or more sentences.")
    return [numpy.concatenate(scores) for scores in zip(*batches, strict=True)]
