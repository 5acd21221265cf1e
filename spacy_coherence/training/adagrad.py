"""Diagonal AdaGrad (Duchi, Hazan & Singer 2011), which thinc lacks."""

from collections.abc import Iterable
from typing import Any, cast

from thinc.api import Optimizer, get_array_module, registry

from ..models.layers import Array
from ..settings import check_number

_EPSILON = 1e-8


@registry.optimizers("spacy_coherence.AdaGrad.v1")
def create_adagrad_v1(learn_rate: float | Iterable[float] = 0.01) -> Optimizer:
    """Create AdaGrad, which divides steps by the root of summed squared gradients."""
    if isinstance(learn_rate, str | float | int):
        learn_rate = check_number("learn_rate", learn_rate, minimum=0)
    return AdaGrad(cast(Any, learn_rate), use_averages=False)


class AdaGrad(Optimizer):
    """The AdaGrad optimizer. It keeps its sums in `mom2`, Adam's second moment."""

    def __call__(
        self,
        key: tuple[int, str],
        weights: Array,
        gradient: Array,
        *,
        lr_scale: float = 1.0,
    ) -> tuple[Array, Array]:
        xp = get_array_module(weights)
        if key not in self.mom2:
            self.mom2[key] = xp.zeros_like(weights)
        self.nr_update[key] += 1
        self.mom2[key] += gradient * gradient
        gradient /= xp.sqrt(self.mom2[key]) + _EPSILON
        weights -= lr_scale * self.learn_rate * gradient
        gradient.fill(0)
        return weights, gradient
