"""Load the pipeline that ships with the package, in any language."""

from collections.abc import Iterable, Mapping
from typing import Any

from spacy import util
from spacy.language import Language
from thinc.api import Config

from ..about import __version__
from ..errors import InputError
from ..lang.identifying import ANY, AUTO, check_lang, warn_of_unmeasured
from ..lang.scripts import UNSPACED_LANGUAGES
from ..models.interface import require_trained, require_usable
from ..pipeline.coherence import Coherence
from ..pretrained import ENGLISH
from .methods import parse_method


def load(
    *,
    method: str | None = None,
    lang: str = "en",
    exclude: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    config: Mapping[str, Any] = util.SimpleFrozenDict(),
) -> Language:
    """Make a pipeline that takes raw text to scores.

    Args:
        method: The model, by its short name. By default "pretrained" for English,
            which needs no download, and "contextual" for any other language.
        lang: The texts' language, as a code such as "es".
        exclude: Components to leave out, as in `spacy.load`.
        disable: Components to turn off.
        config: Settings to override.

    Returns:
        For English: `senter`, `tagger`, `topic_comment` and `coherence`. For other
        languages: `senter` and `coherence`.
    """
    if (lang := check_lang(lang)) == AUTO:
        raise InputError(
            "A pipeline has one language. To have it chosen for each text, use "
            "spacy_coherence.Scorer(lang='auto')."
        )
    settings = util.load_config(ENGLISH / "config.cfg")
    if lang != "en":
        _change_language(settings, lang)
    if method is not None or lang != "en":
        settings["components"]["coherence"]["model"] = dict(parse_method(method, lang))
    nlp = util.load_model_from_config(
        settings.merge(util.dot_to_dict(util.dict_to_dot(dict(config)))),
        meta={"name": "coherence", "version": __version__},
        exclude=_as_list(exclude),
        disable=_as_list(disable),
        auto_fill=True,
    )
    for name, pipe in nlp.components:
        if lang == "en" and name in ("senter", "tagger"):
            pipe.load_shipped(nlp.meta)  # type: ignore[attr-defined]
        elif isinstance(pipe, Coherence):
            if method is not None:
                require_trained(pipe.model)
            require_usable(pipe.model)
    return nlp


def _change_language(config: Config, lang: str) -> None:
    """Turn the English pipeline's config into one for another language."""
    kind = "Dictionary" if lang in UNSPACED_LANGUAGES else "Plain"
    config["nlp"]["tokenizer"] = {"@tokenizers": f"spacy_coherence.{kind}Tokenizer.v1"}
    config["components"] = {
        "senter": {"factory": "coherence_unicode_senter"},
        "coherence": {"factory": "coherence"},
    }
    config["nlp"].update(lang=lang, pipeline=list(config["components"]))
    try:
        util.get_lang_class(lang)
    except ImportError:
        warn_of_unmeasured(lang)
        config["nlp"]["lang"] = ANY


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
