"""Fit ridge regression on blocks of predictors, cross-validating the penalty."""

import warnings
from dataclasses import dataclass

import numpy

from ...arrays.ragged import Floats, Ints

_PENALTIES = 2.0 ** numpy.arange(-2, 15)
_N_FOLDS = 5
# Z-scores are clipped here, so that one extreme value can't dominate a rating.
_MAX_Z = 4.0


@dataclass(frozen=True)
class Ridge:
    centres: Floats
    factors: Floats
    """One over each predictor's standard deviation; 0 if it never varied."""
    weights: Floats
    """The coefficients of the standardised predictors."""
    intercept: float

    def terms(self, table: Floats) -> Floats:
        """Compute what each value adds to the prediction. NaN adds nothing."""
        return _standardise(table, self.centres, self.factors) * self.weights

    def predict(self, table: Floats) -> Floats:
        return self.terms(table).sum(axis=-1) + self.intercept


def fit_ridge(
    table: Floats, targets: Floats, blocks: Ints, units: Ints, seed: int
) -> Ridge:
    """Fit a ridge regression, choosing its penalty by cross-validation.

    `blocks` gives each column's block. Rows with equal `units` stay in the same fold.
    """
    with warnings.catch_warnings():
        # numpy warns about columns that are all NaN.
        warnings.simplefilter("ignore", RuntimeWarning)
        centres = numpy.nan_to_num(numpy.nanmean(table, axis=0))
        spreads = numpy.nan_to_num(numpy.nanstd(table, axis=0))
    varies = spreads > 1e-9 * (1 + abs(centres))
    factors = varies / numpy.where(varies, spreads, 1)
    # Scale down wide blocks, or the hundreds of word vector columns would outweigh the
    # few that measure length.
    damping = numpy.bincount(blocks, varies).clip(min=1)[blocks] ** -0.25
    inputs = _standardise(table, centres, factors) * damping
    errors = numpy.zeros(len(_PENALTIES))
    if len(numpy.unique(units)) < 2:
        units = numpy.arange(len(units))
    for held_out in split(units, _N_FOLDS, seed):
        weights, intercepts = solve(inputs[~held_out], targets[~held_out], _PENALTIES)
        misses = inputs[held_out] @ weights + intercepts - targets[held_out, None]
        errors += (misses**2).sum(axis=0)
    weights, intercepts = solve(inputs, targets, _PENALTIES[[errors.argmin()]])
    return Ridge(centres, factors, weights[:, 0] * damping, float(intercepts[0]))


def _standardise(table: Floats, centres: Floats, factors: Floats) -> Floats:
    return numpy.nan_to_num((table - centres) * factors).clip(-_MAX_Z, _MAX_Z)


def solve(inputs: Floats, targets: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """Solve for a column of weights, and an intercept, for each penalty."""
    means = inputs.mean(axis=0)
    X, y = inputs - means, targets - targets.mean()
    # One eigendecomposition, of the smaller Gram matrix, serves every penalty.
    is_wide = X.shape[0] < X.shape[1]
    values, vectors = numpy.linalg.eigh(X @ X.T if is_wide else X.T @ X)
    along = vectors.T @ (y if is_wide else X.T @ y)
    solved = vectors @ (along[:, None] / (values[:, None] + penalties))
    weights = X.T @ solved if is_wide else solved
    return weights, targets.mean() - means @ weights


def split(units: Ints, n_folds: int, seed: int) -> list[numpy.ndarray]:
    """Return a row mask for each fold. Sizes are balanced, and no unit is split."""
    _, ids, sizes = numpy.unique(units, return_inverse=True, return_counts=True)
    shuffled = numpy.random.default_rng(seed).permutation(len(sizes))
    totals = numpy.zeros(min(n_folds, len(sizes)), dtype=int)
    folds = numpy.empty(len(sizes), dtype=int)
    for unit in shuffled[(-sizes[shuffled]).argsort(kind="stable")]:
        folds[unit] = totals.argmin()
        totals[folds[unit]] += sizes[unit]
    return [folds[ids] == fold for fold in range(len(totals))]
