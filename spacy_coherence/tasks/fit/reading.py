"""Run rated texts through a pipeline, keeping their predictors and not their words."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import compress
from random import Random

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.rating.predictors import (
    OTHER_INDICES,
    Predictors,
    Profile,
    find_predictors,
)
from ...analysis.text import AnalysedText
from ...documents.document import Document
from ...extensions import warning_name
from ...records import INTERNAL, DocumentRecord
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer
from ...runner.workers import run
from .sheet import Sheet

_NO_RATING = "no_rating"
# How many of the better texts are also read shuffled, as examples of disorder.
_N_SHUFFLED = 300


@dataclass(kw_only=True)
class Predicted(DocumentRecord):
    """A text's rating by a fit that had not seen it."""

    rating: float | str | None = None
    rating_low: float | str | None = None
    rating_high: float | str | None = None
    warning: str | None = None
    """Why it was left out: it has no score, or "no_rating"."""
    predictors: Predictors = field(default_factory=dict, metadata=INTERNAL, repr=False)
    profile: Profile | None = field(default=None, metadata=INTERNAL, repr=False)
    shuffled: Profile | None = field(default=None, metadata=INTERNAL, repr=False)
    """The profile of a copy with its sentences in another order."""
    fingerprint: bytes = field(default=b"", metadata=INTERNAL, repr=False)
    """A hash that is equal for texts with the same words."""

    @property
    def reason_left_out(self) -> str | None:
        return "error" if self.error else self.warning


def read_texts(
    sheet: Sheet,
    scorer: Scorer,
    n_process: int,
    watch: Callable[[Iterator[Predicted]], Iterable[Predicted]],
) -> list[Predicted]:
    """Make a record for each row. Only the rated texts go through the pipeline."""
    documents, is_rated = sheet.documents, ~numpy.isnan(sheet.ratings)
    # Check before reading as well as after, since reading may take an hour.
    rated = sheet.without([None if has_one else _NO_RATING for has_one in is_rated])
    # A row that could not be parsed has no rating, but its error should be told.
    is_read = is_rated | [bool(document.error) for document in documents]
    better = list(compress(documents, sheet.ratings >= numpy.median(rated.ratings)))
    step = -(-len(better) // _N_SHUFFLED)
    task = partial(_describe, {document.source for document in better[::step]})
    done = run(compress(documents, is_read), scorer, task, Predicted(), n_process)
    read = iter(list(watch(record for _, record in done)))
    return [
        next(read)
        if wanted
        else Predicted(id=d.id, source=d.source, columns=d.fields, warning=_NO_RATING)
        for d, wanted in zip(documents, is_read, strict=True)
    ]


def _describe(
    to_shuffle: Container[str], nlp: Language, doc: Doc, document: Document
) -> Predicted:
    """Extract a text's predictors. Sources in `to_shuffle` are also read shuffled."""
    name = scoring_pipe(nlp).extension
    warning = doc._.get(warning_name(name))
    if warning or (text := AnalysedText.of(doc, name)) is None:
        return Predicted(warning=warning)
    predictors = find_predictors(text, OTHER_INDICES)
    return Predicted(
        predictors=predictors,
        profile=Profile.of(text, predictors),
        shuffled=_shuffled(nlp, text) if document.source in to_shuffle else None,
        fingerprint=sha256(" ".join(text.forms).encode()).digest(),
    )


def _shuffled(nlp: Language, text: AnalysedText) -> Profile | None:
    """Profile a copy with shuffled sentences, keeping the whitespace between them."""
    whole, done = text.doc.text, 0
    pieces: list[str] = []
    spans = [(a, whole[a:b]) for a, b in text.sentences.chars.tolist()]
    moved = Random(" ".join(text.forms)).sample(spans, len(spans))
    for (start, sentence), (_, other) in zip(spans, moved, strict=True):
        start += len(sentence) - len(sentence.lstrip())
        pieces += whole[done:start], other.strip()
        done = start + len(sentence.strip())
    doc = nlp("".join([*pieces, whole[done:]]))
    if moved == spans or doc._.get(text.extension) is None:
        return None
    copy = AnalysedText.of(doc, text.extension)
    return None if copy is None else Profile.of(copy, find_predictors(copy, ()))
