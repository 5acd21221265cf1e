"""An encoder of BERT's family as an ONNX graph whose matrices are 8-bit integers.

The graph is written straight from the weights. That takes seconds, needs no exporter
that must keep up with transformers, and lets each matrix's inputs be evened out before
they are rounded. Tests hold it to transformers' own output.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy
from onnx import TensorProto, helper, numpy_helper

from ...arrays.ragged import Floats
from .source import LIKE_ROBERTA

# Seven bits: on a CPU without VNNI, sums of 8-bit products overflow.
_LARGEST_WEIGHT = 63
# A few inputs of each matrix are twenty times the rest, which they would round to 0.
# This much of their excess is moved into the weights (SmoothQuant, Xiao et al. 2023).
_SMOOTHING = 0.75
# An input is large if it exceeds this share of the others.
_USUAL_SHARE = 0.9


class Parts(NamedTuple):
    config: Mapping[str, Any]
    """The encoder's config.json."""
    weights: Callable[[str], Floats]
    """Gives a tensor by its name in transformers, without the model's prefix."""
    peaks: Mapping[str, Floats]
    """For each matrix of a block, the largest value that each of its inputs takes."""


class Graph:
    def __init__(self, parts: Parts) -> None:
        self.config, self.weights, self.peaks = parts
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | numpy.ndarray, **settings: Any) -> str:
        """Add an operator, and return the name of its output."""
        domain, _, kind = kind.rpartition(":")
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"{kind}{len(self.nodes)}"
        node = helper.make_node(kind, names, [output], domain=domain, **settings)
        self.nodes.append(node)
        return output

    def _constant(self, array: numpy.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def embed(self, ids: str) -> str:
        config, weights = self.config, self.weights
        words = weights("embeddings.word_embeddings.weight").astype("float16")
        first = (
            config["pad_token_id"] + 1 if config["model_type"] in LIKE_ROBERTA else 0
        )
        places = weights("embeddings.position_embeddings.weight")[first:]
        places = places + weights("embeddings.token_type_embeddings.weight")[0]
        length = self.op("Shape", ids, start=1)
        return self.normalise(
            "embeddings",
            self.op("Cast", self.op("Gather", words, ids), to=TensorProto.FLOAT),
            self.op("Slice", places, numpy.array([0]), length),
        )

    def normalise(self, name: str, states: str, residual: str) -> str:
        return self.op(
            "com.microsoft:SkipLayerNormalization",
            states,
            residual,
            self.weights(f"{name}.LayerNorm.weight"),
            self.weights(f"{name}.LayerNorm.bias"),
            epsilon=self.config["layer_norm_eps"],
        )

    def dense(self, states: str, name: str) -> str:
        matrix, bias = self.weights(f"{name}.weight").T, self.weights(f"{name}.bias")
        if name in self.peaks:
            peaks = self.peaks[name].astype("float32")
            excess = (peaks / numpy.quantile(peaks, _USUAL_SHARE)).clip(min=1)
            factors = (excess**_SMOOTHING).astype("float32")
            states = self.op("Mul", states, 1 / factors)
            matrix = matrix * factors[:, None]
        scales = abs(matrix).max(axis=0).clip(min=1e-12) / _LARGEST_WEIGHT
        rounded = (matrix / scales).round().astype("int8")
        return self.op(
            "com.microsoft:DynamicQuantizeMatMul", states, rounded, scales, "", bias
        )

    def block(self, name: str, states: str) -> str:
        parts = ("query", "key", "value")
        mixed = self.op(
            "com.microsoft:MultiHeadAttention",
            *(self.dense(states, f"{name}.attention.self.{part}") for part in parts),
            num_heads=self.config["num_attention_heads"],
        )
        mixed = self.dense(mixed, f"{name}.attention.output.dense")
        states = self.normalise(f"{name}.attention.output", mixed, states)
        hidden = self.dense(states, f"{name}.intermediate.dense")
        hidden = self.op("com.microsoft:Gelu", hidden)
        change = self.dense(hidden, f"{name}.output.dense")
        return self.normalise(f"{name}.output", change, states)


def build_graph(parts: Parts, n_layers: int) -> bytes:
    """From `ids`, of shape (1, n), to a vector for each."""
    graph, config = Graph(parts), parts.config
    states = graph.embed("ids")
    if config.get("embedding_size", config["hidden_size"]) != config["hidden_size"]:
        states = graph.dense(states, "embeddings_project")
    for layer in range(n_layers):
        states = graph.block(f"encoder.layer.{layer}", states)
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "n"])],
        [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(
        body, opset_imports=opsets, ir_version=8
    ).SerializeToString()
