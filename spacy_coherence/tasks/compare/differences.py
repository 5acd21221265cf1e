"""Estimate the systems' mean scores and their differences, with intervals."""

from typing import Literal, TypedDict

import numpy

from ...arrays.ragged import Floats, Ints
from ...stats import resample, t_quantile

# Family-wise error rates. The one used is below the promised, as scores aren't normal.
_ERROR_RATE, _PROMISED_RATE = 0.03, 0.05
_SLIGHT = 1e-10
# With a wider interval than this, the verdict is "too_few" rather than "close".
_WIDEST_CLOSE = 0.2

Verdict = Literal["sure", "close", "too_few"]


class Difference(TypedDict):
    """One system's mean minus another's, with a Bonferroni-corrected interval."""

    system: str
    difference: float
    low: float | None
    high: float | None
    n_shared: int
    """The number of groups in which both systems have a text."""
    verdict: Verdict


def verdict_in_words(found: Difference) -> str:
    too_few = "too few prompts" if found["n_shared"] else "too few texts"
    return {"sure": "sure", "close": "too close to call"}.get(found["verdict"], too_few)


class Estimate:
    """The systems' mean scores and pairwise differences, with bootstrap intervals.

    `sums` (of scores) and `counts` (of texts) have a row per unit (a group, or a text
    without one) and a column per system. In `values`, `lows` and `highs`, [i, i] is i's
    mean and [i, j] is i's minus j's. Bounds are NaN where there are too few units.
    """

    def __init__(self, sums: Floats, counts: Floats, seed: int) -> None:
        figures, n_systems = _Figures(sums, counts), sums.shape[1]
        whole, n = numpy.arange(len(sums)), figures.sizes()
        n_pairs = max(1, n_systems * (n_systems - 1) // 2)
        is_mean = numpy.eye(n_systems, dtype=bool)
        # With fewer units, winning them all by chance is likelier than the error rate.
        fewest = numpy.where(is_mean, 2, numpy.log2(2 * n_pairs / _PROMISED_RATE))
        freedom = numpy.where(n >= fewest, n - 1, numpy.nan)
        samples = numpy.ma.masked_invalid(resample(figures, len(sums), seed))
        errors = samples.std(axis=0).filled(numpy.nan) * (n / freedom) ** 0.5
        rates = numpy.where(is_mean, _PROMISED_RATE, _ERROR_RATE / n_pairs)
        reach = errors * t_quantile(freedom, rates)
        self.values = figures(whole)
        self.lows = numpy.maximum(self.values - reach, numpy.where(is_mean, 0, -1))
        self.highs = (self.values + reach).clip(max=1)
        self.order = (-figures.means(whole).round(9)).argsort(kind="stable").tolist()
        self.n_shared = figures.has_text.T @ figures.has_text

    def with_interval(self, a: int, b: int) -> tuple[float, float | None, float | None]:
        value, low, high = (m.item(a, b) for m in (self.values, self.lows, self.highs))
        return (value, None, None) if numpy.isnan(low) else (value, low, high)

    def difference(self, a: int, b: int, name: str) -> Difference:
        """Return system `a`'s mean minus `b`'s. `name` is the name of system `b`."""
        value, low, high = self.with_interval(a, b)
        return {
            "system": name,
            "difference": value,
            "low": low,
            "high": high,
            "n_shared": int(self.n_shared[a, b]),
            "verdict": _verdict(low, high),
        }


def _verdict(low: float | None, high: float | None) -> Verdict:
    if low is None or high is None:
        return "too_few"
    if round(low, 6) > 0 or round(high, 6) < 0:
        return "sure"
    return "close" if high - low <= _WIDEST_CLOSE else "too_few"


class _Figures:
    """Estimates means with an additive model: score = system effect + unit effect."""

    def __init__(self, sums: Floats, counts: Floats) -> None:
        self.n_units = len(sums)
        self.units, self.systems = counts.nonzero()
        self.cells = sums[counts > 0] / counts[counts > 0]
        self.widths = (counts > 0).sum(axis=1)
        # Only units with texts from several systems can compare those systems.
        self.shared = numpy.flatnonzero(self.widths > 1)
        self.has_text = (counts[self.shared] > 0).astype(float)
        self.shares = self.has_text / self.widths[self.shared, None]
        means = sums[self.shared] / counts[self.shared].clip(min=1)
        self.leads = self.has_text * means - self.shares * means.sum(axis=1)[:, None]
        # A weak prior, so that raw means rank systems that no shared units connect.
        self.pull = _SLIGHT * (1 + len(self.shared))

    def __call__(self, sample: Ints) -> Floats:
        means = self.means(sample).clip(0, 1)
        table = means[:, None] - means
        numpy.fill_diagonal(table, means)
        return table

    def means(self, sample: Ints) -> Floats:
        """Estimate each system's mean over all units, or NaN if it has no text."""
        draws = numpy.bincount(sample, minlength=self.n_units)
        drawn = draws[self.units]
        n = numpy.bincount(self.systems, drawn)
        plain = numpy.bincount(self.systems, drawn * self.cells) / n.clip(min=1)
        leads = draws[self.shared] @ self.leads + self.pull * plain
        strengths = numpy.linalg.solve(self._links(draws), leads)
        eases = (self.cells - strengths[self.systems]) / self.widths[self.units]
        return numpy.where(n, strengths + drawn @ eases / len(sample), numpy.nan)

    def _links(self, draws: Ints) -> Floats:
        drawn = draws[self.shared, None] * self.has_text
        return numpy.diag(drawn.sum(axis=0) + self.pull) - drawn.T @ self.shares

    def sizes(self) -> Floats:
        """Compute the effective sample size of each mean and difference, in units."""
        inverse = numpy.linalg.inv(self._links(numpy.ones(self.n_units, dtype=int)))
        diagonal = inverse.diagonal()
        variances = diagonal[:, None] + diagonal - 2 * inverse
        sizes = numpy.bincount(self.systems)
        fewer = numpy.minimum.outer(sizes, sizes)
        # Systems may be linked through others. Each link adds at most 2 of variance.
        is_linked = variances < 2 * len(sizes)
        paired = (2 / variances.clip(min=_SLIGHT)).round(2)
        return numpy.where(is_linked, numpy.minimum(paired, fewer), fewer)
