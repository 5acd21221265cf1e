"""A TrainablePipe that is saved with a format, a checksum and its weights' credits."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import srsly
from spacy.pipeline import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

from ..about import __version__
from ..errors import InputError
from ..models.interface import settings_of, traits_of
from ..models.migrations import FORMAT, check_format
from ..pretrained import CREDITS, ENGLISH

Self = TypeVar("Self", bound="VersionedPipe")


class VersionedPipe(TrainablePipe):
    unsaved_cfg: dict[str, Any] = {}
    """The values to assume for settings that are missing from an older saved pipe."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"format": FORMAT}

    @property
    def has_weights(self) -> bool:
        return any(node.has_param("W") for node in self.model.walk())

    def load_shipped(self, meta: dict[str, Any]) -> None:
        """Load and credit the shipped weights of the English "senter" or "tagger"."""
        self.from_disk(ENGLISH / self.name, exclude=["vocab"])
        self.cfg["shipped"] = self.name
        self.credit(meta)
        # Add the labels now, or the end of a memory zone would free them.
        for label in self.labels:
            self.vocab.strings.add(label)

    def credit(self, meta: dict[str, Any]) -> None:
        """Add the weights' licence, sources and requirements to a pipeline's meta."""
        if part := self.cfg.get("shipped"):
            _credit_weights(meta, part)
        # Credit nested models too. Fine-tuned weights keep their original licence.
        for node in self.model.walk():
            if "traits" in node.attrs and (release := settings_of(node).release):
                _credit_weights(meta, f"{node.name}/{release.partition('-')[0]}")
        if "traits" in self.model.attrs and (extra := traits_of(self.model).extra):
            needed = f"spacy-coherence[{extra}]>={__version__}"
            meta["requirements"] = sorted({*meta.get("requirements", ()), needed})

    def to_bytes(self, *, exclude: Collection[str] = ()) -> bytes:
        self.cfg["checksum"] = crc32(self.model.to_bytes())
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Collection[str] = ()) -> None:
        self.cfg["checksum"] = crc32(self.model.to_bytes())
        super().to_disk(path, exclude=exclude)
        # A sourced or loaded pipe has not added its credits to the pipeline's meta. Add
        # them to the meta.json that spaCy has just saved, which `spacy package` reads.
        meta_path = Path(path).parent / "meta.json"
        meta = dict(srsly.read_json(meta_path)) if meta_path.is_file() else {}
        if Path(path).name in meta.get("components", ()):
            self.credit(meta)
            srsly.write_json(meta_path, meta)

    def from_bytes(self: Self, data: bytes, *, exclude: Collection[str] = ()) -> Self:
        with self._loading():
            super().from_bytes(data, exclude=[*exclude, "model"])
            weights = srsly.msgpack_loads(data).get("model")
            if weights and "model" not in exclude:
                self._load_checked(weights)
        return self

    def from_disk(
        self: Self, path: str | Path, *, exclude: Collection[str] = ()
    ) -> Self:
        with self._loading():
            super().from_disk(path, exclude=[*exclude, "model"])
            if "model" not in exclude:
                self._load_checked(Path(path, "model").read_bytes())
        return self

    def _load_checked(self, weights: bytes) -> None:
        if self.cfg.get("checksum") not in (None, crc32(weights)):
            raise InputError("The checksum doesn't match.")
        # thinc loads any model with the same number of layers, and takes on its name.
        method = self.model.name
        self._load_model(weights)
        if self.model.name != method:
            raise InputError(f"They are for '{self.model.name}', not '{method}'.")

    @contextmanager
    def _loading(self) -> Iterator[None]:
        self.cfg.pop("checksum", None)
        self.cfg |= self.unsaved_cfg
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # A newer format may be the cause of the failure, so report that first.
            check_format(self.cfg["format"], f"'{self.name}'")
            raise InputError(
                f"The saved weights of '{self.name}' are damaged, or belong to "
                "another model than its config names. Restore them from a copy, "
                "and don't override the model of a saved pipeline."
            ) from error
        check_format(self.cfg["format"], f"'{self.name}'")
        self._after_loading()
        self.cfg["format"] = FORMAT

    def _load_model(self, weights: bytes) -> None:
        self.model.from_bytes(weights)

    def _after_loading(self) -> None:
        """Validate or adjust the loaded state. Subclasses may override this."""


def _credit_weights(meta: dict[str, Any], part: str) -> None:
    credits, existing = dict(srsly.read_json(CREDITS)), meta.get("license") or ""
    if credits["license"] not in existing.split(" AND "):
        meta["license"] = " AND ".join(filter(None, [credits["license"], existing]))
    known, sources = meta.get("sources") or [], credits["sources"].get(part, ())
    meta["sources"] = known + [source for source in sources if source not in known]
