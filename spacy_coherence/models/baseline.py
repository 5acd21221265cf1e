"""The steps of scoring and training that the papers' models share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy
from thinc.api import Model

from ..arrays.ragged import Floats, Ints
from ..arrays.sentences import Sentences
from ..errors import NOT_INITIALIZED, NOTHING_TO_LEARN, InputError
from .interface import Traits, settings_of
from .needs import Needs


def once_per_pair(
    function: Callable[[Ints, Ints], Floats], earlier: Ints, later: Ints
) -> Floats:
    """Apply `function` once per distinct pair, since shuffles repeat most pairs."""
    base = later.max(initial=0) + 1
    pairs, ids = numpy.unique(earlier * base + later, return_inverse=True)
    return function(*numpy.divmod(pairs, base))[ids]


def trained_by(config: str, needs: Needs = Needs.NOTHING, variant: str = "") -> Traits:
    """Return the traits of a method that the named file in configs/ trains."""
    pipeline = " --vars.pipeline en_core_web_sm" if Needs.PARSE in needs else ""
    return Traits(variant, needs, training_vars=f"--vars.config {config}{pipeline}")


def usable_batches(corpus: Iterable[Sentences]) -> Iterator[Sentences]:
    """Yield the batches with a text of two or more sentences. Raise if none has."""
    is_empty = True
    for batch in corpus:
        if batch.counts.max() > 1:
            is_empty = False
            yield batch
    if is_empty:
        raise InputError(NOTHING_TO_LEARN)


def require_initialized(is_initialized: bool) -> None:
    if not is_initialized:
        raise InputError(NOT_INITIALIZED)


@dataclass(frozen=True)
class CountingTrainer:
    """A trainer that does all its work in `initialize`, by counting the corpus."""

    count: Callable[[Model, Iterable[Sentences]], None]

    def initialize(self, model: Model, corpus: Iterable[Sentences]) -> None:
        self.count(model, usable_batches(corpus))
        settings_of(model).is_trained = True

    def backprop(self, model: Model, sentences: Sentences) -> float:
        require_initialized(settings_of(model).is_trained)
        return 0.0
