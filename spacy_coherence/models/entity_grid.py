"""The entity grid of Barzilay & Lapata (2008): a ranker over transitions of roles."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy
from scipy.sparse import coo_array
from spacy.util import registry
from thinc.api import Model, to_numpy

from ..arrays.ragged import Ints, ranges, run_ids, run_positions, run_starts
from ..arrays.sentences import Sentences
from ..settings import check_bool, check_choice, check_int
from .baseline import require_initialized, trained_by, usable_batches
from .entities import SUBJECT, Entities, Mentions
from .interface import CoherenceModel, Orders, Scores, Traits, build_method
from .layers import logistic_curve, plain_layer, weighted_layer
from .needs import Needs

_N_SHUFFLES = 20


@registry.architectures("spacy_coherence.EntityGrid.v1")
def build_entity_grid_v1(
    length: int = 3, salience: int = 2, coreference: bool = False
) -> CoherenceModel:
    """Build the entity grid, which weighs the transitions of entities' roles.

    Args:
        length: Transitions span two sentences, and up to this many.
        salience: Entities mentioned this often get their own weights. 1 turns that off.
        coreference: Join mentions by the clusters in `doc.spans`. Without any,
            resolve names and pronouns anew in each order.

    Returns:
        A model that needs training.
    """
    variant = "coreference" if check_bool("coreference", coreference) else ""
    traits = trained_by("entity_grid", Needs.TAGS | Needs.PARSE, variant)
    encoder = plain_layer("find_entities", partial(_encode, coreference))
    return Ranker(length, salience, SUBJECT).build("entity_grid", encoder, traits)


class Grid(NamedTuple):
    """The filled cells of some orders' grids, sorted by column and then by place.

    A column is one entity in one order. A cell is listed once for each of its roles.
    """

    places: Ints
    columns: Ints
    roles: Ints
    """The role ids, from 1 up. 0 stands for an entity's absence (a gap)."""
    mentions: Ints
    """How often each column's entity is mentioned."""

    @classmethod
    def from_entities(cls, entities: Entities, orders: Orders) -> "Grid":
        owners = run_ids(orders.lengths)
        places, entries, keys = entities.bags.postings(orders.sentences, owners)
        columns = numpy.unique(keys, return_inverse=True)[1]
        mentions = numpy.bincount(columns, entities.counts[entries]).astype(int)
        return cls(places, columns, entities.roles[entries], mentions)

    @classmethod
    def from_mentions(cls, mentions: Mentions, orders: Orders) -> "Grid":
        by_place = Orders(numpy.arange(len(orders.sentences)), orders.lengths)
        return cls.from_entities(mentions.resolve(orders), by_place)

    def beside(self, other: "Grid") -> "Grid":
        """Return one grid with the columns of both."""
        moved = other._replace(columns=other.columns + len(self.mentions))
        return Grid(*map(numpy.append, self, moved))


GridMaker = Callable[[Orders], Grid]


def _encode(coreference: bool, sentences: Sentences) -> GridMaker:
    if coreference:
        return partial(Grid.from_mentions, Mentions.collect(sentences))
    return partial(Grid.from_entities, Entities.collect(sentences, with_roles=True))


@dataclass(frozen=True)
class Ranker:
    """Find transitions, and train their weights with a ranking SVM's hinge loss."""

    length: int
    salience: int
    n_roles: int
    centring: float = 0.0
    """The weight of a loss that pulls shuffles to 0.5. Ranking alone sets no offset."""

    def __post_init__(self) -> None:
        check_int("length", self.length, minimum=2)
        check_choice("length", self.length, (2, 3, 4, 5))
        check_int("salience", self.salience, minimum=1)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The feature space: transitions by span, entity salience and cells."""
        return self.length - 1, 2, (self.n_roles + 1) ** self.length

    def build(self, name: str, encoder: Model, traits: Traits) -> CoherenceModel:
        """Build a model that weighs the transitions of its encoder's `GridMaker`."""
        scorer = weighted_layer("weigh_transitions", self.score, params={"W": None})
        return build_method(name, encoder, scorer, trainer=self, traits=traits)

    def count_transitions(self, grid: Grid, orders: Orders) -> coo_array:
        """Count the transitions that end at each place, except those of only gaps."""
        owners, positions = run_ids(orders.lengths), run_positions(orders.lengths)
        cells = grid.columns * len(owners) + grid.places
        is_salient = (grid.mentions >= self.salience).astype(int)
        by_span, base = [], self.n_roles + 1
        for span in range(2, self.length + 1):
            # List the last cell of each transition that passes through a filled one.
            lasts = positions[grid.places, None] + numpy.arange(span)
            limits = orders.lengths[owners[grid.places], None]
            filled, steps = ((span - 1 <= lasts) & (lasts < limits)).nonzero()
            ends, ids = numpy.unique(cells[filled] + steps, return_inverse=True)
            windows, codes = numpy.arange(len(ends)), numpy.zeros_like(ends)
            for back in range(span):
                # Each cell is one digit of the code. Several roles give several codes.
                roles = numpy.append(grid.roles[filled[steps == back]], 0)
                sizes = numpy.bincount(ids[steps == back], minlength=len(ends))
                firsts = numpy.where(sizes, run_starts(sizes), len(roles) - 1)
                forks = sizes.clip(min=1)[windows]
                digits = roles[ranges(firsts[windows], forks)] * base**back
                windows, codes = windows.repeat(forks), codes.repeat(forks) + digits
            columns, end_places = numpy.divmod(ends[windows], len(owners))
            index = (span - 2, is_salient[columns], codes)
            by_span.append((end_places, numpy.ravel_multi_index(index, self.shape)))
        end_places, features = map(numpy.concatenate, zip(*by_span, strict=True))
        # The paper divides by the number of cells, which makes long texts' features
        # tiny. We divide by the number of filled cells per sentence.
        n_filled = numpy.bincount(owners[grid.places], minlength=len(orders.lengths))
        values = orders.lengths / n_filled.clip(min=1)
        size = len(owners), numpy.prod(self.shape)
        return coo_array((values[owners[end_places]], (end_places, features)), size)

    def score(self, scorer: Model, make_grid: GridMaker, orders: Orders) -> Scores:
        counts = self.count_transitions(make_grid(orders), orders)
        return _raw_scores(scorer, counts, orders).map(logistic_curve)

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        sample = next(usable_batches(corpus))
        model.initialize()
        scorer = model.get_ref("scorer")
        scorer.set_param("W", scorer.ops.alloc1f(int(numpy.prod(self.shape))))
        # Missing tags should stop the run now, before anything is saved.
        model.get_ref("encoder").predict(sample)

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        encoder, scorer = model.layers
        require_initialized(bool(scorer.has_param("W")))
        orders = Orders.as_written(sentences).with_shuffles(_N_SHUFFLES)
        counts = self.count_transitions(encoder.predict(sentences)(orders), orders)
        raw = _raw_scores(scorer, counts, orders).orders.reshape(-1, 1 + _N_SHUFFLES)
        shortfalls = (1 - raw[:, :1] + raw[:, 1:]).clip(min=0)
        d_shuffles = (shortfalls > 0) / shortfalls.size
        levels = raw[:, 1:].mean(axis=1, keepdims=True)
        d_texts = -d_shuffles.sum(axis=1)
        d_shuffles += self.centring * levels / shortfalls.size
        d_raw = numpy.column_stack([d_texts, d_shuffles]).ravel()
        d_places = (d_raw / (orders.lengths - 1)).repeat(orders.lengths)
        scorer.inc_grad("W", scorer.ops.asarray1f(counts.T @ d_places))
        return float(shortfalls.mean() + self.centring * (levels**2).mean() / 2)


def _raw_scores(scorer: Model, counts: coo_array, orders: Orders) -> Scores:
    by_place = counts @ to_numpy(scorer.get_param("W"))
    return Scores.from_links(orders, numpy.delete(by_place, orders.firsts))
