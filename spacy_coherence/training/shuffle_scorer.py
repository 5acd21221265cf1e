"""Shuffle accuracy, as a scorer for `spacy train` and `spacy evaluate`."""

from collections.abc import Callable, Iterable
from functools import partial

from spacy.training import Example
from spacy.util import registry

from ..settings import check_int
from ..tasks.evaluate.contests import ScoreOrders, Tally, draw_permutations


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
    tally = Tally()
    for index, example in enumerate(examples):
        doc = example.predicted
        orders = draw_permutations(doc, "R", count=count, seed=(seed, index))
        tally.add(score_orders, doc, orders)
    return {f"{extension}_acc": tally.accuracy}
