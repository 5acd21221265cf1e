"""What the models know of a word, worked out once per distinct spelling."""

import re
import struct
import unicodedata
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.lang.lex_attrs import word_shape
from spacy.strings import hash_string
from spacy.tokens import Doc

from .ragged import Ints

STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")

# Keyed by text, not by lexeme, a cache outlives a memory zone safely.
cache_by_text = lru_cache(maxsize=2**16)

_INFLECTION = re.compile(r"(?<=...)(?:ies|ied|ing|es|ed|(?<!s)s|e|y)$")


class Feature(IntEnum):
    """The columns of `Words.features`. Saved weights depend on their values."""

    FORM = 0
    STEM = 1
    PREFIX = 2
    SHORT_SUFFIX = 3
    SUFFIX = 4
    SHAPE = 5
    IS_WORD = 6


def plain(text: str) -> str:
    """The text with composed accents and straight quotes."""
    return unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)


@cache_by_text
def _describe(text: str) -> bytes:
    cased = plain(text)
    form = cased.lower()
    stem = _INFLECTION.sub("", form[:12])[:6] if form.isalpha() else form
    parts = (form, stem, cased[:1], form[-2:], form[-3:], word_shape(cased))
    is_word = any(map(str.isalnum, form))
    return struct.pack(f"{len(Feature)}Q", *map(hash_string, parts), is_word)


@dataclass(frozen=True)
class Words:
    """The distinct strings of some tokens, and the one that each token has."""

    texts: list[str]
    ids: Ints

    @classmethod
    def from_keys(cls, docs: Sequence[Doc], keys: Ints) -> "Words":
        """Look up string hashes, such as the ORTH or LEMMA column of `docs`."""
        distinct, ids = numpy.unique(keys, return_inverse=True)
        stores: list[Any] = list({id(d.vocab): d.vocab.strings for d in docs}.values())
        strings = stores[0] if len(stores) == 1 else ChainMap(*stores)
        return cls([strings[key] for key in distinct.tolist()], ids)

    @cached_property
    def features(self) -> NDArray[numpy.uint64]:
        """A row of `Feature` values for each of `texts`."""
        packed = bytearray().join(map(_describe, self.texts))
        return numpy.frombuffer(packed, dtype="uint64").reshape(-1, len(Feature))

    def feature(self, column: Feature) -> NDArray[numpy.uint64]:
        """One feature of each token."""
        return self.features[:, column][self.ids]

    def per_text(self, function: Callable[[str], int]) -> Ints:
        """The function's value for each of `texts`."""
        return numpy.fromiter(map(function, self.texts), "int64", len(self.texts))

    def map(self, function: Callable[[str], int]) -> Ints:
        """The function's value for each token, with one call per distinct string."""
        return self.per_text(function)[self.ids]

    def matches(self, test: Callable[[str], bool]) -> NDArray[numpy.bool_]:
        """Whether each token passes the test."""
        return self.map(test) != 0

    def take(self, tokens: Ints) -> "Words":
        """The words of some of the tokens."""
        distinct, ids = numpy.unique(self.ids[tokens], return_inverse=True)
        return Words([self.texts[i] for i in distinct.tolist()], ids)
