"""The interface of a coherence method: a sentence encoder and an order scorer.

The encoder reads each sentence once, without regard to its neighbours. The scorer
then rates any number of orders of the encoded sentences. It may read sentences
together, as long as it reads each order afresh. What passes between the two is the
method's own business. Its `Traits` tell the rest of the package how to treat it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy
from thinc.api import Model

from ..arrays.ragged import (
    Floats,
    Ints,
    pieces,
    ranges,
    run_ids,
    run_positions,
    run_starts,
    run_sums,
)
from ..arrays.sentences import Sentences
from ..errors import InputError
from ..faults import Fault
from .calibration import Calibration
from .judge import Evidence
from .layers import no_backprop, parent
from .needs import Needs
from .saved import Settings

Encoded = TypeVar("Encoded")

_PLACES_AT_ONCE = 20_000
_NO_SCORES = numpy.zeros(0), numpy.zeros(0)


@dataclass(frozen=True)
class Orders:
    """A batch of sentence orders, concatenated. Each has two or more sentences."""

    sentences: Ints
    """The sentence at each place, as an index into the batch's `Sentences`."""
    lengths: Ints

    @classmethod
    def from_lists(cls, orders: Sequence[Ints]) -> "Orders":
        return cls(numpy.concatenate(orders), numpy.array([len(o) for o in orders]))

    @classmethod
    def as_written(cls, sentences: Sentences) -> "Orders":
        """Return the original order of each Doc that has two or more sentences."""
        is_long = sentences.counts > 1
        places = numpy.flatnonzero(is_long.repeat(sentences.counts))
        return cls(places, sentences.counts[is_long])

    @property
    def firsts(self) -> Ints:
        """The place at which each order begins."""
        return run_starts(self.lengths)

    def means(self, values: Floats) -> Floats:
        """Average a value for each place over each order."""
        return run_sums(values, self.lengths) / self.lengths

    def slices(self) -> Iterator[slice]:
        """Yield the places of each order."""
        return map(slice, self.firsts.tolist(), self.lengths.cumsum().tolist())

    def groups(self) -> Iterator["Orders"]:
        """Split the orders into groups with a bounded number of places."""
        for lengths, places in pieces(self.lengths, _PLACES_AT_ONCE):
            yield Orders(self.sentences[places], lengths)

    def with_shuffles(self, n_shuffles: int) -> "Orders":
        """Return each order, followed by `n_shuffles` random shuffles of it."""
        lengths = self.lengths.repeat(1 + n_shuffles)
        places = ranges(self.firsts.repeat(1 + n_shuffles), lengths)
        owners = run_ids(lengths)
        noise = numpy.random.random(len(places)) * (owners % (1 + n_shuffles) > 0)
        return Orders(self.sentences[places[numpy.lexsort((noise, owners))]], lengths)

    def pairs(self, distance: int = 1) -> tuple[Ints, Ints, Ints]:
        """Find sentences `distance` apart, as (later place, earlier, later)."""
        places = numpy.flatnonzero(run_positions(self.lengths) >= distance)
        return places, self.sentences[places - distance], self.sentences[places]


class Scores(NamedTuple):
    """Scores from 0 to 1, as float64 arrays on the CPU; NaN where none is defined."""

    orders: Floats
    places: Floats
    """How well each sentence fits its place."""
    faults: Ints | int = Fault.NONE
    """The `Fault` to name at each place if its score is weak."""
    related: Ints | int = -1
    """The sentence that each place contradicts or restates, or else -1."""
    features: Mapping[str, Floats] = {}
    """What the model saw, to fit ratings to: named blocks, with a row per order."""
    evidence: Callable[[], Evidence] | None = None
    """Works out what a judge reads, with a row for each place."""

    @classmethod
    def from_links(cls, orders: Orders, links: Floats, distance: int = 1) -> "Scores":
        """Make scores from a value per `orders.pairs(distance)`, averaged per order."""
        places = numpy.full(len(orders.sentences), numpy.nan)
        places[run_positions(orders.lengths) >= distance] = links
        n_links = (orders.lengths - distance).clip(min=0)
        divisors = numpy.where(n_links, n_links, numpy.nan)
        return cls(run_sums(links, n_links) / divisors, places)

    def map(self, function: Callable[[Floats], Floats]) -> "Scores":
        return self._replace(orders=function(self.orders), places=function(self.places))


class Hints(NamedTuple):
    """A quick guess at the best order of some sentences, in log-odds."""

    opens: Floats
    """The log-odds that each sentence comes first."""
    next: Floats
    """The log-odds that the row's sentence comes right before the column's."""
    before: Floats
    """The log-odds that the row's sentence comes anywhere before the column's."""


CoherenceModel: TypeAlias = Model[tuple[Sentences, Orders], Scores]


class Trainer(Protocol):
    """The protocol for training a method on the examples' reference Docs."""

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        """Set the initial weights, and anything that is counted rather than learned."""

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        """Add one batch's gradients to the model, and return its loss."""


@dataclass(frozen=True)
class Traits:
    """A method's requirements and optional hooks.

    thinc saves no attr of this type, so it can't outlive a change to the config.
    """

    variant: str = ""
    """A suffix to the method's name in results, to tell its settings apart."""
    needs: Needs = Needs.NOTHING
    """What the pipeline must have done before it."""
    training_vars: str = ""
    """The variables that make project.yml train a method without shipped weights."""
    extra: str = ""
    """The package's extra that the method needs installed."""
    max_orders: int | None = None
    """How many orders a slow method may score to rank a few sentences."""
    hint: Callable[[Model, Any, Ints], Hints] | None = None
    """Guesses which orders to score, given the scorer, the encoding and one order."""
    check: Callable[[CoherenceModel], None] | None = None
    """Raises a ValueError if its weights can't be used on this machine."""
    adapt: Callable[[CoherenceModel, str], None] | None = None
    """Gives it the shipped weights for the language of the pipeline that it joins."""
    remember: Callable[[CoherenceModel], None] | None = None
    """Makes it keep what it reads, for an editor that scores a text again and again."""
    reads_context: bool = False
    """Whether it makes use of text that stands before a Doc, such as a prompt."""
    has_evidence: bool = False
    """Whether its scores come with evidence, so that a judge can be fitted."""

    @property
    def is_slow(self) -> bool:
        """Whether a text takes seconds to score, as it does if orders are costly."""
        return self.max_orders is not None


def settings_of(model: CoherenceModel) -> Settings:
    return model.attrs["settings"]


def traits_of(model: CoherenceModel) -> Traits:
    return model.attrs["traits"]


def build_method(
    name: str,
    encoder: Model[Sentences, Encoded],
    scorer: Model[tuple[Encoded, Orders], Scores],
    *,
    trainer: Trainer | None = None,
    faults: Iterable[Fault] = (),
    traits: Traits | None = None,
    calibration: Calibration | None = None,
) -> CoherenceModel:
    """Join an encoder and a scorer into a model. With a trainer, it needs training.

    faults: Those that it can name.
    calibration: A rough one, to serve until `calibrate` fits another.
    """
    labels = [str(fault.label) for fault in faults]
    settings = Settings(trainer is None, labels, calibration or Calibration())
    refs = {"encoder": encoder, "scorer": scorer}
    attrs = {"trainer": trainer, "traits": traits or Traits(), "settings": settings}
    return parent(name, _forward, [encoder, scorer], refs=refs, attrs=attrs)


def _forward(
    model: CoherenceModel, inputs: tuple[Sentences, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    sentences, orders = inputs
    return encode(model, sentences).inspect(orders), no_backprop


@dataclass(frozen=True)
class Reading:
    """Sentences that a model has encoded. Call it to score orders of them."""

    model: CoherenceModel
    encoded: Any
    calibration: Calibration

    def __call__(self, orders: Orders) -> Scores:
        """Score any number of orders, a group at a time, and keep only the scores."""
        groups = [self.inspect(group)[:2] for group in orders.groups()]
        texts, places = zip(_NO_SCORES, *groups, strict=True)
        return Scores(numpy.concatenate(texts), numpy.concatenate(places))

    def inspect(self, orders: Orders) -> Scores:
        """Score the orders in one pass, with their faults, features and evidence."""
        if not len(orders.lengths):
            return Scores(*_NO_SCORES)
        scores = self.model.get_ref("scorer").predict((self.encoded, orders))
        texts, places = self.calibration.apply(scores.orders, scores.places)
        return scores._replace(orders=texts, places=places)


def encode(model: CoherenceModel, sentences: Sentences) -> Reading:
    require_trained(model)
    encoded = model.get_ref("encoder").predict(sentences)
    return Reading(model, encoded, settings_of(model).calibration)


def require_trained(model: CoherenceModel) -> None:
    if settings_of(model).is_trained:
        return
    how = "Train it with `python -m spacy train` and its config from configs/"
    if variables := traits_of(model).training_vars:
        how = (
            "In a clone, use `spacy train`, or run `python -m spacy project run all . "
            f"{variables} --vars.texts YOUR_TEXTS`"
        )
    raise InputError(
        f"The model '{model.name}' has not been trained, and needs training before "
        f"it can score. {how}, then load the trained pipeline "
        '(`pipeline="work/training/model-best"`).'
    )


def require_usable(model: CoherenceModel) -> None:
    """Raise an error now, not at the first text, if the weights can't be used here.

    Not for a model that is just built: saved weights may yet replace its own.
    """
    if (check := traits_of(model).check) and settings_of(model).is_trained:
        check(model)
