"""Filter texts with the fast default model before scoring them with a slow one."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..documents.document import Document
from ..errors import InputError
from ..lang.identifying import check_lang
from ..settings import check_fraction
from .pipelines import scoring_pipe
from .processing import Result
from .scorer import Describe, Scorer
from .scores import EMPTY_RATING, Score

# Edited prose scores above this. Most loops score below, as do half of random mixes.
JUNK_BELOW = 0.15
_PASSED = object()


class Cascade(Scorer):
    """A Scorer that runs a slow model only on texts that the default one passes.

    A text that fails keeps the default model's score or warning, and its `model` field
    names that model. The other arguments are those of `Scorer`.

    Args:
        method: The second model. By default the contextual one, or the pipeline's.
        junk_below: The default model's score below which a text skips the second model.
    """

    _pickled = (*Scorer._pickled, "_junk_below")

    def __init__(
        self,
        pipeline: str | PathLike[str] | None = None,
        *,
        method: str | None = None,
        lang: str | None = None,
        junk_below: float = JUNK_BELOW,
        line_per_sentence: bool = False,
        markup: str | None = None,
    ) -> None:
        if check_lang(lang or "en") != "en":
            raise InputError(
                "A cascade's first model reads only English. Use one model."
            )
        method = method or (None if pipeline else "contextual")
        super().__init__(
            pipeline, method=method, line_per_sentence=line_per_sentence, markup=markup
        )
        self._junk_below = check_fraction("junk_below", junk_below)

    def for_fitting(self) -> Scorer:
        raise InputError("Ratings are fitted to one model. Pass a Scorer.")

    def is_junk(self, model: str | None) -> bool:
        return model is not None and model != self.pipe.model_name

    def apply(
        self, describe: Describe[Result], batch: Sequence[Document]
    ) -> list[Result | Exception]:
        def describe_junk(nlp: Language, doc: Doc, document: Document) -> Any:
            score = doc._.get(scoring_pipe(nlp).extension)
            if score is not None and score >= self._junk_below:
                return _PASSED
            result = describe(nlp, doc, document)
            if self.rating_type and isinstance(result, Score):
                return replace(result, **EMPTY_RATING)
            return result

        first = self._ready(replace(self._spec, pipeline=None, method=None))
        results = first.apply(describe_junk, batch)
        passed = [batch[i] for i, result in enumerate(results) if result is _PASSED]
        judged = iter(super().apply(describe, passed))
        return [next(judged) if result is _PASSED else result for result in results]
