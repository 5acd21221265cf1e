"""Aggregate the results of single documents into accuracies and correlations."""

import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy

from ...arrays.ragged import Floats, Ints
from ...errors import InputError
from ...records import INTERNAL, DocumentRecord, Record
from ...stats import MIN_CLUSTERS, bootstrap, number_labels, rows_in, spearman
from ...wording import interval, number, percent
from .contests import INTRUDER, Outcome, Tally

_MIN_RATED = 3


class Rated(NamedTuple):
    score: float
    n_words: int
    rating: float
    group: Hashable = None
    """What the text is about, such as its source article or prompt."""
    system: Hashable = None
    """The system that wrote the text."""


@dataclass(kw_only=True)
class Measured(DocumentRecord):
    coherence: float | None = None
    rating: float | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    warning: str | None = None
    baselines: dict[str, Outcome] = field(default_factory=dict, metadata=INTERNAL)
    """The outcomes of the baseline, which scores by sentence length alone."""
    rated: Rated | None = field(default=None, metadata=INTERNAL)
    links: Any = field(default=0, metadata=INTERNAL)
    grid: Any = field(default=0, metadata=INTERNAL)


@dataclass
class TestResult(Record):
    """How often the texts outscore damaged versions of themselves."""

    test: str
    accuracy: float | None
    wins: int
    losses: int
    ties: int
    low: float
    high: float
    baseline: float | None
    documents: int

    def to_cells(self) -> Mapping[str, str]:
        return {
            "test": self.test,
            **_outcome_cells(self),
            "95% interval": f"{percent(self.low)} to {percent(self.high)}",
            "length only": percent(self.baseline),
            "documents": str(self.documents),
        }


@dataclass
class Correlation(Record):
    """Spearman's ρ with people's ratings; None where it is not defined."""

    measure: str
    rho: float | None
    low: float | None
    high: float | None
    baseline: float | None
    """The correlation when the text's word count is used in place of its score."""
    documents: int

    def to_cells(self) -> Mapping[str, str]:
        return {
            "ratings": self.measure,
            "rho": number(self.rho, 3),
            "95% interval": interval(self.low, self.high),
            "length only": number(self.baseline, 3),
            "documents": str(self.documents),
        }


@dataclass
class LinkCount(Record):
    link: str
    count: int
    share: float | None

    def to_cells(self) -> Mapping[str, str]:
        share = percent(self.share)
        return {"links": self.link, "share": share, "count": str(self.count)}


@dataclass
class GridResult(Record):
    """The weighted cosine's result with one setting of its four weights."""

    w_tt: float
    w_ct: float
    w_tc: float
    w_cc: float
    accuracy: float | None
    wins: int
    losses: int
    ties: int

    def to_cells(self) -> Mapping[str, str]:
        weights = {"TT": self.w_tt, "CT": self.w_ct, "TC": self.w_tc, "CC": self.w_cc}
        return {link: number(w) for link, w in weights.items()} | _outcome_cells(self)


def _outcome_cells(result: TestResult | GridResult) -> dict[str, str]:
    counts = {name: str(getattr(result, name)) for name in ("wins", "losses", "ties")}
    return {"accuracy": percent(result.accuracy), **counts}


@dataclass
class Evaluation:
    tests: list[TestResult]
    ratings: list[Correlation]
    links: list[LinkCount]
    grid: list[GridResult]
    """The weight settings, best first."""
    documents: list[Measured]
    """Each document's id, score, rating and outcomes, or its error."""


def tally_tests(documents: list[Measured], seed: int) -> Iterator[TestResult]:
    tests = dict.fromkeys(test for document in documents for test in document.outcomes)
    if not any(any(document.outcomes.values()) for document in documents):
        needs = " or ".join(dict.fromkeys(map(_needs, tests or ["R"])))
        raise InputError(
            f"There is nothing to compare: no document has {needs}. "
            "If each line is a sentence, pass `line_per_sentence`. `score` shows "
            "whether the model turns a text down, as it does another language."
        )
    for test in tests:
        tried = [document for document in documents if test in document.outcomes]
        tally = Tally(document.outcomes[test] for document in tried)
        baseline = Tally(d.baselines[test] for d in tried if d.outcomes[test]).accuracy
        if (n := len(tally.outcomes)) < len(tried):
            lack = f"without a score or {_needs(test)}"
            warnings.warn(f"{test} skipped {len(tried) - n} {lack}.", stacklevel=1)
        if ends := tally.interval(seed=seed):
            yield TestResult(test, tally.accuracy, *tally.totals, *ends, baseline, n)


def _needs(test: str) -> str:
    if test == INTRUDER:
        return "two sentences and another document to take one from"
    return "two blocks of sentences" if test.startswith("block") else "a second order"


def correlate(documents: list[Measured], seed: int) -> list[Correlation]:
    rated = [document.rated for document in documents if document.rated]
    if len(rated) < _MIN_RATED:
        raise InputError(
            f"A correlation needs {_MIN_RATED} documents with a rating and a "
            f"score, and there are {len(rated)}. Check `ratings`."
        )
    if n_skipped := len(documents) - len(rated):
        warnings.warn(f"skipped {n_skipped} without a rating or a score.", stacklevel=1)
    return list(measure_agreement(rated, seed))


def measure_agreement(texts: Sequence[Rated], seed: int = 0) -> Iterator[Correlation]:
    """Correlate scores with ratings: overall, at fixed length, and within subsets.

    The results within groups and within systems are means of one correlation for each.
    """
    scores, lengths, ratings = numpy.array([text[:3] for text in texts], float).T
    groups = number_labels(text.group for text in texts)
    systems = number_labels(text.system for text in texts)
    # The texts of a group aren't independent, so they are resampled together.
    units: Ints = numpy.arange(len(texts))
    if has_many_groups := groups.max() + 1 >= MIN_CLUSTERS:
        units = number_labels(numpy.where(groups < 0, -1 - units, groups).tolist())
    whole = numpy.arange(units.max() + 1)

    def figures(values: Floats, sample: Ints) -> Floats:
        rows = rows_in(sample, units)
        # A group that is drawn twice counts as two groups.
        draws = numpy.arange(len(rows)) - rows.searchsorted(rows)
        copies = groups[rows] + len(whole) * draws * has_many_groups
        rho = partial(spearman, values[rows], ratings[rows])
        by_group = rho(within=numpy.where(groups[rows] < 0, -1, copies))
        stats = rho(), rho(lengths[rows, None]), by_group, rho(within=systems[rows])
        return numpy.array(stats, dtype=float)

    rhos, baselines = figures(scores, whole), figures(lengths, whole)
    lows, highs = bootstrap(partial(figures, scores), len(whole), seed)
    counts = {
        "overall": len(texts),
        "length held fixed": len(texts),
        "within a group": int((groups >= 0).sum()),
        "within a system": int((systems >= 0).sum()),
    }
    rows = numpy.column_stack([rhos, lows, highs, baselines]).tolist()
    for (measure, count), row in zip(counts.items(), rows, strict=True):
        if count:
            rho, low, high, baseline = (None if numpy.isnan(x) else x for x in row)
            yield Correlation(measure, rho, low, high, baseline, count)
