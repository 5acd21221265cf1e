"""A pipeline described in plain values, so that any process can load it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import spacy
from spacy.language import Language

from ..pipeline.coherence import Coherence
from ..pretrained.pipeline import load
from ..settings import check_choice

_COSINE = {"@architectures": "spacy_coherence.WeightedCosine.v1"}
_EQUAL_WEIGHTS = {"w_tt": 1.0, "w_ct": 1.0, "w_tc": 1.0, "w_cc": 1.0}

METHODS: dict[str, Mapping[str, object]] = {
    "pretrained": {"@architectures": "spacy_coherence.Pretrained.v1"},
    "cosine": _COSINE,
    "cosine-nouns": {**_COSINE, "terms": "nouns"},
    "tsp": {**_COSINE, **_EQUAL_WEIGHTS},
    "tsp-nouns": {**_COSINE, **_EQUAL_WEIGHTS, "terms": "nouns"},
}


@dataclass(frozen=True)
class PipelineSpec:
    pipeline: str | None = None
    """A name or path for `spacy.load`; None for the embedded pipeline."""
    method: str | None = None
    """One of METHODS; None for the pipeline's own, or else the default."""
    line_per_sentence: bool = False
    needs_topics: bool = False
    """Whether to run `topic_comment` even if the method can do without."""

    def __post_init__(self) -> None:
        if self.method is not None:
            check_choice("method", self.method, METHODS)

    def load(self) -> Language:
        """The pipeline, which each process loads once."""
        return _load(self)


def coherence_pipe(nlp: Language) -> Coherence | None:
    """The pipeline's last coherence component, whatever its name."""
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Coherence)]
    return pipes[-1] if pipes else None


def open_pipeline(
    name: str | None, *, line_per_sentence: bool = False, needs_topics: bool = True
) -> Language:
    """The named pipeline, or else the embedded one without its `coherence`."""
    if name is None:
        unused = [] if needs_topics else ["tagger", "topic_comment"]
        nlp = load(exclude=[*unused, "coherence"])
    else:
        nlp = _load_named(name)
    if line_per_sentence:
        config = {"line_per_sentence": True}
        nlp.add_pipe("layout_senter", "line_senter", first=True, config=config)
    return nlp


@lru_cache(maxsize=4)
def _load(spec: PipelineSpec) -> Language:
    needs_topics = spec.needs_topics or spec.method not in (None, "pretrained")
    nlp = open_pipeline(
        spec.pipeline,
        line_per_sentence=spec.line_per_sentence,
        needs_topics=needs_topics,
    )
    own = coherence_pipe(nlp)
    if own is not None and spec.method is not None:
        nlp.remove_pipe(own.name)
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    if needs_topics and "topic_comment" not in factories:
        nlp.add_pipe("topic_comment")
    if own is None or spec.method is not None:
        model = {"model": METHODS[spec.method]} if spec.method else {}
        nlp.add_pipe("coherence", config=model)
    # A pipeline that lacks something should say so once, not for every text.
    nlp("This is a test. It has two sentences.")
    return nlp


def _load_named(name: str) -> Language:
    try:
        return spacy.load(name)
    except OSError as error:
        raise ValueError(
            f"Can't load the pipeline {name!r}. Give the folder of a saved pipeline, "
            f"or install it: python -m spacy download {name}"
        ) from error
