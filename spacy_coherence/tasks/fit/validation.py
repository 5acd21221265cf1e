"""Cross-validate a fit, and find which predictors it relies on."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy

from ...analysis.rating.predictors import LENGTHS, OTHER_INDICES, Predictors
from ...analysis.rating.rater import Rater
from ...analysis.rating.ridge import Ridge, fit_ridge, split
from ...analysis.rating.scale import RatingScale
from ...arrays.ragged import Floats, Ints, run_ids
from ...errors import InputError
from ...stats import bootstrap, spearman, t_quantile
from .report import FitReport, Influence, RatingAccuracy, Subgroup
from .sheet import Sheet

_N_FOLDS = 10
# With fewer units than this, an interval resamples texts instead.
_MIN_UNITS = 10
_MIN_TRAINING_TEXTS = _MIN_INTERVAL_UNITS = 5


class Sample:
    """The rated texts, a row each. Dependent ones, like an author's, share a unit."""

    def __init__(
        self,
        rows: Sequence[Predictors],
        ratings: Floats,
        units: Ints,
        scale: RatingScale,
        seed: int,
    ) -> None:
        self.ratings, self.units, self.scale, self.seed = ratings, units, scale, seed
        # The table's columns come in named blocks, of these widths and in this order.
        widths = {name: len(block) for name, block in rows[0].items() if len(block)}
        self.widths, self.blocks = widths, run_ids(numpy.array(list(widths.values())))
        self.table = numpy.hstack([[row[name] for row in rows] for name in widths])
        self.folds = split(units, _N_FOLDS, seed)

    def columns(self, *names: str) -> Ints:
        """Return the column indices of the named blocks."""
        numbers = [list(self.widths).index(name) for name in names]
        return numpy.flatnonzero(numpy.isin(self.blocks, numbers))

    def fit(self) -> Ridge:
        return fit_ridge(self.table, self.ratings, self.blocks, self.units, self.seed)

    def cross_validate(self, *names: str) -> Floats:
        """Predict each rating from the named blocks, with a fit to the other folds.

        Its scaling and its penalty come from those folds too.
        """
        columns = self.columns(*names)
        table, blocks = self.table[:, columns], self.blocks[columns]
        predicted = numpy.empty(len(table))
        for fold in self.folds:
            if (~fold).sum() < _MIN_TRAINING_TEXTS:
                raise InputError(
                    "Nearly all the texts are in one group, which leaves too few to "
                    "fit to when that is held out. Leave out `group`, or add texts."
                )
            ridge = fit_ridge(
                table[~fold], self.ratings[~fold], blocks, self.units[~fold], self.seed
            )
            predicted[fold] = ridge.predict(table[fold])
        return predicted.clip(self.scale.low, self.scale.high)


def make_report(
    sheet: Sheet, sample: Sample, rater: Rater, predicted: Floats, coverage: float
) -> FitReport:
    """Compare the cross-validated ratings with the true ones, and with length alone."""
    scale, baseline = sample.scale, sample.cross_validate("length")
    compare = partial(compare_subgroups, sample, predicted, rater.margin)
    by = {column: sheet.used(labels) for column, labels in sheet.subgroups.items()}
    return FitReport(
        n=len(predicted),
        left_out=sheet.left_out,
        model=rater.model,
        scale=str(scale),
        unit="points" if scale.grades is None else "grades",
        n_folds=len(sample.folds),
        n_groups=len(set(sheet.used(sheet.groups)) - {""}) or None,
        fitted=RatingAccuracy.between(predicted, sample.ratings, scale),
        length_alone=RatingAccuracy.between(baseline, sample.ratings, scale),
        gain=find_gain(sample, predicted, baseline),
        coverage=coverage,
        margin=rater.margin,
        indices=_weigh_indices(sample, rater.ridge),
        blocks=_weigh_blocks(sample, rater.ridge),
        subgroups=[group for column in by for group in compare(column, by[column])],
    )


def find_margin(errors: Floats, coverage: float) -> float:
    """Find the conformal quantile: the error not exceeded at the rate `coverage`."""
    rank = min(math.ceil((len(errors) + 1) * coverage), len(errors))
    return float(numpy.sort(abs(errors))[rank - 1])


def find_gain(
    sample: Sample, predicted: Floats, baseline: Floats
) -> tuple[float, float]:
    """Compute a 95% interval for the gain in ρ. A constant counts as a ρ of 0."""
    units = numpy.unique(sample.units, return_inverse=True)[1]
    if units.max() + 1 < _MIN_UNITS:
        units = numpy.arange(len(units))
    n_units = units.max() + 1

    def difference(drawn: Ints) -> float:
        n_draws = numpy.bincount(drawn, minlength=n_units)
        rows = numpy.arange(len(units)).repeat(n_draws[units])
        ours, theirs = (
            spearman(values[rows], sample.ratings[rows]) or 0.0
            for values in (predicted, baseline)
        )
        # Folds that differ in their mean give a useless baseline a ρ below 0.
        return ours - max(theirs, 0.0)

    low, high = bootstrap(difference, n_units, sample.seed)
    return float(low), float(high)


def _weigh_indices(sample: Sample, ridge: Ridge) -> list[Influence]:
    columns, found = sample.columns("length", "indices"), []
    lengths = sample.table[:, columns[:2]]
    for name, column in zip((*LENGTHS, *OTHER_INDICES), columns, strict=True):
        if ridge.factors[column]:
            rho = partial(spearman, sample.table[:, column], sample.ratings)
            fixed = None if name in LENGTHS else rho(held_fixed=lengths)
            found.append(Influence(name, float(ridge.weights[column]), rho(), fixed))
    return sorted(found, key=lambda index: -abs(index.weight))


def _weigh_blocks(sample: Sample, ridge: Ridge) -> list[Influence]:
    terms = ridge.terms(sample.table)
    found = [
        Influence(name, float(terms[:, sample.columns(name)].sum(axis=1).std()))
        for name in sample.widths
    ]
    return sorted(found, key=lambda block: -block.weight)


def compare_subgroups(
    sample: Sample, predicted: Floats, margin: float, column: str, values: Sequence[str]
) -> Iterator[Subgroup]:
    """Yield each subgroup's errors. `values` has each text's subgroup, or ""."""
    members: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        members.setdefault(value, []).append(row)
    for value, rows in sorted(members.items()):
        ours, theirs = predicted[rows], sample.ratings[rows]
        errors = ours - theirs
        low, high = _mean_interval(errors, sample.units[rows])
        yield Subgroup(
            column=column,
            value=value or None,
            n=len(rows),
            bias=float(errors.mean()),
            bias_low=low,
            bias_high=high,
            mean_error=float(abs(errors).mean()),
            rho=spearman(ours, theirs),
            coverage=float((abs(errors) <= margin).mean()),
        )


def _mean_interval(values: Floats, units: Ints) -> tuple[float | None, float | None]:
    """Compute the mean's 95% t interval, clustered by unit. It needs five units."""
    _, units = numpy.unique(units, return_inverse=True)
    mean = float(values.mean())
    totals = numpy.bincount(units, values - mean)
    if (n := len(totals)) < _MIN_INTERVAL_UNITS:
        return None, None
    reach = float(t_quantile(n - 1) * totals.std(ddof=1) * n**0.5 / len(values))
    return mean - reach, mean + reach
