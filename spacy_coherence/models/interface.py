"""The interface of a coherence method: a sentence encoder and an order scorer.

The encoder reads each sentence once, without regard to its neighbours. The scorer
then rates any number of orders of the encoded sentences. It may read sentences
together, as long as it reads each order afresh. What passes between the two is the
method's own business. Its `Traits` tell the rest of the package how to treat it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy
from spacy.util import logger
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
from .judge import Evidence, Judge
from .layers import initialize_layers, no_backprop
from .needs import Needs
from .saved import Saved

Encoded = TypeVar("Encoded")

_PLACES_AT_ONCE = 20_000
TUNED = "+tuned"

OTHER_LANGUAGES = (
    "For other languages, use spacy_coherence.Contextual.v1: `method='contextual'` "
    "`lang='auto'`."
)
NOTHING_TO_LEARN = (
    "There is nothing to learn from: no training document has two sentences. Give it "
    "whole texts with their sentence boundaries, and `gold_preproc` and `max_length` "
    "off, as spacy_coherence.Corpus.v1 does."
)
NOT_INITIALIZED = (
    "The model has no weights to update yet. Call nlp.initialize(get_examples) first, "
    "with the training examples."
)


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
    faults: Ints | None = None
    """The `Fault` to name at each place if its score is weak."""
    related: Ints | None = None
    """The sentence that each place contradicts or restates, or else -1."""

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
Features: TypeAlias = dict[str, Floats]
"""What a model saw in each order, to fit ratings to: named blocks, a row per order."""


class Inspection(NamedTuple):
    """The scores of some orders, with the features and evidence from the same pass."""

    scores: Scores
    features: Features
    evidence: Callable[[], Evidence] | None
    """Works out what a judge reads, with a row for each place."""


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
    inspect: Callable[[Model, Any, Orders], Inspection] | None = None
    """The scorer's work, for a method that has features or evidence to give too."""

    @property
    def is_slow(self) -> bool:
        """Whether a text takes seconds to score, as it does if orders are costly."""
        return self.max_orders is not None


@dataclass(slots=True)
class Settings(Saved):
    """The settings that every model saves beside its weights."""

    is_trained: bool
    faults: Sequence[str]
    """The labels of the faults that the weights can name."""
    calibration: Calibration
    judge: Judge | None = None
    """The judge. Without one, a sentence keeps the method's own score and fault."""
    sure_below: float = 1.0
    """Without a judge, a finding is sure below this score."""
    release: str = ""
    """The version of shipped weights."""
    lang: str = ""
    """The language of the weights, if they serve only one."""
    notes: str = ""
    """The model of notes, as `pack_judges` gives it."""

    def __post_init__(self) -> None:
        self.calibration = Calibration.from_saved(self.calibration)
        self.judge = self.judge and Judge(*self.judge)

    @property
    def thresholds(self) -> tuple[float | None, float]:
        """The scores below which a sentence is a finding, and a sure one."""
        if self.judge:
            return self.judge.weak_below, self.judge.sure_below
        return self.calibration.weak_below, self.sure_below

    @property
    def named_faults(self) -> Sequence[str]:
        return self.judge.labels if self.judge else self.faults

    @property
    def is_as_shipped(self) -> bool:
        return bool(self.release) and not self.release.endswith(TUNED)


def settings_of(model: CoherenceModel) -> Settings:
    return model.attrs["settings"]


def traits_of(model: CoherenceModel) -> Traits:
    return model.attrs["traits"]


def describe(model: CoherenceModel) -> str:
    """Return the method's name, with its variant or its shipped weights' version."""
    parts = model.name, traits_of(model).variant, settings_of(model).release
    return "/".join(filter(None, parts))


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
    return Model(
        name,
        _forward,
        init=initialize_layers,
        layers=[encoder, scorer],
        refs={"encoder": encoder, "scorer": scorer},
        attrs={"trainer": trainer, "traits": traits or Traits(), "settings": settings},
    )


def mark_trained(model: CoherenceModel, lang: str) -> None:
    """Record that the model has been trained on texts in this language."""
    settings = settings_of(model)
    settings.is_trained = True
    if settings.lang and lang:
        settings.lang = lang


def mark_tuned(model: CoherenceModel) -> None:
    """Record that the weights have changed: drop the judges, and tag the release."""
    if settings_of(model).judge:
        logger.warning(
            "Training drops the judge of '%s'. Until a new one is fitted, a sentence "
            "is a finding by its score alone, which is less reliable.",
            model.name,
        )
    settings_of(model).judge, settings_of(model).notes = None, ""
    if settings_of(model).is_as_shipped:
        settings_of(model).release += TUNED


def _forward(
    model: CoherenceModel, inputs: tuple[Sentences, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    sentences, orders = inputs
    return encode(model, sentences)(orders), no_backprop


@dataclass(frozen=True)
class Reading:
    """Sentences that a model has encoded. Call it to score orders of them."""

    model: CoherenceModel
    encoded: Any
    calibration: Calibration

    def __call__(self, orders: Orders) -> Scores:
        scorer = self.model.get_ref("scorer")
        return self._join([scorer.predict((self.encoded, g)) for g in orders.groups()])

    def inspect(self, orders: Orders) -> Inspection:
        """Score the orders, and give any features and evidence too."""
        inspect = traits_of(self.model).inspect
        if inspect is None or not len(orders.lengths):
            return Inspection(self(orders), {}, None)
        scores, features, evidence = inspect(
            self.model.get_ref("scorer"), self.encoded, orders
        )
        return Inspection(self._join([scores]), features, evidence)

    def _join(self, groups: Iterable[Scores]) -> Scores:
        parts = [Scores(numpy.zeros(0), numpy.zeros(0)), *groups]

        def labels(name: str, unknown: int) -> Ints:
            given = ((getattr(part, name), len(part.places)) for part in parts)
            return numpy.concatenate(
                [
                    numpy.full(n, unknown) if values is None else values
                    for values, n in given
                ]
            )

        texts, sentences = self.calibration.apply(
            numpy.concatenate([part.orders for part in parts]),
            numpy.concatenate([part.places for part in parts]),
        )
        return Scores(texts, sentences, labels("faults", 0), labels("related", -1))

    def hint(self, order: Ints) -> Hints:
        """Return the method's own hints, or else its scores for each pair alone."""
        if hint := traits_of(self.model).hint:
            return hint(self.model.get_ref("scorer"), self.encoded, order)
        links = numpy.nan_to_num(score_pairs(self, order))
        return Hints(numpy.zeros(len(order)), links, numpy.zeros_like(links))


def score_pairs(score: Callable[[Orders], Scores], sentences: Ints) -> Floats:
    """Score every ordered pair as a two-sentence text: the row, then the column."""
    earlier, later = (~numpy.eye(len(sentences), dtype=bool)).nonzero()
    pairs = sentences[numpy.column_stack([earlier, later])]
    links = numpy.zeros((len(sentences), len(sentences)))
    links[earlier, later] = score(Orders(pairs.ravel(), numpy.full(len(pairs), 2)))[0]
    return links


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


def encode(model: CoherenceModel, sentences: Sentences) -> Reading:
    require_trained(model)
    encoded = model.get_ref("encoder").predict(sentences)
    return Reading(model, encoded, settings_of(model).calibration)
