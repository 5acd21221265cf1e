"""Load the pipeline that ships with the package or a named one, and find its parts."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from zlib import crc32

from spacy import util
from spacy.language import Language
from thinc.api import Config, ConfigValidationError

from ..about import __version__
from ..errors import InputError
from ..lang import description_of
from ..lang.identifying import ANY, AUTO, check_lang, warn_of_unmeasured
from ..lang.scripts import UNSPACED_LANGUAGES
from ..models.interface import require_trained, require_usable, traits_of
from ..models.needs import Needs
from ..pipeline.coherence import Coherence
from ..pipeline.rating import RatingPipe
from ..pretrained import ENGLISH
from .methods import parse_method

_TOPIC = "span._.topic"


def load(
    *,
    method: str | None = None,
    lang: str = "en",
    exclude: str | Iterable[str] = (),
    disable: str | Iterable[str] = (),
    config: Mapping[str, Any] = util.SimpleFrozenDict(),
) -> Language:
    """Load a spaCy pipeline that scores the coherence of raw text.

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


def open_pipeline(
    name: str | None,
    lang: str | None = None,
    line_per_sentence: bool = False,
    exclude: Sequence[str] = (),
) -> Language:
    """Load a named pipeline, or else the built-in one without `coherence`."""
    if name is None:
        nlp = load(lang=lang or "en", exclude=[*exclude, "coherence"])
    elif (nlp := _load_named(name)).lang != (lang or nlp.lang):
        raise InputError(
            f"The pipeline {name!r} is for {nlp.lang!r}. Leave out `lang`."
        )
    if line_per_sentence and not nlp.has_pipe("line_senter"):
        config = {"line_per_sentence": True}
        nlp.add_pipe("coherence_senter", "line_senter", first=True, config=config)
    if "token.is_sent_start" not in _assigned(nlp):
        nlp.add_pipe("sentencizer", first=True)
    return nlp


def _load_named(name: str) -> Language:
    try:
        return util.load_model(name)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Can't load the pipeline {name!r}. Give the folder of a saved pipeline, "
            f"or install it: python -m spacy download {name}"
        ) from error
    except (ValueError, ConfigValidationError) as error:
        # spaCy's own message says what is damaged or missing.
        raise InputError(f"Can't load the pipeline {name!r}: {error}") from error


@dataclass(frozen=True)
class PipelineSpec:
    """A pipeline described in plain values, so that any process can load it."""

    pipeline: str | None = None
    """A name or path for `spacy.load`; None for the embedded pipeline."""
    method: str | None = None
    """A name for `parse_method`. None means the pipeline's model, or the default."""
    lang: str | None = None
    """The language code. None means English, or the language of `pipeline`."""
    line_per_sentence: bool = False
    needs_topics: bool = False
    """Whether to run `topic_comment` even if the method can do without."""
    for_fitting: bool = False
    """Whether to store the model's features on Docs, and drop any rating component."""
    remembers: bool = False

    def __post_init__(self) -> None:
        if self.pipeline is not None and self.lang == AUTO:
            raise InputError(
                "A pipeline has one language. Leave out `pipeline` or `lang`."
            )
        parse_method(self.method, self.lang or "en")

    def load(self) -> Language:
        """Load a new pipeline. The embedded one gets only the components it needs."""
        nlp = self._open(with_tagger=self.needs_topics)
        traits = traits_of(scoring_pipe(nlp).model)
        if Needs.TAGS in traits.needs and not (self.pipeline or self.needs_topics):
            nlp = self._open(with_tagger=True)
        pipe = scoring_pipe(nlp)
        if self.needs_topics:
            add_topics(nlp)
        if Needs.TOPICS in traits.needs and _TOPIC not in _assigned(nlp):
            nlp.add_pipe("topic_comment", before=pipe.name)
        if self.remembers and traits.remember:
            traits.remember(pipe.model)
        if self.for_fitting:
            # Set it in the config too, as a saved pipeline is built from that.
            pipe.keep_features = nlp.get_pipe_config(pipe.name)["keep_features"] = True
        # Run a test text, so that a broken pipeline fails once and not for every text.
        nlp("This is a test. It has two sentences.")
        return nlp

    def _open(self, *, with_tagger: bool) -> Language:
        exclude = ["topic_comment"] if with_tagger else ["topic_comment", "tagger"]
        nlp = open_pipeline(self.pipeline, self.lang, self.line_per_sentence, exclude)
        if (rater := rating_pipe(nlp)) and (self.method or self.for_fitting):
            nlp.remove_pipe(rater.name)
            if not self.for_fitting:
                warnings.warn(
                    "The pipeline's ratings were fitted to its own model, so they are "
                    "left out under another `method`.",
                    stacklevel=1,
                )
        if self.method is not None or coherence_pipe(nlp) is None:
            _replace_model(nlp, dict(parse_method(self.method, self.lang or "en")))
        return nlp

    @property
    def fingerprint(self) -> str:
        """A value that changes when the named pipeline or encoder is rewritten."""
        folder = (self.method or "").partition(":")[2]
        return " ".join(map(_fingerprint, filter(None, [self.pipeline, folder])))


def _replace_model(nlp: Language, model: dict) -> None:
    """Replace the scoring model, unless it is a trained one of the requested kind."""
    if current := coherence_pipe(nlp):
        config = nlp.get_pipe_config(current.name)["model"]
        is_same_kind = config["@architectures"] == model["@architectures"]
        if is_same_kind and traits_of(current.model).training_vars:
            return
        nlp.remove_pipe(current.name)
    nlp.add_pipe("coherence", config={"model": model})
    require_trained(scoring_pipe(nlp).model)


def _fingerprint(name: str) -> str:
    if Path(name).is_dir():
        folder = Path(name).resolve()
        stats = [(path, path.stat()) for path in folder.rglob("*") if path.is_file()]
        listing = sorted((str(path), s.st_size, s.st_mtime_ns) for path, s in stats)
        return f"{crc32(ascii(listing).encode()):08x}"
    try:
        return version(name)
    except PackageNotFoundError:
        return ""


def lacks_topics(nlp: Language) -> bool:
    """Check whether `topic_comment` is missing, in a language where it could run."""
    return _TOPIC not in _assigned(nlp) and (nlp.lang == "en" or _finds_verbs(nlp))


def add_topics(nlp: Language) -> None:
    """Add `topic_comment` if it is missing and the pipeline tags finite verbs."""
    if _TOPIC not in _assigned(nlp) and _finds_verbs(nlp):
        scorer = coherence_pipe(nlp)
        nlp.add_pipe("topic_comment", before=scorer.name if scorer else None)


def _finds_verbs(nlp: Language) -> bool:
    has_tags = "token.tag" in _assigned(nlp) and description_of(nlp.lang).tags.finite
    return bool(has_tags) or "token.morph" in _assigned(nlp)


def _assigned(nlp: Language) -> set[str]:
    return {a for pipe in nlp.pipe_names for a in nlp.get_pipe_meta(pipe).assigns}


def coherence_pipe(nlp: Language) -> Coherence | None:
    """Return the pipeline's last coherence component, or None if it has none."""
    return next((p for _, p in nlp.pipeline[::-1] if isinstance(p, Coherence)), None)


def scoring_pipe(nlp: Language) -> Coherence:
    """Return the pipeline's last coherence component, or raise an error."""
    if pipe := coherence_pipe(nlp):
        return pipe
    raise InputError("This pipeline scores nothing. Call nlp.add_pipe('coherence').")


def rating_pipe(nlp: Language) -> RatingPipe | None:
    """Return the component that `fit` adds, or None if there is none."""
    return next((p for _, p in nlp.pipeline if isinstance(p, RatingPipe)), None)
