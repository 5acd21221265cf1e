"""How well a model finds planted faults, as a scorer for `spacy train`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from ..extensions import fault_name
from .passages.passage import Passage


@registry.scorers("spacy_coherence.fault_scorer.v1")
def make_fault_scorer_v1() -> Callable:
    """For the examples of spacy_coherence.Passages.v1.

    `<extension>_acc` is how often a sound passage outscores a damaged copy of it.
    `<extension>_per_fault` has each fault's precision, recall and F-score.
    """
    return score_faults


def score_faults(
    examples: Iterable[Example], *, extension: str, **_: object
) -> dict[str, Any]:
    by_fault: dict[str, PRFScore] = defaultdict(PRFScore)
    sound: dict[int, float | None] = {}
    wins = []
    for example in examples:
        if (passage := Passage.from_doc(example.reference)) is None:
            raise ValueError(
                "fault_scorer.v1 needs passages whose faults are known. Read the dev "
                "corpus with spacy_coherence.Passages.v1, or use shuffle_scorer.v1."
            )
        score = example.predicted._.get(extension)
        if passage.is_sound:
            sound.setdefault(passage.origin, score)
        elif (rival := sound.get(passage.origin)) is not None:
            wins.append(score is None or rival > score)
        for line, sentence in zip(passage.lines, example.predicted.sents, strict=True):
            if line.fault is not None:
                found, planted = sentence._.get(fault_name(extension)), line.fault.label
                for label in filter(None, {found, planted}):
                    by_fault[label].score_set({found} & {label}, {planted} & {label})
    return {
        f"{extension}_acc": fmean(wins) if wins else None,
        f"{extension}_per_fault": {k: v.to_dict() for k, v in sorted(by_fault.items())},
    }
