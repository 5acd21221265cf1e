"""Word features for the models, computed once per distinct spelling."""

import threading
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache, partial
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.lang.lex_attrs import word_shape
from spacy.strings import hash_string
from spacy.tokens import Doc

from ..lang.spelling import plain, stem
from .ragged import Bools, Ints

# Every lower-case letter becomes x, every capital X and every digit 0. That keeps a
# word's shape, and lets many words share one cache entry.
_OUTLINE = str.maketrans(
    ascii_lowercase + ascii_uppercase + digits, "x" * 26 + "X" * 26 + "0" * 10
)
_cached_shape = lru_cache(maxsize=4096)(word_shape)
_CACHE_SIZE, _MAX_CHARS, _N_GUESSES = 2**15, 2**21, 2**18
_LOCK = threading.Lock()
# The multiplier for combining two hashes into one. Saved weights depend on its value.
ODD_MULTIPLIER = numpy.uint64(0x9E3779B97F4A7C15)


class Feature(IntEnum):
    """The columns of `Words.features`. Saved weights depend on their values."""

    FORM = 0
    STEM = 1
    PREFIX = 2
    SHORT_SUFFIX = 3
    SUFFIX = 4
    SHAPE = 5
    IS_WORD = 6


class Spellings:
    """A store that gives each string a slot, which is its row in every VectorTable.

    It holds no lexemes, so it is safe across memory zones. A full store is replaced.
    """

    def __init__(self, size: int) -> None:
        self.keys = numpy.zeros(size, "uint64")
        self.texts = numpy.full(size, "", object)
        self._slots = {0: 0}
        self._n_chars = 0
        # A fast first lookup: maps a key's low bits to the slot last seen with them.
        self._guesses = numpy.zeros(_N_GUESSES, int)

    def find(self, keys: Ints, strings: Any) -> Ints | None:
        """Return each hash's slot, or None if there is no room for the new strings."""
        places = keys.view("int64") & (_N_GUESSES - 1)
        slots = self._guesses.take(places)
        (missed,) = (self.keys.take(slots) != keys).nonzero()
        if len(missed):
            wanted = keys[missed].tolist()
            with _LOCK:
                new = list(set(wanted).difference(self._slots))
                first, stop = len(self._slots), len(self._slots) + len(new)
                if new and (stop > len(self.keys) or self._n_chars > _MAX_CHARS):
                    return None
                texts = [strings[key] for key in new]
                self.keys[first:stop], self.texts[first:stop] = new, texts
                self._slots.update(zip(new, range(first, stop), strict=True))
                self._n_chars += sum(map(len, texts))
            found = numpy.array([self._slots[key] for key in wanted])
            slots[missed] = self._guesses[places[missed]] = found
        return slots


_spellings = Spellings(_CACHE_SIZE)


@dataclass(frozen=True)
class Words:
    """A sequence of token strings, stored as slots in a `Spellings` store."""

    slots: Ints
    """Each token's slot in `strings`."""
    strings: Spellings

    @classmethod
    def from_keys(cls, docs: Sequence[Doc], keys: Ints) -> "Words":
        """Build from string hashes, such as the ORTH or LEMMA column of `docs`."""
        global _spellings
        stores: list[Any] = list({id(d.vocab): d.vocab.strings for d in docs}.values())
        strings = stores[0] if len(stores) == 1 else ChainMap(*stores)
        hashes, spellings = numpy.asarray(keys, "uint64"), _spellings
        while (slots := spellings.find(hashes, strings)) is None:
            size = max(_CACHE_SIZE, 2 * len(numpy.unique(hashes)))
            _spellings = spellings = Spellings(size)
        return cls(slots, spellings)

    def take(self, tokens: Ints | Bools | slice) -> "Words":
        return Words(self.slots[tokens], self.strings)

    def text(self, token: int) -> str:
        return self.strings.texts[self.slots[token]]

    def token_texts(self) -> list[str]:
        return self.strings.texts[self.slots].tolist()

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        # Sort by hash, because slot numbers depend on what was cached earlier.
        keys = self.strings.keys.take(self.slots)
        distinct, ids = numpy.unique(keys, return_inverse=True)
        slots = numpy.empty(len(distinct), int)
        slots[ids] = self.slots
        return slots, ids

    @property
    def distinct(self) -> "Words":
        """One token for each distinct string, in the order of `keys`."""
        return Words(self._sorted[0], self.strings)

    @property
    def ids(self) -> Ints:
        """Each token's index among the distinct strings."""
        return self._sorted[1]

    @cached_property
    def keys(self) -> list[int]:
        """The distinct strings' hashes."""
        return self.strings.keys[self._sorted[0]].tolist()

    @cached_property
    def texts(self) -> list[str]:
        """The distinct strings."""
        return self.distinct.token_texts()

    @cached_property
    def features(self) -> NDArray[numpy.uint64]:
        """A row of `Feature` values for each distinct string."""
        return _describe(self.distinct)

    def feature(self, column: Feature) -> NDArray[numpy.uint64]:
        """Return one feature of each token."""
        return _describe(self)[:, column]

    def map(self, function: Callable[[str], int]) -> Ints:
        """Map the function over the tokens, with one call per distinct string."""
        return numpy.array(list(map(function, self.texts)), dtype="int64")[self.ids]

    def matches(self, test: Callable[[str], bool]) -> Bools:
        """Return whether each token passes the test."""
        return self.map(test) != 0


class VectorTable:
    """A cache of a number or a row for each string. A copy of it starts empty."""

    def __init__(self, *shape: int, dtype: str = "float32") -> None:
        self._shape, self._dtype = shape, dtype
        self._state: tuple[Spellings | None, Any, Any] = (None, None, None)

    def __reduce__(self) -> tuple[Callable, tuple[int, ...]]:
        return partial(VectorTable, dtype=self._dtype), self._shape

    def __call__(self, words: Words, compute: Callable[[Words], Any]) -> NDArray[Any]:
        """Return a row for each token.

        compute: Takes the distinct words not yet cached, and returns a row for each.
        """
        spellings, rows, is_known = self._state
        if spellings is not words.strings:
            size = len(words.strings.keys)
            rows = numpy.zeros((size, *self._shape), self._dtype)
            is_known = numpy.zeros(size, bool)
            self._state = words.strings, rows, is_known
        known = is_known.take(words.slots)
        if numpy.count_nonzero(known) < len(known):
            new = words.take(~known).distinct
            rows[new.slots] = compute(new)
            is_known[new.slots] = True
        return rows.take(words.slots, axis=0)


def per_word(*shape: int, dtype: str) -> Callable[[Callable], Callable[[Words], Any]]:
    """Make a decorator that applies a string function to all of a `Words`, cached.

    shape: The length of the list that the function returns, if it returns one.
    """

    def decorate(function: Callable[[str], object]) -> Callable[[Words], Any]:
        def compute(new: Words) -> list[object]:
            return list(map(function, new.token_texts()))

        return partial(VectorTable(*shape, dtype=dtype), compute=compute)

    return decorate


word_test = per_word(dtype="bool")


def hash_strings(strings: Iterable[str]) -> NDArray[numpy.uint64]:
    return numpy.fromiter(map(hash_string, strings), "uint64")


def shape_hash(text: str) -> int:
    """Return the hash of spaCy's word shape, cached by the word's pattern of case."""
    return hash_string(_cached_shape(text.translate(_OUTLINE)))


@per_word(len(Feature), dtype="uint64")
def _describe(text: str) -> list[int]:
    cased = plain(text)
    form = cased.lower()
    parts = (form, stem(form), cased[:1], form[-2:], form[-3:])
    is_word = form.isalnum() or any(map(str.isalnum, form))
    return [*map(hash_string, parts), shape_hash(cased), is_word]
