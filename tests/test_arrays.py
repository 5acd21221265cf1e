from collections import Counter

import numpy
from hypothesis import given, strategies

from spacy_coherence.arrays import ragged
from spacy_coherence.arrays.bags import Bags

lengths_lists = strategies.lists(strategies.integers(0, 6), max_size=12)


@given(lengths_lists)
def test_runs_agree_with_loops(lengths):
    array = numpy.array(lengths, dtype=int)
    assert ragged.run_ids(array).tolist() == [
        i for i, n in enumerate(lengths) for _ in range(n)
    ]
    positions = [place for n in lengths for place in range(n)]
    assert ragged.run_positions(array).tolist() == positions
    sums = ragged.run_sums(numpy.array(positions, dtype=int), array)
    assert sums.tolist() == [sum(range(n)) for n in lengths]


@given(lengths_lists, strategies.integers(1, 10))
def test_pieces_hold_whole_runs_in_order(lengths, size):
    pieces = list(ragged.pieces(numpy.array(lengths, dtype=int), size))
    assert [n for piece, _ in pieces for n in piece] == lengths
    items = list(range(sum(lengths)))
    assert [item for _, where in pieces for item in items[where]] == items
    for piece, where in pieces:
        assert piece.sum() == len(items[where])
        assert piece[:-1].sum() < size


@given(
    strategies.lists(
        strategies.lists(strategies.integers(0, 5)), min_size=1, max_size=5
    )
)
def test_bags_match_what_sets_share(sentences):
    ids = [i for i, terms in enumerate(sentences) for _ in terms]
    terms = [term for terms in sentences for term in terms]
    bags, _ = Bags.collect(
        numpy.array(ids, int), numpy.array(terms, int), len(sentences)
    )
    left, right = numpy.divmod(numpy.arange(len(sentences) ** 2), len(sentences))
    matches = bags.match(left, right)
    owners = ragged.run_ids(bags.sizes)
    assert (bags.terms[matches.left] == bags.terms[matches.right]).all()
    assert (owners[matches.left] == left[matches.pairs]).all()
    found = Counter(zip(owners[matches.left], owners[matches.right], strict=True))
    for i, j in zip(left, right, strict=True):
        assert found[i, j] == len(set(sentences[i]) & set(sentences[j]))
