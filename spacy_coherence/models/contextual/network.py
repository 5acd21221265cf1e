"""The encoder in torch, with low-rank changes to its matrices (LoRA, Hu et al. 2021).

The changes are thinc parameters, so spaCy saves and optimises them like any others.
Unlike transformers, this concatenates windows instead of padding them, and computes
DeBERTa's distance vectors once. Tests check its output against that of transformers.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

from ...arrays.ragged import Floats, Ints
from .source import GAIN, N_POSITIONS, Encoder

if hasattr(os, "register_at_fork"):
    # torch's threads don't survive a fork, and a worker would wait for them for ever.
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


@dataclass(frozen=True)
class Network:
    encoder: Encoder
    n_layers: int
    device: str
    params: Mapping[str, Tensor]
    """The LoRA matrices, `down` and `up`, for each weight matrix that is adapted."""
    dtype: torch.dtype = torch.float32
    """The type that matrices are multiplied in."""
    watch: Callable[[str, Tensor], None] | None = None
    """A callback that receives the name and the input of each matrix."""
    loaded: dict[Any, Tensor] = field(default_factory=dict)
    """A cache of the encoder's tensors, shared by copies made with `replace`."""

    def __call__(self, windows: Sequence[Ints]) -> Sequence[Tensor]:
        """Encode each window's ids, and return its wordpieces' states."""
        sizes = [len(ids) for ids in windows]
        states = self._embed(windows)
        for layer in range(self.n_layers):
            name = f"encoder.layer.{layer}"
            parts = (
                self._dense(f"{name}.attention.self.{part}", states).split(sizes)
                for part in ("query", "key", "value")
            )
            mixed = torch.cat(list(map(partial(self._attend, layer), *parts)))
            mixed = self._dense(f"{name}.attention.output.dense", mixed)
            states = self._normalise(f"{name}.attention.output", states + mixed)
            hidden = gelu(self._dense(f"{name}.intermediate.dense", states))
            change = self._dense(f"{name}.output.dense", hidden)
            states = self._normalise(f"{name}.output", states + change)
        return states.split(sizes)

    def _load(self, read: Callable, *key: Any, dtype: Any = torch.float32) -> Tensor:
        if key not in self.loaded:
            array = read(self.encoder, *key)
            self.loaded[key] = torch.tensor(array, dtype=dtype, device=self.device)
        return self.loaded[key]

    def _embed(self, windows: Sequence[Ints]) -> Tensor:
        words = self._load(Encoder.tensor, "embeddings.word_embeddings.weight")
        positions = self._load(Encoder.position_vectors)
        rows = [words[ids] + positions[: len(ids)] for ids in windows]
        states = self._normalise("embeddings", torch.cat(rows))
        if states.shape[1] != self.encoder.config["hidden_size"]:
            return self._dense("embeddings_project", states).to(states.dtype)
        return states

    def _dense(self, name: str, states: Tensor) -> Tensor:
        if self.watch:
            self.watch(name, states)
        weight = self._load(Encoder.tensor, f"{name}.weight", dtype=self.dtype)
        bias = self._load(Encoder.tensor, f"{name}.bias", dtype=self.dtype)
        inputs = states.to(self.dtype)
        outputs = linear(inputs, weight, bias)
        key = name.removeprefix("encoder.layer.")
        if f"{key}.down" in self.params:
            down, up = (self.params[f"{key}.{p}"].to(weight) for p in ("down", "up"))
            outputs.addmm_(inputs @ down, up, alpha=GAIN)
        return outputs

    def _normalise(self, name: str, states: Tensor) -> Tensor:
        weight = self._load(Encoder.tensor, f"{name}.LayerNorm.weight")
        bias = self._load(Encoder.tensor, f"{name}.LayerNorm.bias")
        epsilon = self.encoder.config["layer_norm_eps"]
        return layer_norm(states, weight.shape, weight, bias, epsilon)

    def _attend(self, layer: int, *parts: Tensor) -> Tensor:
        n, n_heads = len(parts[0]), self.encoder.config["num_attention_heads"]
        query, key, value = (p.view(n, n_heads, -1).transpose(0, 1) for p in parts)
        n_terms = 3 if self.encoder.reads_distances else 1
        scale = (n_terms * query.shape[2]) ** -0.5
        logits = (query * scale) @ key.mT
        if self.encoder.reads_distances:
            logits = logits + self._by_distance(query * scale, layer, "key")
            logits = logits + self._by_distance(key * scale, layer, "query").mT
        return (logits.softmax(dim=2) @ value).transpose(0, 1).reshape(n, -1)

    def _by_distance(self, states: Tensor, layer: int, part: str) -> Tensor:
        """Multiply each row by the embedding of its distance to each column."""
        vectors = self._load(_every_distance, layer, part, dtype=self.dtype)
        n_heads, n, _ = states.shape
        products = states @ vectors[:, N_POSITIONS - n : N_POSITIONS + n].mT
        # Each row has 2n distances. A strided view picks its n faster than a gather.
        strides = 2 * n * n, 2 * n - 1, 1
        return products.contiguous().as_strided((n_heads, n, n), strides, n - 1)


def _every_distance(encoder: Encoder, layer: int, part: str) -> Floats:
    return encoder.distance_vectors(layer, part).take(encoder.distance_rows(part), 1)
