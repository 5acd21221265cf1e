"""Search for the best order, with any method's scores."""

from collections.abc import Callable, Iterator
from itertools import permutations

import numpy

from ..arrays.ragged import Floats, Ints, run_starts
from .interface import Orders, Scores

MAX_EXACT = 8
# A long text has many paragraphs, and each would pay for trying every order.
_MAX_EXACT_PARAGRAPH = 6
# A longer stretch is searched in sections, which keeps the time linear.
_SECTION = 64
# The fixed sentences on either side that a section is scored with.
_CONTEXT = 4
_MAX_BLOCK = 3
_MAX_SWEEPS = 4
_ROUNDING = 1e-6
# In a longer stretch, only the moves whose new neighbours look best are scored in full.
_MAX_THOROUGH = 16
_N_SHORTLISTED = 8

Score = Callable[[Orders], Scores]


def best_order(score: Score, run_lengths: Ints) -> Ints:
    """Reorder sentences 0 to n - 1 within runs. Never worse than the given order."""
    given = numpy.arange(run_lengths.sum())
    order = given.copy()
    max_exact = MAX_EXACT if len(given) <= MAX_EXACT else _MAX_EXACT_PARAGRAPH
    for start, stop in _sections(run_lengths):
        before, after = order[max(0, start - _CONTEXT) : start], order[stop:][:_CONTEXT]

        def rate(rows: Ints, before: Ints = before, after: Ints = after) -> Floats:
            edges = [numpy.tile(edge, (len(rows), 1)) for edge in (before, after)]
            whole = numpy.hstack([edges[0], rows, edges[1]])
            return score(
                Orders(whole.ravel(), numpy.full(len(whole), whole.shape[1]))
            ).orders

        section = order[start:stop]
        if len(section) <= max_exact:
            order[start:stop] = _try_all(rate, section)
        else:
            order[start:stop] = _climb(rate, section, _shortlister(score, section))
    # Sections were judged apart, and the whole may disagree.
    found, original = score(Orders.from_lists([order, given])).orders
    return order if found > original else given


def _sections(run_lengths: Ints) -> Iterator[tuple[int, int]]:
    """Long runs come as overlapping halves, so a sentence can cross their seams."""
    for first, length in zip(run_starts(run_lengths), run_lengths, strict=True):
        if length > 1:
            for offset in range(0, max(1, length - _SECTION // 2), _SECTION // 2):
                yield first + offset, first + min(length, offset + _SECTION)


def _try_all(rate: Callable[[Ints], Floats], order: Ints) -> Ints:
    return _best(rate, order[numpy.array(list(permutations(range(len(order)))))])


def _climb(
    rate: Callable[[Ints], Floats], order: Ints, shortlist: Callable[[Ints], Ints]
) -> Ints:
    """Move each sentence, alone or with the next few, to where it does most good."""
    for _ in range(_MAX_SWEEPS):
        start = order
        for sentence in start:
            place = int(numpy.flatnonzero(order == sentence)[0])
            sizes = range(1, min(_MAX_BLOCK, len(order) - place) + 1)
            moves = [_moves(order, place, size) for size in sizes]
            if len(rows := shortlist(numpy.vstack([order, *moves]))) > 1:
                order = _best(rate, rows)
        if (order == start).all():
            break
    return order


def _shortlister(score: Score, section: Ints) -> Callable[[Ints], Ints]:
    """Keeps the first row, and the few whose pairs of neighbours most beat its own."""
    if len(section) <= _MAX_THOROUGH:
        return lambda rows: rows
    members = numpy.sort(section)
    earlier, later = (~numpy.eye(len(members), dtype=bool)).nonzero()
    pairs = members[numpy.column_stack([earlier, later])]
    found = score(Orders(pairs.ravel(), numpy.full(len(pairs), 2))).orders
    if numpy.isnan(found).any():
        # This method needs more than two sentences.
        return lambda rows: rows
    links = numpy.zeros((len(members), len(members)))
    links[earlier, later] = found

    def shortlist(rows: Ints) -> Ints:
        places = members.searchsorted(rows)
        totals = links[places[:, :-1], places[:, 1:]].sum(axis=1)
        best = numpy.argsort(-totals, kind="stable")[:_N_SHORTLISTED]
        return rows[[0, *best[totals[best] > totals[0] + _ROUNDING]]]

    return shortlist


def _moves(order: Ints, place: int, size: int) -> Ints:
    """A row for each place that a block of sentences could take."""
    block = order[place : place + size]
    rest = numpy.delete(order, slice(place, place + size))
    columns, targets = numpy.arange(len(order)), numpy.arange(len(rest) + 1)[:, None]
    sources = numpy.where(columns < targets, columns, columns - size)
    in_block = (targets <= columns) & (columns < targets + size)
    return numpy.append(rest, block)[
        numpy.where(in_block, len(rest) + columns - targets, sources)
    ]


def _best(rate: Callable[[Ints], Floats], rows: Ints) -> Ints:
    """The first row, unless another beats it by more than a rounding error."""
    scores = rate(rows)
    return rows[scores.argmax() if scores.max() > scores[0] * (1 + _ROUNDING) else 0]
