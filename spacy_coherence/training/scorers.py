"""Score a model's dev texts, in `spacy train` and `spacy evaluate`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean
from typing import Any, cast

import numpy
from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from ..extensions import fault_name
from ..models.window.model import read_label
from ..settings import check_int
from ..tasks.evaluate.contests import TIE_TOLERANCE, ScoreOrders, Tally, draw_contest
from .labels import RULED_OUT, known_faults, read_labels
from .passages.passage import Passage

# The fault scorer uses few shuffles, since each is a pass of a slow encoder.
_FEW_SHUFFLES = 2


@registry.scorers("spacy_coherence.shuffle_scorer.v1")
def make_shuffle_scorer_v1(n_permutations: int = 20, seed: int = 0) -> Callable:
    """Report as `<extension>_acc` how often a text outscores its shuffles."""
    return partial(
        _score_shuffles,
        count=check_int("n_permutations", n_permutations, minimum=1),
        seed=check_int("seed", seed, minimum=0),
    )


def _score_shuffles(
    examples: Iterable[Example],
    *,
    score_orders: ScoreOrders,
    extension: str,
    count: int,
    seed: int,
) -> dict[str, float | None]:
    contests = (
        draw_contest(example.predicted, "R", count=count, seed=(seed, index))
        for index, example in enumerate(examples)
    )
    tally = Tally(contest.outcome(score_orders) for contest in contests)
    return {f"{extension}_acc": tally.accuracy}


@registry.scorers("spacy_coherence.label_scorer.v1")
def make_label_scorer_v1() -> Callable:
    """Report as `<extension>_acc` how often a text labelled 1 outscores one with 0."""
    return _score_labels


def _score_labels(
    examples: Iterable[Example], *, extension: str, **kwargs: Any
) -> dict[str, float | None]:
    low: list[float] = []
    high: list[float] = []
    for example in examples:
        if (score := example.predicted._.get(extension)) is not None:
            (high if read_label(example.reference) else low).append(score)
    wins = numpy.sort(low).searchsorted(numpy.array(high) - TIE_TOLERANCE)
    n_pairs = len(low) * len(high)
    return {f"{extension}_acc": int(wins.sum()) / n_pairs if n_pairs else None}


@registry.scorers("spacy_coherence.fault_scorer.v1")
def make_fault_scorer_v1() -> Callable:
    """Create a scorer for the examples of spacy_coherence.Passages.v1.

    `<extension>_acc` is how often a sound passage outscores a damaged copy of it.
    `<extension>_per_fault` has each fault's precision, recall and F-score.
    On texts with marks, `<extension>_p`, `_r` and `_f` are those of its findings.
    On other whole texts, it gives the shuffle accuracy instead.
    """
    return score_faults


def score_faults(
    examples: Iterable[Example], *, extension: str, **others: Any
) -> dict[str, Any]:
    examples = list(examples)
    if marked := [e for e in examples if "marks" in (read_labels(e.reference) or {})]:
        scores = _score_findings(marked, extension)
    elif all(Passage.from_doc(example.reference) for example in examples):
        per_fault = _score_findings(examples, extension)["per_fault"]
        scores = {"acc": _share_of_wins(examples, extension), "per_fault": per_fault}
    else:
        score_shuffles = make_shuffle_scorer_v1(_FEW_SHUFFLES)
        return score_shuffles(examples, extension=extension, **others)
    return {f"{extension}_{key}": value for key, value in scores.items()}


def _share_of_wins(examples: list[Example], extension: str) -> float | None:
    sound: dict[int, float | None] = {}
    wins = []
    for example in examples:
        score = example.predicted._.get(extension)
        passage = cast(Passage, Passage.from_doc(example.reference))
        if passage.is_sound:
            sound.setdefault(passage.origin, score)
        elif (rival := sound.get(passage.origin)) is not None:
            wins.append(score is None or rival > score)
    return fmean(wins) if wins else None


def _score_findings(examples: list[Example], extension: str) -> dict[str, Any]:
    """Compute PRF scores per fault, and overall, where the kind of fault is ignored."""
    overall = PRFScore()
    by_fault: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        sentences = list(example.predicted.sents)
        chars = numpy.array([[sent.start_char, sent.end_char] for sent in sentences])
        targets = known_faults(example.reference, range(len(chars)), chars)
        for sentence, target in zip(sentences, targets, strict=True):
            if target.severity != RULED_OUT:
                guess, true = sentence._.get(fault_name(extension)), target.fault.label
                overall.score_set({bool(guess)} - {False}, {bool(true)} - {False})
                for label in filter(None, {guess, true}):
                    by_fault[label].score_set({guess} & {label}, {true} & {label})
    per_fault = {label: score.to_dict() for label, score in sorted(by_fault.items())}
    return {**overall.to_dict(), "per_fault": per_fault}
