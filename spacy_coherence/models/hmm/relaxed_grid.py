"""The relaxed entity grid with hidden topics (Elsner, Austerweil & Charniak 2007)."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy
from spacy.util import registry
from thinc.api import Model, to_numpy

from ...arrays.ragged import Floats, Ints, find, run_ids
from ...arrays.sentences import Sentences
from ..baseline import CountingTrainer, trained_by
from ..entities import SUBJECT, Entities
from ..entity_grid import Grid
from ..interface import CoherenceModel, Orders, Scores, build_method
from ..layers import weighted_layer
from ..needs import Needs
from .content import read_words
from .model import Estimator, UnigramModels, score_states

_N_CELL_VALUES = SUBJECT + 1
# A history is an entity's salience, and its cells in the last two sentences. Its
# salience is the number of sentences that mention it, up to a limit.
_MAX_SALIENCE, _N_CELL_PAIRS = 4, _N_CELL_VALUES**2
_N_HISTORIES = _MAX_SALIENCE * _N_CELL_PAIRS


@registry.architectures("spacy_coherence.RelaxedGrid.v1")
def build_relaxed_grid_v1(n_states: int = 40, smoothing: float = 300) -> CoherenceModel:
    """Build an HMM of topics in which known entities compete for a sentence's roles.

    Args:
        n_states: How many topics to find.
        smoothing: How many words of the whole corpus are mixed into each topic.

    Returns:
        A model that needs training.
    """
    hmm = Estimator(read_words, n_states, smoothing, "unigrams", n_rounds=8)
    attrs = {"unigrams": UnigramModels()}
    params = {"move_counts": None, "fill_rates": None}
    return build_method(
        "relaxed_grid",
        weighted_layer("emit", partial(_encode, hmm), attrs=attrs),
        weighted_layer("fill_roles", _score, params=params),
        trainer=CountingTrainer(partial(_fit, hmm)),
        traits=trained_by("relaxed_grid", Needs.TAGS | Needs.PARSE),
    )


class Slots(NamedTuple):
    """The roles that are filled by an entity that an earlier sentence has mentioned."""

    places: Ints
    roles: Ints
    histories: Ints
    """The history of the entity that fills each."""
    rivals: Floats
    """How many known entities have each history, with a row per slot."""

    @classmethod
    def from_grid(cls, grid: Grid, orders: Orders) -> "Slots":
        stride = len(orders.sentences) + 1
        cells, roles = grid.columns * stride + grid.places, numpy.append(grid.roles, 0)
        saliences = numpy.bincount(grid.columns).clip(max=_MAX_SALIENCE) - 1
        # Each entity's history when the last two sentences don't mention it.
        unseen = saliences * _N_CELL_PAIRS

        def histories(at: Ints) -> Ints:
            last, before = roles[find(cells, at - 1)], roles[find(cells, at - 2)]
            return unseen[at // stride] + last * _N_CELL_VALUES + before

        # Count each entity with that history from its first mention to the order's end.
        is_new = numpy.diff(grid.columns, prepend=-1) > 0
        stops = orders.lengths.cumsum().repeat(orders.lengths)[grid.places]
        rivals = numpy.zeros((stride, _N_HISTORIES))
        numpy.add.at(rivals, (grid.places[is_new] + 1, unseen), 1)
        numpy.add.at(rivals, (stops[is_new], unseen), -1)
        rivals = rivals.cumsum(axis=0)
        # Then give it its true history in the two sentences after each mention.
        recent = numpy.union1d(*(cells[grid.places + n < stops] + n for n in (1, 2)))
        true = histories(recent)
        numpy.add.at(rivals, (recent % stride, true), 1)
        numpy.add.at(rivals, (recent % stride, true - true % _N_CELL_PAIRS), -1)
        places, filled = grid.places[~is_new], cells[~is_new]
        return cls(places, grid.roles[~is_new], histories(filled), rivals[places])


def _encode(hmm: Estimator, layer: Model, batch: Sentences) -> tuple[Floats, Entities]:
    return hmm.emit(layer, batch), Entities.collect(batch, with_roles=True)


def _score(scorer: Model, encoded: tuple[Floats, Entities], orders: Orders) -> Scores:
    emissions, entities = encoded
    grid = Grid.from_entities(entities, orders)
    slots = Slots.from_grid(grid, orders)
    rates = to_numpy(scorer.get_param("fill_rates"))
    totals = (rates[slots.roles] * slots.rivals).sum(axis=1)
    chances = rates[slots.roles, slots.histories] / totals
    # The baseline picks entities by frequency alone, and is the same in every order.
    owners, sizes = run_ids(orders.lengths), numpy.bincount(grid.columns)
    n_slots = numpy.bincount(owners[slots.places])[owners[slots.places]]
    logs = numpy.log(chances * n_slots / (sizes - 1).repeat(sizes - 1))
    gains = numpy.bincount(slots.places, logs, len(owners)).astype(float)
    return score_states(scorer, emissions, orders, gains)


def _fit(hmm: Estimator, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
    """Fit the topics, and count how often an entity with each history fills a role."""
    batches = list(corpus)
    # The paper adds one to the counts of filling a role and of not filling it.
    filled = numpy.ones((_N_CELL_VALUES, _N_HISTORIES))
    offered = 2 * filled
    for batch in batches:
        entities = Entities.collect(batch, with_roles=True)
        texts = Orders.as_written(batch)
        slots = Slots.from_grid(Grid.from_entities(entities, texts), texts)
        numpy.add.at(filled, (slots.roles, slots.histories), 1)
        numpy.add.at(offered, slots.roles, slots.rivals)
    hmm.fit(model, batches)
    scorer = model.get_ref("scorer")
    scorer.set_param("fill_rates", scorer.ops.asarray2f(filled / offered))
