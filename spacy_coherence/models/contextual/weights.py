"""The weights to run: an encoder's first layers, with an adapter's changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256

import numpy

from ...arrays.ragged import Floats, Ints
from .source import LIKE_ROBERTA, N_POSITIONS, Encoder

# The change to a matrix is this times `down @ up`.
GAIN = 2.0


@dataclass(unsafe_hash=True)
class Weights:
    """An encoder's adapted weights. They compare by digest, so they can key a cache."""

    encoder: Encoder = field(compare=False)
    n_layers: int
    changes: Mapping[str, Floats] = field(compare=False)
    """An adapter's `down` and `up` for each matrix that it changes."""
    peaks: Mapping[str, Floats] = field(compare=False)
    """The largest value that each input of each matrix takes."""
    device: str
    digest: str = field(init=False)
    """A hash of the start of each array, which any update changes."""

    def __post_init__(self) -> None:
        found = sha256(f"{self.encoder.fingerprint}/{self.n_layers}".encode())
        for arrays in (self.changes, self.peaks):
            for name in sorted(arrays):
                found.update(arrays[name].ravel()[:64].tobytes())
        self.digest = found.hexdigest()[:24]

    def tensor(self, name: str) -> Floats:
        """Return one of the encoder's tensors, with the adapter's change applied."""
        tensor = self.encoder.tensor(name)
        key = name.removeprefix("encoder.layer.").removesuffix(".weight")
        if f"{key}.down" not in self.changes:
            return tensor
        down, up = self.changes[f"{key}.down"], self.changes[f"{key}.up"]
        return tensor + GAIN * (down @ up).T


def position_vectors(encoder: Encoder) -> Floats:
    """Return the embedding that is added to the wordpiece at each position."""
    config = encoder.config
    if encoder.reads_distances:
        return numpy.zeros((N_POSITIONS, config["hidden_size"]), "float32")
    first = config["pad_token_id"] + 1 if config["model_type"] in LIKE_ROBERTA else 0
    vectors = encoder.tensor("embeddings.position_embeddings.weight")[first:]
    return vectors + encoder.tensor("embeddings.token_type_embeddings.weight")[0]


def distance_vectors(encoder: Encoder, layer: int, part: str) -> Floats:
    """Return a layer's "query" or "key" embeddings as (head, distance, width).

    DeBERTa (He et al. 2021) has these in place of positions. No adapter changes them.
    """
    config, tensor = encoder.config, encoder.tensor
    vectors = tensor("encoder.rel_embeddings.weight")
    vectors = vectors - vectors.mean(axis=1, keepdims=True)
    vectors /= numpy.sqrt(vectors.var(axis=1, keepdims=True) + config["layer_norm_eps"])
    vectors = vectors * tensor("encoder.LayerNorm.weight")
    vectors += tensor("encoder.LayerNorm.bias")
    name = f"encoder.layer.{layer}.attention.self.{part}"
    vectors = vectors @ tensor(f"{name}.weight").T + tensor(f"{name}.bias")
    by_head = vectors.reshape(len(vectors), config["num_attention_heads"], -1)
    return by_head.swapaxes(0, 1)


def distance_rows(encoder: Encoder, part: str) -> Ints:
    """Index `distance_vectors` by every distance: falling for "key", or else rising.

    Near distances have a vector each, and far ones share theirs, on a log scale.
    """
    n_buckets, farthest = encoder.config["position_buckets"], N_POSITIONS - 1
    distances = numpy.arange(-farthest, farthest + 1) * (-1 if part == "key" else 1)
    near, size = n_buckets // 2, abs(distances)
    scale = numpy.log(size.clip(min=near) / near) / numpy.log(farthest / near)
    buckets = numpy.where(size <= near, size, numpy.ceil(scale * (near - 1)) + near)
    # One more index makes their number even, and is never read.
    return numpy.append(numpy.sign(distances) * buckets + n_buckets, 0).astype("int64")
