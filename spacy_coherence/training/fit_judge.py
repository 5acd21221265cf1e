"""Fit a judge (a small classifier of sentence faults) to held-out labelled texts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Bools, Floats, Ints
from ..arrays.sentences import Sentences, small_batches
from ..errors import InputError
from ..faults import Fault, columns_of
from ..models.interface import Orders, encode
from ..models.judge import Evidence, Judge, feature_columns, layout_at, softmax
from ..pipeline.coherence import Coherence
from .labels import RULED_OUT, known_faults

# Thresholds on P(no fault): a finding is right over half the time, a sure one 4 in 5.
WEAK_BELOW, SURE_BELOW = 0.5, 0.2
MIN_FAULTS = 100
_HIDDEN_WIDTH = 12
# The L2 penalties on the hidden layer, and on the outputs for no fault and for a fault.
_L2_HIDDEN, _L2_SOUND, _L2_FAULT, _L2_BIAS = 30.0, 2.0, 4.0, 0.01
_MAX_STEPS = 400


class Cases(NamedTuple):
    """A judge's training data: each sentence's features, label and weight."""

    features: Mapping[str, Floats]
    faults: Ints
    severities: Ints
    """`RULED_OUT` where the sentence's label is not known."""
    weights: Floats

    @classmethod
    def from_evidence(
        cls, sentences: Sentences, orders: Orders, evidence: Evidence
    ) -> "Cases":
        """Make cases from a batch of labelled Docs or passages with planted faults."""
        numbers, chars, targets = sentences.numbers, sentences.chars, []
        for doc, rows in sentences.by_doc():
            targets += known_faults(doc, numbers[rows], chars[rows])
        table = numpy.array([label[:2] for label in targets])[orders.sentences]
        features = feature_columns(evidence, layout_at(sentences, orders.sentences))
        return cls(features, table[:, 0], table[:, 1], numpy.ones(len(table)))

    @classmethod
    def join(cls, parts: Sequence["Cases"]) -> "Cases":
        features = {
            name: numpy.concatenate([part.features[name] for part in parts])
            for name in parts[0].features
        }
        columns = zip(*(part[1:] for part in parts), strict=True)
        return cls(features, *map(numpy.concatenate, columns))

    def weighted(self, weight: float | Floats) -> "Cases":
        return self._replace(weights=self.weights * weight)

    @property
    def n_faults(self) -> int:
        return int(((self.faults != Fault.NONE) & (self.severities != RULED_OUT)).sum())


def gather_cases(pipe: Coherence, docs: Iterable[Doc]) -> Cases:
    """Run the pipe's model on the Docs, and collect the cases to fit a judge to."""
    parts = []
    for sentences in map(pipe.read, small_batches(docs)):
        orders = Orders.as_written(sentences)
        if evidence := encode(pipe.model, sentences).inspect(orders).evidence:
            parts.append(Cases.from_evidence(sentences, orders, evidence()))
    if not parts:
        raise InputError(
            "A judge needs texts of two or more sentences, and a linked window or "
            "contextual model."
        )
    return Cases.join(parts)


def fit_judge(cases: Cases, labels: Sequence[str], penalty: float = 1) -> Judge:
    """Fit a judge by minimising the cross-entropy with L-BFGS.

    labels: The faults to name. A sentence with another fault counts as any of these.
    penalty: A factor on the L2 penalties.
    """
    known = cases.severities != RULED_OUT
    faults, columns = cases.faults[known, None], numpy.array(columns_of(labels))
    is_unnamed = ~numpy.isin(faults, columns)
    allowed = (faults == columns) | (is_unnamed & (columns != Fault.NONE))
    features = {name: values[known] for name, values in cases.features.items()}
    return fit_network(features, labels, allowed, cases.weights[known], penalty)


def fit_network(
    features: Mapping[str, Floats],
    labels: Sequence[str],
    allowed: Bools,
    weights: Floats,
    penalty: float = 1,
    width: int = _HIDDEN_WIDTH,
) -> Judge:
    """Fit a judge to any features. `allowed` marks the right outputs for each row."""
    from scipy.optimize import minimize

    rows = numpy.array(list(features.values()), dtype=float).T
    weights = weights[:, None]
    spreads, n_inputs = rows.std(axis=0), rows.shape[1] + 1
    blank = Judge(
        list(features),
        list(labels),
        rows.mean(axis=0),
        # Ignore constant features, and limit how much rare ones are scaled up.
        (spreads > 0) / spreads.clip(min=0.25),
        numpy.random.default_rng(0).normal(0, 0.1, (n_inputs, width)),
        numpy.zeros((width + n_inputs, allowed.shape[1])),
        WEAK_BELOW,
        SURE_BELOW,
    )
    on_hidden = numpy.full(blank.hidden.shape, _L2_HIDDEN)
    on_output = numpy.full(blank.output.shape, _L2_FAULT)
    on_output[:, 0], on_output[-1] = _L2_SOUND, _L2_BIAS
    penalties = penalty * numpy.append(on_hidden, on_output)

    def with_params(params: Floats) -> Judge:
        hidden, output = numpy.split(params, [blank.hidden.size])
        return blank._replace(
            hidden=hidden.reshape(blank.hidden.shape),
            output=output.reshape(blank.output.shape),
        )

    def objective(params: Floats) -> tuple[float, Floats]:
        loss, gradient = _cross_entropy(with_params(params), rows, allowed, weights)
        return loss + penalties @ params**2 / 2, gradient + penalties * params

    start = numpy.append(blank.hidden, blank.output)
    options = {"maxiter": _MAX_STEPS}
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return with_params(result.x)


def _cross_entropy(
    judge: Judge, rows: Floats, allowed: Bools, weights: Floats
) -> tuple[float, Floats]:
    """Return the loss, and its gradient for the hidden and then the output weights."""
    inputs, states = judge.activations(rows)
    chances = softmax(states @ judge.output)
    right = (chances * allowed).sum(axis=1, keepdims=True).clip(min=1e-300)
    d_logits = weights * (chances - chances * allowed / right)
    width = judge.hidden.shape[1]
    d_hidden = (d_logits @ judge.output[:width].T) * (1 - states[:, :width] ** 2)
    gradient = numpy.append(inputs.T @ d_hidden, states.T @ d_logits)
    return -float((weights * numpy.log(right)).sum()), gradient
