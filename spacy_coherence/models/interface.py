"""What every coherence method is: an encoder of sentences and a scorer of orders.

The encoder reads each sentence once, without regard to its neighbours. The scorer
then rates any number of orders of the encoded sentences. What passes between the
two is the method's own business.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

import numpy
from thinc.api import Model

from ..arrays.ragged import Floats, Ints, pieces, run_positions, run_starts, run_sums
from ..arrays.sentences import Sentences
from .layers import initialize_layers, no_backprop

Encoded = TypeVar("Encoded")

_PLACES_AT_ONCE = 20_000

OTHER_LANGUAGES = (
    "In other languages, use spacy_coherence.WeightedCosine.v1 (--method cosine), or "
    "train spacy_coherence.LinkedWindow.v1 or spacy_coherence.Window.v1."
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
    """Orders of two or more sentences each, end to end."""

    sentences: Ints
    """The sentence at each place, as an index into the batch's `Sentences`."""
    lengths: Ints

    @classmethod
    def from_lists(cls, orders: Sequence[Ints]) -> "Orders":
        return cls(numpy.concatenate(orders), numpy.array([len(o) for o in orders]))

    @classmethod
    def as_written(cls, sentences: Sentences) -> "Orders":
        """The order of each Doc that has two or more sentences."""
        is_long = sentences.counts > 1
        places = numpy.flatnonzero(is_long.repeat(sentences.counts))
        return cls(places, sentences.counts[is_long])

    @property
    def firsts(self) -> Ints:
        """The place at which each order begins."""
        return run_starts(self.lengths)

    def groups(self) -> Iterator["Orders"]:
        """The same orders, a bounded number of places at a time."""
        for lengths, places in pieces(self.lengths, _PLACES_AT_ONCE):
            yield Orders(self.sentences[places], lengths)

    def pairs(self, distance: int = 1) -> tuple[Ints, Ints, Ints]:
        """Sentences `distance` apart: the later place, the earlier one, the later."""
        places = numpy.flatnonzero(run_positions(self.lengths) >= distance)
        return places, self.sentences[places - distance], self.sentences[places]


class Scores(NamedTuple):
    """Scores from 0 to 1, as float64 arrays on the CPU; NaN where none is defined."""

    orders: Floats
    places: Floats
    """How well each sentence fits its place."""

    @classmethod
    def from_links(cls, orders: Orders, links: Floats, distance: int = 1) -> "Scores":
        """From a value for each of `orders.pairs(distance)`. An order gets the mean."""
        places = numpy.full(len(orders.sentences), numpy.nan)
        places[run_positions(orders.lengths) >= distance] = links
        n_links = (orders.lengths - distance).clip(min=0)
        divisors = numpy.where(n_links, n_links, numpy.nan)
        return cls(run_sums(links, n_links) / divisors, places)

    def map(self, function: Callable[[Floats], Floats]) -> "Scores":
        return Scores(function(self.orders), function(self.places))


_NO_SCORES = Scores(numpy.zeros(0), numpy.zeros(0))

CoherenceModel: TypeAlias = Model[tuple[Sentences, Orders], Scores]


class Trainer(Protocol):
    """How a method learns. It reads the reference Docs of the examples."""

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        """Set the starting weights, and what is counted rather than learned."""

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        """Add one batch's gradients to the model, and return its loss."""


@dataclass(frozen=True)
class _Unsaved:
    """thinc saves no attr of this type, so it can't outlive a change to the config."""

    text: str


def describe(model: CoherenceModel) -> str:
    """The method's name, then its variant or the version of its shipped weights."""
    parts = model.name, model.attrs["variant"].text, model.attrs["release"]
    return "/".join(filter(None, parts))


def build_method(
    name: str,
    encoder: Model[Sentences, Encoded],
    scorer: Model[tuple[Encoded, Orders], Scores],
    *,
    trainer: Trainer | None = None,
    variant: object = "",
) -> CoherenceModel:
    """Join a method's two halves. One with a trainer scores only once trained.

    variant: What results say after the name, to tell its settings apart.
    """
    return Model(
        name,
        _forward,
        init=initialize_layers,
        layers=[encoder, scorer],
        refs={"encoder": encoder, "scorer": scorer},
        attrs={
            "trainer": trainer,
            "variant": _Unsaved(str(variant)),
            "is_trained": trainer is None,
            # The version and the language of shipped weights.
            "release": "",
            "lang": "",
            # The score below which a sentence is weak, once reference prose has set it.
            "weak_below": None,
        },
    )


def mark_trained(model: CoherenceModel) -> None:
    """Note an update, after which shipped weights are no longer the released ones."""
    model.attrs["is_trained"] = True
    if release := model.attrs["release"]:
        model.attrs["release"] = release.removesuffix("+tuned") + "+tuned"


def _forward(
    model: CoherenceModel, inputs: tuple[Sentences, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    sentences, orders = inputs
    return encode(model, sentences)(orders), no_backprop


def encode(model: CoherenceModel, sentences: Sentences) -> Callable[[Orders], Scores]:
    """Encode the sentences once, and return a function that scores their orders."""
    if not model.attrs["is_trained"]:
        raise ValueError(
            f"The model '{model.name}' has not been trained, so its scores would mean "
            "nothing. Train it with `python -m spacy train` and its config from "
            "configs/, then load the trained pipeline (--pipeline FOLDER)."
        )
    encoded = model.get_ref("encoder").predict(sentences)

    def score(orders: Orders) -> Scores:
        scorer = model.get_ref("scorer")
        parts = [scorer.predict((encoded, group)) for group in orders.groups()]
        return Scores(*map(numpy.concatenate, zip(_NO_SCORES, *parts, strict=True)))

    return score
