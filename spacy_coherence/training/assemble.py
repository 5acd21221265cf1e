"""Append trained components to the pipeline that annotated their corpus."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.util import logger, registry

from ..errors import InputError
from ..lang.identifying import check_lang
from ..models.interface import settings_of, traits_of
from ..models.needs import require_of_annotator
from ..pipeline.coherence import Coherence
from ..runner.pipelines import add_topics, open_pipeline
from .calibrate import calibrate
from .corpus import Corpus
from .fit_judge import MIN_FAULTS, fit_judge, gather_cases
from .labels import read_labels

_N_TEXTS, _N_SLOW_TEXTS, _WEAK_SHARE = 500, 30, 0.05


def load_annotator(
    name: str | None, *, lang: str | None = None, line_per_sentence: bool = False
) -> Language:
    """Load a pipeline without its scorers. By default, it is the one from `load()`."""
    # project.yml can pass an empty name, but not leave a flag out.
    nlp = open_pipeline(
        name or None,
        lang=lang and check_lang(lang),
        line_per_sentence=line_per_sentence,
    )
    for component in nlp.component_names:
        if nlp.get_pipe_meta(component).factory == "coherence":
            nlp.remove_pipe(component)
    add_topics(nlp)
    return nlp


@registry.callbacks("spacy_coherence.assemble.v1")
def create_assemble_v1(annotator: str | None = None) -> Callable[[Language], Language]:
    """Create a `before_to_disk` callback, so the saved pipeline can read raw text."""
    # Loaded once, and not before it is needed: spaCy resolves a config many times.
    get_annotator = cache(partial(load_annotator, annotator))
    return lambda trained: assemble(
        get_annotator(lang=None if annotator else trained.lang), trained
    )


def assemble(annotator: Language, trained: Language) -> Language:
    """Copy the trained components into the annotator, and return it."""
    components = trained.config.interpolate()["components"]
    for name, pipe in trained.pipeline:
        config = dict(components[name])
        factory = config.pop("factory")
        if name in annotator.component_names:
            annotator.remove_pipe(name)
        # Not `source=`, which would bring along every word of the training texts.
        copy = annotator.add_pipe(factory, name, config=config)
        if hasattr(pipe, "to_bytes") and hasattr(copy, "from_bytes"):
            copy.from_bytes(pipe.to_bytes(exclude=["vocab"]), exclude=["vocab"])
        if isinstance(copy, Coherence):
            sample = annotator("This is a test.", disable=[name])
            require_of_annotator(traits_of(copy.model).needs, sample, copy.model.name)
            _calibrate_on_dev(copy, trained)
            copy.credit(annotator.meta)
    # The annotator's licence and sources still apply, but its name and scores don't.
    for key in ("name", "version", "description", "author", "email", "url"):
        annotator.meta[key] = trained.meta[key]
    annotator.meta["performance"] = trained.meta.get("performance", {})
    return annotator


def _calibrate_on_dev(pipe: Coherence, trained: Language) -> None:
    """Refit the scale and the judge on dev texts, since training moves raw scores."""
    settings, dev = settings_of(pipe.model), trained.config["paths"].get("dev")
    if not dev or settings.calibration.text is None or settings.is_as_shipped:
        return
    corpus = Corpus(Path(dev))
    is_slow, text_scale = traits_of(pipe.model).is_slow, settings.calibration.text
    n_texts = _N_SLOW_TEXTS if is_slow else _N_TEXTS
    # An early checkpoint may not yet tell prose from its shuffles.
    with suppress(InputError):
        calibrate(pipe, islice(corpus.docs(trained), n_texts), weak_share=_WEAK_SHARE)
    # The default model scores shuffles near prose, so a refit would stretch its scale.
    if settings.release and not is_slow:
        settings.calibration = settings.calibration._replace(text=text_scale)
    labelled = list(filter(read_labels, corpus.docs(trained)))
    if labelled and traits_of(pipe.model).has_evidence:
        cases = gather_cases(pipe, labelled[:_N_TEXTS])
        if cases.n_faults >= MIN_FAULTS:
            settings.judge = fit_judge(cases, settings.faults)
        else:
            logger.warning(
                "'%s' is saved without a judge, so its findings will be less reliable. "
                "Fitting one needs %d marked sentences in dev, which has %d.",
                *(pipe.name, MIN_FAULTS, cases.n_faults),
            )
