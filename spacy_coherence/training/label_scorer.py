"""Score how well a model ranks labelled texts, in `spacy train` and `evaluate`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy
from spacy.training import Example
from spacy.util import registry

from ..models.window.windows import read_label
from ..tasks.evaluate.contests import TIE_TOLERANCE


@registry.scorers("spacy_coherence.label_scorer.v1")
def make_label_scorer_v1() -> Callable:
    """Report as `<extension>_acc` how often a text labelled 1 outscores one with 0."""
    return _score_labels


def _score_labels(
    examples: Iterable[Example], *, extension: str, **kwargs: Any
) -> dict[str, float | None]:
    low: list[float] = []
    high: list[float] = []
    for example in examples:
        if (score := example.predicted._.get(extension)) is not None:
            (high if read_label(example.reference) else low).append(score)
    wins = numpy.sort(low).searchsorted(numpy.array(high) - TIE_TOLERANCE).sum()
    n_pairs = len(low) * len(high)
    return {f"{extension}_acc": int(wins) / n_pairs if n_pairs else None}
