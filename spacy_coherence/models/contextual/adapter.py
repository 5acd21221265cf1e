"""The adapter: low-rank changes to an encoder's matrices, and the heads on top."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, TypeVar

import numpy
from spacy.util import minibatch
from thinc.api import Model

from ...arrays.ragged import Floats, Ints
from ...errors import InputError
from ..saved import Saved
from .engines import open_engine
from .heads import Linear, MarkLogits, PlantedLogits
from .source import Weights, has_fingerprint, open_encoder
from .windows import (
    SHORT_WINDOWS,
    Limit,
    Pieces,
    Window,
    WindowPlan,
    WindowSizes,
    WindowText,
    plan_windows,
)

Summary = TypeVar("Summary")

# The batch size, which bounds memory use and is enough to keep a GPU busy.
_WINDOWS_AT_ONCE = 64
# A cached window takes about 150 kB. This many cover 6,000 sentences.
_CACHED_WINDOWS = 600
_CACHED_VECTORS = 2048
# SentencePiece's mark of a piece that follows a space.
_SPACE = "▁"
# The fewest words on either side of a run-on's split.
_MIN_WORDS = 3


@dataclass(slots=True)
class AdapterSettings(Saved):
    """The adapter's state that the scorer saves beside its parameters."""

    trained_on: str = ""
    """The name of the encoder that the adapter was trained on."""
    fingerprint: str = ""
    n_layers: int = 0
    """How many of that encoder's layers are read."""
    names: Sequence[str] = ()
    """The parameters' names. The scorer may have more, as loading never removes any."""
    labels: Sequence[str] = ()
    """The faults of the planted head's columns, after column 0 for no fault."""
    centre: Any = ()
    scale: Any = ()
    """`centre` and `scale` standardise a sentence's vectors before the heads."""
    peaks: Mapping[str, Floats] = field(default_factory=dict)
    """Each matrix's largest inputs on sample text, which quantisation needs."""
    readers: Linear | None = None
    """The head that was fitted to people's ratings. Only a shipped adapter has one."""
    probes: Mapping[str, Floats] = field(default_factory=dict)
    """Linear probes whose outputs are extra evidence. Each vector ends in its bias."""
    splitter: Linear | None = None
    """The head that finds a missing full stop, from the wordpieces on either side."""
    mark_labels: Sequence[str] = ()
    """The faults of the marks head's columns. Empty if there is no such head."""
    sizes: WindowSizes = SHORT_WINDOWS
    earlier: Mapping[str, Any] | None = None
    """The settings that models/earlier needs for weights saved in format 2 or 3."""

    def __post_init__(self) -> None:
        self.readers = self.readers and Linear(*self.readers)
        self.splitter = self.splitter and Linear(*self.splitter)
        self.sizes = WindowSizes(*self.sizes)


@dataclass
class Setup:
    """The settings from the config, which are not saved with the weights."""

    encoder: str | None
    """The encoder's name or folder, or None for the one the adapter was trained on."""
    precision: str
    cache: dict[bytes, Any] | None = None
    """Recent windows' results, for an editor. Keys are hashes, so no text is kept."""


def cast_params(scorer: Model, dtype: str) -> None:
    """Cast the parameters. Adapters are shipped in float16 and used in float32."""
    for name in scorer.param_names:
        scorer.set_param(name, scorer.get_param(name).astype(dtype))


class Adapter:
    """A view of a scorer's current weights, together with their encoder."""

    def __init__(self, scorer: Model) -> None:
        self.scorer = scorer
        self.learned: AdapterSettings = scorer.attrs["adapter"]
        self.setup: Setup = scorer.attrs["setup"]
        self.encoder = open_encoder(self.setup.encoder or self.learned.trained_on)
        if not has_fingerprint(self.encoder, self.learned.fingerprint):
            raise InputError(
                f"This adapter was trained on the encoder {self.learned.trained_on!r}. "
                f"The one in {self.encoder.folder} differs in its weights or its "
                "tokenizer, so the scores would mean nothing. Name the adapter's own "
                "encoder, or train a new adapter with configs/contextual.cfg."
            )
        self.device = "cuda" if scorer.ops.device_type == "gpu" else "cpu"
        self.tokenizer = self.encoder.tokenizer
        self._vector_of = lru_cache(_CACHED_VECTORS)(self.encoder.mean_vector)

    def param(self, name: str) -> Floats:
        return self.scorer.ops.to_numpy(self.scorer.get_param(name))

    @cached_property
    def weights(self) -> Weights:
        learned, device, parts = self.learned, self.device, (".down", ".up")
        changes = {n: self.param(n) for n in learned.names if n.endswith(parts)}
        return Weights(self.encoder, learned.n_layers, changes, learned.peaks, device)

    def tokenize(self, sentences: Iterable[str]) -> list[Pieces]:
        limit = self.learned.sizes.sentence_limit
        return [self.tokenizer.cut(text, limit) for text in sentences]

    def plan(
        self, sentences: Sequence[Pieces], prompt: list[str]
    ) -> Iterator[tuple[WindowPlan, WindowText]]:
        """Divide a text into windows, each with the text's prompt."""
        sizes, asked = self.learned.sizes, Pieces()
        if sizes.prompt and prompt:
            # A long prompt keeps both ends, where its question tends to be.
            limit = Limit(sizes.prompt // 2, sizes.prompt // 2)
            asked = self.tokenizer.cut(" ".join(prompt), limit)
        for plan in plan_windows(sizes, sentences, self._vector_of):
            yield plan, plan.text(sizes, sentences, asked)

    def read(self, texts: Iterable[WindowText]) -> Iterator[tuple[Floats, Ints]]:
        """Yield each window's standardised sentence vectors, and its run-on splits."""
        centre, scale = self.learned.centre, self.learned.scale
        for views, splits in self.run(self.weights, texts, self._summarise):
            yield (views.reshape(-1, len(centre)) - centre) * scale, splits

    def _summarise(self, window: Window, states: Floats) -> tuple[Floats, Ints]:
        return window.pooling @ states, self._find_splits(window, states)

    def run(
        self,
        weights: Weights,
        texts: Iterable[WindowText],
        summarise: Callable[[Window, Floats], Summary],
    ) -> Iterator[Summary]:
        """Encode each window and yield `summarise(window, states)`, with caching."""
        engine = open_engine(weights, self.setup.precision)
        for batch in minibatch(texts, _WINDOWS_AT_ONCE):
            cache = {} if self.setup.cache is None else self.setup.cache
            keys = [blake2b(f"{weights.digest}{t}".encode()).digest() for t in batch]
            new = {k: t for k, t in zip(keys, batch, strict=True) if k not in cache}
            if windows := list(map(self.tokenizer.lay_out, new.values())):
                states = engine([window.ids for window in windows])
                cache.update(zip(new, map(summarise, windows, states), strict=True))
            # Move these keys to the end, so that the least recently used come first.
            for key in keys:
                cache[key] = cache.pop(key)
            for key in list(cache)[:-_CACHED_WINDOWS]:
                del cache[key]
            yield from [cache[key] for key in keys]

    def planted_logits(self, rows: Floats) -> PlantedLogits:
        outputs = rows @ self.param("W") + self.param("b")
        return PlantedLogits(outputs.astype(float))

    def mark_logits(self, rows: Floats) -> MarkLogits:
        outputs = rows @ self.param("marks.W") + self.param("marks.b")
        return MarkLogits(outputs.astype(float))

    def _find_splits(self, window: Window, states: Floats) -> Ints:
        """Find where each sentence lacks a full stop, as for `Evidence.splits`."""
        splits = numpy.zeros(len(window.spans), dtype=int)
        if not (head := self.learned.splitter):
            return splits
        before, after = (states @ head.W).T
        logits = numpy.roll(before, 1) + after + head.b
        for index, span in enumerate(window.spans):
            places = self.possible_splits(window, span)
            if places and logits[best := places[logits[places].argmax()]] > 0:
                pieces = map(self.tokenizer.spell, window.ids[span.start : best])
                splits[index] = len("".join(pieces).replace(_SPACE, ""))
        return splits

    def possible_splits(self, window: Window, span: range) -> list[int]:
        """List the word starts at which a run-on sentence could be split."""
        # A very long sentence has lost its middle, so later offsets would be wrong.
        head = span[: self.learned.sizes.sentence_limit.head]
        words = [i for i in head if self.tokenizer.spell(window.ids[i])[:1] == _SPACE]
        return words[_MIN_WORDS : 1 - _MIN_WORDS]
