"""Compute ranks, correlations, confidence intervals and connected components."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]

_N_RESAMPLES = 2000
# With fewer clusters than this, an interval resamples single rows instead.
MIN_CLUSTERS = 10


def t_quantile(freedom: Any, error_rate: Any = 0.05) -> Any:
    """Return the two-sided critical value of Student's t, or NaN if `freedom` is 0."""
    from scipy.special import stdtrit

    return stdtrit(freedom, 1 - error_rate / 2)


def spearman(
    first: Values,
    second: Values,
    held_fixed: Values | None = None,
    within: Values | None = None,
) -> float | None:
    """Compute Spearman's ρ where `first` is not NaN, or None if a side is constant.

    held_fixed: Columns whose ranks are regressed out of both sides first.
    within: Each row's group, or -1 for none. The result is the mean of the groups' ρ.
    """
    labels = numpy.zeros(len(first), dtype=int) if within is None else within
    rows = ~numpy.isnan(first) & (labels >= 0)
    if rows.sum() < 2:
        return None
    labels = labels[rows]
    ranks = _centred_ranks([first[rows], second[rows]], labels)
    if held_fixed is not None:
        others = _centred_ranks(held_fixed[rows].T, labels)
        ranks -= others @ numpy.linalg.lstsq(others, ranks, rcond=None)[0]
    x, y = ranks.T
    xx, yy, xy = (numpy.bincount(labels, terms) for terms in (x * x, y * y, x * y))
    varies = numpy.minimum(xx, yy) > 1e-12
    rhos = xy[varies] / (xx[varies] * yy[varies]) ** 0.5
    return float(rhos.clip(-1, 1).mean()) if len(rhos) else None


def _centred_ranks(columns: Iterable[Values], labels: Values) -> Values:
    """Rank each column among the rows of the same label, and subtract the mean rank."""
    # An offset for each label keeps its rows together in one overall ranking.
    ranks = [_ranks(_ranks(column) + len(labels) * labels) for column in columns]
    return numpy.column_stack(ranks) - _ranks(labels)[:, None]


def _ranks(values: Values) -> Values:
    """Do the work of scipy's `rankdata`, whose overhead would slow a bootstrap."""
    _, levels, sizes = numpy.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[levels]


def resample(statistic: Callable[[Values], Any], n_units: int, seed: int) -> Values:
    """Compute a statistic on bootstrap samples of the units, one row per sample."""
    random = numpy.random.default_rng(seed)
    samples = (random.integers(n_units, size=n_units) for _ in range(_N_RESAMPLES))
    return numpy.array(list(map(statistic, samples)))


def rows_in(sample: Values, clusters: Values) -> Values:
    """Return row indices, repeating each as often as `sample` contains its cluster."""
    n_draws = numpy.bincount(sample, minlength=len(sample))
    return numpy.arange(len(clusters)).repeat(n_draws[clusters])


def bootstrap(statistic: Callable[[Values], Any], n_units: int, seed: int) -> Values:
    """Compute a 95% bootstrap interval for one statistic or several."""
    with warnings.catch_warnings():
        # A statistic that is NaN in every sample gets NaN as its interval.
        warnings.filterwarnings("ignore", "All-NaN")
        samples = resample(statistic, n_units, seed)
        return numpy.nanpercentile(samples, [2.5, 97.5], axis=0)


def link_up(n_items: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """Label each item with its connected component, given the graph's edges."""
    parents = list(range(n_items))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for first, second in pairs:
        parents[root(first)] = root(second)
    return list(map(root, range(n_items)))


def number_labels(labels: Iterable[Hashable]) -> Values:
    """Number the distinct labels from 0. None becomes -1."""
    numbers: dict[Hashable, int] = {None: -1}
    return numpy.array([numbers.setdefault(x, len(numbers) - 1) for x in labels])
