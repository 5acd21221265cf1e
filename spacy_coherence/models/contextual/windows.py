"""Tokenize sentences into wordpieces, and group them into windows for the encoder."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy

from ...arrays.ragged import Floats, Ints
from ...arrays.vectors import to_unit_length

# A sentence is represented by three "views": its first, its mean and its last vector.
N_VIEWS = 3
# No wordpiece is longer than this, so truncating by characters first loses none.
_PIECE_CHARS = 40
# How many sentences back to search for similar ones. The limit keeps the time linear.
_REACH = 500

Pieces: TypeAlias = tuple[int, ...]


class Limit(NamedTuple):
    """The number of wordpieces to keep from each end of a text that is too long."""

    head: int
    tail: int

    def shorten(self, pieces: Pieces) -> Pieces:
        return pieces[: self.head] + pieces[self.head :][-self.tail :]


# A sentence that is only there as context for later ones is shortened to this.
CONTEXT_LIMIT = Limit(46, 16)


class WindowText(NamedTuple):
    """Sentences that the encoder reads together, after any prompt."""

    sentences: tuple[Pieces, ...]
    prompt: Pieces = ()
    separates: bool = False
    """Whether to insert a bullet after a sentence that has no final punctuation."""


class Window(NamedTuple):
    """The encoder's input."""

    ids: Ints
    spans: list[range]
    """The positions of each sentence's wordpieces."""

    @property
    def pooling(self) -> Floats:
        """The matrix that pools the wordpieces' states into each sentence's views."""
        pooling = numpy.zeros((len(self.spans), N_VIEWS, len(self.ids)), "float32")
        for (first, mean, last), span in zip(pooling, self.spans, strict=True):
            first[span[0]], mean[span], last[span[-1]] = 1, 1 / len(span), 1
        return pooling.reshape(-1, len(self.ids))


class WordpieceTokenizer:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # Tokenize a literal "<mask>" in a text as ordinary characters.
        tokenizer.encode_special_tokens = True
        # DeBERTa's vocabulary has its special tokens as ordinary pieces too.
        added = tokenizer.get_added_tokens_decoder().values()
        special = sorted(re.escape(token.content) for token in added if token.special)
        self._special = re.compile("|".join(special) or "(?!)")
        self.opener, self.closer = tokenizer.encode("").ids
        self._bullet = tokenizer.encode(" •", add_special_tokens=False).ids[-1:]

    def cut(self, text: str, limit: Limit) -> Pieces:
        """Split the text into wordpieces, always as if a space came before it."""
        head, tail = (n * _PIECE_CHARS for n in limit)
        text = _undo_capitals(text[:head] + text[head:][-tail:])
        text = self._special.sub(lambda name: f"{name[0][0]} {name[0][1:]}", text)
        ids = self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
        # Never return nothing: some tokenizers drop all of an unknown writing system.
        return limit.shorten(tuple(ids or [self.closer]))

    def lay_out(self, text: WindowText) -> Window:
        """Join the prompt and the sentences into the encoder's input."""
        ids = [self.opener]
        if text.prompt:
            ids += [*text.prompt, self.closer]
        spans: list[range] = []
        for pieces in text.sentences:
            # Without a stop between them, two sentences would read as a run-on.
            if spans and text.separates and self.spell(ids[-1])[-1:].isalnum():
                ids += self._bullet
            spans.append(range(len(ids), len(ids) + len(pieces)))
            ids += pieces
        return Window(numpy.array([*ids, self.closer], dtype="int64"), spans)

    def spell(self, piece: int) -> str:
        return self._tokenizer.id_to_token(piece) or ""


def _undo_capitals(sentence: str) -> str:
    """Lower-case a sentence in capitals or title case, which encoders rarely saw."""
    words = sentence.split()
    is_title = len(words) > 4 and not any(word[0].islower() for word in words)
    if not (sentence.isupper() or is_title):
        return sentence
    return sentence[0] + sentence[1:].lower()


class WindowSizes(NamedTuple):
    """The window sizes an adapter was trained on. The last four count wordpieces."""

    n_sentences: int
    n_pieces: int
    """The limit on a window's judged sentences. With 0, only `n_sentences` applies."""
    sentence: int
    prompt: int
    recalled: int

    @property
    def sentence_limit(self) -> Limit:
        return Limit(self.sentence - CONTEXT_LIMIT.tail, CONTEXT_LIMIT.tail)


# Both fit in BERT's 512 positions. Planted passages only fill the short windows.
SHORT_WINDOWS = WindowSizes(8, 0, sum(CONTEXT_LIMIT), 0, 0)
LONG_WINDOWS = WindowSizes(40, 320, 300, 56, 56)


class WindowPlan(NamedTuple):
    """The indices of the sentences in one window: some context, then those to judge."""

    recalled: list[int]
    """Earlier sentences on the same subject, which may be repeated or contradicted."""
    start: int
    """The first sentence to judge. The sentence before it is read as context."""
    stop: int

    @property
    def places(self) -> list[int]:
        return [*self.recalled, *range(max(0, self.start - 1), self.stop)]

    @property
    def judged(self) -> slice:
        """The slice of the window's rows that holds the judged sentences."""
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
) -> Iterator[WindowPlan]:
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
                # The cap lets the most similar sentence in, even if it is too long.
                room -= min(len(sentences[place]) + 1, sizes.recalled)
                if room < 0:
                    break
                recalled.append(place)
        yield WindowPlan(sorted(recalled), start, stop)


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
    vectors = to_unit_length(vectors - vectors.mean(axis=0))
    cosines = (vectors[: start - 1] @ vectors[start:].T).max(axis=1)
    # Round the cosines, so that floating-point noise can't break a tie.
    return numpy.argsort(-cosines.round(4), kind="stable")
