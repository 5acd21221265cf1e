"""The short names by which `--method`, `load` and `Scorer` pick a model."""

from collections.abc import Mapping
from pathlib import Path

from spacy.util import registry

from ..errors import OTHER_LANGUAGES, InputError
from ..settings import check_choice


def _model(name: str, **settings: object) -> dict[str, object]:
    return {"@architectures": f"spacy_coherence.{name}.v1", **settings}


_EQUAL_WEIGHTS = {"w_tt": 1.0, "w_ct": 1.0, "w_tc": 1.0, "w_cc": 1.0}

METHODS: dict[str, Mapping[str, object]] = {
    "pretrained": _model("Pretrained"),
    "contextual": _model("Contextual"),
    "cosine": _model("WeightedCosine"),
    "cosine-nouns": _model("WeightedCosine", terms="nouns"),
    "tsp": _model("WeightedCosine", **_EQUAL_WEIGHTS),
    "tsp-nouns": _model("WeightedCosine", **_EQUAL_WEIGHTS, terms="nouns"),
    "vector-cosine": _model("VectorCosine"),
    "vector-cosine-2": _model("VectorCosine", distance=2),
    "entity-graph": _model("EntityGraph"),
    "entity-graph-weighted": _model("EntityGraph", projection="weighted"),
    "entity-graph-unweighted": _model("EntityGraph", projection="unweighted"),
    "lm": _model("LanguageModel"),
    "entity-grid": _model("EntityGrid"),
    "discourse-roles": _model("DiscourseRoles"),
    "relaxed-grid": _model("RelaxedGrid"),
    "word-transitions": _model("WordTransitions"),
    "content-hmm": _model("ContentHMM"),
    "syntax-hmm": _model("SyntaxHMM"),
    "window": _model("Window", encoder=_model("Recurrent")),
}

# For a method such as "contextual:FOLDER", the setting given after the colon.
_NAMED_SETTINGS = {"contextual": "encoder", "lm": "name"}


def parse_method(method: str | None, lang: str = "en") -> Mapping[str, object]:
    """Return the model config for a short name or a registered architecture."""
    if method is None:
        method = "pretrained" if lang == "en" else "contextual"
    if method == "pretrained" and lang != "en":
        raise InputError(f"The default model reads only English. {OTHER_LANGUAGES}")
    key, _, name = str(method).partition(":")
    if key in _NAMED_SETTINGS and name:
        # Make the path absolute, so that a saved pipeline loads from anywhere.
        if Path(name).is_dir():
            name = str(Path(name).resolve())
        return {**METHODS[key], _NAMED_SETTINGS[key]: name}
    if "." in key and registry.has("architectures", method):
        return {"@architectures": method}
    return METHODS[check_choice("method", method, METHODS)]
