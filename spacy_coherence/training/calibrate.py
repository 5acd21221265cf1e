"""Set a linked window model's scale from reference prose."""

from collections.abc import Iterable

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Floats, run_ids
from ..arrays.sentences import Sentences, small_batches
from ..models.interface import Orders, encode
from ..models.linked.scorer import Scale
from ..pipeline.coherence import Coherence

# What the median reference text scores, and the median shuffled one.
PROSE, SHUFFLED = 0.78, 0.22
# What the median reference sentence scores, and below what the weakest few do.
SENTENCE, WEAK = 0.75, 0.25
WEAK_PERCENTILE = 8


def calibrate(pipe: Coherence, docs: Iterable[Doc], *, seed: int = 0) -> None:
    """Move the model's scale to fit these Docs. No ranking changes."""
    attrs = pipe.model.get_ref("scorer").attrs
    if "text_scale" not in attrs:
        raise ValueError(
            f"Only the linked window model can be calibrated, not '{pipe.model.name}'."
        )
    texts, shuffled, sentences = _score_all(pipe, docs, seed)
    medians = [float(numpy.median(scores)) for scores in (shuffled, texts)]
    marks = numpy.percentile(sentences, [WEAK_PERCENTILE, 50]).tolist()
    attrs.update(
        text_scale=_refit(Scale(*attrs["text_scale"]), medians, [SHUFFLED, PROSE]),
        sentence_scale=_refit(Scale(*attrs["sentence_scale"]), marks, [WEAK, SENTENCE]),
    )
    pipe.model.attrs["weak_below"] = WEAK


def _score_all(pipe: Coherence, docs: Iterable[Doc], seed: int) -> list[Floats]:
    """The scores of the texts, of a shuffle of each, and of their sentences."""
    random = numpy.random.default_rng(seed)
    found = []
    for sentences in map(Sentences.with_words, small_batches(docs)):
        written = Orders.as_written(sentences)
        if len(written.lengths):
            keys = random.random(len(written.sentences)), run_ids(written.lengths)
            shuffled = Orders(written.sentences[numpy.lexsort(keys)], written.lengths)
            score = encode(pipe.model, sentences)
            texts, places = score(written)
            found.append((texts, score(shuffled).orders, places))
    if not found:
        raise ValueError("Calibration needs texts of two or more sentences.")
    return [numpy.concatenate(scores) for scores in zip(*found, strict=True)]


def _refit(
    scale: Scale, scores: list[float], targets: list[float]
) -> tuple[float, float]:
    """The centre and slope under which a low and a high score become their targets."""
    low, high = map(scale.invert, scores)
    if not low < high:
        raise ValueError(
            "The model doesn't prefer these texts to their shuffles, so they can't set "
            "its scale. Use more texts, or train it longer."
        )
    low_target, high_target = map(Scale(0, 1).invert, targets)
    slope = (high_target - low_target) / (high - low)
    return low - low_target / slope, slope
