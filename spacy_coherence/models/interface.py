"""The interface of a coherence method: a sentence encoder and an order scorer.

The encoder reads each sentence once, without regard to its neighbours. The scorer
then rates any number of orders of the encoded sentences. It may read sentences
together, but must do so anew for each order. The encoder's output can be of any type.
A method's `Traits` tell the rest of the package how to treat it.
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
        """Return the mean of `values` in each order, given one value per place."""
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
        """Find pairs `distance` apart: (later place, earlier sentence, later one)."""
        places = numpy.flatnonzero(run_positions(self.lengths) >= distance)
        return places, self.sentences[places - distance], self.sentences[places]


class Scores(NamedTuple):
    """Scores from 0 to 1, as float64 arrays on the CPU; NaN where none is defined."""

    orders: Floats
    places: Floats
    """How well each sentence fits its place."""
    faults: Ints | int = Fault.NONE
    """The `Fault` to report at each place if its score is below the threshold."""
    related: Ints | int = -1
    """The sentence that each place contradicts or restates, or else -1."""
    features: Mapping[str, Floats] = {}
    """Named arrays with a row per order, from which ratings are predicted."""
    evidence: Callable[[], Evidence] | None = None
    """A function that computes the judge's input, with a row for each place."""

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
        """Set the initial weights, and collect any statistics from the corpus."""

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        """Add one batch's gradients to the model, and return its loss."""


@dataclass(frozen=True)
class Traits:
    """A method's requirements and optional hooks.

    thinc does not save this attr, so the traits always follow the current config.
    """

    variant: str = ""
    """A suffix for the method's name in results, to tell configurations apart."""
    needs: Needs = Needs.NOTHING
    """The annotations that earlier pipeline components must provide."""
    training_vars: str = ""
    """The `--vars` options with which project.yml trains this method."""
    extra: str = ""
    """The package's extra that the method needs installed."""
    max_orders: int | None = None
    """How many orders a slow method may score to rank a few sentences."""
    hint: Callable[[Model, Any, Ints], Hints] | None = None
    """Guesses which orders to score, given the scorer, the encoding and one order."""
    check: Callable[[CoherenceModel], None] | None = None
    """Raises a ValueError if the model's weights can't be used on this system."""
    adapt: Callable[[CoherenceModel, str], None] | None = None
    """Loads the shipped weights for the pipeline's language into the model."""
    remember: Callable[[CoherenceModel], None] | None = None
    """Turns on the model's cache, for an editor that scores a text repeatedly."""
    reads_context: Callable[[CoherenceModel], bool] | None = None
    """Checks whether the model reads text that precedes a Doc, such as a prompt."""
    has_evidence: bool = False
    """Whether its scores come with evidence, so that a judge can be fitted."""

    @property
    def is_slow(self) -> bool:
        """Whether a text takes seconds to score. Such a method sets `max_orders`."""
        return self.max_orders is not None


def settings_of(model: CoherenceModel) -> Settings:
    return model.attrs["settings"]


def reads_context(model: CoherenceModel) -> bool:
    return bool((check := traits_of(model).reads_context) and check(model))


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

    faults: The faults that the model can report.
    calibration: A rough calibration, used until `calibrate` fits a better one.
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

    Don't call this on a newly built model, whose weights may yet be loaded from disk.
    """
    if (check := traits_of(model).check) and settings_of(model).is_trained:
        check(model)
