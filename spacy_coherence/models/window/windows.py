"""The windows of an order, and the examples that the model learns from."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...arrays.ragged import Floats, Ints, run_positions
from ...arrays.sentences import Sentences
from ...errors import InputError
from ..interface import Orders

# What a window holds beyond the ends of its text.
START, END = -2, -1

LABEL = "coherent"


class Examples(NamedTuple):
    windows: Ints
    targets: Floats


def windows_of(orders: Orders, size: int) -> Ints:
    """Return a row of `size` sentences for each place, centred on it."""
    offsets = numpy.arange(size) - size // 2
    places = numpy.arange(len(orders.sentences))[:, None] + offsets
    positions = run_positions(orders.lengths)[:, None] + offsets
    windows = orders.sentences.take(places, mode="clip")
    windows[positions < 0] = START
    windows[positions >= orders.lengths.repeat(orders.lengths)[:, None]] = END
    return windows


def other_centres(sentences: Sentences, size: int, *, swap: bool) -> Examples:
    """Pair each true window with a copy centred on another sentence of its text.

    swap: If the window has that sentence already, put the old centre in its place. Or
        else the model would learn that similar neighbours are a sign of damage.
    """
    orders = Orders.as_written(sentences)
    true = windows_of(orders, size)
    lengths = orders.lengths.repeat(orders.lengths)
    positions = run_positions(orders.lengths)
    others = (positions + numpy.random.randint(1, lengths)) % lengths
    false, centre = true.copy(), [size // 2]
    false[:, size // 2] += others - positions
    if swap:
        numpy.copyto(false, true[:, centre], where=true == false[:, centre])
    return Examples(numpy.vstack([true, false]), numpy.repeat([1.0, 0.0], len(true)))


def labelled_texts(sentences: Sentences, size: int) -> Examples:
    """Label each window with its text's label."""
    labels = [read_label(doc) for doc in sentences.docs]
    orders = Orders.as_written(sentences)
    targets = numpy.array(labels, dtype=float).repeat(sentences.counts)
    return Examples(windows_of(orders, size), targets[orders.sentences])


def read_label(doc: Doc) -> bool:
    if (label := doc.cats.get(LABEL)) not in (0, 1):
        raise InputError(
            f'doc.cats["{LABEL}"] is {label!r}. To learn from labels, set it on every '
            "Doc: 1 for the texts that should score high, and 0 for the others."
        )
    return bool(label)


NEGATIVES: dict[str, Callable[[Sentences, int], Examples]] = {
    "swapped": partial(other_centres, swap=True),
    "replaced": partial(other_centres, swap=False),
    "labelled": labelled_texts,
}
