"""The topic-comment weighted cosine of Ermakova, Mothe & Firsov (2017)."""

from functools import partial

from spacy.util import registry

from ..arrays.terms import TermCounts, count_terms
from ..settings import check_choice, check_fraction
from .interface import CoherenceModel, Orders, Scores, Traits, build_method
from .layers import plain_layer
from .needs import Needs


@registry.architectures("spacy_coherence.WeightedCosine.v1")
def build_weighted_cosine_v1(
    w_tt: float = 0.25,
    w_ct: float = 0.5,
    w_tc: float = 0.75,
    w_cc: float = 1.0,
    terms: str = "content",
) -> CoherenceModel:
    """Build the paper's Eq. 1 and 2, which weigh the terms that neighbours share.

    Args:
        w_tt, w_ct, w_tc, w_cc: The weights of terms shared between a sentence's topic
            (t) or comment (c), and the next sentence's topic or comment.
        terms: "content" for all but stop words, or "nouns".

    Returns:
        A model that needs no training.
    """
    given = {"w_tt": w_tt, "w_ct": w_ct, "w_tc": w_tc, "w_cc": w_cc}
    weights = [check_fraction(name, weight) for name, weight in given.items()]
    check_choice("terms", terms, ("content", "nouns"))
    variant = terms + "/" + ",".join(f"{weight:g}" for weight in weights)
    return build_method(
        "weighted_cosine",
        plain_layer("count_terms", partial(count_terms, terms=terms)),
        plain_layer("weigh_links", partial(_score, weights)),
        traits=Traits(variant, needs=Needs.TAGS | Needs.TOPICS),
    )


def _score(weights: list[float], counts: TermCounts, orders: Orders) -> Scores:
    _, earlier, later = orders.pairs()
    links = (counts.cosines(earlier, later) * weights).sum(axis=1)
    return Scores.from_links(orders, links.clip(max=1))
