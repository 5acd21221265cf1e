"""Tokenize sentences into wordpieces, and join them into the encoder's input."""

import re
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy

from ...arrays.ragged import Floats, Ints

# A sentence is represented by three "views": its first, its mean and its last vector.
N_VIEWS = 3
# No wordpiece is longer than this, so truncating by characters first loses none.
_PIECE_CHARS = 40

Pieces: TypeAlias = tuple[int, ...]


class Limit(NamedTuple):
    """The number of wordpieces to keep from each end of a text that is too long."""

    head: int
    tail: int

    def shorten(self, pieces: Pieces) -> Pieces:
        return pieces[: self.head] + pieces[self.head :][-self.tail :]


class WindowText(NamedTuple):
    """Sentences that the encoder reads together, after any prompt."""

    sentences: tuple[Pieces, ...]
    prompt: Pieces = ()
    separates: bool = False
    """Whether a bullet is put after a sentence that has no stop."""


class Window(NamedTuple):
    """The encoder's input."""

    ids: Ints
    spans: list[range]
    """The positions of each sentence's wordpieces."""

    @property
    def pooling(self) -> Floats:
        """The matrix that takes the wordpieces' states to each sentence's views."""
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
        # A text that spells out "<mask>" means just those characters.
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
        text = _quieten(text[:head] + text[head:][-tail:])
        text = self._special.sub(lambda name: f"{name[0][0]} {name[0][1:]}", text)
        ids = self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
        # Some tokenizers drop a script that they don't know.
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


def _quieten(sentence: str) -> str:
    """Lower-case a sentence in capitals or title case, which encoders rarely saw."""
    words = sentence.split()
    is_title = len(words) > 4 and not any(word[0].islower() for word in words)
    if not (sentence.isupper() or is_title):
        return sentence
    return sentence[0] + sentence[1:].lower()
