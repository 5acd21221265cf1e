"""The linked window network of formats 1 to 4, which can score but no longer learn."""

from collections.abc import Callable

from thinc.api import Model, noop, use_ops

from ....errors import InputError
from ...interface import CoherenceModel, Orders, Scores, Traits, build_method
from ...layers import convolutions, dense, no_backprop, table
from .network import SentenceRoles, encode
from .scorer import LinkedMix, inspect


class _Refusal:
    def backprop(self, model: CoherenceModel, sentences: object) -> float:
        raise InputError(
            "These weights are of an earlier network, which scores but can't be "
            "trained further. Train again from configs/finetune.cfg or "
            "configs/linked.cfg, or list the component under frozen_components."
        )

    def initialize(self, model: CoherenceModel, corpus: object) -> None:
        self.backprop(model, corpus)


def build_earlier_linked() -> CoherenceModel:
    """Build the layers, on the CPU. They take their sizes from the loaded weights."""
    # A `noop` only holds layers, in the places where they were saved.
    with use_ops("numpy"):
        embed = noop(table(1, 1), dense(1, 1), *(table(1, 1) for _ in range(4)))
        layers: list[Model] = [embed, convolutions(1, 1), dense(1, 1), noop()]
        layers += [dense(1, 1), dense(1, 1)]
        encoder: Model = Model("encode_sentences", encode, layers=layers)
        pairs = noop(dense(1, 1), dense(1, 1), dense(1, 1))
    scorer: Model = Model(
        "score_orders", _score, layers=[pairs], attrs={"mix": LinkedMix()}
    )
    traits = Traits(inspect=inspect)
    return build_method(
        "linked_window", encoder, scorer, trainer=_Refusal(), traits=traits
    )


def _score(
    model: Model, inputs: tuple[SentenceRoles, Orders], is_train: bool
) -> tuple[Scores, Callable]:
    return inspect(model, *inputs).scores, no_backprop
