"""Read an encoder's weights, from a folder or from the Hugging Face Hub."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy
import srsly

from ...arrays.ragged import Floats, Ints
from ...errors import InputError
from .download import FILES, download, find_downloaded
from .windows import Pieces, WordpieceTokenizer

N_POSITIONS = 512
# The LoRA scaling factor: the adapter's update to a matrix is `GAIN * down @ up`.
GAIN = 2.0

# In these model types, position ids start at the padding token's id plus 1.
_LIKE_ROBERTA = ("roberta", "xlm-roberta", "camembert")
_FAMILY = ("bert", "electra", "deberta-v2", *_LIKE_ROBERTA)
_CONFIG, _WEIGHTS, _TOKENIZER = FILES
# A checkpoint with a task head prefixes its tensors' names, as with "roberta.".
_TENSOR_NAME = re.compile(r"(?:^|\.)((?:embeddings|encoder\.(?:layer|rel_|Layer)).*)")
# Rarer wordpieces have higher ids. In `mean_vector`, this id gets half weight.
_HALF_WEIGHT_AT = 300
# The prefix of a fingerprint that was hashed from bytes rather than from JSON.
_OF_BYTES = "b-"
_NAME_A_FOLDER = (
    'name that folder: `method="contextual:FOLDER"` or, for a saved pipeline, '
    "spacy.load(PATH, config={'components.coherence.model.encoder': FOLDER})."
)


class Encoder:
    """The files of a pretrained encoder, which are read as they are needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = json.loads((folder / _CONFIG).read_bytes())
        # DeBERTa embeds the distances between wordpieces, and not their positions.
        self.reads_distances = self.config.get("model_type") == "deberta-v2"

    @cached_property
    def tokenizer(self) -> WordpieceTokenizer:
        return WordpieceTokenizer(self.folder / _TOKENIZER)

    def tensor(self, name: str) -> Floats:
        """Load a tensor by its name in transformers' BERT, or else in the file."""
        # Reopen the file each time, or every tensor read so far would stay in memory.
        with self._open() as file:
            tensor = file.get_tensor(self._keys.get(name, name))
        return tensor.astype("float32", copy=False)

    def word_vectors(self, ids: Iterable[int]) -> Floats:
        """Read word embeddings from disk, since the table is half the model's size."""
        return numpy.array([self._words[int(i)] for i in ids], dtype="float32")

    def mean_vector(self, pieces: Pieces) -> Floats:
        """Average the wordpieces' embeddings, giving common ones less weight."""
        ids = numpy.array(pieces)
        weights = (ids + 1) / (ids + _HALF_WEIGHT_AT)
        return (weights @ self.word_vectors(ids) / weights.sum()).astype("float32")

    def position_vectors(self) -> Floats:
        """Return the embedding that is added to the wordpiece at each position."""
        if self.reads_distances:
            return numpy.zeros((N_POSITIONS, self.config["hidden_size"]), "float32")
        is_offset = self.config["model_type"] in _LIKE_ROBERTA
        first = self.config["pad_token_id"] + 1 if is_offset else 0
        vectors = self.tensor("embeddings.position_embeddings.weight")[first:]
        return vectors + self.tensor("embeddings.token_type_embeddings.weight")[0]

    def distance_vectors(self, layer: int, part: str) -> Floats:
        """Return a layer's "query" or "key" embeddings as (head, distance, width).

        DeBERTa (He et al. 2021) embeds relative positions. No adapter changes these.
        """
        vectors = self.tensor("encoder.rel_embeddings.weight")
        vectors = vectors - vectors.mean(axis=1, keepdims=True)
        variances = vectors.var(axis=1, keepdims=True)
        vectors /= numpy.sqrt(variances + self.config["layer_norm_eps"])
        vectors *= self.tensor("encoder.LayerNorm.weight")
        vectors += self.tensor("encoder.LayerNorm.bias")
        name = f"encoder.layer.{layer}.attention.self.{part}"
        vectors = vectors @ self.tensor(f"{name}.weight").T
        vectors += self.tensor(f"{name}.bias")
        by_head = vectors.reshape(len(vectors), self.config["num_attention_heads"], -1)
        return by_head.swapaxes(0, 1)

    def distance_rows(self, part: str) -> Ints:
        """Return the row of `distance_vectors` for each relative position.

        Positions descend for "key", else ascend. Far ones share rows, on a log scale.
        """
        n_buckets, farthest = self.config["position_buckets"], N_POSITIONS - 1
        distances = numpy.arange(-farthest, farthest + 1) * (-1 if part == "key" else 1)
        near, size = n_buckets // 2, abs(distances)
        scale = numpy.log(size.clip(min=near) / near) / numpy.log(farthest / near)
        buckets = numpy.where(size <= near, size, numpy.ceil(scale * (near - 1)) + near)
        # Pad to an even length. The extra index is never used.
        rows = numpy.append(numpy.sign(distances) * buckets + n_buckets, 0)
        return rows.astype("int64")

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the vocabulary, some sizes and a row of each matrix.

        It is quick to compute, and doesn't depend on how the encoder was saved.
        """
        vocabulary, sizes = self._read_identity(json.loads)
        # Each piece has an id or, in a Unigram model's list, a score.
        pairs = sorted(vocabulary.items()) if type(vocabulary) is dict else vocabulary
        pieces = "\0".join(piece for piece, _ in pairs).encode("utf-8", "surrogatepass")
        numbers = numpy.array([*sizes, *(number for _, number in pairs)], "<f4")
        return _OF_BYTES + self._hash_with_weights(pieces + numbers.tobytes())

    def json_fingerprint(self, loads: Callable[[bytes], Any]) -> str:
        """Compute the fingerprint of releases up to 0.4, parsing JSON with `loads`."""
        identity = self._read_identity(loads)
        text = json.dumps(identity, separators=(",", ":"), sort_keys=True)
        return self._hash_with_weights(text.encode())

    def _read_identity(self, loads: Callable[[bytes], Any]) -> tuple[Any, list[float]]:
        """Read the vocabulary, and the sizes that the weights' shapes don't show."""
        vocabulary = loads((self.folder / _TOKENIZER).read_bytes())["model"]["vocab"]
        config = loads((self.folder / _CONFIG).read_bytes())
        return vocabulary, [config["num_attention_heads"], config["layer_norm_eps"]]

    def _hash_with_weights(self, start: bytes) -> str:
        hasher = sha256(start)
        with self._open() as file:
            for _, key in sorted(self._keys.items()):
                tensor = file.get_slice(key)
                if len(shape := tensor.get_shape()) == 2:
                    hasher.update(tensor[shape[0] - 1].astype("float32").tobytes())
        return hasher.hexdigest()[:16]

    @cached_property
    def _words(self) -> Any:
        return self._open().get_slice(self._keys["embeddings.word_embeddings.weight"])

    @cached_property
    def _keys(self) -> dict[str, str]:
        """The file's key for each tensor, by its name in transformers' BERT."""
        keys = {}
        with self._open() as file:
            for key in list(file.keys()):
                if (match := _TENSOR_NAME.search(key)) and not key.endswith("_ids"):
                    # Early BERT files and DeBERTa have other names for some parts.
                    name = match[1].replace(".gamma", ".weight")
                    keys[name.replace(".beta", ".bias").replace("_proj.", ".")] = key
        return keys

    def _open(self) -> Any:
        # Importing this adds bfloat16 to numpy. Some encoders are saved in it.
        import ml_dtypes  # noqa: F401
        from safetensors import SafetensorError, safe_open

        try:
            return safe_open(self.folder / _WEIGHTS, "numpy")
        except SafetensorError as error:
            raise InputError(
                f"The encoder's weights in {self.folder} are damaged ({error}). "
                "Delete them, and download or copy them again."
            ) from error


@dataclass(unsafe_hash=True)
class Weights:
    """An encoder's adapted weights. They compare by digest, so they can key a cache."""

    encoder: Encoder = field(compare=False)
    n_layers: int
    changes: Mapping[str, Floats] = field(compare=False)
    """The LoRA matrices, `down` and `up`, for each weight matrix that is adapted."""
    peaks: Mapping[str, Floats] = field(compare=False)
    """For each matrix, the largest absolute value seen in each input dimension."""
    device: str
    digest: str = field(init=False)
    """A hash of the first values of each array, which every training step changes."""

    def __post_init__(self) -> None:
        hasher = sha256(f"{self.encoder.fingerprint}/{self.n_layers}".encode())
        for arrays in (self.changes, self.peaks):
            for name in sorted(arrays):
                hasher.update(arrays[name].ravel()[:64].tobytes())
        self.digest = hasher.hexdigest()[:24]

    def tensor(self, name: str) -> Floats:
        """Return one of the encoder's tensors, with the adapter's change applied."""
        tensor = self.encoder.tensor(name)
        key = name.removeprefix("encoder.layer.").removesuffix(".weight")
        if f"{key}.down" not in self.changes:
            return tensor
        down, up = self.changes[f"{key}.down"], self.changes[f"{key}.up"]
        return tensor + GAIN * (down @ up).T


@cache
def has_fingerprint(encoder: Encoder, stored: str) -> bool:
    """Check an encoder against a fingerprint that any release may have stored."""
    if stored.startswith(_OF_BYTES):
        return stored == encoder.fingerprint
    like_srsly_2 = partial(json.loads, parse_float=_float_of_srsly_2)
    parsers = like_srsly_2, json.loads, srsly.json_loads
    return any(stored == encoder.json_fingerprint(loads) for loads in parsers)


def _float_of_srsly_2(text: str) -> float:
    """Read a number as srsly 2 does, which may be off in its last digit."""
    digits, _, exponent = text.lower().partition("e")
    whole, _, decimals = digits.lstrip("-").partition(".")
    decimals = decimals[:15]
    value = int(whole) + int(decimals or 0) * float(f"1e-{len(decimals)}")
    return (-value if text[0] == "-" else value) * 10.0 ** int(exponent or 0)


@cache
def open_encoder(name: str) -> Encoder:
    """Open an encoder from a folder or the Hub, downloading only missing files."""
    folder = Path(name).expanduser()
    # An absolute path, or one that starts with a dot, can't be a name on the Hub.
    if not folder.is_dir() and (folder.is_absolute() or name.startswith(".")):
        raise InputError(
            f"There is no folder {name!r}. Find the encoder's, and {_NAME_A_FOLDER}"
        )
    folder = folder.resolve() if folder.is_dir() else _fetch(name)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError(
            f"The encoder {name!r} lacks {' and '.join(missing)}. Copy that in, or "
            "write it with transformers' `save_pretrained`."
        )
    encoder = Encoder(folder)
    kind, activation = map(encoder.config.get, ("model_type", "hidden_act"))
    if kind not in _FAMILY or activation != "gelu":
        raise InputError(
            f"The encoder {name!r} is of the type {kind!r}. Name one of BERT's family, "
            f"with its usual GELU: {', '.join(_FAMILY)}."
        )
    if (n_positions := encoder.config["max_position_embeddings"]) < N_POSITIONS:
        raise InputError(
            f"The encoder {name!r} reads {n_positions} wordpieces at once. Name one "
            f"that reads {N_POSITIONS}."
        )
    return encoder


def _fetch(name: str) -> Path:
    try:
        return find_downloaded(name) or download(name)
    # The Hub's client raises the errors of whichever HTTP library its version uses.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The encoder {name!r} is not a folder, and can't be fetched from the "
            "Hugging Face Hub. Go online once and run again, which keeps what has "
            f"arrived, or copy its {', '.join(FILES)} into a folder and "
            f"{_NAME_A_FOLDER} The Hub's client said: {reason}"
        ) from error
