"""The discourse role matrix of Lin, Ng & Kan (2011): a grid of terms' relations."""

from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy
from spacy.util import registry
from thinc.api import Model, to_numpy

from ..arrays.bags import Bags
from ..arrays.ragged import Floats, Ints, run_positions
from ..arrays.sentences import Sentences
from ..arrays.terms import find_terms
from ..arrays.words import Feature
from ..errors import InputError
from ..pretrained import RELATION_WEIGHTS
from ..settings import check_bool
from .entities import OTHER, SUBJECT, Entities
from .entity_grid import Grid, GridMaker, Ranker
from .interface import CoherenceModel, Orders, Traits, settings_of
from .layers import weighted_layer
from .needs import Needs

RELATIONS = ("Temporal", "Contingency", "Comparison", "Expansion", "EntRel", "NoRel")
# The classifier's weights are a table with a column per relation. Its rows are for the
# hashed words of the earlier sentence, of the later one, and for the terms they share.
N_BUCKETS, MAX_SHARED = 2**14, 5
_N_OPENING_WORDS = 3


@registry.architectures("spacy_coherence.DiscourseRoles.v1")
def build_discourse_roles_v1(
    types: bool = True,
    arguments: bool = True,
    salience: int = 2,
    length: int = 3,
    entity_grid: bool = False,
) -> CoherenceModel:
    """Build the discourse role matrix, which weighs the transitions of terms' roles.

    Args:
        types: Whether a role names the relation that its sentence takes part in.
        arguments: Whether a role says which of the relation's two sentences it is.
        salience: Terms that occur this often get their own weights. 1 turns that off.
        length: Transitions span two sentences, and up to this many.
        entity_grid: Weigh the entity grid's transitions too. That needs a parser.

    Returns:
        A model for English that needs training. Its classifier of relations does not.
    """
    n_tags = 2 if check_bool("arguments", arguments) else 1
    # Each table maps a relation to its two sentences' role ids. Typed transitions are
    # too rare to learn from alone, so the untyped table is always included.
    tables: list[Ints] = [1 + numpy.arange(n_tags)[None]]
    if check_bool("types", types):
        tables.append(tables[0] + n_tags * (1 + numpy.arange(len(RELATIONS)))[:, None])
    traits = Traits(training_vars="--vars.config discourse_roles")
    if check_bool("entity_grid", entity_grid):
        traits = replace(traits, variant="entity_grid", needs=Needs.TAGS | Needs.PARSE)
        tables = [table + SUBJECT for table in tables]
    encode = partial(_encode, tables, entity_grid)
    encoder = weighted_layer("find_relations", encode, init=_init, params={"W": None})
    ranker = Ranker(length, salience, int(tables[-1].max()), centring=0.01)
    model = ranker.build("discourse_roles", encoder, traits)
    settings_of(model).release = RELATION_WEIGHTS.stem
    return model


def hash_words(sentences: Sentences) -> tuple[Ints, Ints, Floats]:
    """List the classifier's features of each sentence, as (sentence, bucket, value).

    The features are its words, and its first few with positions, to catch connectives.
    """
    words = sentences.without(~sentences.is_word)
    ids, positions = words.sentence_ids, run_positions(words.lengths)
    buckets = (words.words.feature(Feature.FORM) % N_BUCKETS).astype(int)
    opens = positions < _N_OPENING_WORDS
    return (
        numpy.append(ids, ids[opens]),
        numpy.append(buckets, (buckets + positions + 1)[opens] % N_BUCKETS),
        numpy.append(words.lengths[ids] ** -0.5, numpy.ones(opens.sum())),
    )


def find_stems(sentences: Sentences) -> Entities:
    """Collect the stems of each sentence's content words."""
    is_term = find_terms(sentences, "content")[0]
    stems = sentences.words.feature(Feature.STEM)[is_term]
    owners = sentences.sentence_ids[is_term]
    return Entities.from_mentions(owners, stems, OTHER, len(sentences))


def count_shared(bags: Bags, earlier: Ints, later: Ints) -> Ints:
    pairs = bags.match(earlier, later).pairs
    return numpy.bincount(pairs, minlength=len(later)).clip(max=MAX_SHARED)


class Arguments(NamedTuple):
    """Each sentence's relation logits as the earlier and as the later of a pair."""

    stems: Entities
    as_earlier: Floats
    as_later: Floats
    by_shared: Floats

    @classmethod
    def read(cls, sentences: Sentences, weights: Floats) -> "Arguments":
        ids, buckets, values = hash_words(sentences)
        logits = numpy.zeros((2, len(sentences), len(RELATIONS)))
        for side, sums in enumerate(logits):
            rows = weights[side * N_BUCKETS + buckets]
            numpy.add.at(sums, ids, rows * values[:, None])
        by_shared = weights[2 * N_BUCKETS :]
        return cls(find_stems(sentences), logits[0], logits[1], by_shared)

    def logits(self, earlier: Ints, later: Ints) -> Floats:
        """Score each pair of sentences, with a column for each of RELATIONS."""
        shared = count_shared(self.stems.bags, earlier, later)
        return self.as_earlier[earlier] + self.as_later[later] + self.by_shared[shared]


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("W", model.ops.asarray2f(numpy.load(RELATION_WEIGHTS)))


def _encode(
    tables: list[Ints], joined: bool, model: Model, sentences: Sentences
) -> GridMaker:
    if other := {doc.lang_ for doc in sentences.docs} - {"en"}:
        raise InputError(
            f"The model 'discourse_roles' reads only English, not {min(other)!r}. For "
            "other languages, train spacy_coherence.EntityGrid.v1."
        )
    arguments = Arguments.read(sentences, to_numpy(model.get_param("W")))
    entities = Entities.collect(sentences, with_roles=True) if joined else None

    def make_grid(orders: Orders) -> Grid:
        """Give each term its sentence's roles in the relations to its neighbours."""
        seconds, earlier, later = orders.pairs()
        relations = arguments.logits(earlier, later).argmax(axis=1)
        terms = Grid.from_entities(arguments.stems, orders)
        grids = [Grid.from_entities(entities, orders)] if entities else []
        for table in tables:
            roles = numpy.zeros((len(orders.sentences), 2), dtype=int)
            ids = table[relations % len(table)]
            roles[seconds - 1, 0], roles[seconds, 1] = ids[:, 0], ids[:, -1]
            # Without argument tags a cell's two roles may be equal. Keep only one.
            roles[roles[:, 0] == roles[:, 1], 1] = 0
            cells, sides = roles[terms.places].nonzero()
            places, columns = terms.places[cells], terms.columns[cells]
            grids.append(Grid(places, columns, roles[places, sides], terms.mentions))
        return reduce(Grid.beside, grids)

    return make_grid
