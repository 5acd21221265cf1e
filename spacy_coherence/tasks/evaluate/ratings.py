"""Compute Spearman's ρ between scores and people's ratings."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...arrays.ragged import Floats, Ints, ranges, run_ids, run_starts
from ...splitting.prose import read_prose
from ...stats import bootstrap, spearman
from .results import Correlation

# With fewer groups than this, an interval resamples documents instead.
_MIN_GROUPS = 10


class Rated(NamedTuple):
    score: float
    n_words: int
    rating: float
    group: Hashable = None
    """What the text is about, such as its source article or prompt."""
    system: Hashable = None
    """The system that wrote the text."""


def count_words(doc: Doc) -> int:
    return int(read_prose([doc]).is_word.sum())


def measure_agreement(texts: Sequence[Rated], seed: int = 0) -> Iterator[Correlation]:
    """Correlate scores with ratings: overall, at fixed length, and within subsets.

    Within groups and within systems, the figure is the mean of their correlations.
    """
    scores, lengths, ratings = numpy.array([text[:3] for text in texts], float).T
    groups = _number([text.group for text in texts])
    systems = _number([text.system for text in texts])
    # The texts of a group aren't independent, so they are resampled together.
    units: Ints = numpy.arange(len(texts))
    if has_many_groups := groups.max() + 1 >= _MIN_GROUPS:
        units = _number(numpy.where(groups < 0, -1 - units, groups).tolist())
    members, sizes = units.argsort(kind="stable"), numpy.bincount(units)

    def figures(values: Floats, sample: Ints) -> Floats:
        rows = members[ranges(run_starts(sizes)[sample], sizes[sample])]
        # A group that is drawn twice counts twice.
        copies = run_ids(sizes[sample]) if has_many_groups else groups[rows]
        rho = partial(spearman, values[rows], ratings[rows])
        by_group = rho(within=numpy.where(groups[rows] < 0, -1, copies))
        found = rho(), rho(lengths[rows, None]), by_group, rho(within=systems[rows])
        return numpy.array(found, dtype=float)

    whole = numpy.arange(len(sizes))
    rhos, baselines = figures(scores, whole), figures(lengths, whole)
    lows, highs = bootstrap(partial(figures, scores), len(sizes), seed)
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


def _number(labels: Sequence[Hashable]) -> Ints:
    """Number the distinct labels from 0. None becomes -1."""
    numbers: dict[Hashable, int] = {None: -1}
    return numpy.array([numbers.setdefault(x, len(numbers) - 1) for x in labels])
