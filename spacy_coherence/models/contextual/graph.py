"""Convert a BERT-like encoder to an ONNX graph, optionally quantised to int8.

The graph is built directly from the weights. That takes seconds, needs no exporter that
must keep up with transformers, and lets each matrix's inputs be rescaled before they
are quantised. Tests check its output against that of transformers.
"""

from functools import cached_property, partial
from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper

from ...arrays.ragged import Floats
from .source import N_POSITIONS, Weights

INPUT = "words"
# Weights use 7 bits, because sums of 8-bit products overflow on a CPU without VNNI.
_LARGEST_WEIGHT = 63
# A few input dimensions are 20 times the rest, so quantising would round the rest to 0.
# This power of their excess is moved into the weights (SmoothQuant, Xiao et al. 2023).
_SMOOTHING = 0.75
# Smoothing isn't enough for DeBERTa's feed-forward layers, whose outliers cost half the
# accuracy. Their largest dimensions stay in float, and the rest need less smoothing.
_N_IN_FLOAT, _DEBERTA_SMOOTHING = 8, 0.5
# An input counts as large if its peak is above this quantile of all the peaks.
_USUAL_SHARE = 0.9


class Graph:
    def __init__(self, weights: Weights, is_rounded: bool) -> None:
        self.encoder, self.config = weights.encoder, weights.encoder.config
        self.tensor, self.peaks = weights.tensor, weights.peaks
        self.is_rounded, self.n_heads = is_rounded, self.config["num_attention_heads"]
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

    def embed(self, words: str) -> str:
        length = self.op("Shape", words, start=1, end=2)
        positions = self.op("Slice", self.encoder.position_vectors(), _ints(0), length)
        return self.normalise("embeddings", words, positions)

    def normalise(self, name: str, states: str, residual: str) -> str:
        params = [self.tensor(f"{name}.LayerNorm.{p}") for p in ("weight", "bias")]
        op = partial(self.op, epsilon=self.config["layer_norm_eps"])
        if self.encoder.reads_distances:
            return op("LayerNormalization", self.op("Add", states, residual), *params)
        # This operator is slower, but the plain one rounds differently, which would
        # change saved models' scores.
        return op("com.microsoft:SkipLayerNormalization", states, residual, *params)

    def dense(self, states: str, name: str) -> str:
        matrix, bias = self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias")
        if not self.is_rounded:
            return self.op("Add", self.op("MatMul", states, matrix), bias)
        if name not in self.peaks:
            return self._rounded(states, matrix, bias)
        peaks = self.peaks[name].astype("float32")
        is_deberta = self.encoder.reads_distances
        excess = (peaks / numpy.quantile(peaks, _USUAL_SHARE)).clip(min=1)
        factors = excess ** (_DEBERTA_SMOOTHING if is_deberta else _SMOOTHING)
        factors = factors.astype("float32")
        is_split = is_deberta and "attention" not in name
        largest = peaks.argsort(kind="stable")[::-1][: _N_IN_FLOAT * is_split]
        divisors, smoothed = 1 / factors, matrix * factors[:, None]
        divisors[largest] = smoothed[largest] = 0
        outputs = self._rounded(self.op("Mul", states, divisors), smoothed, bias)
        if not is_split:
            return outputs
        inputs = self.op("Gather", states, largest, axis=2)
        return self.op("Add", outputs, self.op("MatMul", inputs, matrix[largest]))

    def _rounded(self, states: str, matrix: Floats, bias: Floats) -> str:
        scales = abs(matrix).max(axis=0).clip(min=1e-12) / _LARGEST_WEIGHT
        rounded = (matrix / scales).round().astype("int8")
        return self.op(
            "com.microsoft:DynamicQuantizeMatMul", states, rounded, scales, "", bias
        )

    def attend(self, layer: int, states: str) -> str:
        name = f"encoder.layer.{layer}.attention.self"
        query, key, value = (
            self.dense(states, f"{name}.{part}") for part in ("query", "key", "value")
        )
        kind = "com.microsoft:MultiHeadAttention"
        attend = partial(self.op, kind, query, key, value, num_heads=self.n_heads)
        if not self.encoder.reads_distances:
            return attend()
        # The logits are a sum of three terms, and are scaled for that.
        scale = (3 * self.config["hidden_size"] / self.n_heads) ** -0.5
        by_query = self._by_distance(query, layer, "key", scale)
        by_key = self._by_distance(key, layer, "query", scale)
        by_key = self.op("Transpose", by_key, perm=[0, 1, 3, 2])
        return attend("", "", self.op("Add", by_query, by_key), scale=scale)

    def _by_distance(self, states: str, layer: int, part: str, scale: float) -> str:
        """Multiply each row by the embedding of its distance to each column, per head.

        The products with all 2n distances are flattened and reshaped to rows of 2n - 1.
        That shifts each row by one more column, and is many times faster than a Gather.
        """
        sizes, vectors = self._sizes, self.encoder.distance_vectors(layer, part)
        states = self.op("Reshape", states, _ints(1, 0, self.n_heads, -1))
        states = self.op("Transpose", states, perm=[0, 2, 1, 3])
        picked = self.op("Gather", scale * vectors, sizes[part], axis=1)
        products = self.op("com.microsoft:FusedMatMul", states, picked, transB=1)
        products = self.op("Reshape", products, _ints(0, 0, -1))
        products = self.op("Slice", products, sizes["n - 1"], _ints(-1), _ints(2))
        products = self.op("Reshape", products, sizes["rows"])
        return self.op("Slice", products, _ints(0), sizes["n"], _ints(3))

    @cached_property
    def _sizes(self) -> dict[str, str]:
        """Build the length-dependent inputs that every layer's `_by_distance` uses."""
        n = self.op("Shape", INPUT, start=1, end=2)
        middle = _ints(N_POSITIONS)
        bounds = self.op("Sub", middle, n), self.op("Add", middle, n)
        return {
            "n": n,
            "n - 1": self.op("Sub", n, _ints(1)),
            "rows": self.op("Concat", _ints(0, 0), n, _ints(-1), axis=0),
            "key": self.op("Slice", self.encoder.distance_rows("key"), *bounds),
            "query": self.op("Slice", self.encoder.distance_rows("query"), *bounds),
        }

    def block(self, layer: int, states: str) -> str:
        name, mixed = f"encoder.layer.{layer}", self.attend(layer, states)
        mixed = self.dense(mixed, f"{name}.attention.output.dense")
        states = self.normalise(f"{name}.attention.output", mixed, states)
        hidden = self.dense(states, f"{name}.intermediate.dense")
        hidden = self.op("com.microsoft:Gelu", hidden)
        change = self.dense(hidden, f"{name}.output.dense")
        return self.normalise(f"{name}.output", change, states)


def _ints(*values: int) -> numpy.ndarray:
    return numpy.array(values, dtype="int64")


def build_graph(weights: Weights, is_rounded: bool) -> bytes:
    """Build the ONNX graph that maps embeddings (1, n, width) to hidden states."""
    graph, config = Graph(weights, is_rounded), weights.encoder.config
    states = graph.embed(INPUT)
    if config.get("embedding_size", config["hidden_size"]) != config["hidden_size"]:
        states = graph.dense(states, "embeddings_project")
    for layer in range(weights.n_layers):
        states = graph.block(layer, states)
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, "n", None])],
        [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(body, opset_imports=opsets, ir_version=8)
    return model.SerializeToString()
