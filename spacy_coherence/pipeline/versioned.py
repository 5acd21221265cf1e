"""A TrainablePipe that says which format it was saved in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from spacy.pipeline import TrainablePipe
from spacy.vocab import Vocab
from thinc.api import Model

FORMAT = 1

Self = TypeVar("Self", bound="VersionedPipe")


class VersionedPipe(TrainablePipe):
    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg = {"format": FORMAT}

    def from_bytes(self: Self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with self._explaining_failure():
            super().from_bytes(data, exclude=exclude)
        return self

    def from_disk(self: Self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        with self._explaining_failure():
            super().from_disk(path, exclude=exclude)
        return self

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            # The format is read first, and a later one may well fail to load.
            self._check_format()
            raise ValueError(
                f"The saved weights of '{self.name}' are damaged, or belong to "
                "another model than its config names. Restore them from a copy, "
                "and don't override the model of a saved pipeline."
            ) from error
        self._check_format()

    def _check_format(self) -> None:
        check_format(self.cfg["format"], f"'{self.name}'")


def check_format(found: int, what: str) -> None:
    if found > FORMAT:
        raise ValueError(
            f"{what} was saved in a later format ({found}) than this release reads "
            f"({FORMAT}). Upgrade spacy-coherence."
        )
