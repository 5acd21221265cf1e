"""Cross-validate a fit, and find the range of texts that it can rate."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy

from ...analysis.rating.predictors import LENGTHS, OTHER_INDICES, Predictors, Profile
from ...analysis.rating.rater import Likeness, wording_distance
from ...analysis.rating.ridge import Ridge, fit_ridge, split
from ...analysis.rating.scale import RatingScale
from ...arrays.ragged import Bools, Floats, Ints, run_ids
from ...errors import InputError
from ...stats import MIN_CLUSTERS, bootstrap, rows_in, spearman, t_quantile
from .report import FitReport, Influence, RatingAccuracy, Subgroup
from .sheet import Sheet

_N_FOLDS = 10
_MIN_TRAINING_TEXTS = _MIN_INTERVAL_UNITS = 5
# A text may be this many times shorter than the shortest, or longer than the longest.
_LENGTH_ROOM = 2
# The tolerances for unusual wording and order, in standard deviations over the median.
_WORDING_ROOM = 4.0
# The first is for the lower half of the ratings, and the second for the upper half.
# Weak writing is often disordered too, and a wrong high rating misleads more.
_ORDER_ROOMS = (2.6, 1.6)
# The lowest threshold on disorder. At 0.5, a text is as like a shuffle as an original.
_MIN_LIMIT = 0.6
_QUARTILES_APART = 1.349


class Sample:
    """A cross-validated ridge regression. Texts with equal `units` share a fold."""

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
        self.predicted = self.cross_validate(*widths)
        self.ridge = fit_ridge(self.table, ratings, self.blocks, units, seed)

    def columns(self, *names: str) -> Ints:
        """Return the column indices of the named blocks."""
        numbers = [list(self.widths).index(name) for name in names]
        return numpy.flatnonzero(numpy.isin(self.blocks, numbers))

    def cross_validate(self, *names: str) -> Floats:
        """Predict each rating from the named blocks, with a fit to the other folds.

        The feature scaling and the ridge penalty are also chosen on those folds only.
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


def make_report(sheet: Sheet, sample: Sample, model: str, coverage: float) -> FitReport:
    """Compare the cross-validated ratings with the true ones, and with length alone."""
    scale, predicted = sample.scale, sample.predicted
    baseline = sample.cross_validate("length")
    margin = find_margin(predicted - sample.ratings, coverage)
    subgroups: list[Subgroup] = []
    for column, labels in sheet.subgroups.items():
        subgroups += compare_subgroups(sample, margin, column, sheet.used(labels))
    return FitReport(
        n=len(predicted),
        left_out=sheet.left_out,
        model=model,
        scale=str(scale),
        unit="points" if scale.grades is None else "grades",
        n_folds=len(sample.folds),
        n_groups=len(set(sheet.used(sheet.groups)) - {""}) or None,
        fitted=RatingAccuracy.between(predicted, sample.ratings, scale),
        length_alone=RatingAccuracy.between(baseline, sample.ratings, scale),
        gain=find_gain(sample, baseline),
        coverage=coverage,
        margin=margin,
        indices=_weigh_indices(sample),
        blocks=_weigh_blocks(sample),
        subgroups=subgroups,
    )


def find_margin(errors: Floats, coverage: float) -> float:
    """Find the conformal quantile: a bound on a share `coverage` of the errors."""
    rank = min(math.ceil((len(errors) + 1) * coverage), len(errors))
    return float(numpy.sort(abs(errors))[rank - 1])


def find_gain(sample: Sample, baseline: Floats) -> tuple[float, float]:
    """Bootstrap a 95% interval for the gain in ρ. An undefined ρ counts as 0."""
    units = numpy.unique(sample.units, return_inverse=True)[1]
    if units.max() + 1 < MIN_CLUSTERS:
        units = numpy.arange(len(units))

    def difference(drawn: Ints) -> float:
        rows = rows_in(drawn, units)
        ours, theirs = (
            spearman(values[rows], sample.ratings[rows]) or 0.0
            for values in (sample.predicted, baseline)
        )
        # Clip at 0: a useless baseline gets a negative ρ if the folds' means differ.
        return ours - max(theirs, 0.0)

    low, high = bootstrap(difference, units.max() + 1, sample.seed)
    return float(low), float(high)


def _weigh_indices(sample: Sample) -> list[Influence]:
    columns, ridge, items = sample.columns("length", "indices"), sample.ridge, []
    lengths = sample.table[:, columns[:2]]
    for name, column in zip((*LENGTHS, *OTHER_INDICES), columns, strict=True):
        if ridge.factors[column]:
            rho = partial(spearman, sample.table[:, column], sample.ratings)
            fixed = None if name in LENGTHS else rho(held_fixed=lengths)
            items.append(Influence(name, float(ridge.weights[column]), rho(), fixed))
    return sorted(items, key=lambda index: -abs(index.weight))


def _weigh_blocks(sample: Sample) -> list[Influence]:
    terms = sample.ridge.terms(sample.table)
    influences = [
        Influence(name, float(terms[:, sample.columns(name)].sum(axis=1).std()))
        for name in sample.widths
    ]
    return sorted(influences, key=lambda block: -block.weight)


def compare_subgroups(
    sample: Sample, margin: float, column: str, values: Sequence[str]
) -> Iterator[Subgroup]:
    """Yield each subgroup's errors. `values` has each text's subgroup, or ""."""
    members: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        members.setdefault(value, []).append(row)
    for value, rows in sorted(members.items()):
        ours, theirs = sample.predicted[rows], sample.ratings[rows]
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


def find_bounds(
    sample: Sample, profiles: list[Profile], shuffled: list[Profile | None]
) -> Likeness:
    """Find the limits on length, wording and disorder beyond which no text is rated."""
    has_copy = numpy.array([copy is not None for copy in shuffled])
    orders = numpy.array([profile.order for profile in profiles])
    pairs = zip(shuffled, profiles, strict=True)
    copies = numpy.array([(copy or profile).order for copy, profile in pairs])

    def fit_disorder(rows: Bools) -> Ridge:
        # Without any shuffled copy, the model predicts 0.5 for every text.
        rows = rows & has_copy if (rows & has_copy).any() else rows
        table = numpy.vstack([orders[rows], copies[rows]])
        targets = numpy.repeat([0.0, 1.0], rows.sum())
        blocks, units = numpy.zeros(table.shape[1], int), sample.units[rows]
        return fit_ridge(table, targets, blocks, numpy.tile(units, 2), sample.seed)

    distances, disorders = numpy.empty((2, len(profiles)))
    for fold in sample.folds:
        usual = _usual_wording(list(compress(profiles, ~fold)))
        distances[fold] = [
            wording_distance(profile.wording, *usual)
            for profile in compress(profiles, fold)
        ]
        disorders[fold] = fit_disorder(~fold).predict(orders[fold])
    predicted, lengths = sample.predicted, [profile.n_words for profile in profiles]
    middle = float(numpy.median(predicted))
    halves = disorders[predicted <= middle], disorders[predicted >= middle]
    centres, spreads = _usual_wording(profiles)
    return Likeness(
        min_words=min(lengths) / _LENGTH_ROOM,
        max_words=max(lengths) * _LENGTH_ROOM,
        centres=centres,
        spreads=spreads,
        max_distance=_fence(distances, _WORDING_ROOM),
        disorder=fit_disorder(numpy.ones(len(profiles), dtype=bool)),
        middle=middle,
        max_disorder=[max(_MIN_LIMIT, x) for x in map(_fence, halves, _ORDER_ROOMS)],
    )


def _usual_wording(profiles: Sequence[Profile]) -> tuple[list[Floats], list[Floats]]:
    tables = list(map(numpy.array, zip(*(p.wording for p in profiles), strict=True)))
    spreads = [table.std(axis=0) for table in tables]
    return (
        [table.mean(axis=0) for table in tables],
        [spread.clip(min=max(spread.mean() / 2, 1e-6)) for spread in spreads],
    )


def _fence(values: Floats, room: float) -> float:
    """Return the median plus `room` standard deviations, estimated from quartiles.

    Unlike the variance, quartiles are not moved by one outlier.
    """
    low, median, high = numpy.quantile(values, [0.25, 0.5, 0.75])
    return float(median + room * (high - low) / _QUARTILES_APART)
