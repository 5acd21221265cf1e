"""The entity graph of Guinaudeau & Strube (2013)."""

from functools import partial

import numpy
from spacy.util import registry

from ..arrays.ragged import Floats, Ints
from ..settings import check_bool, check_choice, check_int
from .baseline import once_per_pair
from .entities import Entities
from .interface import CoherenceModel, Orders, Scores, Traits, build_method
from .layers import plain_layer
from .needs import Needs


@registry.architectures("spacy_coherence.EntityGraph.v1")
def build_entity_graph_v1(
    projection: str = "syntactic",
    divide_by_distance: bool = True,
    max_distance: int = 100,
) -> CoherenceModel:
    """Build the entity graph, which joins sentences that share entities.

    Args:
        projection: What an edge weighs. "unweighted": 1. "weighted": the number of
            shared entities. "syntactic": the sum of the products of their roles.
        divide_by_distance: Whether to divide that by how far apart the sentences are.
        max_distance: Sentences further apart get no edge, which keeps the time linear.

    Returns:
        A model that scores x / (1 + x), where x is the sentences' mean out-degree.
    """
    check_choice("projection", projection, ("syntactic", "weighted", "unweighted"))
    check_bool("divide_by_distance", divide_by_distance)
    check_int("max_distance", max_distance, minimum=1)
    with_roles = projection == "syntactic"
    needs = Needs.TAGS | Needs.PARSE if with_roles else Needs.TAGS
    score = partial(_score, projection, divide_by_distance, max_distance)
    return build_method(
        "entity_graph",
        plain_layer("find_entities", partial(Entities.collect, with_roles=with_roles)),
        plain_layer("project", score),
        traits=Traits(projection, needs),
    )


def _score(
    projection: str, by_distance: bool, reach: int, entities: Entities, orders: Orders
) -> Scores:
    def weigh(earlier: Ints, later: Ints) -> Floats:
        pairs, left, right = entities.bags.match(earlier, later)
        products = entities.roles[left] * entities.roles[right]
        edges = numpy.bincount(pairs, products, len(later)).astype(float)
        return edges.clip(max=1) if projection == "unweighted" else edges

    in_degrees = numpy.zeros(len(orders.sentences))
    for distance in range(1, min(reach + 1, orders.lengths.max())):
        places, earlier, later = orders.pairs(distance)
        edges = once_per_pair(weigh, earlier, later)
        in_degrees[places] += edges / distance if by_distance else edges
    means = orders.means(in_degrees)
    in_degrees[orders.firsts] = numpy.nan
    return Scores(means / (1 + means), in_degrees / (1 + in_degrees))
