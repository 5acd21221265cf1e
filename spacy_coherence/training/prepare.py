"""Read and annotate texts once, into the train and dev files for `spacy train`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from ..documents.document import Document
from ..documents.prose import Prose
from ..documents.reading import read
from ..errors import InputError
from ..inputs import add_context
from ..output.drafts import Drafts, Intake
from ..runner.processing import process
from ..settings import check_fraction
from .corpus import is_long_enough
from .labels import add_labels, labels_in_prose
from .splits import deal, group_near_duplicates

# A DocBin is read and written whole, so this bounds memory.
SHARD_TOKENS = 500_000
_BATCH_TEXTS = 32
_NAMES = ("train.spacy", "dev.spacy")


class TrainingText(NamedTuple):
    """A Document, with the categories and labels from its row."""

    document: Document
    cats: dict[str, float]
    labels: dict[str, Any] | None

    @classmethod
    def from_document(cls, document: Document) -> "TrainingText":
        if document.content is None:
            raise InputError(document.error)
        fields, prose = document.fields, document.prose
        cats = fields.get("cats") or {}
        if not isinstance(cats, dict) or not all(
            isinstance(value, int | float) for value in cats.values()
        ):
            raise InputError('`cats` must hold numbers by name, as in {"coherent": 1}.')
        # A `marks` that is no list may be a grade, and a lone `label` may be anything.
        if prose and isinstance(fields.get("marks"), list):
            return cls(document, cats, labels_in_prose(fields, prose))
        return cls(document, cats, None)

    def label(self, nlp: Language, doc: Doc) -> Doc:
        """Store the categories, prompt and labels on the text's Doc."""
        doc.cats.update(self.cats)
        if self.document.context:
            add_context(nlp, doc, self.document.context)
        if self.labels:
            add_labels(doc, self.labels)
        return doc


def read_texts(
    paths: Iterable[Path], output: Path, intake: Intake | None = None, **options: Any
) -> tuple[list[TrainingText], list[str]]:
    """Return the texts, and a message for each unusable one. `options` go to `read`."""
    texts, failures = [], []
    for document in _read(paths, output, options):
        if intake and document.error and document.row is None:
            intake.unread = intake.unread or document.source
        try:
            texts.append(TrainingText.from_document(document))
        except InputError as error:
            failures.append(f"{document.source}: {error}")
    return texts, failures


def _read(paths: Iterable[Path], output: Path, options: dict) -> Iterator[Document]:
    # The output may lie inside an input folder, with an earlier run's files.
    written = [output / name for name in _NAMES]
    written += [file for side in written for file in side.glob("*")]
    for path in paths:
        if path.resolve() in map(Path.resolve, written):
            raise InputError(f"{path} is both input and output. Name another output.")
        # Barzilay & Lapata's corpora have a file per order, and perm-1 is the original.
        if originals := sorted(path.rglob("[!.]*.perm-1")):
            as_plain: dict[str, Any] = options | {"input_format": "txt"}
            yield from map(_as_sentences, read(originals, **as_plain))
        else:
            yield from read(path, skip=written, **options)


def _as_sentences(document: Document) -> Document:
    """Split an ordering file, whose lines each have an id and then a sentence."""
    if document.text is None:
        return document
    lines = (line.split(maxsplit=1) for line in document.text.splitlines())
    sentences = [parts[1].strip() for parts in lines if len(parts) == 2]
    prose = Prose(" ".join(sentences))
    return replace(document, prose=prose, annotated=sentences, source_map=None)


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
