"""The short names by which `--method` and `Scorer` pick a model."""

from collections.abc import Mapping
from pathlib import Path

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
    "word-transitions": _model("WordTransitions"),
    "window": _model("Window"),
}

# These read `topic_comment`'s split.
WITH_TOPICS = ("cosine", "cosine-nouns", "tsp", "tsp-nouns")
# These can do without the embedded tagger.
WITHOUT_TAGS = ("pretrained", "contextual", "lm")
# These work only in a pipeline that holds them trained: the variables that train one.
UNTRAINED = {
    "entity-grid": "--vars.config entity_grid --vars.pipeline en_core_web_sm",
    "word-transitions": "--vars.config word_transitions",
    "window": "--vars.config recurrent",
}
# The setting that "METHOD:NAME_OR_FOLDER" fills in.
_NAMED_SETTINGS = {"contextual": "encoder", "lm": "name"}


def needs_training(method: str) -> ValueError:
    return ValueError(
        f"The method {method!r} needs training. In a clone, run `python -m spacy "
        f"project run all . {UNTRAINED[method]} --vars.texts YOUR_TEXTS`, and "
        "then pass --pipeline work/training/model-best."
    )


def parse_method(method: str) -> tuple[str, Mapping[str, object]]:
    """A key of METHODS, or "KEY:NAME_OR_FOLDER": the key, and the model's config."""
    key, _, name = str(method).partition(":")
    if key in _NAMED_SETTINGS and name:
        # In full, so that a pipeline that is saved with it loads from anywhere.
        if Path(name).is_dir():
            name = str(Path(name).resolve())
        return key, {**METHODS[key], _NAMED_SETTINGS[key]: name}
    return check_choice("method", method, METHODS), METHODS[method]
