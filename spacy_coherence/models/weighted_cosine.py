"""The topic-comment weighted cosine of Ermakova, Mothe & Firsov (2017)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy
from spacy.util import registry
from thinc.api import Model

from ..arrays.bags import Bags, Matches
from ..arrays.ragged import Floats, Ints, run_sums
from ..arrays.sentences import Sentences
from ..arrays.terms import find_terms
from ..extensions import VERB_OFFSET, read_sentence_values
from ..settings import check_choice, check_fraction
from .interface import CoherenceModel, Orders, Scores, build_method
from .layers import no_backprop

# The first letter is the earlier sentence's part: topic or comment.
LINKS = ("TT", "CT", "TC", "CC")
EARLIER_PART = [0, 1, 0, 1]
LATER_PART = [0, 0, 1, 1]


@registry.architectures("spacy_coherence.WeightedCosine.v1")
def build_weighted_cosine_v1(
    w_tt: float = 0.25,
    w_ct: float = 0.5,
    w_tc: float = 0.75,
    w_cc: float = 1.0,
    terms: str = "content",
) -> CoherenceModel:
    """Eq. 1 and 2 of the paper, over all content words or over nouns alone."""
    given = {"w_tt": w_tt, "w_ct": w_ct, "w_tc": w_tc, "w_cc": w_cc}
    weights = [check_fraction(name, weight) for name, weight in given.items()]
    check_choice("terms", terms, ("content", "nouns"))
    return build_method(
        "weighted_cosine",
        # Not attrs: those are saved, and would undo a config override on loading.
        Model("count_terms", partial(_encode, terms)),
        Model("weigh_links", partial(_score, weights)),
    )


@dataclass(frozen=True)
class TermCounts:
    """How often each term occurs in each sentence's topic and comment."""

    bags: Bags
    counts: Ints
    """A row for each entry of `bags`: in the topic, in the comment."""
    norms: Floats
    rows: Ints
    """Each counted token's place among the batch's tokens."""
    cells: Ints
    """Each counted token's place in the flattened `counts`."""

    def first_rows(self) -> Ints:
        """Like `counts`, but with the place of the first such token, or -1."""
        rows = numpy.full(self.counts.size, -1)
        cells, firsts = numpy.unique(self.cells, return_index=True)
        rows[cells] = self.rows[firsts]
        return rows.reshape(-1, 2)

    def shared_terms(self, earlier: Ints, later: Ints) -> tuple[Matches, Ints]:
        """The terms that pairs share, and each one's four products, as in LINKS."""
        matches = self.bags.match(earlier, later)
        left, right = self.counts[matches.left], self.counts[matches.right]
        return matches, left[:, EARLIER_PART] * right[:, LATER_PART]

    def cosines(self, earlier: Ints, later: Ints) -> Floats:
        """The four terms of Eq. 1 before weighting. An empty bag gives zeros."""
        matches, products = self.shared_terms(earlier, later)
        dots = [numpy.bincount(matches.pairs, p, len(later)) for p in products.T]
        norms = (self.norms[earlier] * self.norms[later]).clip(min=1)
        return numpy.column_stack(dots) / norms[:, None]


def count_terms(sentences: Sentences, terms: str) -> TermCounts:
    chars = sentences.attrs("IDX")[0].astype(int)
    is_comment = chars >= _comment_starts(sentences)[sentences.sentence_ids]
    is_term, keys = find_terms(sentences, terms)
    bags, entries = Bags.from_keys(
        sentences.sentence_ids[is_term], keys, len(sentences)
    )
    cells = 2 * entries + is_comment[is_term]
    counts = numpy.bincount(cells, minlength=2 * len(bags)).reshape(-1, 2)
    norms = numpy.sqrt(run_sums((counts[:, 0] + counts[:, 1]) ** 2, bags.sizes))
    return TermCounts(bags, counts, norms, sentences.rows[is_term], cells)


def _comment_starts(sentences: Sentences) -> Ints:
    """The character at which each comment starts; one early if it has no verb."""
    chars = sentences.chars.tolist()
    offsets = []
    for doc, own in sentences.by_doc():
        offsets += read_sentence_values(doc, VERB_OFFSET, chars[own])
    if None in offsets:
        raise ValueError(
            "The weighted cosine needs each sentence's topic and comment. Call "
            "nlp.add_pipe('topic_comment') after whatever sets the tags and the "
            "sentence boundaries, and before nlp.add_pipe('coherence')."
        )
    return sentences.chars[:, 0] + numpy.array(offsets, dtype=int)


def _encode(
    terms: str, model: Model, sentences: Sentences, is_train: bool
) -> tuple[TermCounts, Callable]:
    return count_terms(sentences, terms), no_backprop


def _score(
    weights: list[float],
    model: Model,
    inputs: tuple[TermCounts, Orders],
    is_train: bool,
) -> tuple[Scores, Callable]:
    counts, orders = inputs
    _, earlier, later = orders.pairs()
    links = (counts.cosines(earlier, later) * weights).sum(axis=1)
    return Scores.from_links(orders, links.clip(max=1)), no_backprop
