"""Combine several methods' scores, weighted so that texts beat their shuffles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

import numpy
from spacy.util import registry
from thinc.api import Model, to_numpy

from ..arrays.ragged import Floats, Ints, run_ids
from ..arrays.sentences import Sentences
from ..errors import InputError
from .baseline import require_initialized, usable_batches
from .interface import (
    CoherenceModel,
    Orders,
    Reading,
    Scores,
    Traits,
    build_method,
    encode,
    require_usable,
    settings_of,
    traits_of,
)
from .layers import logistic_curve, weighted_layer

_N_SHUFFLES = 5
_N_FOLDS = 3
# A score of exactly 0 or 1 would outvote every other method.
_NEAREST_TO_END = 1e-6


@registry.architectures("spacy_coherence.Combined.v1")
def build_combined_v1(methods: Mapping[str, Any]) -> CoherenceModel:
    """Build a model that takes the sigmoid of a weighted mean of methods' log-odds.

    Args:
        methods: Two or more models, under any names. Untrained ones are trained too.

    Returns:
        A model that needs training.
    """
    # Sort by name: weights are saved by position, and a config may be reordered.
    members = [methods[name] for name in sorted(methods)]
    # spaCy validates a block before building its contents, so it can't check this.
    are_methods = all(isinstance(m, Model) and "traits" in m.attrs for m in members)
    if len(members) < 2 or not are_methods:
        raise InputError(
            "`methods` must hold two or more coherence models, each in a block such "
            "as [components.coherence.model.methods.syntax]."
        )
    each = list(map(traits_of, members))
    limits = [traits.max_orders for traits in each if traits.max_orders]
    learns = [not (settings_of(m).is_trained or traits_of(m).adapt) for m in members]
    return build_method(
        "combined",
        weighted_layer("encode_each", _encode, layers=members),
        weighted_layer("weigh_methods", _score, params={"log_weights": None}),
        trainer=WeightTrainer(learns),
        traits=Traits(
            variant="+".join(member.name for member in members),
            needs=reduce(or_, (traits.needs for traits in each)),
            training_vars="--vars.config combined --vars.pipeline en_core_web_sm",
            extra=",".join(sorted({traits.extra for traits in each if traits.extra})),
            max_orders=min(limits, default=None),
            check=_check,
            adapt=_adapt,
        ),
    )


def _adapt(model: CoherenceModel, lang: str) -> None:
    for member in _members(model):
        if adapt := traits_of(member).adapt:
            adapt(member, lang)
    # Inherit the language, to refuse texts that one of the methods can't judge.
    settings_of(model).lang = max(settings_of(m).lang for m in _members(model))


def _members(model: CoherenceModel) -> list[CoherenceModel]:
    return model.get_ref("encoder").layers


def _check(model: CoherenceModel) -> None:
    for member in _members(model):
        require_usable(member)


def _encode(encoder: Model, sentences: Sentences) -> list[Reading]:
    return [encode(member, sentences) for member in encoder.layers]


def _weights(scorer: Model) -> Floats:
    return numpy.exp(to_numpy(scorer.get_param("log_weights")).astype("float64"))


def _log_odds(scores: Sequence[Floats]) -> Floats:
    clipped = numpy.column_stack(scores).clip(_NEAREST_TO_END, 1 - _NEAREST_TO_END)
    return numpy.log(clipped / (1 - clipped))


def _score(scorer: Model, readings: list[Reading], orders: Orders) -> Scores:
    results, weights = [reading(orders) for reading in readings], _weights(scorer)

    def mean(scores: list[Floats]) -> Floats:
        """Average the log-odds of the methods that give a score."""
        odds = _log_odds(scores)
        totals = ~numpy.isnan(odds) @ weights
        return numpy.nan_to_num(odds) @ weights / numpy.where(totals, totals, numpy.nan)

    means = Scores(mean([s.orders for s in results]), mean([s.places for s in results]))
    return means.map(logistic_curve)


@dataclass
class WeightTrainer:
    """A trainer that fits the weights by logistic regression, texts against shuffles.

    A count-based method memorizes its corpus, and would get all the weight. So during
    training, each text is scored by a copy of that method fitted on the other folds.
    """

    learns: Sequence[bool]
    """Whether to train each method. Those that were already trained stay frozen."""
    stand_ins: dict[int, list[CoherenceModel]] = field(default_factory=dict)
    """The per-fold copies of each count-based method, by method index. Not saved."""

    def initialize(self, model: CoherenceModel, corpus: Iterable[Sentences]) -> None:
        batches = list(usable_batches(corpus))
        for place, member in enumerate(_members(model)):
            if not settings_of(member).is_trained:
                # thinc's own `copy` drops a model's refs.
                blank = deepcopy(member)
                member.attrs["trainer"].initialize(member, batches)
                if settings_of(member).is_trained:
                    # With too few texts to hold any out, the method itself is used.
                    with suppress(InputError):
                        self.stand_ins[place] = list(_count_by_fold(blank, batches))
        scorer = model.get_ref("scorer")
        scorer.set_param("log_weights", scorer.ops.alloc1f(len(self.learns)))

    def backprop(self, model: CoherenceModel, sentences: Sentences) -> float:
        scorer = model.get_ref("scorer")
        require_initialized(bool(scorer.has_param("log_weights")))
        loss, scores = 0.0, []
        orders = Orders.as_written(sentences).with_shuffles(_N_SHUFFLES)
        for place, member in enumerate(_members(model)):
            if self.learns[place]:
                loss += member.attrs["trainer"].backprop(member, sentences)
                settings_of(member).mark_trained(sentences.docs[0].lang_)
            judges = self.stand_ins.get(place, [member])
            by_fold = [encode(judge, sentences)(orders).orders for judge in judges]
            folds = _folds(sentences, len(judges))[orders.sentences[orders.firsts]]
            scores.append(numpy.choose(folds, by_fold))
        odds = _log_odds(scores).reshape(-1, 1 + _N_SHUFFLES, len(scores))
        leads = numpy.nan_to_num(odds[:, :1] - odds[:, 1:]) * _weights(scorer)
        margins = leads.sum(axis=2, keepdims=True)
        gradient: Any = -(logistic_curve(-margins) * leads).mean(axis=(0, 1))
        scorer.inc_grad("log_weights", scorer.ops.asarray1f(gradient))
        return loss + float(numpy.logaddexp(0, -margins).mean())


def _folds(sentences: Sentences, n_folds: int) -> Ints:
    """Return each sentence's fold. It hashes the Doc's words, so all batches agree."""
    texts = run_ids(sentences.counts)
    remainders = sentences.attrs("ORTH")[0] % numpy.uint64(n_folds)
    sums = numpy.bincount(texts[sentences.sentence_ids], remainders)
    return sums.astype(int)[texts] % n_folds


def _count_by_fold(blank: Model, batches: Sequence[Sentences]) -> Iterator[Model]:
    """Yield a copy of an untrained method for each fold, trained on the other folds."""
    for fold in range(_N_FOLDS):
        rest = (b.take(numpy.flatnonzero(_folds(b, _N_FOLDS) != fold)) for b in batches)
        copy = deepcopy(blank)
        copy.attrs["trainer"].initialize(copy, rest)
        yield copy
