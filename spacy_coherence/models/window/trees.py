"""The binary trees along which word vectors are composed into sentence vectors."""

from dataclasses import dataclass

import numpy

from ...arrays.ragged import Ints, run_ids


@dataclass(frozen=True)
class Trees:
    """A tree per sentence. The leaves are numbered first, and then the parents."""

    n_leaves: int
    children: Ints
    """The left and the right child of each parent."""
    roots: Ints
    sentence_ids: Ints
    """The sentence that each node is in."""

    def levels(self) -> list[tuple[Ints, Ints]]:
        """List the parents at each depth and their children, from the roots down."""
        levels = []
        nodes = self.roots
        while len(parents := nodes[nodes >= self.n_leaves]):
            nodes = self.children[parents - self.n_leaves].ravel()
            levels.append((parents, nodes))
        return levels


def binarize(heads: Ints, lengths: Ints) -> Trees:
    """Convert dependency trees, whose roots head themselves, to binary trees.

    A head takes in the phrases of its right dependents, nearest first, and then
    those of its left ones: a verb joins its object before its subject.
    """
    tokens = numpy.arange(len(heads))
    by_turn = numpy.lexsort((abs(tokens - heads), tokens < heads, heads))
    # Each dependent makes one parent: its own phrase joined to its head's so far.
    dependents = by_turn[heads[by_turn] != by_turn]
    governors = heads[dependents]
    parents = len(tokens) + numpy.arange(len(dependents))
    is_first = numpy.diff(governors, prepend=-1) != 0
    is_last = numpy.diff(governors, append=-1) != 0
    phrases = tokens.copy()
    phrases[governors[is_last]] = parents[is_last]
    so_far = numpy.where(is_first, governors, parents - 1)
    children = numpy.column_stack([so_far, phrases[dependents]])
    is_left = dependents < governors
    children[is_left] = children[is_left, ::-1]
    node_ids = run_ids(lengths)[numpy.concatenate([tokens, dependents])]
    return Trees(len(tokens), children, phrases[heads == tokens], node_ids)
