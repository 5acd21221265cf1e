"""Run an encoder: with onnxruntime on a CPU, and with torch on a GPU."""

import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from ...arrays.ragged import Floats, Ints
from ...errors import require_extra
from ...threads import count_threads
from .source import Weights

Engine: TypeAlias = Callable[[Sequence[Ints]], list[Floats]]
"""A function from each window's wordpiece ids to its hidden states."""

# Increase this when graph.py changes what it writes, to invalidate cached graphs.
_GRAPH_VERSION = 2
# The most graphs to cache. Each adapter has one, as does each evaluation in training.
_N_KEPT = 6


@lru_cache(maxsize=4)
def open_engine(weights: Weights, precision: str) -> Engine:
    """Return a function that runs the encoder. A GPU always uses float32."""
    if weights.device != "cpu":
        return torch_engine(weights)
    # onnxruntime reads this once, when it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if precision == "int8":
        session, input_type = _int8_session(weights), "float16"
    else:
        session, input_type = _open(_convert(weights, is_rounded=False)), "float32"

    # Run one window per call. Inputs are quantised by the largest value in the call, so
    # in a batch a window's score would depend on its neighbours.
    def encode(ids: Ints) -> Floats:
        words = weights.encoder.word_vectors(ids).astype(input_type).astype("float32")
        return session.run(None, {"words": words[None]})[0][0]

    def encode_all(windows: Sequence[Ints]) -> list[Floats]:
        # Use a new pool for each call, since a lasting one would not survive a fork.
        with ThreadPoolExecutor(n_threads := count_threads()) as pool:
            return list((pool.map if n_threads > 1 else map)(encode, windows))

    return encode_all


def torch_engine(weights: Weights) -> Engine:
    require_extra("torch", "contextual-torch", "The contextual model on a GPU")
    import torch

    from .network import Network

    device = weights.device
    changes = {n: torch.tensor(c, device=device) for n, c in weights.changes.items()}
    network = Network(weights.encoder, weights.n_layers, device, changes)
    return lambda windows: [states.cpu().numpy() for states in network(windows)]


def _int8_session(weights: Weights) -> Any:
    """Open the cached ONNX graph. If it is missing, one worker builds it for all."""
    from filelock import FileLock
    from huggingface_hub import constants

    folder = Path(constants.HF_ASSETS_CACHE, "spacy-coherence")
    path = folder / f"{_GRAPH_VERSION}-{weights.digest}.onnx"
    try:
        # A file appears whole or not at all, so reading one needs no lock.
        if session := _open_cached(path):
            return session
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return _open_cached(path) or _cache_and_open(path, _convert(weights))
    except OSError as error:
        warnings.warn(
            f"The converted encoder can't be kept ({error}), so each process converts "
            "it anew. Set HF_ASSETS_CACHE to a folder that can be written.",
            stacklevel=1,
        )
        return _open(_convert(weights))


def _cache_and_open(path: Path, graph: bytes) -> Any:
    unfinished = path.with_name("unfinished")
    unfinished.write_bytes(graph)
    unfinished.replace(path)
    for unused in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[:-_N_KEPT]:
        unused.unlink()
    return _open(path)


def _open_cached(path: Path) -> Any:
    from onnxruntime.capi import onnxruntime_pybind11_state as errors

    # Update the time that cache eviction goes by. The folder may be read-only.
    with suppress(OSError):
        os.utime(path)
    with suppress(
        errors.NoSuchFile, errors.InvalidProtobuf, errors.InvalidArgument, errors.Fail
    ):
        return _open(path)
    return None


def _convert(weights: Weights, is_rounded: bool = True) -> bytes:
    from .graph import build_graph

    return build_graph(weights, is_rounded)


def _open(graph: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # onnxruntime's thread pool would not survive a fork.
    options.intra_op_num_threads = 1
    # Otherwise onnxruntime caches a memory layout for every window length.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        graph,
        options,
        ["CPUExecutionProvider"],
        # The fused operator is slower than the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
