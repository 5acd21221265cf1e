"""Print a trained pipeline's coherence figures, which `spacy evaluate` only saves.

Usage: python -m scripts.summary PIPELINE METRICS_JSON
"""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import spacy
import srsly
from spacy.language import Language

from spacy_coherence.models.interface import settings_of
from spacy_coherence.pipeline.coherence import Coherence


def summarise(nlp: Language, metrics: Mapping[str, Any]) -> Iterator[str]:
    """Yield a line or two for each coherence component."""
    for _, pipe in nlp.pipeline:
        if not isinstance(pipe, Coherence):
            continue
        key = f"{pipe.extension}_acc"
        figure = "not defined" if metrics.get(key) is None else f"{metrics[key]:.3f}"
        yield f"{key}: {figure} ({pipe.model_name})"
        if settings_of(pipe.model).is_as_shipped:
            yield (
                "These are the shipped weights, unchanged: no step of training did "
                "better on your dev texts. More texts, in both splits, may help."
            )


if __name__ == "__main__":
    pipeline, metrics_file = sys.argv[1:]
    print(*summarise(spacy.load(pipeline), srsly.read_json(metrics_file)), sep="\n")
