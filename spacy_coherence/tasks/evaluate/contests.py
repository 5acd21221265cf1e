"""Compare a text's score with those of damaged versions, and count wins and losses."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy
from numpy.random import Generator
from spacy.tokens import Doc

from ...arrays.ragged import Floats, Ints, run_counts, run_starts
from ...arrays.sentences import Sentences
from ...inputs import join_docs
from ...splitting.prose import read_prose
from ...stats import bootstrap

# R1 and R2 move one or two sentences, and R shuffles them all.
KINDS = ("R1", "R2", "R")
INSERTION, INTRUDER = "insertion", "intruder"
# Trying every position takes quadratic time, so only this many sentences are used.
INSERTION_SENTENCES = 20
# Scores that differ only by floating-point rounding must count as a tie.
TIE_TOLERANCE = 1e-9

ScoreOrders = Callable[[Doc, Sequence[Sequence[int]]], Sequence[float | None]]
Outcome = list[int] | None
"""A text's wins, losses and ties in a test; None if it couldn't take part."""


@dataclass(frozen=True)
class Contest:
    """A Doc's true order, which wins a round by outscoring all of its rival orders."""

    doc: Doc
    original: list[int]
    rounds: Sequence[Sequence[Sequence[int]]]

    @classmethod
    def against(cls, doc: Doc, orders: Sequence[Sequence[int]]) -> "Contest":
        """Make a contest with one round for each order that differs from the Doc's."""
        original = list(range(sum(1 for _ in doc.sents)))
        return cls(doc, original, [[order] for order in orders if order != original])

    def scores(self, score_orders: ScoreOrders) -> Floats:
        """Score the original and then each round's rivals. A missing score is NaN."""
        orders = [self.original, *chain.from_iterable(self.rounds)]
        return numpy.array(score_orders(self.doc, orders), dtype=float)

    def count(self, scores: Floats) -> Ints:
        """Count wins, losses and ties, for `scores` or for each of its columns."""
        sizes = numpy.array([len(rivals) for rivals in self.rounds])
        margins = scores[:1] - numpy.fmax.reduceat(scores[1:], run_starts(sizes))
        kinds = [margins > TIE_TOLERANCE, margins < -TIE_TOLERANCE]
        return numpy.sum([*kinds, abs(margins) <= TIE_TOLERANCE], axis=1)

    def outcome(self, score_orders: ScoreOrders) -> Outcome:
        if not any(self.rounds):
            return None
        counts = self.count(self.scores(score_orders))
        return counts.tolist() if counts.any() else None


class Tally:
    """A corpus's total wins, losses and ties. Accuracy is the share of wins."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        # A row for each document that could be compared.
        self.outcomes = numpy.array(list(filter(None, outcomes)), int).reshape(-1, 3)
        wins, losses, ties = self.outcomes.sum(axis=0).tolist()
        self.totals = wins, losses, ties
        self.accuracy = wins / sum(self.totals) if any(self.totals) else None

    def interval(self, *, seed: int = 0) -> tuple[float, float] | None:
        """Compute a 95% bootstrap interval for the accuracy."""
        if self.accuracy is None:
            return None
        # Resample whole documents, as one document's comparisons aren't independent.
        wins, pairs = self.outcomes[:, 0], self.outcomes.sum(axis=1)
        low, high = bootstrap(lambda i: wins[i].sum() / pairs[i].sum(), len(wins), seed)
        return float(low), float(high)


def draw_contest(
    doc: Doc, test: str, *, count: int, seed: Sequence[int], donor: Doc | None = None
) -> Contest:
    """Sample up to `count` rounds of a test. The intruder test draws on `donor`."""
    if test == INSERTION:
        return _insertion(doc, count, numpy.random.default_rng(seed))
    if test == INTRUDER:
        return _intruder(doc, donor, count, numpy.random.default_rng(seed))
    return Contest.against(doc, draw_permutations(doc, test, count=count, seed=seed))


def draw_permutations(
    doc: Doc, kind: str, *, count: int = 20, seed: int | Sequence[int] = 0
) -> list[list[int]]:
    """Draw up to `count` distinct sentence orders that differ from the original.

    `kind` is one of KINDS, or a name like "block3", which shuffles blocks of three.
    Sentences without a word are left out, since moving them changes nothing.
    """
    original = read_prose([doc]).numbers.tolist()
    if len(original) < 2:
        return []
    size = 1 if kind in KINDS else int(kind.removeprefix("block"))
    salt = KINDS.index(kind) if kind in KINDS else len(KINDS) + size
    random = numpy.random.default_rng([*numpy.atleast_1d(seed), salt])
    distinct = {tuple(original): original}
    # Limit the tries, as a short text may have fewer than `count` other orders.
    for _ in range(10 * count + 20):
        if kind in ("R1", "R2"):
            order = _move(original, int(kind[1]), random)
        else:
            starts = random.permutation(range(0, len(original), size)).tolist()
            order = [number for i in starts for number in original[i : i + size]]
        distinct[tuple(order)] = order
        if len(distinct) > count:
            break
    return list(distinct.values())[1:]


def _move(original: list[int], n_sentences: int, random: Generator) -> list[int]:
    order = original.copy()
    # Moving both of two sentences would only put them back.
    n_moved = min(n_sentences, len(order) - 1)
    for sentence in random.choice(original, n_moved, replace=False).tolist():
        source = order.index(sentence)
        target = (source + random.integers(1, len(order))) % len(order)
        order.insert(target, order.pop(source))
    return order


def _insertion(doc: Doc, count: int, random: Generator) -> Contest:
    """Draw rounds in which a sentence's true position must beat all the others."""
    numbers = read_prose([doc]).numbers.tolist()
    start = random.integers(max(0, len(numbers) - INSERTION_SENTENCES) + 1)
    passage = numbers[start:][:INSERTION_SENTENCES]
    rounds = []
    for moved in random.permutation(len(passage))[:count].tolist():
        rest = passage[:moved] + passage[moved + 1 :]
        places = (place for place in range(len(passage)) if place != moved)
        rounds.append([[*rest[:p], passage[moved], *rest[p:]] for p in places])
    return Contest(doc, passage, rounds)


def _intruder(doc: Doc, donor: Doc | None, count: int, random: Generator) -> Contest:
    """Draw rounds in which a donor's sentence replaces any sentence but the first."""
    if donor is None or not len(donor) or not len(doc):
        return Contest(doc, [], [])
    with warnings.catch_warnings():
        # Silence spaCy's warnings that the joined Doc loses the Docs' extension values.
        warnings.filterwarnings("ignore", r"\[W10[12]\]")
        both = join_docs([doc, donor])
    original = read_prose([doc]).numbers.tolist()
    strangers = (read_prose([donor]).numbers + sum(1 for _ in doc.sents)).tolist()
    n_ways = max(0, len(original) - 1) * len(strangers)
    rounds = []
    for way in random.choice(n_ways, min(count, n_ways), replace=False).tolist():
        before, stranger = divmod(way, len(strangers))
        order = original.copy()
        order[before + 1] = strangers[stranger]
        rounds.append([order])
    return Contest(both, original, rounds)


def score_by_length(doc: Doc, orders: Sequence[Sequence[int]]) -> list[float | None]:
    """Score orders by length alone: neighbours of similar length score higher."""
    sentences = Sentences.from_docs([doc])
    n_words = run_counts(sentences.is_word, sentences.lengths)
    worded = ([n for n in n_words[list(order)] if n] for order in orders)
    return [
        -float(abs(numpy.diff(numpy.log(lengths))).mean()) if len(lengths) > 1 else None
        for lengths in worded
    ]
