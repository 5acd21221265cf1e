"""Read token attributes as arrays, repairing copy-and-paste damage in the words."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..lang import description_of
from ..lang.spelling import HYPHENS, SOFT_HYPHENS, mend, mend_apostrophes
from .ragged import Ints
from .words import Words, per_word

# Prefixes of the attribute names whose values depend only on a token's text.
_LEXICAL = ("LOWER", "SHAPE", "LIKE_NUM", "IS_")
_LINE_END_HYPHEN = re.compile(rf"(?<=\w)[{HYPHENS}{SOFT_HYPHENS}]\s+$")
_HYPHENS = tuple(HYPHENS + SOFT_HYPHENS)
_MAX_BATCHES = 32

Result = TypeVar("Result")


def _respell(text: str, lang: str = "") -> str:
    if text.isspace():
        return text
    # "can-\nnot" is two tokens, and the first includes the hyphen and the line break.
    return mend_apostrophes(mend(_LINE_END_HYPHEN.sub("", text), lang)) or " "


@per_word(3, dtype="uint64")
def _describe(text: str) -> list[int]:
    """Return whether a token may need repair, whether it is space, and its length."""
    is_misspelt = not (text.isascii() and text.isalnum()) and _respell(text) != text
    return [is_misspelt or text.endswith((*_HYPHENS, "`")), text.isspace(), len(text)]


class _Reading:
    """A batch's repaired words and offsets. It holds no Doc, so it can be cached."""

    def __init__(self, docs: Sequence[Doc], table: NDArray[numpy.uint64]) -> None:
        self.table = table
        self.shape = _shape_of(docs)
        self.results: dict[str, tuple[object, Any]] = {}
        self.spellings: dict[int, str] = {}
        """The repaired text of each token that needed repair, by row."""
        self.used_starts = False
        self.words = self.written = Words.from_keys(docs, table[0])
        is_suspect, is_space, sizes = _describe(self.words).T.copy()
        self.columns = {"ORTH": table[0], "IDX": table[1]}
        self.columns |= {"IS_SPACE": is_space, "LENGTH": sizes}
        if numpy.count_nonzero(is_suspect):
            self._mend(is_suspect.nonzero()[0], docs[0].lang_)
        if self.spellings:
            rows, texts = list(self.spellings), list(self.spellings.values())
            keys = self.columns["ORTH"] = table[0].copy()
            keys[rows] = list(map(docs[0].vocab.strings.add, texts))
            is_space[rows] = list(map(str.isspace, texts))
            self.words = Words.from_keys(docs, keys)
        (self.rows,) = (is_space == 0).nonzero()

    def is_of(self, docs: Sequence[Doc], table: NDArray[numpy.uint64]) -> bool:
        """Check that the Docs still have the tokens that were read."""
        used = slice(3 if self.used_starts else 2)
        is_same = self.table[used].tobytes() == table[used].tobytes()
        return is_same and self.shape == _shape_of(docs)

    def _mend(self, suspects: Ints, lang: str) -> None:
        _, offsets, is_space, sizes = self.columns.values()
        text, plurals = self.written.text, description_of(lang).spelling.plural_endings

        def touched_by(row: int) -> str:
            is_glued = row and offsets[row] == offsets[row - 1] + sizes[row - 1]
            return text(row - 1) if is_glued and not is_space[row - 1] else ""

        hyphens = []
        for row in suspects.tolist():
            token = text(row)
            if (spelling := _respell(token, lang)) != token:
                self.spellings[row] = spelling
            # "the dogs` bowls"
            if token == "`" and touched_by(row).endswith(plurals):
                self.spellings[row] = "'"
            if token.endswith(_HYPHENS) and row + 2 < len(sizes) and is_space[row + 1]:
                hyphens.append((row, touched_by(row)))
        for row, before in hyphens:
            self._close_up(row, before, lang)

    def _close_up(self, row: int, before: str, lang: str) -> None:
        """Join a token that ends in a hyphen to the word that opens the next line.

        before: The text of the previous token, or "" if whitespace separates them.
        """
        (_, offsets, marks), sizes = self.table, self.columns["LENGTH"]
        gap, second, self.used_starts = row + 1, row + 2, True
        # Never join across sentences or Docs: a sentence must not depend on its place.
        if 1 in marks[gap : second + 1] or not offsets[gap : second + 1].all():
            return
        left, space, right = map(self.written.text, (row, gap, second))
        # Keep any space after the word, so that `mend` can recognise "pre- and ".
        is_apart = offsets[second] + sizes[second] not in offsets[second + 1 :][:1]
        joined = mend(f"{before}{left}{space}{right}{' ' * int(is_apart)}", lang)
        if len(joined.split()) > 1:
            return
        stem, tail = _respell(left[:-1], lang).strip(), _respell(right, lang)
        cuts_compounds = description_of(lang).spelling.cuts_compounds
        keeps_hyphen = joined.rstrip().endswith(left[-1] + mend(right, lang))
        hyphen = left[-1] if keeps_hyphen else ""
        if stem and hyphen == "-" and tail[0].isalpha() and cuts_compounds:
            self.spellings |= {row: stem, gap: "-"}
            sizes[row] = offsets[gap] - offsets[row]
            sizes[gap] = offsets[second] - offsets[gap]
        elif stem:
            self.spellings |= {row: stem + hyphen + tail, second: " "}
            sizes[row] = offsets[second] + sizes[second] - offsets[row]
        else:
            # The hyphen is its own token, so extend it to touch the next token.
            sizes[row] = offsets[second] - offsets[row]


def _shape_of(docs: Sequence[Doc]) -> list[tuple[int, Vocab]]:
    return [(len(doc), doc.vocab) for doc in docs]


def _read_table(docs: Sequence[Doc], attrs: Sequence[str]) -> NDArray[numpy.uint64]:
    ids: list[int | str] = [IDS[attr] for attr in attrs]
    table = numpy.concatenate([doc.to_array(ids) for doc in docs])
    return numpy.ascontiguousarray(table.reshape(-1, len(ids)).T)


# A cache of recent batches. An entry is dropped when the batch's first Doc is freed.
_RECENT: WeakKeyDictionary[Doc, _Reading] = WeakKeyDictionary()


class Columns:
    """Token attributes over every token of some Docs, each read at most once.

    Text is repaired here, without changing the Docs: "ﬂoor" becomes "floor", and a
    control character becomes whitespace. If another pipeline's tokenizer produced
    "har-", a line break and "bour", they become "harbour" and two whitespace tokens.

    The arrays are cached and shared by all pipes that read the batch. Never write to
    them.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        table = _read_table(docs, ("ORTH", "IDX", "SENT_START"))
        reading = _RECENT.get(docs[0])
        if reading is None or not reading.is_of(docs, table):
            if len(_RECENT) >= _MAX_BATCHES:
                _RECENT.clear()
            reading = _RECENT[docs[0]] = _Reading(docs, table)
        self.docs, self._reading = docs, reading
        self._read = {**reading.columns, "SENT_START": table[2]}
        self.words, self.written = reading.words, reading.written
        """The tokens' repaired strings, and their original strings."""
        self.rows = reading.rows
        """The rows that are not whitespace."""

    def read(self, *attrs: str) -> list[NDArray[numpy.uint64]]:
        if new := [attr for attr in attrs if attr not in self._read]:
            self._read.update(zip(new, _read_table(self.docs, new), strict=True))
        if new and (spellings := self._reading.spellings):
            rows = list(spellings)
            clean = Doc(self.docs[0].vocab, words=list(spellings.values()))
            for attr in new:
                if attr.startswith(_LEXICAL):
                    self._read[attr][rows] = clean.to_array(attr)
            if "LEMMA" in new:
                # The lemma of half a word, such as "har-", is worse than none.
                halves = [r for r in rows if self.written.text(r).endswith(_HYPHENS)]
                self._read["LEMMA"][halves] = 0
        return [self._read[attr] for attr in attrs]

    def share(self, name: str, key: object, compute: Callable[[], Result]) -> Result:
        """Compute a result, or return the one that an earlier pipe got for this batch.

        key: Everything that the result depends on, besides the tokens' text.
        compute: Returns the result, which must not refer to a Doc, Tokens or Columns.
        """
        cached = self._reading.results.get(name)
        if cached is None or cached[0] != key:
            cached = self._reading.results[name] = key, compute()
        return cached[1]
