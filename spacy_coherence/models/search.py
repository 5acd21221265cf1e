"""Search for the best order of a text's sentences, with any method's scores.

A text is searched a section at a time, which keeps the time linear in its length.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import permutations
from typing import TypeAlias

import numpy

from ..arrays.ragged import Floats, Ints, run_starts
from ..arrays.sentences import Sentences
from .interface import CoherenceModel, Hints, Orders, Scores, encode, traits_of

_ROUNDING = 1e-6
# All orders of a text are tried up to the first size. In a longer text the limit for
# a paragraph is lower, because the cost is paid once per paragraph.
_MAX_EXACT, _MAX_EXACT_PARAGRAPH = 8, 6
_MAX_BLOCK = 3
_MAX_SWEEPS = 4
# In a longer section, moves are shortlisted by pair scores before they are scored.
_MAX_THOROUGH = 16
_N_SHORTLISTED = 8
# Hints depend a little on the order that they are computed from. So they are computed
# up to this many times, each time from the best order so far, and summed.
_N_READINGS = 3

Score: TypeAlias = Callable[[Orders], Scores]
Choose: TypeAlias = Callable[[Ints], Ints]
"""Returns the best-scoring row of an array of candidate orders for one section."""
Improve: TypeAlias = Callable[[Choose, Ints], Ints]


def find_order(model: CoherenceModel, sentences: Sentences, run_lengths: Ints) -> Ints:
    """Find the best order within each run. A slow method's search uses hints."""
    reading, traits = encode(model, sentences), traits_of(model)
    if traits.max_orders is None:
        return best_order(reading, run_lengths)

    def hint(order: Ints) -> Hints:
        if traits.hint:
            return traits.hint(model.get_ref("scorer"), reading.encoded, order)
        links = numpy.nan_to_num(_score_pairs(reading, order))
        return Hints(numpy.zeros(len(order)), links, numpy.zeros_like(links))

    return guided_order(reading, hint, run_lengths, traits.max_orders)


def best_order(score: Score, run_lengths: Ints) -> Ints:
    """Reorder sentences 0 to n - 1 within runs, never scoring below the given order."""
    max_exact = _MAX_EXACT if run_lengths.sum() <= _MAX_EXACT else _MAX_EXACT_PARAGRAPH

    def improve(choose: Choose, section: Ints) -> Ints:
        if len(section) <= max_exact:
            return choose(section[_every_order(len(section))])
        return _climb(score, choose, section)

    return _search(score, improve, run_lengths, size=64, n_neighbours=4)


def guided_order(
    score: Score, hint: Callable[[Ints], Hints], run_lengths: Ints, max_orders: int
) -> Ints:
    """Search like `best_order`, but score only the orders that the hints rank best."""

    def improve(choose: Choose, section: Ints) -> Ints:
        rows = _every_order(len(section))
        if len(rows) <= max_orders:
            return choose(section[rows])
        merits = numpy.zeros(len(rows))
        read: list[int] = []
        while (best := int(merits.argmax())) not in read and len(read) < _N_READINGS:
            read.append(best)
            merits += _merits(hint(section[rows[best]]), rows[best].argsort()[rows])
        likeliest = numpy.argsort(-merits[1:], kind="stable")[: max_orders - 1] + 1
        return choose(section[rows[[0, *likeliest]]])

    return _search(score, improve, run_lengths, size=8, n_neighbours=1)


def _search(
    score: Score, improve: Improve, run_lengths: Ints, size: int, n_neighbours: int
) -> Ints:
    """Improve each section in turn, scoring it between its fixed neighbours."""
    given = numpy.arange(run_lengths.sum())
    order = given.copy()
    for first, end in zip(run_starts(run_lengths), run_lengths.cumsum(), strict=True):
        # Sections overlap by half, so that a sentence can cross a seam.
        for start in range(first, max(first + 1, end - size // 2), size // 2):
            stop = min(end, start + size)
            before = order[max(0, start - n_neighbours) : start]
            choose = partial(_choose, score, before, order[stop : stop + n_neighbours])
            if stop - start > 1:
                order[start:stop] = improve(choose, order[start:stop])
    if (order == given).all():
        return given
    # Sections were scored separately, so check that the whole text has improved.
    reordered, original = score(Orders.from_lists([order, given])).orders
    return order if reordered > original else given


def _choose(score: Score, before: Ints, after: Ints, rows: Ints) -> Ints:
    """Return the best row, keeping the first unless another clearly scores higher."""
    left, right = (numpy.tile(edge, (len(rows), 1)) for edge in (before, after))
    whole = numpy.hstack([left, rows, right])
    scores = score(Orders(whole.ravel(), numpy.full(len(rows), whole.shape[1]))).orders
    return rows[scores.argmax() if scores.max() > scores[0] * (1 + _ROUNDING) else 0]


@cache
def _every_order(n_sentences: int) -> Ints:
    return numpy.array(list(permutations(range(n_sentences))))


def _climb(score: Score, choose: Choose, order: Ints) -> Ints:
    """Hill-climb by moving each sentence, alone or in a block, to its best place."""
    members = numpy.sort(order)
    links = _score_pairs(score, members) if len(order) > _MAX_THOROUGH else None
    for _ in range(_MAX_SWEEPS):
        start = order
        for sentence in start:
            place = int(numpy.flatnonzero(order == sentence)[0])
            sizes = range(1, min(_MAX_BLOCK, len(order) - place) + 1)
            rows = numpy.vstack([order, *(_moves(order, place, n) for n in sizes)])
            # A method that needs more than two sentences gives NaN for a pair.
            if links is not None and not numpy.isnan(links).any():
                ids = members.searchsorted(rows)
                totals = links[ids[:, :-1], ids[:, 1:]].sum(axis=1)
                best = numpy.argsort(-totals, kind="stable")[:_N_SHORTLISTED]
                rows = rows[[0, *best[totals[best] > totals[0] + _ROUNDING]]]
            if len(rows) > 1:
                order = choose(rows)
        if (order == start).all():
            break
    return order


def _moves(order: Ints, place: int, size: int) -> Ints:
    """List the orders made by moving a block of sentences to each possible place."""
    block = order[place : place + size]
    rest = numpy.delete(order, slice(place, place + size))
    columns, targets = numpy.arange(len(order)), numpy.arange(len(rest) + 1)[:, None]
    sources = numpy.where(columns < targets, columns, columns - size)
    in_block = (targets <= columns) & (columns < targets + size)
    sources = numpy.where(in_block, len(rest) + columns - targets, sources)
    return numpy.append(rest, block)[sources]


def _score_pairs(score: Score, sentences: Ints) -> Floats:
    earlier, later = (~numpy.eye(len(sentences), dtype=bool)).nonzero()
    pairs = sentences[numpy.column_stack([earlier, later])]
    links = numpy.zeros((len(sentences), len(sentences)))
    links[earlier, later] = score(Orders(pairs.ravel(), numpy.full(len(pairs), 2)))[0]
    return links


def _merits(hints: Hints, rows: Ints) -> Floats:
    earlier, later = numpy.triu_indices(rows.shape[1], 1)
    neighbours = hints.next[rows[:, :-1], rows[:, 1:]].sum(axis=1)
    sequence = hints.before[rows[:, earlier], rows[:, later]].sum(axis=1)
    return hints.opens[rows[:, 0]] + neighbours + sequence
