"""Count the two-word phrases that sentences share."""

from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from .bags import Bags
from .ragged import Ints, run_counts, run_ids, run_starts
from .sentences import Sentences
from .words import ODD_MULTIPLIER, Feature

# Among the sentences that have a phrase, each is compared with this many on either
# side, which keeps the work linear when thousands have it.
_N_COMPARED = 4


@dataclass(frozen=True)
class Phrases:
    """Each sentence's bag of phrases: two neighbouring stems, or a lone word's."""

    bags: Bags
    n_words: Ints
    n_repeated: Ints
    """How many times each sentence says a phrase again."""
    fingerprints: NDArray[numpy.uint64]
    """A hash of each sentence that does not depend on where it stands."""

    @classmethod
    def collect(cls, sentences: Sentences) -> "Phrases":
        stems = sentences.words.feature(Feature.STEM)[sentences.is_word]
        n_words = run_counts(sentences.is_word, sentences.lengths)
        firsts = run_starts(n_words)
        previous = numpy.roll(stems, 1)
        previous[firsts] = 0
        hashes = numpy.delete(previous * ODD_MULTIPLIER + stems, firsts[n_words > 1])
        lengths = (n_words - 1).clip(min=1)
        bags, _ = Bags.from_keys(run_ids(lengths), hashes, len(sentences))
        fingerprints = numpy.add.reduceat(hashes * hashes, run_starts(lengths))
        return cls(bags, n_words, lengths - bags.sizes, fingerprints)

    def overlaps(self, sentences: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
        """Find the pairs of places in a run that share phrases, and how many."""
        runs = run_ids(lengths)
        # Sorted by content, so that which sentences are compared doesn't depend on
        # their order in the text.
        by_content = numpy.lexsort((self.fingerprints[sentences], runs))
        places, _, keys = self.bags.postings(sentences[by_content], runs)
        places = by_content[places]
        votes = []
        for step in range(1, _N_COMPARED + 1):
            same = numpy.flatnonzero(keys[step:] == keys[:-step])
            votes.append(places[same] * len(sentences) + places[same + step])
        pairs, n_shared = numpy.unique(numpy.concatenate(votes), return_counts=True)
        return *numpy.divmod(pairs, len(sentences)), n_shared
