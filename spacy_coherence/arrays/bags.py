"""Sentences as sparse bags of terms, and the terms that pairs of them share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy

from .ragged import Ints, find, ranges, run_ids, run_starts


class Matches(NamedTuple):
    """The terms that pairs of sentences share, with a row per pair and term."""

    pairs: Ints
    left: Ints
    """The term's entry in the pair's first bag. `right` has it for the second bag."""
    right: Ints


@dataclass(frozen=True)
class Bags:
    """An entry for each distinct term of each sentence, sorted by sentence."""

    terms: Ints
    """Each entry's term, as a number below `n_terms`."""
    n_terms: int
    sizes: Ints
    """The number of entries of each sentence."""
    keys: Ints

    @classmethod
    def collect(
        cls, sentence_ids: Ints, terms: Ints, n_sentences: int
    ) -> tuple["Bags", Ints]:
        """Group tokens into bags by term. Return the bags and each token's entry."""
        n_terms = int(terms.max(initial=0)) + 1
        keys, entries = numpy.unique(
            sentence_ids * n_terms + terms, return_inverse=True
        )
        owners, entry_terms = numpy.divmod(keys, n_terms)
        sizes = numpy.bincount(owners, minlength=n_sentences)
        return cls(entry_terms, n_terms, sizes, keys), entries

    @classmethod
    def from_keys(
        cls, sentence_ids: Ints, keys: Ints, n_sentences: int
    ) -> tuple["Bags", Ints]:
        """Collect bags from hashed terms, which are numbered in sorted order."""
        return cls.collect(
            sentence_ids, numpy.unique(keys, return_inverse=True)[1], n_sentences
        )

    def __len__(self) -> int:
        return len(self.keys)

    def entries(self, sentences: Ints) -> Ints:
        """Return the entries of the given sentences, concatenated."""
        return ranges(run_starts(self.sizes)[sentences], self.sizes[sentences])

    def postings(self, sentences: Ints, groups: Ints) -> tuple[Ints, Ints, Ints]:
        """Build an inverted index: sort entries by group, term and sentence position.

        Returns positions in `sentences`, the entries, and a (group, term) key for each.
        """
        places, entries = run_ids(self.sizes[sentences]), self.entries(sentences)
        keys = groups[places] * self.n_terms + self.terms[entries]
        order = keys.argsort(kind="stable")
        return places[order], entries[order], keys[order]

    def match(self, left: Ints, right: Ints) -> Matches:
        """Find each pair's shared terms, by looking up those of its smaller bag."""
        swap = self.sizes[left] > self.sizes[right]
        smaller, larger = numpy.where(swap, (right, left), (left, right))
        pairs = run_ids(self.sizes[smaller])
        asked = self.entries(smaller)
        found = find(self.keys, larger[pairs] * self.n_terms + self.terms[asked])
        shared = found >= 0
        pairs, asked, found = pairs[shared], asked[shared], found[shared]
        return Matches(pairs, *numpy.where(swap[pairs], (found, asked), (asked, found)))
