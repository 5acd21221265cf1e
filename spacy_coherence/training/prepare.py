"""Annotate texts once, into the train and dev files that `spacy train` reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from ..errors import InputError
from ..output.drafts import Drafts, Intake
from ..runner.processing import process
from ..settings import check_fraction
from .corpus import is_long_enough
from .sources import TrainingText
from .splits import deal, group_near_duplicates

# A DocBin is read and written whole, so this bounds memory.
SHARD_TOKENS = 500_000
_BATCH_TEXTS = 32
_NAMES = ("train.spacy", "dev.spacy")


@dataclass
class Summary:
    """Counts of the texts that were used, skipped or failed."""

    n_train: int = 0
    n_dev: int = 0
    n_too_short: int = 0
    n_near_duplicates: int = 0
    failures: list[str] = field(default_factory=list)


def prepare(
    nlp: Language,
    texts: Sequence[TrainingText],
    output: Path,
    *,
    dev_share: float = 0.1,
    seed: int = 0,
    overwrite: bool = False,
    intake: Intake | None = None,
) -> Summary:
    """Write `train.spacy` and `dev.spacy` in `output`; a large one is a folder."""
    if check_fraction("dev_share", dev_share) in (0, 1):
        raise InputError("`dev_share` must lie between 0 and 1: training needs both.")
    groups = group_near_duplicates((t.document.text or "" for t in texts), seed=seed)
    summary = Summary(n_near_duplicates=sum(len(g) for g in groups if len(g) > 1))
    packed = _annotate(nlp, [texts[i] for group in groups for i in group], summary)
    usable = (list(filter(None, islice(packed, len(group)))) for group in groups)
    with Drafts(overwrite=overwrite, intake=intake) as drafts:
        draft = drafts.folder(output, *_NAMES)
        train, dev = sides = [_Shards(draft / name) for name in _NAMES]
        for side, group in deal(usable, [1 - dev_share, dev_share]):
            for doc in group:
                sides[side].add(doc)
        summary.n_train, summary.n_dev = train.n_docs, dev.n_docs
        _require_both_sides(summary, len(texts))
        train.write(is_last=True)
        dev.write(is_last=True)
    return summary


def _annotate(
    nlp: Language, texts: Sequence[TrainingText], summary: Summary
) -> Iterator[DocBin | None]:
    """Yield a DocBin for each text, or None after noting why in the summary."""
    for batch in minibatch(texts, _BATCH_TEXTS):
        results = process(nlp, [t.document for t in batch], partial(_pack, nlp, batch))
        for text, result in zip(batch, results, strict=True):
            if isinstance(result, Exception):
                summary.failures.append(f"{text.document.source}: {result}")
            summary.n_too_short += result is None
            yield result if isinstance(result, DocBin) else None


def _pack(nlp: Language, batch: list[TrainingText], i: int, doc: Doc) -> DocBin | None:
    batch[i].label(nlp, doc)
    # Unlike a Doc, a DocBin outlives the memory zone that `process` opens.
    return DocBin(store_user_data=True, docs=[doc]) if is_long_enough(doc) else None


def _require_both_sides(summary: Summary, n_texts: int) -> None:
    if not summary.n_dev:
        fix = "Add more texts, each whole in a file or a record of its own."
        raise InputError(
            "There is too little to learn from: train and dev each need a text of two "
            f"or more sentences. Of {n_texts} texts, {summary.n_too_short} are too "
            f"short, {summary.n_near_duplicates} are near-duplicates and "
            f"{len(summary.failures)} failed. {next(iter(summary.failures), fix)}"
        )


class _Shards:
    """A writer of Docs to one .spacy file, or to a folder of them if they are many."""

    def __init__(self, path: Path) -> None:
        self.path, self.shard = path, DocBin(store_user_data=True)
        self.n_docs = self.n_files = self.n_tokens = 0

    def add(self, docs: DocBin) -> None:
        if self.n_tokens >= SHARD_TOKENS:
            self.write(is_last=False)
        self.shard.merge(docs)
        self.n_docs += len(docs)
        self.n_tokens += sum(map(len, docs.tokens))

    def write(self, *, is_last: bool) -> None:
        is_only = is_last and not self.n_files
        file = self.path if is_only else self.path / f"{self.n_files:05}.spacy"
        file.parent.mkdir(exist_ok=True)
        self.shard.to_disk(file)
        self.shard, self.n_tokens = DocBin(store_user_data=True), 0
        self.n_files += 1
