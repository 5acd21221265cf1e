"""The embedded tagger's network: the default model's trunk, and a linear head."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.sentences import Sentences, small_batches
from ..splitting.prose import read_prose
from .layers import Array, dense
from .linked.encoder import in_pieces
from .linked.trunk import build_trunk, drop_states, leave_states
from .pretrained import build_pretrained_v1


@registry.architectures("spacy_coherence.TrunkTagger.v1")
def build_trunk_tagger_v1() -> Model[list[Doc], list[Floats2d]]:
    """Build an English tagger that reads each sentence alone.

    Initializing copies the default model's trunk, whose sizes replace the dummy ones.

    Returns:
        A model that scores each tag for each token. Whitespace gets zeros.
    """
    layers: list[Model] = [build_trunk(1, 1, 1), dense(1, 1)]
    return Model("trunk_tagger", _forward, init=_init, layers=layers, dims={"nO": None})


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    trunk = build_pretrained_v1().get_ref("encoder").get_ref("trunk")
    width = trunk.layers[1].get_param("b").shape[1]
    model.set_dim("nO", Y[0].shape[1])
    model.layers[:] = [trunk, dense(model.get_dim("nO"), width).initialize()]


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    ops: Array = model.ops
    trunk, head = model.layers
    scores = ops.xp.zeros((sum(map(len, docs)), model.get_dim("nO")), "float32")
    callbacks, done = [], 0
    drop_states()
    for batch in small_batches(docs):
        for sentences in _read(batch):
            tokens, backprop_trunk = trunk(sentences, is_train)
            logits, backprop_head = head(tokens.vectors, is_train)
            scores[done + sentences.rows] = ops.softmax(logits) if is_train else logits
            if is_train:
                callbacks.append((done + sentences.rows, backprop_head, backprop_trunk))
            else:
                leave_states(trunk, sentences, tokens)
        done += sum(map(len, batch))

    def backprop(d_scores: list[Floats2d]) -> list[Doc]:
        joined = ops.xp.concatenate(d_scores)
        for rows, backprop_head, backprop_trunk in callbacks:
            backprop_trunk(backprop_head(joined[rows]))
        return []

    ends = accumulate(map(len, docs), initial=0)
    return [scores[start:stop] for start, stop in pairwise(ends)], backprop


def _read(docs: list[Doc]) -> Iterator[Sentences]:
    """Yield the prose just as `coherence` reads it, and then all other tokens."""
    prose = read_prose(docs)
    if len(prose.rows):
        yield from in_pieces(prose)
    if len(prose.rows) < len(prose.columns.rows):
        whole = Sentences.from_columns(prose.columns)
        is_prose = numpy.zeros(whole.rows[-1] + 1, bool)
        is_prose[prose.rows] = True
        rest = whole.without(is_prose[whole.rows])
        yield from in_pieces(rest.take(rest.lengths.nonzero()[0]))
