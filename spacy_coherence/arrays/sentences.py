"""A batch of Docs as runs of tokens, with the whitespace left out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..errors import InputError
from .columns import Columns
from .ragged import (
    Bools,
    Ints,
    differences,
    find,
    ranges,
    run_counts,
    run_ids,
    run_positions,
    run_starts,
)
from .words import Feature, Words

# Small enough for a model's arrays to stay in the processor's cache.
BATCH_TOKENS = 8000

_Runs = TypeVar("_Runs", bound="Tokens")


def small_batches(docs: Iterable[Doc], size: int = BATCH_TOKENS) -> Iterator[list[Doc]]:
    """Regroup Docs, in order, so that memory doesn't grow with the batch size."""
    batch: list[Doc] = []
    n_tokens = 0
    for doc in docs:
        if batch and n_tokens + len(doc) > size:
            yield batch
            batch, n_tokens = [], 0
        batch.append(doc)
        n_tokens += len(doc)
    if batch:
        yield batch


def doc_ends(docs: Sequence[Doc]) -> Ints:
    """Return the row at which each Doc ends."""
    return numpy.array(list(accumulate(map(len, docs))))


def require_doc(doc: object) -> None:
    if not isinstance(doc, Doc):
        raise InputError(
            f"Expected one Doc, not {type(doc).__name__}. Make it with nlp(text)."
        )


def require_sentences(docs: Iterable[Doc], component: str) -> None:
    for doc in docs:
        require_doc(doc)
        if not doc.has_annotation("SENT_START"):
            raise InputError(
                f"'{component}' needs sentence boundaries, and this Doc has none. "
                "Put a 'senter', a 'parser' or a 'sentencizer' before it, as in "
                "nlp.add_pipe('sentencizer', first=True), or use "
                "spacy_coherence.load()."
            )


@dataclass(frozen=True)
class Tokens:
    """A batch's non-whitespace tokens, grouped into runs such as sentences."""

    columns: Columns
    rows: Ints
    """Each token's index among all the tokens of `docs`, whitespace included."""
    lengths: Ints
    """The number of tokens in each run."""

    @property
    def docs(self) -> Sequence[Doc]:
        return self.columns.docs

    def attrs(self, *attrs: str) -> list[NDArray[numpy.uint64]]:
        """Return each attribute's value for each token."""
        return [column[self.rows] for column in self.columns.read(*attrs)]

    def strings(self, attr: str) -> Words:
        """Return the values of a string attribute, such as "TAG"."""
        return Words.from_keys(self.docs, self.attrs(attr)[0])

    @cached_property
    def words(self) -> Words:
        return self.columns.words.take(self.rows)

    @cached_property
    def is_word(self) -> Bools:
        """Whether each token has a letter or a digit."""
        return self.words.feature(Feature.IS_WORD) != 0

    @cached_property
    def is_first(self) -> Bools:
        """Whether each token opens its run."""
        first = numpy.zeros(len(self.rows) + 1, dtype=bool)
        first[self.starts] = True
        return first[:-1]

    @cached_property
    def starts(self) -> Ints:
        """The first token of each run."""
        return run_starts(self.lengths)

    @cached_property
    def is_glued(self) -> Bools:
        """Whether each token follows the previous one in its run with no space."""
        offsets, sizes = self.attrs("IDX", "LENGTH")
        touches = numpy.zeros(len(offsets) + 1, dtype=bool)
        touches[1:-1] = offsets[1:] == (offsets + sizes)[:-1]
        touches[self.starts] = False
        return touches[:-1]

    def word(self, token: int) -> str:
        return self.words.text(token)

    def spell(self, first: int, stop: int) -> str:
        """Return a range of tokens as text, with one space for any whitespace."""
        texts = self.words.strings.texts[self.words.slots[first:stop]].tolist()
        pairs = zip(texts, self.is_glued[first:stop].tolist(), strict=True)
        spaced = [text if glued else " " + text for text, glued in pairs]
        return "".join(spaced).lstrip()

    def without(self: _Runs, marked: Bools) -> _Runs:
        """Return the same runs without the marked tokens."""
        lengths = self.lengths - run_counts(marked, self.lengths)
        return replace(self, rows=self.rows[~marked], lengths=lengths)


@dataclass(frozen=True)
class Sentences(Tokens):
    """Tokens whose runs are sentences, numbered through the whole batch."""

    counts: Ints
    """The number of sentences of each Doc."""
    numbers: Ints
    """Each sentence's index in `list(doc.sents)`."""
    chars: Ints
    """Each sentence's `start_char` and `end_char`."""

    @classmethod
    def from_docs(cls, docs: Sequence[Doc]) -> "Sentences":
        """Read every sentence of the Docs. A Doc without boundaries counts as one."""
        return cls.from_columns(Columns(docs))

    @classmethod
    def from_columns(cls, columns: Columns) -> "Sentences":
        return cls.shared(columns, "sentences", None, cls._read)

    @classmethod
    def shared(
        cls,
        columns: Columns,
        name: str,
        key: object,
        read: Callable[[Columns], "Sentences"],
    ) -> "Sentences":
        """Cache `read`'s result for all pipes, until the boundaries or `key` change."""

        def arrays() -> tuple[Ints, ...]:
            found = read(columns)
            return found.rows, found.lengths, found.counts, found.numbers, found.chars

        marks = columns.read("SENT_START")[0].tobytes()
        return cls(columns, *columns.share(name, (marks, key), arrays))

    @classmethod
    def _read(cls, columns: Columns) -> "Sentences":
        marks, offsets, sizes = columns.read("SENT_START", "IDX", "LENGTH")
        (firsts,) = ((marks == 1) | (offsets == 0)).nonzero()
        stops = numpy.concatenate([firsts, [len(marks)]])[1:]
        counts = differences(firsts.searchsorted(doc_ends(columns.docs)))
        chars = numpy.empty((len(firsts), 2), "int64")
        chars[:, 0], chars[:, 1] = offsets[firsts], (offsets + sizes)[stops - 1]
        lengths = differences(columns.rows.searchsorted(stops))
        return cls(columns, columns.rows, lengths, counts, run_positions(counts), chars)

    @classmethod
    def with_words(cls, docs: Sequence[Doc]) -> "Sentences":
        """Read the sentences that contain at least one word."""
        return cls.from_docs(docs).having_words()

    def having_words(self) -> "Sentences":
        keep = run_counts(self.is_word, self.lengths) > 0
        is_whole = numpy.count_nonzero(keep) == len(keep)
        return self if is_whole else self.take(keep.nonzero()[0])

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, wanted: Ints) -> "Sentences":
        """Select some sentences by their indices, which must be in rising order."""
        lengths = self.lengths[wanted]
        owners = self.counts.cumsum().searchsorted(wanted, side="right")
        return replace(
            self,
            rows=self.rows[ranges(self.starts[wanted], lengths)],
            lengths=lengths,
            counts=numpy.bincount(owners, minlength=len(self.counts)),
            numbers=self.numbers[wanted],
            chars=self.chars[wanted],
        )

    @cached_property
    def sentence_ids(self) -> Ints:
        """The sentence that each token is in."""
        return run_ids(self.lengths)

    @cached_property
    def heads(self) -> Ints:
        """The index in `rows` of each token's head, with one root per sentence."""
        ids = self.sentence_ids
        offsets = self.attrs("HEAD")[0].astype("int64")
        heads = find(self.rows, self.rows + offsets)
        # A head may be whitespace, or lie past a boundary that was set after parsing.
        is_stray = (heads < 0) | (ids[heads] != ids)
        is_root = offsets == 0
        roots = numpy.lexsort((~is_stray, ~is_root, ids))[self.starts]
        heads = numpy.where(is_root | is_stray, roots[ids], heads)
        heads[roots] = roots
        return heads

    def by_doc(self) -> Iterator[tuple[Doc, slice]]:
        """Yield each Doc, with the slice that holds its sentences."""
        stops = self.counts.cumsum().tolist()
        return zip(self.docs, map(slice, [0, *stops], stops), strict=True)
