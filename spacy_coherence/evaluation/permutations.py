"""The damaged orders that a text is compared with."""

from collections.abc import Sequence

import numpy
from spacy.tokens import Doc

from ..arrays.sentences import Sentences
from ..settings import check_choice, check_int

# R1 and R2 move one or two sentences, and R shuffles them all.
KINDS = ("R1", "R2", "R")


def draw_permutations(
    doc: Doc, kind: str, *, count: int = 20, seed: int | Sequence[int] = 0
) -> list[list[int]]:
    """Up to `count` distinct orders of the Doc's sentences, none of them its own.

    Sentences without a word are left out, since moving them changes nothing.
    """
    check_choice("kind", kind, KINDS)
    check_int("count", count, minimum=1)
    original = tuple(Sentences.with_words([doc]).numbers.tolist())
    if len(original) < 2:
        return []
    random = numpy.random.default_rng([*numpy.atleast_1d(seed), KINDS.index(kind)])
    found = {original: None}
    # A short text has fewer orders than were asked for, so the tries are bounded.
    for _ in range(10 * count + 20):
        found[_permute(original, kind, random)] = None
        if len(found) > count:
            break
    return [list(order) for order in found if order != original]


def _permute(
    original: tuple[int, ...], kind: str, random: numpy.random.Generator
) -> tuple[int, ...]:
    if kind == "R":
        return tuple(random.permutation(original).tolist())
    order = list(original)
    # Moving both of two sentences would only put them back.
    n_moved = min(int(kind[1]), len(order) - 1)
    for sentence in random.choice(original, n_moved, replace=False).tolist():
        source = order.index(sentence)
        target = (source + random.integers(1, len(order))) % len(order)
        order.insert(target, order.pop(source))
    return tuple(order)
