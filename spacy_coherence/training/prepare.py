"""Annotate texts once, into the train and dev files that `spacy train` reads."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..pipeline.from_sentences import from_sentences
from ..settings import check_fraction
from .corpus import is_long_enough
from .splits import deal, group_near_duplicates

Text: TypeAlias = str | Sequence[str]
"""A text, or its sentences if they are known."""

# A DocBin is read and written whole, so this bounds memory.
SHARD_TOKENS = 500_000


@dataclass(frozen=True)
class Prepared:
    """What became of the texts."""

    n_train: int
    n_dev: int
    n_too_short: int
    n_too_long: int
    n_near_duplicates: int
    """Texts that are much like another, and so were kept on its side."""


def prepare(
    nlp: Language,
    texts: Iterable[Text],
    output: Path,
    *,
    dev_share: float = 0.1,
    seed: int = 0,
) -> Prepared:
    """Write `train.spacy` and `dev.spacy` in `output`; a large one is a folder."""
    if check_fraction("dev_share", dev_share) in (0, 1):
        raise ValueError("`dev_share` must lie between 0 and 1: training needs both.")
    given = list(texts)
    kept = [text for text in given if len(_joined(text)) <= nlp.max_length]
    groups = group_near_duplicates(map(_joined, kept), seed=seed)
    docs = _annotate(nlp, (kept[index] for group in groups for index in group))
    usable = (list(filter(is_long_enough, islice(docs, len(g)))) for g in groups)
    output.mkdir(parents=True, exist_ok=True)
    # Earlier files stay as they are unless this run succeeds.
    with TemporaryDirectory(prefix=".", dir=output) as scratch:
        train, dev = sides = [_Shards(Path(scratch, n)) for n in ("train", "dev")]
        for side, group in deal(usable, [1 - dev_share, dev_share]):
            for doc in group:
                sides[side].add(doc)
        result = Prepared(
            n_train=train.n_docs,
            n_dev=dev.n_docs,
            n_too_short=len(kept) - train.n_docs - dev.n_docs,
            n_too_long=len(given) - len(kept),
            n_near_duplicates=sum(len(group) for group in groups if len(group) > 1),
        )
        if not dev.n_docs:
            raise ValueError(
                "There is too little to learn from: train and dev each need a text "
                f"of two or more sentences. Of {len(given)} texts, "
                f"{result.n_too_short} are too short, {result.n_too_long} are over "
                f"nlp.max_length and {result.n_near_duplicates} are near-duplicates. "
                "Add more texts, each in a file or a record of its own."
            )
        train.move_to(output / "train.spacy")
        dev.move_to(output / "dev.spacy")
    return result


def _joined(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def _annotate(nlp: Language, texts: Iterable[Any]) -> Iterator[Doc]:
    for is_raw, run in groupby(texts, key=lambda text: isinstance(text, str)):
        if is_raw:
            yield from nlp.pipe(run, batch_size=32)
        else:
            yield from (from_sentences(nlp, sentences) for sentences in run)


class _Shards:
    """Docs on their way to one .spacy file, or to a folder of them."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.files: list[Path] = []
        self.n_docs = 0
        self._start_shard()

    def add(self, doc: Doc) -> None:
        if self.n_tokens >= SHARD_TOKENS:
            self.shard.to_disk(self.files[-1])
            self._start_shard()
        self.shard.add(doc)
        self.n_docs += 1
        self.n_tokens += len(doc)

    def move_to(self, path: Path) -> None:
        self.shard.to_disk(self.files[-1])
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        (self.folder if len(self.files) > 1 else self.files[0]).rename(path)

    def _start_shard(self) -> None:
        # The user data holds what `topic_comment` found.
        self.shard = DocBin(store_user_data=True)
        self.n_tokens = 0
        self.files.append(self.folder / f"{len(self.files):05}.spacy")
