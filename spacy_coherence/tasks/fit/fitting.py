"""Fit a pipeline to rated texts, so that it can rate others."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import compress
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.rating.predictors import OTHER_INDICES, Profile
from ...analysis.rating.rater import Rater
from ...analysis.rating.scale import numeric_scale, warn_of_an_outlier
from ...analysis.text import AnalysedText, shipped_lexicon
from ...documents.document import Document
from ...errors import InputError
from ...extensions import warning_name
from ...output.drafts import Drafts
from ...records import INTERNAL, DocumentRecord
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer, or_default
from ...settings import check_fraction, check_int
from ..reorder import rearrange
from .report import FitReport
from .sheet import NO_RATING, Column, Sheet, find_units
from .validation import Sample, find_bounds, make_report

_COMPONENT = "rating"
# At most this many better-rated texts are also shuffled, as examples of disorder.
_N_SHUFFLED = 300


@dataclass(kw_only=True)
class Predicted(DocumentRecord):
    """A text's cross-validated rating, predicted by a model not trained on it."""

    rating: float | str | None = None
    rating_low: float | str | None = None
    rating_high: float | str | None = None
    warning: str | None = None
    """Why the text was left out: "no_rating", or the reason it has no score."""
    profile: Profile | None = field(default=None, metadata=INTERNAL, repr=False)
    shuffled: Profile | None = field(default=None, metadata=INTERNAL, repr=False)
    """The profile of a copy with its sentences in another order."""
    fingerprint: bytes = field(default=b"", metadata=INTERNAL, repr=False)
    """A hash that is equal for texts with the same words."""

    @property
    def reason_left_out(self) -> str | None:
        return "error" if self.error else self.warning


@dataclass(frozen=True)
class Fit:
    report: FitReport
    predictions: list[Predicted] = field(repr=False)
    """Each text's cross-validated rating, in order."""
    _scorer: Scorer = field(repr=False)
    _rater: Rater = field(repr=False)

    def load(self) -> Language:
        """Make a pipeline that sets `doc._.rating`. Its vocab holds no rated text."""
        nlp = self._scorer.for_fitting().load()
        config = {"scores": scoring_pipe(nlp).extension}
        pipe: Any = nlp.add_pipe("coherence_rating", _COMPONENT, config=config)
        pipe.model.attrs["rater"] = self._rater.to_dict()
        return nlp

    def to_disk(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Save the pipeline for `spacy.load`, `Scorer` and `--pipeline`.

        overwrite: Replace an earlier fit even if its files have been changed.
        """
        with Drafts(overwrite=overwrite) as drafts:
            draft = draft_pipeline(drafts, Path(folder))
            self.load().to_disk(draft)


def draft_pipeline(drafts: Drafts, path: Path) -> Path:
    """Return a temporary folder that will become `path`, replacing only a past fit."""
    is_free = not path.exists() or (path.is_dir() and not any(path.glob("[!.]*")))
    if not (is_free or (path / _COMPONENT / "cfg").is_file()):
        raise InputError(
            f"{path} exists, and is not a fitted pipeline. Name a new or empty folder."
        )
    return drafts.folder(path, _COMPONENT, "config.cfg", "meta.json")


def fit(
    texts: Iterable[object],
    ratings: Column,
    scorer: Scorer | None = None,
    *,
    order: Sequence[object] | None = None,
    group: Column | None = None,
    by: Iterable[str] | Mapping[str, Column] = (),
    coverage: float = 0.9,
    seed: int = 0,
    n_process: int = 1,
    watch: Callable[[Iterator[Predicted]], Iterable[Predicted]] = iter,
) -> Fit:
    """Train a model to predict the texts' ratings, and report how accurate it is.

    Args:
        texts: Strings, or the Documents that `read` yields.
        ratings: Numbers or grades, one for each text; or the name of their column.
        scorer: The pipeline and the model to build on.
        order: The grades from lowest to highest, if their scale is not well known.
        group: Each text's prompt or author, or their column. A group stays in one fold.
        by: Column names, or a dict of name to values, for reporting errors by subgroup.
        coverage: The share of true ratings that the intervals should hold.
        seed: The random seed for the folds.
        n_process: How many processes to use.
        watch: A function that wraps the iterator of results, such as `tqdm`.

    Returns:
        The fit. `to_disk(folder)` saves its pipeline, and `load()` makes one without
        saving. `predictions` has each text's rating by a fit that had not seen it.
        Print its `report`, or read there `fitted`, `length_alone`, `gain`,
        `beats_length`, `indices`, `blocks`, `subgroups` and `warnings`.
    """
    if check_fraction("coverage", coverage) in (0, 1):
        raise InputError(f"`coverage` must be above 0 and below 1, not {coverage!r}.")
    check_int("seed", seed, minimum=0)
    given = or_default(scorer)
    scorer = given.for_fitting()
    documents = list(scorer.documents(texts))
    sheet = Sheet(documents, ratings, order, group, by)
    nlp = scorer.load()
    records = _read(documents, sheet, scorer, n_process, watch)
    sheet.leave_out([record.reason_left_out for record in records])
    used = [records[row] for row in sheet.rows]
    rated, scale = sheet.ratings[sheet.rows], sheet.scale
    if scale.grades is None:
        # Infer the scale from the usable rows only, so a row of totals can't widen it.
        scale = numeric_scale(rated)
        warn_of_an_outlier(rated)
    units = find_units([text.fingerprint for text in used], sheet.used(sheet.groups))
    profiles = [text.profile for text in used if text.profile]
    sample = Sample([profile.blocks for profile in profiles], rated, units, scale, seed)
    report = make_report(sheet, sample, scoring_pipe(nlp).model_name, coverage)
    rater = Rater(
        scale=scale,
        ridge=sample.ridge,
        margin=report.margin,
        model=report.model,
        index_names=list(OTHER_INDICES),
        widths=sample.widths,
        lexicon=shipped_lexicon(nlp.vocab),
        likeness=find_bounds(sample, profiles, [text.shuffled for text in used]),
    )
    for record, value in zip(used, sample.predicted.tolist(), strict=True):
        rating = scale.rating(value, rater.margin)
        record.rating, record.rating_low, record.rating_high, _ = rating
        record.profile = record.shuffled = None
    return Fit(report, records, given.for_fitting(), rater)


def _read(
    documents: list[Document],
    sheet: Sheet,
    scorer: Scorer,
    n_process: int,
    watch: Callable[[Iterator[Predicted]], Iterable[Predicted]],
) -> list[Predicted]:
    """Make a record for each row. Only the rated texts go through the pipeline."""
    # An unparsable row has no rating, but is included so that its error is reported.
    is_read = ~numpy.isnan(sheet.ratings) | [bool(d.error) for d in documents]
    better = list(compress(documents, sheet.ratings >= numpy.nanmedian(sheet.ratings)))
    step = -(-len(better) // _N_SHUFFLED)
    task = partial(_describe, {document.source for document in better[::step]})
    done = scorer.run(compress(documents, is_read), task, Predicted(), n_process)
    read = iter(list(watch(record for _, record in done)))
    return [
        next(read)
        if wanted
        else Predicted(id=d.id, source=d.source, columns=d.fields, warning=NO_RATING)
        for d, wanted in zip(documents, is_read, strict=True)
    ]


def _describe(
    to_shuffle: set[str], nlp: Language, doc: Doc, document: Document
) -> Predicted:
    """Extract a text's features, and a shuffled copy's for sources in `to_shuffle`."""
    name = scoring_pipe(nlp).extension
    warning = doc._.get(warning_name(name))
    if warning or (text := AnalysedText.of(doc, name)) is None:
        return Predicted(warning=warning)
    return Predicted(
        profile=Profile.of(text, OTHER_INDICES),
        shuffled=_profile_shuffle(nlp, text) if document.source in to_shuffle else None,
        fingerprint=sha256(" ".join(text.forms).encode()).digest(),
    )


def _profile_shuffle(nlp: Language, text: AnalysedText) -> Profile | None:
    order, scored = numpy.arange(len(list(text.doc.sents))), text.sentences.numbers
    order[scored] = Random(" ".join(text.forms)).sample(scored.tolist(), len(scored))
    doc = nlp(rearrange(text.doc, order.tolist()))
    if doc.text == text.doc.text or doc._.get(text.extension) is None:
        return None
    copy = AnalysedText.of(doc, text.extension)
    return None if copy is None else Profile.of(copy, ())
