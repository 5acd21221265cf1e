"""The record that `Scorer` and the `score` command give, and its Arrow schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..analysis.rating.rater import UNLIKE
from ..documents.document import Document
from ..errors import require_extra
from ..extensions import rating_names, read_sentence_values, warning_name
from ..records import ABSENT, Absent, DocumentRecord, Fields
from ..wording import number
from .pipelines import rating_pipe, scoring_pipe

# The fields that a record has only if the pipeline was made by `fit`.
RATING_FIELDS = rating_names("rating")
EMPTY_RATING: Fields = dict.fromkeys(RATING_FIELDS)


@dataclass(kw_only=True)
class Score(DocumentRecord):
    coherence: float | None = None
    rating: float | str | None | Absent = ABSENT
    rating_low: float | str | None | Absent = ABSENT
    rating_high: float | str | None | Absent = ABSENT
    rating_warning: str | None | Absent = ABSENT
    n_sentences: int | None = None
    sentences: list[Fields] = field(default_factory=list)
    """Each sentence's `start`, `end` and `coherence`."""
    model: str | None = None
    warning: str | None = None
    text: str | None | Absent = ABSENT

    json_only = ("sentences",)

    def to_cells(self) -> Mapping[str, str]:
        score = "error" if self.error else self.warning or number(self.coherence, 3)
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
        return cells | {"sentences": number(self.n_sentences, 0), "id": self.title}


def blank_score(is_rated: bool) -> Score:
    """Make the empty record for a document that failed."""
    return Score(**EMPTY_RATING) if is_rated else Score()


def describe_score(nlp: Language, doc: Doc, document: Document) -> Score:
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


def column_fields(rating_type: type | None, lang: str | None) -> dict[str, str]:
    """Map the name of each flat column to the field of a record that it holds."""
    fields = ["n_sentences", "model", "warning", "error"]
    fields += RATING_FIELDS if rating_type else ()
    fields += ["lang"] if lang else ()
    return {"coherence": "coherence"} | {f"coherence_{name}": name for name in fields}


def arrow_schema(
    rating_type: type | None, lang: str | None, *, as_columns: bool = False
) -> Any:
    """Build a `pyarrow.Schema`, since Arrow can't infer a type from a leading None."""
    require_extra("pyarrow", "parquet", "A schema")
    from pyarrow import float64, int64, list_, schema, string, struct

    types = {"id": int64(), "coherence": float64()}
    if rating_type:
        rating = string() if rating_type is str else float64()
        types |= dict.fromkeys(RATING_FIELDS, rating) | {"rating_warning": string()}
    sentence = struct({"start": int64(), "end": int64(), "coherence": float64()})
    types |= {"n_sentences": int64(), "sentences": list_(sentence)}
    for name in ("model", "warning", *(["lang"] if lang else []), "error"):
        types[name] = string()
    if as_columns:
        fields = column_fields(rating_type, lang)
        types = {column: types[name] for column, name in fields.items()}
    return schema(types)
