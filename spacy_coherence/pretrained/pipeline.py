"""Load the embedded English pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any

from spacy.language import Language
from spacy.util import (
    SimpleFrozenDict,
    dict_to_dot,
    dot_to_dict,
    load_config,
    load_model_from_config,
)

from ..about import __version__
from . import ENGLISH


def load(
    *,
    exclude: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    config: Mapping[str, Any] = SimpleFrozenDict(),
) -> Language:
    """An English pipeline of `senter`, `tagger`, `topic_comment` and `coherence`.

    It needs no download. The arguments work as in `spacy.load`.
    """
    overrides = dot_to_dict(dict_to_dot(dict(config)))
    nlp = load_model_from_config(
        load_config(ENGLISH / "config.cfg").merge(overrides),
        meta={"name": "coherence", "version": __version__, "license": "CC BY-SA 4.0"},
        exclude=_as_list(exclude),
        disable=_as_list(disable),
        auto_fill=True,
    )
    for name, pipe in nlp.components:
        if name in ("senter", "tagger"):
            pipe.from_disk(ENGLISH / name, exclude=["vocab"])  # type: ignore[attr-defined]
            # Now, or a memory zone would take the tags' names away when it ends.
            for label in getattr(pipe, "labels", ()):
                nlp.vocab.strings.add(label)
    return nlp


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
