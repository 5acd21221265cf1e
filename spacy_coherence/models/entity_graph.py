"""The entity graph of Guinaudeau & Strube (2013)."""

from collections.abc import Callable
from functools import partial

import numpy
from spacy.util import registry
from thinc.api import Model

from ..arrays.entities import Entities
from ..arrays.ragged import run_sums
from ..arrays.sentences import Sentences
from ..settings import check_bool, check_choice, check_int
from .interface import CoherenceModel, Orders, Scores, build_method
from .layers import no_backprop


@registry.architectures("spacy_coherence.EntityGraph.v1")
def build_entity_graph_v1(
    projection: str = "syntactic", distance: bool = True, max_distance: int = 100
) -> CoherenceModel:
    """x / (1 + x), for the mean out-degree x of sentences joined by shared entities.

    projection: What an edge weighs. "unweighted": 1. "weighted": the number of shared
        entities. "syntactic": the sum of the products of their roles' weights.
    distance: Whether to divide that by how far apart the sentences are.
    max_distance: Sentences further apart get no edge, which keeps the time linear.
    """
    check_choice("projection", projection, ("syntactic", "weighted", "unweighted"))
    check_bool("distance", distance)
    check_int("max_distance", max_distance, minimum=1)
    return build_method(
        "entity_graph",
        Model("find_entities", partial(_encode, projection == "syntactic")),
        Model("project", partial(_score, projection, distance, max_distance)),
    )


def _encode(
    with_roles: bool, model: Model, sentences: Sentences, is_train: bool
) -> tuple[Entities, Callable]:
    return Entities.collect(sentences, with_roles=with_roles), no_backprop


def _score(
    projection: str,
    by_distance: bool,
    max_distance: int,
    model: Model,
    inputs: tuple[Entities, Orders],
    is_train: bool,
) -> tuple[Scores, Callable]:
    entities, orders = inputs
    in_degrees = numpy.zeros(len(orders.sentences))
    for distance in range(1, min(max_distance + 1, orders.lengths.max())):
        places, earlier, later = orders.pairs(distance)
        pairs, left, right = entities.bags.match(earlier, later)
        products = entities.roles[left] * entities.roles[right]
        edges = numpy.bincount(pairs, products, len(places))
        if projection == "unweighted":
            edges = edges.clip(max=1)
        in_degrees[places] += edges / distance if by_distance else edges
    means = run_sums(in_degrees, orders.lengths) / orders.lengths
    in_degrees[orders.firsts] = numpy.nan
    return Scores(means / (1 + means), in_degrees / (1 + in_degrees)), no_backprop
