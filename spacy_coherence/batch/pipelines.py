"""A pipeline described in plain values, so that any process can load it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import spacy
from spacy.language import Language

from ..pipeline.coherence import Coherence
from ..pretrained.pipeline import load
from .methods import (
    METHODS,
    UNTRAINED,
    WITH_TOPICS,
    WITHOUT_TAGS,
    needs_training,
    parse_method,
)


@dataclass(frozen=True)
class PipelineSpec:
    pipeline: str | None = None
    """A name or path for `spacy.load`; None for the embedded pipeline."""
    method: str | None = None
    """As `parse_method` takes it; None for the pipeline's own, or else the default."""
    line_per_sentence: bool = False
    needs_topics: bool = False
    """Whether to run `topic_comment` even if the method can do without."""

    def __post_init__(self) -> None:
        if self.method is not None:
            parse_method(self.method)

    def load(self) -> Language:
        """The pipeline, which each process loads once."""
        return _load(self)


def coherence_pipe(nlp: Language) -> Coherence | None:
    """The pipeline's last coherence component, whatever its name."""
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Coherence)]
    return pipes[-1] if pipes else None


def open_pipeline(
    name: str | None, *, line_per_sentence: bool = False, exclude: Sequence[str] = ()
) -> Language:
    """The named pipeline, or else the embedded one without `coherence` or `exclude`."""
    nlp = load(exclude=[*exclude, "coherence"]) if name is None else _load_named(name)
    if line_per_sentence:
        config = {"line_per_sentence": True}
        nlp.add_pipe("coherence_senter", "line_senter", first=True, config=config)
    assigned = {a for pipe in nlp.pipe_names for a in nlp.get_pipe_meta(pipe).assigns}
    if "token.is_sent_start" not in assigned:
        nlp.add_pipe("sentencizer", first=True)
    return nlp


@lru_cache(maxsize=4)
def _load(spec: PipelineSpec) -> Language:
    method, model = parse_method(spec.method or "pretrained")
    needs_topics = spec.needs_topics or method in WITH_TOPICS
    unused = ["topic_comment", *(["tagger"] if method in WITHOUT_TAGS else [])]
    nlp = open_pipeline(
        spec.pipeline,
        line_per_sentence=spec.line_per_sentence,
        exclude=[] if needs_topics else unused,
    )
    own = coherence_pipe(nlp)
    if method in UNTRAINED:
        _require_trained(nlp, method)
    elif own is not None and spec.method is not None:
        nlp.remove_pipe(own.name)
        own = None
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    if needs_topics and "topic_comment" not in factories:
        nlp.add_pipe("topic_comment")
    if own is None:
        nlp.add_pipe("coherence", config={"model": model})
    # A pipeline that lacks something should say so once, not for every text.
    nlp("This is a test. It has two sentences.")
    return nlp


def _require_trained(nlp: Language, method: str) -> None:
    pipe = coherence_pipe(nlp)
    own = {} if pipe is None else nlp.get_pipe_config(pipe.name)["model"]
    if own.get("@architectures") != METHODS[method]["@architectures"]:
        raise needs_training(method)


def _load_named(name: str) -> Language:
    try:
        return spacy.load(name)
    except OSError as error:
        raise ValueError(
            f"Can't load the pipeline {name!r}. Give the folder of a saved pipeline, "
            f"or install it: python -m spacy download {name}"
        ) from error
