"""A document's score, as `Scorer` and the `score` command give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from spacy.language import Language
from spacy.tokens import Doc

from ..analysis.rating.rater import UNLIKE
from ..extensions import rating_names, read_sentence_values, warning_name
from ..records import ABSENT, Absent, DocumentRecord
from ..wording import number
from .pipelines import rating_pipe, scoring_pipe

# The fields that a record has only under a fitted pipeline.
RATING_FIELDS = rating_names("rating")


class SentenceScore(TypedDict):
    start: int
    end: int
    coherence: float | None


@dataclass(kw_only=True)
class Score(DocumentRecord):
    coherence: float | None = None
    rating: float | str | None | Absent = ABSENT
    rating_low: float | str | None | Absent = ABSENT
    rating_high: float | str | None | Absent = ABSENT
    rating_warning: str | None | Absent = ABSENT
    n_sentences: int | None = None
    sentences: list[SentenceScore] = field(default_factory=list)
    model: str | None = None
    warning: str | None = None
    text: str | None | Absent = ABSENT

    json_only = ("sentences",)

    def to_cells(self) -> Mapping[str, str]:
        score = "error" if self.error else self.warning or number(self.coherence, 3)
        n_sentences = number(self.n_sentences, 0)
        cells = {"coherence": score}
        if self.rating is not ABSENT:
            values = (getattr(self, name) for name in RATING_FIELDS[:3])
            rating, low, high = (v if isinstance(v, str) else number(v) for v in values)
            interval = "-" if self.rating is None else f"{low} to {high}"
            if isinstance(self.rating_warning, str):
                rating, interval = "none", f"as {UNLIKE[self.rating_warning]}"
            cells |= {"rating": rating, "interval": interval}
        if self.lang is not ABSENT:
            cells["lang"] = self.lang or "-"
        return cells | {"sentences": n_sentences, "id": self.title}


def blank_score(is_rated: bool) -> Score:
    """Make the empty record for a document that failed."""
    none = None if is_rated else ABSENT
    return Score(rating=none, rating_low=none, rating_high=none, rating_warning=none)


def describe_score(nlp: Language, doc: Doc) -> Score:
    pipe = scoring_pipe(nlp)
    chars = [(sentence.start_char, sentence.end_char) for sentence in doc.sents]
    scores = read_sentence_values(doc, pipe.extension, chars)
    ratings = {}
    if rater := rating_pipe(nlp):
        values = map(doc._.get, rating_names(rater.extension))
        ratings = dict(zip(RATING_FIELDS, values, strict=True))
    return Score(
        **ratings,
        coherence=doc._.get(pipe.extension),
        n_sentences=len(chars),
        sentences=[
            {"start": start, "end": end, "coherence": score}
            for (start, end), score in zip(chars, scores, strict=True)
        ],
        model=pipe.model_name,
        warning=doc._.get(warning_name(pipe.extension)),
    )
