"""Index arithmetic for runs of unequal length that lie end to end in one array."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[numpy.bool_]
Floats: TypeAlias = NDArray[numpy.floating[Any]]
Ints: TypeAlias = NDArray[numpy.integer[Any]]

_FALSE = numpy.zeros(1, dtype=bool)


def run_starts(lengths: Ints) -> Ints:
    """Return where each run begins: [2, 3] gives [0, 2]."""
    return lengths.cumsum() - lengths


def run_ids(lengths: Ints) -> Ints:
    """Return the run that each item is in: [2, 3] gives [0, 0, 1, 1, 1]."""
    return numpy.arange(len(lengths)).repeat(lengths)


def run_positions(lengths: Ints) -> Ints:
    """Return each item's place in its run: [2, 3] gives [0, 1, 0, 1, 2]."""
    starts = run_starts(lengths).repeat(lengths)
    return numpy.arange(len(starts)) - starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate ranges: starts [7, 0] and lengths [2, 3] give [7, 8, 0, 1, 2]."""
    shifts = (starts - run_starts(lengths)).repeat(lengths)
    return numpy.arange(len(shifts)) + shifts


def run_sums(values: Floats | Ints | Bools, lengths: Ints) -> Floats:
    """Sum each run. An empty run gives 0."""
    return numpy.bincount(run_ids(lengths), values, len(lengths)).astype("float64")


def run_counts(marked: Bools, lengths: Ints) -> Ints:
    """Count the marked items in each run."""
    return differences(marked.nonzero()[0].searchsorted(lengths.cumsum()))


def differences(ends: Ints) -> Ints:
    """Return the lengths of the runs with these ends: [2, 5] gives [2, 3]."""
    lengths = ends.copy()
    lengths[1:] -= ends[:-1]
    return lengths


def run_lengths(is_start: Bools) -> Ints:
    """Return the lengths of the runs that begin at the marked items."""
    bounds = numpy.concatenate([is_start.nonzero()[0], [len(is_start)]])
    return bounds[1:] - bounds[:-1]


def pieces(lengths: Ints, size: int) -> Iterator[tuple[Ints, slice]]:
    """Yield chunks of whole runs, about `size` items each, as lengths and a slice."""
    first = start = 0
    ends = lengths.cumsum()
    while first < len(lengths):
        last = min(int(ends.searchsorted(start + size)), len(lengths) - 1)
        yield lengths[first : last + 1], slice(start, int(ends[last]))
        first, start = last + 1, int(ends[last])


def shifted(values: Bools) -> Bools:
    """Shift the values right by one, so that each item gets its predecessor's."""
    return numpy.concatenate([_FALSE, values])[:-1]


def is_among(values: Ints, options: Ints) -> Bools:
    """Do the work of `numpy.isin`, more quickly for a few options."""
    return numpy.logical_or.reduce(values == options[:, None])


def follow(pointers: Ints, max_steps: int) -> Ints:
    """Follow each chain of indices to its root, which is an item pointing to itself."""
    for _ in range(int(max_steps).bit_length()):
        pointers = pointers[pointers]
    return pointers


def find(sorted_keys: Ints, queries: Ints) -> Ints:
    """Return the index of each query among the keys, or -1."""
    if not len(sorted_keys):
        return numpy.full(len(queries), -1)
    places = numpy.minimum(sorted_keys.searchsorted(queries), len(sorted_keys) - 1)
    return numpy.where(sorted_keys[places] == queries, places, -1)
