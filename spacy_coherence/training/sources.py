"""Read users' files into the texts that `prepare` takes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..documents.document import Document
from ..documents.prose import Prose
from ..documents.reading import read
from ..errors import InputError
from ..inputs import add_context
from ..output.drafts import Intake
from .labels import add_labels, labels_in_prose


class TrainingText(NamedTuple):
    """A Document, and what its row teaches."""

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
        # A teacher's `marks` are grades, and `label` alone may mean anything.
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
    written = [*output.glob("train.spacy/*"), *output.glob("dev.spacy/*")]
    written += [output / "train.spacy", output / "dev.spacy"]
    for path in paths:
        if path.resolve() in map(Path.resolve, written):
            raise InputError(f"{path} is both input and output. Name another output.")
        # Barzilay & Lapata's corpora have a file for each order. The first is right.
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
