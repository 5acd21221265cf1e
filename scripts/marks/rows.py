"""Join the labels in corpus/labels, and those of the public sets, to their texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from spacy_coherence import from_document
from spacy_coherence.documents.document import Document
from spacy_coherence.documents.markup import MARKUPS
from spacy_coherence.training.labels import DOUBTFUL, PLAIN, RULED_OUT
from spacy_coherence.training.prepare import TrainingText

Row = dict[str, Any]

CORPUS = Path(__file__).parents[2] / "corpus"
# The kind of text of each source, by the start of its name.
_KINDS = {
    "prose/oasst": "answers",
    "prose/alpacaeval": "answers",
    "prose/techdocs": "docs",
    "prose/": "prose",
    "ratings/essays": "essays",
    "written/answers": "written_answers",
    "written/brief": "brief",
    "written/essays": "written_essays",
    "written/learners": "written_learners",
    "written/parallels": "written_parallels",
    "written/fluent": "fluent",
    "written/short": "short",
}
# marks/edited_* also has students' drafts. No real essay trains shipped weights.
_EDITED_KINDS = {"oasst": "answers", "hanna": "stories", "summeval": "summaries"}
# The fault for each kind of mark in the public sets. Other kinds aren't coherence.
PEOPLES_KINDS = {
    "entity omission": "reference",
    "event omission": "gap",
    "causal omission": "gap",
    "discontinuity": "gap",
    "salience": "stray",
    "off prompt": "stray",
    "duplication": "repeat",
    "redundant": "repeat",
    "repetitive": "repeat",
    "inconsistency": "contradiction",
    "self contradiction": "contradiction",
    "language": "garbled",
    "incoherent": "garbled",
}
# One in this many training groups is held out from the encoder, to fit the judge on.
_JUDGE_EVERY = 6


@cache
def read_labelled(data: Path, part: str, rounds: int = 0) -> dict[str, list[Row]]:
    """Read one part's rows, by kind of text. Each has its `text` and its labels.

    part: "train", "judge", "dev", "test", or "second" for a second labelling of test.
    rounds: How many rounds of labels to read; 0 reads them all.
    """
    found = defaultdict(list)
    for kind, row in (*_corpus_rows(data, rounds), *_public_rows(data)):
        is_held = crc32(str(row["group"]).encode()) % _JUDGE_EVERY == 0
        if part == ("judge" if is_held and row["part"] == "train" else row["part"]):
            found[kind].append(row)
    return dict(sorted(found.items()))


def labels_checksum() -> int:
    """Return a checksum of all the labels and model-written texts in corpus/."""
    return crc32(b"".join(map(Path.read_bytes, sorted(CORPUS.glob("*/**/*.jsonl")))))


def to_docs(nlp: Language, rows: Iterable[Row]) -> Iterator[Doc]:
    """Run the pipeline on each row, read with its markup, prompt and labels."""
    for row in rows:
        prose = MARKUPS[row.get("markup", "plain")](row["text"])
        document = Document(row["id"], row["id"], prose, row, context=row.get("prompt"))
        text = TrainingText.from_document(document)
        yield text.label(nlp, from_document(nlp, document))


def read_peoples_marks(data: Path, name: str) -> list[Row]:
    """Read a set that people marked, keeping only the marks of coherence faults."""
    return [
        row | {"marks": list(_peoples_marks(row["marks"]))}
        for row in _read(data, f"marks/{name}").values()
    ]


def _peoples_marks(marks: list[Row]) -> Iterator[Row]:
    for mark in marks:
        kinds = [PEOPLES_KINDS[kind] for kind in mark["kinds"] if kind in PEOPLES_KINDS]
        if kinds and mark["start"] < mark["end"]:
            yield mark | {"kind": kinds[0], "severity": DOUBTFUL}


def _corpus_rows(data: Path, rounds: int) -> Iterator[tuple[str, Row]]:
    for folder in sorted((CORPUS / "labels").glob("round-*"))[: rounds or None]:
        for path in sorted(folder.glob("*.jsonl")):
            for labels in srsly.read_jsonl(path):
                yield _join(data, dict(labels))


def _join(data: Path, labels: Row) -> tuple[str, Row]:
    source = _read(data, labels["source"])[labels["id"]]
    kind = next(k for start, k in _KINDS.items() if labels["source"].startswith(start))
    text = source["text"][slice(*labels.get("excerpt", [None]))]
    for start, end, new in reversed(labels.get("edits", [])):
        text = text[:start] + new + text[end:]
    row = {"text": text, "group": source["group"], "prompt": source.get("prompt")}
    return kind + "_slips" * ("edits" in labels), labels | row


def _public_rows(data: Path) -> Iterator[tuple[str, Row]]:
    for part in ("train", "dev"):
        for row in _read(data, f"marks/edited_{part}").values():
            if kind := _EDITED_KINDS.get(row["source"]):
                yield kind, row | {"part": part}
        for name in ("booookscore", "finegrained"):
            for row in read_peoples_marks(data, f"{name}_{part}"):
                yield name, row | {"part": part}
        for row in _read(data, f"marks/chatprotect_{part}").values():
            yield _chatprotect(row | {"part": part})


def _chatprotect(row: Row) -> tuple[str, Row]:
    """Label a pair only for contradiction, as a consistent one may be a repeat."""
    first, second = row["first"].strip(), row["second"].strip()
    text = f"{first} {second}"
    mark = {
        "start": len(first) + 1,
        "end": len(text),
        "kind": "contradiction",
        "severity": PLAIN if row["contradiction"] else RULED_OUT,
        "related": [[0, len(first)]],
    }
    kind = "clashing_pairs" if row["contradiction"] else "agreeing_pairs"
    return kind, row | {"text": text, "marks": [mark]}


@cache
def _read(data: Path, source: str) -> dict[str, Row]:
    if source.startswith("written/"):
        rows: Any = srsly.read_jsonl(CORPUS / f"{source}.jsonl")
    else:
        rows = srsly.read_gzip_jsonl(data / f"{source}.jsonl.gz")
    return {row["id"]: row for row in rows}
