"""Divide a text into the windows that the encoder reads."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy

from ...arrays.ragged import Floats
from ...arrays.vectors import to_unit_length
from .pieces import Limit, Pieces, WindowText

# A sentence that is only there as context for later ones is shortened to this.
CONTEXT_LIMIT = Limit(46, 16)
# How many sentences back a window looks for close ones, which keeps the time linear.
_REACH = 500


class WindowSizes(NamedTuple):
    """The window sizes an adapter was trained on. The last four count wordpieces."""

    n_sentences: int
    n_pieces: int
    """The most that a window's own sentences have. With 0, only sentences count."""
    sentence: int
    prompt: int
    recalled: int

    @property
    def sentence_limit(self) -> Limit:
        return Limit(self.sentence - CONTEXT_LIMIT.tail, CONTEXT_LIMIT.tail)


# Each fits the 512 positions of BERT's family. Planted passages fill only the first.
SHORT_WINDOWS = WindowSizes(8, 0, sum(CONTEXT_LIMIT), 0, 0)
LONG_WINDOWS = WindowSizes(40, 320, 300, 56, 56)


class Plan(NamedTuple):
    """The places in a text that one window holds, in their order."""

    recalled: list[int]
    """Earlier sentences on the same subject, which a later one may clash with."""
    start: int
    """The first that it judges. The one before that is read too."""
    stop: int

    @property
    def places(self) -> list[int]:
        return [*self.recalled, *range(max(0, self.start - 1), self.stop)]

    @property
    def judged(self) -> slice:
        """The window's last rows, which are those of the sentences that it judges."""
        return slice(self.start - self.stop, None)

    def text(
        self, sizes: WindowSizes, sentences: Sequence[Pieces], prompt: Pieces
    ) -> WindowText:
        pieces = (
            sentences[i] if i >= self.start else CONTEXT_LIMIT.shorten(sentences[i])
            for i in self.places
        )
        return WindowText(tuple(pieces), prompt, separates=bool(sizes.n_pieces))


def plan_windows(
    sizes: WindowSizes,
    sentences: Sequence[Pieces],
    vector_of: Callable[[Pieces], Floats],
) -> Iterator[Plan]:
    """Plan the fewest windows, of about equal size, that judge each sentence once."""
    if not sizes.n_pieces:
        bounds = _bounds_by_sentences(len(sentences), sizes.n_sentences)
    else:
        bounds = _bounds_by_pieces(sizes, sentences)
    for start, stop in pairwise(bounds):
        recalled = []
        if sizes.recalled and start > 1:
            first = max(0, start - _REACH)
            vectors = numpy.array(list(map(vector_of, sentences[first:stop])))
            closest = _closest_first(vectors, start - first) + first
            room = sizes.recalled
            for place in closest.tolist():
                # The closest is read even if it is a little too long.
                room -= min(len(sentences[place]) + 1, sizes.recalled)
                if room < 0:
                    break
                recalled.append(place)
        yield Plan(sorted(recalled), start, stop)


def _bounds_by_sentences(n_sentences: int, size: int) -> list[int]:
    n_windows = max(1, -((1 - n_sentences) // (size - 1)))
    lasts = numpy.arange(1, n_windows + 1) * (n_sentences - 1) // n_windows
    return [0, *(lasts + 1).tolist()]


def _bounds_by_pieces(sizes: WindowSizes, sentences: Sequence[Pieces]) -> list[int]:
    # Counting a tiny sentence as longer also bounds the number of sentences.
    shortest = sizes.n_pieces // sizes.n_sentences
    lengths = numpy.array([max(len(pieces) + 1, shortest) for pieces in sentences])
    ends = numpy.append(0, lengths.cumsum())
    bounds = [0]
    while (start := bounds[-1]) < len(lengths):
        left = ends[-1] - ends[start]
        even = left / numpy.ceil(left / sizes.n_pieces)
        wanted = ends.searchsorted(ends[start] + even)
        allowed = ends.searchsorted(ends[start] + sizes.n_pieces, "right") - 1
        bounds.append(int(max(start + 1, min(wanted, allowed))))
    return bounds


def _closest_first(vectors: Floats, start: int) -> numpy.ndarray:
    """Rank the sentences before a window by their best cosine with one in it."""
    vectors = to_unit_length(vectors - vectors.mean(axis=0))
    cosines = (vectors[: start - 1] @ vectors[start:].T).max(axis=1)
    # Rounded, so that a tie does not turn on the last bit of a sum.
    return numpy.argsort(-cosines.round(4), kind="stable")
