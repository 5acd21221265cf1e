"""The model of Lapata (2003): how likely words are, given the previous sentence's."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy
from spacy.util import registry
from thinc.api import Model

from ..arrays.bags import Bags
from ..arrays.ragged import (
    Floats,
    Ints,
    find,
    pieces,
    run_ids,
    run_positions,
    run_starts,
)
from ..arrays.sentences import Sentences
from ..arrays.terms import find_terms
from ..errors import InputError
from ..settings import check_choice, check_int
from .baseline import CountingTrainer, once_per_pair, trained_by
from .interface import CoherenceModel, Orders, Scores, build_method
from .layers import logistic_curve, plain_layer, weighted_layer
from .needs import Needs

# Every term of a sentence is paired with every term of the next, so they are limited.
MAX_TERMS = 100
_PAIRS_AT_ONCE = 1_000_000


@registry.architectures("spacy_coherence.WordTransitions.v1")
def build_word_transitions_v1(
    terms: str = "content", n_words: int = 20000, min_count: int = 2
) -> CoherenceModel:
    """Build a model that scores a link by the sigmoid of mean log P(b | a) / P(b).

    Args:
        terms: "content", "nouns" or "nouns_and_verbs". The last two need tags.
        n_words: How many of the commonest terms to learn about.
        min_count: A pair seen less often is not stored.

    Returns:
        An untrained coherence model.
    """
    check_choice("terms", terms, ("content", "nouns", "nouns_and_verbs"))
    check_int("n_words", n_words, minimum=1)
    check_int("min_count", min_count, minimum=1)
    needs = Needs.NOTHING if terms == "content" else Needs.TAGS
    return build_method(
        "word_transitions",
        plain_layer("bag_terms", partial(SentenceTerms.collect, kind=terms)),
        weighted_layer("look_up_pairs", _score, attrs={"table": ()}),
        trainer=CountingTrainer(partial(_count, terms, n_words, min_count)),
        traits=trained_by("word_transitions", needs),
    )


class SentenceTerms(NamedTuple):
    """The hashes of each sentence's distinct terms, concatenated."""

    keys: Ints
    sizes: Ints

    @classmethod
    def collect(cls, sentences: Sentences, kind: str) -> "SentenceTerms":
        is_term, keys = find_terms(sentences, kind)
        owners = sentences.sentence_ids[is_term]
        kept = run_positions(numpy.bincount(owners)) < MAX_TERMS
        bags, _ = Bags.from_keys(owners[kept], keys[kept], len(sentences))
        return cls(numpy.unique(keys[kept])[bags.terms], bags.sizes)

    def pairs(self, words: Ints, earlier: Ints, later: Ints) -> Iterator[list[Ints]]:
        """Yield every pair of known words across each link, in chunks of bounded size.

        A chunk holds the links, and the earlier and later terms' indices in `words`.
        """
        ids, sizes, first = find(words, self.keys), self.sizes, 0
        starts = run_starts(sizes)
        for n_pairs, _ in pieces(sizes[earlier] * sizes[later], _PAIRS_AT_ONCE):
            links = first + run_ids(n_pairs)
            left, right = numpy.divmod(run_positions(n_pairs), sizes[later[links]])
            a, b = ids[starts[earlier[links]] + left], ids[starts[later[links]] + right]
            yield [column[(a >= 0) & (b >= 0)] for column in (links, a, b)]
            first += len(n_pairs)


class TransitionTable(NamedTuple):
    """A table of log P(b | a) / P(b) for known words a and b."""

    words: Ints
    """The known words' hashes, sorted."""
    pairs: Ints
    """The stored pairs as a × len(words) + b, sorted."""
    stored: Floats
    others: Floats
    """The value, for each a, of any b that is not stored."""


def _score(scorer: Model, terms: SentenceTerms, orders: Orders) -> Scores:
    table = TransitionTable(*scorer.attrs["table"])

    def mean_log_ratios(earlier: Ints, later: Ints) -> Floats:
        totals = numpy.zeros(len(later))
        for links, a, b in terms.pairs(table.words, earlier, later):
            rows, values = find(table.pairs, a * len(table.words) + b), table.others[a]
            values[rows >= 0] = table.stored[rows[rows >= 0]]
            totals += numpy.bincount(links, values, len(later))
        return totals / (terms.sizes[earlier] * terms.sizes[later]).clip(min=1)

    means = once_per_pair(mean_log_ratios, *orders.pairs()[1:])
    return Scores.from_links(orders, means).map(logistic_curve)


def _count(
    kind: str, n_words: int, min_count: int, model: Model, corpus: Iterable[Sentences]
) -> None:
    batches = [
        (SentenceTerms.collect(batch, kind), Orders.as_written(batch))
        for batch in corpus
    ]
    keys = numpy.concatenate([terms.keys for terms, _ in batches])
    distinct, frequencies = numpy.unique(keys, return_counts=True)
    commonest = numpy.argsort(-frequencies, kind="stable")[:n_words]
    words = numpy.sort(distinct[commonest])
    seen = [
        a * len(words) + b
        for terms, texts in batches
        for _, a, b in terms.pairs(words, *texts.pairs()[1:])
    ]
    pairs, counts = numpy.unique(numpy.concatenate(seen), return_counts=True)
    if not len(pairs):
        raise InputError(
            "There is nothing to learn from: no two neighbouring sentences both "
            f"have a term of the kind {kind!r}. Give it more text."
        )
    # Witten-Bell smoothing. The counts of pairs below `min_count` go to the backoff.
    a, b = numpy.divmod(pairs, len(words))
    is_kept = counts >= min_count
    p_b = numpy.bincount(b, counts, len(words)) / counts.sum()
    totals = numpy.bincount(a, counts + 1, len(words)).clip(min=1)
    others = 1 - numpy.bincount(a, counts * is_kept, len(words)) / totals
    stored = (counts / totals[a] / p_b[b] + others[a])[is_kept]
    logs = (numpy.log(ratios).astype("float32") for ratios in (stored, others))
    model.get_ref("scorer").attrs["table"] = (words, pairs[is_kept], *logs)
