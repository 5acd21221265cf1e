"""Grid-search the weighted cosine and count its links, as Ermakova et al. do."""

from itertools import product

import numpy
from spacy.tokens import Doc

from ...arrays.ragged import Ints
from ...arrays.terms import LINKS, count_terms
from ...models.interface import Orders
from ...models.weighted_cosine import build_weighted_cosine_v1
from ...pipeline.coherence import Coherence
from ...splitting.prose import read_prose
from .contests import Contest
from .results import GridResult, LinkCount

WEIGHT_NAMES = tuple(f"w_{link.lower()}" for link in LINKS)
WEIGHT_VALUES = (0.25, 0.5, 0.75, 1.0)
GRID = numpy.array(list(product(WEIGHT_VALUES, repeat=len(LINKS))))


def grid_outcomes(contest: Contest, terms: str) -> Ints:
    """Count a contest's wins, losses and ties, with a column for each row of GRID.

    The score is linear in the weights, so four scoring passes give all 256 settings.
    """
    parts = []
    for weights in numpy.eye(len(LINKS)).tolist():
        model = build_weighted_cosine_v1(*weights, terms=terms)
        parts.append(contest.scores(Coherence(contest.doc.vocab, model).score_orders))
    return contest.count(numpy.column_stack(parts) @ GRID.T)


def rank_weights(outcomes: Ints) -> list[GridResult]:
    results = []
    for weights, counts in zip(GRID.tolist(), outcomes.T.tolist(), strict=True):
        accuracy = counts[0] / sum(counts) if any(counts) else None
        results.append(GridResult(*weights + [accuracy] + counts))
    return sorted(results, key=lambda result: -result.wins)


def count_links(doc: Doc, terms: str) -> Ints:
    """Count the terms shared by adjacent sentences, for each link type in LINKS."""
    sentences = read_prose([doc])
    _, earlier, later = Orders.as_written(sentences).pairs()
    _, products = count_terms(sentences, terms).shared_terms(earlier, later)
    return (products > 0).sum(axis=0)


def share_links(counts: Ints) -> list[LinkCount]:
    pairs, total = zip(LINKS, counts.tolist(), strict=True), int(counts.sum())
    return [LinkCount(link, n, n / total if total else None) for link, n in pairs]
