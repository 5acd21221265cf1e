"""The fitted function that turns a model's evidence into probabilities of faults."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy

from ..arrays.ragged import Floats, Ints
from ..arrays.sentences import Sentences
from ..faults import Fault, columns_of
from ..layout import SentenceLayout, find_layout


class Evidence(NamedTuple):
    """The features that a model gives its judge, with a row per sentence."""

    names: Sequence[str]
    values: Floats
    related: Ints
    """The earlier row that each row most likely repeats or contradicts, or else -1."""
    splits: Ints | None = None
    """The number of non-space characters before a run-on's missing stop, or else 0."""

    @classmethod
    def from_columns(cls, columns: Mapping[str, Floats], related: Ints) -> "Evidence":
        values = numpy.array(list(columns.values()), dtype=float).T
        return cls(list(columns), values, related)


class Judgement(NamedTuple):
    probabilities: Floats
    """A row for each sentence, and a column for each `Fault`. Each row sums to 1."""
    related: Ints

    @property
    def scores(self) -> Floats:
        """Each sentence's probability of having no fault."""
        return self.probabilities[:, Fault.NONE]

    @property
    def faults(self) -> Ints:
        """Each sentence's likeliest fault."""
        return self.probabilities[:, 1:].argmax(axis=1) + 1


class Judge(NamedTuple):
    """A network with one hidden layer and a softmax. `fit_judge` makes one."""

    names: Sequence[str]
    """The names of the features that it reads."""
    labels: Sequence[str]
    """The fault label of each output after the first, which stands for no fault."""
    centre: Floats
    scale: Floats
    hidden: Floats
    """The hidden layer's weights. Here and in `output`, the last row is the bias."""
    output: Floats
    """The output weights: for the hidden units, then for a skip from the features."""
    weak_below: float
    """A sentence that scores below this is a finding."""
    sure_below: float

    def __call__(self, evidence: Evidence, layout: SentenceLayout) -> Judgement:
        chances = self.chances(feature_columns(evidence, layout))
        probabilities = numpy.zeros((len(chances), len(Fault)))
        probabilities[:, columns_of(self.labels)] = chances
        return Judgement(probabilities, evidence.related)

    def chances(self, features: Mapping[str, Floats]) -> Floats:
        """Compute each row's probability of no fault, and then of each label."""
        rows = numpy.array([features[name] for name in self.names], dtype=float).T
        return softmax(self.activations(rows)[1] @ self.output)

    def activations(self, rows: Floats) -> tuple[Floats, Floats]:
        """Compute the inputs of the hidden layer and of the output layer."""
        standard = (rows - self.centre) * self.scale
        inputs = numpy.column_stack([standard, numpy.ones(len(rows))])
        return inputs, numpy.hstack([numpy.tanh(inputs @ self.hidden), inputs])


def layout_at(sentences: Sentences, wanted: Ints) -> SentenceLayout:
    """Return the layout of some of a batch's sentences."""
    return take_layout(find_layout(sentences), wanted)


def take_layout(layout: SentenceLayout, wanted: Ints) -> SentenceLayout:
    return SentenceLayout(*(getattr(layout, f.name)[wanted] for f in fields(layout)))


def feature_columns(evidence: Evidence, layout: SentenceLayout) -> dict[str, Floats]:
    """Collect the judge's features: evidence, layout, and the related sentence."""
    related, sections = evidence.related, layout.sections
    has_related = related >= 0
    distances = has_related * (numpy.arange(len(related)) - related)
    return dict(zip(evidence.names, evidence.values.T, strict=True)) | {
        "is item": layout.is_item,
        "opens block": layout.opens_block,
        "closes block": layout.closes_block,
        "follows heading": layout.follows_heading,
        "follows listing": layout.follows_listing,
        "precedes listing": layout.precedes_listing,
        "related distance": numpy.log1p(distances),
        "related is item": has_related & layout.is_item[related],
        "related in block": has_related & (layout.blocks[related] == layout.blocks),
        "related in other section": has_related & (sections[related] != sections),
    }


def softmax(logits: Floats) -> Floats:
    powers = numpy.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
