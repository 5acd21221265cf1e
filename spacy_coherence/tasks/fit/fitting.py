"""Fit a pipeline to rated texts, so that it can rate others."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...analysis.rating.predictors import OTHER_INDICES
from ...analysis.rating.rater import Rater
from ...analysis.text import shipped_lexicon
from ...errors import InputError
from ...output.drafts import Drafts
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer
from ...settings import check_fraction, check_int
from .bounds import find_bounds
from .reading import Predicted, read_texts
from .report import FitReport
from .scales import narrow
from .sheet import Column, Sheet, find_units
from .validation import Sample, find_margin, make_report

_COMPONENT = "rating"


@dataclass(frozen=True)
class Fit:
    report: FitReport
    predictions: list[Predicted] = field(repr=False)
    """Each text's cross-validated rating, in order."""
    _scorer: Scorer = field(repr=False)
    _rater: Rater = field(repr=False)

    def load(self) -> Language:
        """Make a new pipeline that sets `doc._.rating`, and has seen no rated text."""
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


def draft_pipeline(
    drafts: Drafts, path: Path, kept_out: Iterable[Path | None] = ()
) -> Path:
    """Start a draft of the pipeline's folder. Only an earlier fit may be replaced.

    kept_out: Files that hold the user's data, and must not be shared along with it.
    """
    is_free = not path.exists() or (path.is_dir() and not any(path.glob("[!.]*")))
    if not (is_free or (path / _COMPONENT / "cfg").is_file()):
        raise InputError(
            f"{path} exists, and is not a fitted pipeline. Name a new or empty folder."
        )
    for file in filter(None, kept_out):
        if file.resolve().is_relative_to(path.resolve()):
            raise InputError(
                f"{file} would put your data in the pipeline's folder. Write it "
                f"outside {path}."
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
    """Learn to rate texts as these are rated, and report how well that works.

    Args:
        texts: Strings, or the Documents that `read` yields.
        ratings: Numbers or grades, one for each text; or the name of their column.
        scorer: The pipeline and the model to build on.
        order: The grades from the lowest to the highest, unless their scale is well
            known.
        group: Each text's prompt or author, or their column. A group stays in one fold.
        by: Names of columns, or values by name. Each subgroup's error is reported.
        coverage: The share of true ratings that the intervals should hold.
        seed: The random seed for the folds.
        n_process: How many processes to use.
        watch: Wraps the stream of results, as `tqdm` would.

    Returns:
        The fit. `to_disk(folder)` saves its pipeline, and `load()` makes one without
        saving. `predictions` has each text's rating by a fit that had not seen it.
        Print its `report`, or read there `fitted`, `length_alone`, `gain`,
        `beats_length`, `indices`, `blocks`, `subgroups` and `warnings`.
    """
    if check_fraction("coverage", coverage) in (0, 1):
        raise InputError(f"`coverage` must be above 0 and below 1, not {coverage!r}.")
    check_int("seed", seed, minimum=0)
    if not isinstance(scorer, Scorer | None):
        raise InputError(
            "`scorer` must be a Scorer, such as Scorer(method='contextual') or "
            "Scorer(folder_of_your_pipeline)."
        )
    given = scorer or Scorer()
    scorer = given.for_fitting()
    sheet = Sheet.read(scorer.documents(texts), ratings, order, group, by)
    nlp = scorer.load()
    records = read_texts(sheet, scorer, n_process, watch)
    sheet = sheet.without([record.reason_left_out for record in records])
    used = [record for record in records if not record.reason_left_out]

    units = find_units([record.fingerprint for record in used], sheet.groups or ())
    scale = narrow(sheet.scale, sheet.ratings)
    predictors = [record.predictors for record in used]
    sample = Sample.collect(predictors, sheet.ratings, units, scale, seed)
    predicted = sample.cross_validate(*sample.widths)
    rater = Rater(
        scale=scale,
        ridge=sample.fit(),
        margin=find_margin(predicted - sample.ratings, coverage),
        model=scoring_pipe(nlp).model_name,
        index_names=list(OTHER_INDICES),
        widths=sample.widths,
        lexicon=shipped_lexicon(nlp.vocab),
        likeness=find_bounds(sample, predicted, used),
    )
    for record, value in zip(used, predicted.tolist(), strict=True):
        rating = scale.rating(value, rater.margin)
        record.rating, record.rating_low, record.rating_high = rating
        record.predictors, record.profile, record.shuffled = {}, None, None
    report = make_report(sheet, sample, rater, predicted, coverage)
    return Fit(report, records, given.for_fitting(), rater)
