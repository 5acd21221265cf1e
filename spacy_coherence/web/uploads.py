"""The answer to `POST /api/files`: one text to edit, or a report on many."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ..analysis.explained import Explained
from ..documents.document import Document
from ..documents.reading import READERS, format_of, read_stream
from ..documents.source import ReadOptions
from ..errors import InputError
from ..faults import KINDS, NOTES, WEAK
from ..output.sheets import write_csv
from ..records import Fields, with_columns
from ..report.pages import Report
from ..report.skipped import advice_on
from ..runner.scorer import Scorer
from ..settings import check_choice
from ..tasks.explain import explain_documents
from .drafts import MAX_CHARS
from .thread_warnings import collecting_warnings

MAX_TEXTS = 5000
MAX_TOTAL_CHARS = 10_000_000

_MARKS = {"heading": "# ", "list_item": "- ", "quotation": "> "}
# The page's label for each argument that a reader's message may name.
_CONTROLS = {"text_column": "“Text column”", "encoding": "“Encoding”"}
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_MAX_COLUMNS = 500


def read_uploads(
    files: Sequence[tuple[str, IO[bytes]]],
    scorer: Scorer,
    text_column: str | None,
    encoding: str | None,
    context: str | None = None,
) -> dict[str, Any]:
    """Give a draft, a report or an `error`, and the `choices` that its messages name.

    A file's name gives its format and its title, and is never opened as a path.
    """
    if encoding is not None:
        check_choice("encoding", encoding, _ENCODINGS)
    columns: list[str] = []
    options = ReadOptions(text_column, encoding=encoding, on_columns=columns.extend)
    skipped = [name for name, _ in files if format_of(Path(name)) not in READERS]
    found = chain.from_iterable(
        read_stream(file, name, options)
        for name, file in files
        if format_of(Path(name)) in READERS
    )
    with collecting_warnings() as taken:
        documents = list(_within_limits(found))
    said = " ".join([*taken, *{document.error or "" for document in documents}])
    choices = {
        name: values
        for name, values in (
            ("text_column", [(n, n) for n in dict.fromkeys(columns)][:_MAX_COLUMNS]),
            ("encoding", list(_ENCODINGS.items())),
        )
        if values and (f"`{name}`" in said or getattr(options, name))
    }
    documents = [
        replace(
            d, error=d.error and _name_controls(d.error), context=context or d.context
        )
        for d in documents
    ]
    answer: dict[str, Any]
    if not documents and skipped:
        answer = {"error": f"{skipped[0]}: {advice_on(skipped[0])}"}
    elif not documents:
        answer = {"error": "No text was found. A sheet needs a text in each row."}
    elif all(document.error for document in documents):
        answer = {"error": f"{documents[0].source}: {documents[0].error}"}
    elif len(files) == 1 and documents[0].row is None and len(documents) == 1:
        answer = _as_draft(documents[0])
    else:
        answer = _as_report(documents, [n for n, _ in files], skipped, scorer)
    return answer | {"notes": list(map(_name_controls, taken))[:10], "choices": choices}


def _name_controls(message: str) -> str:
    for name, label in _CONTROLS.items():
        message = message.replace(f"`{name}`", label)
    return message


def _as_report(
    documents: list[Document], names: list[str], skipped: list[str], scorer: Scorer
) -> dict[str, Any]:
    report = Report(passed_over=skipped)
    read = {document.path for document in documents} | set(skipped)
    documents += [
        Document.failed(n, "It holds no text.") for n in names if n not in read
    ]
    rows = list(map(_row, report.collect(explain_documents(documents, scorer))))
    rows += [_row(Explained(id=n, error=f"Skipped. {advice_on(n)}")) for n in skipped]
    sheet = io.StringIO()
    write_csv(dict.fromkeys(chain.from_iterable(rows)), rows, sheet)
    return {"html": report.render("Class report"), "csv": sheet.getvalue()}


def _within_limits(documents: Iterator[Document]) -> Iterator[Document]:
    n_chars = n_held = 0
    for number, document in enumerate(documents, 1):
        n_chars += len(document.text or "")
        # Other columns, and texts that are too long, take memory too.
        n_held += document.row.size if document.row else 0
        if number > MAX_TEXTS or max(n_chars, n_held / 4) > MAX_TOTAL_CHARS:
            raise InputError(
                f"A report takes up to {MAX_TEXTS:,} texts and {MAX_TOTAL_CHARS:,} "
                "characters. Send fewer, or use the command `spacy-coherence score`."
            )
        yield document


def _as_draft(document: Document) -> dict[str, Any]:
    """Convert a document to an editor draft, with headings and lists as Markdown."""
    text, markup = document.text or "", "plain"
    if format_of(Path(document.source)) == "md" and document.source_map:
        text, markup = document.source_map.source, "markdown"
    elif document.prose and any(
        b.kind in _MARKS for b in document.prose.marked_blocks or ()
    ):
        blocks = (block for block in document.blocks if block.text)
        numbers = {("list_item", at): f"{n}. " for at, n in document.prose.numbers}
        text = "\n\n".join(
            numbers.get((b.kind, b.start), _MARKS.get(b.kind, "")) + b.text
            for b in blocks
        )
        markup = "markdown"
    if len(text) > MAX_CHARS:
        raise InputError(
            f"The editor takes {MAX_CHARS:,} characters, and this file has "
            f"{len(text):,}. Split it, or use the command `spacy-coherence explain`."
        )
    return {"text": text, "markup": markup}


def _row(record: Explained) -> Fields:
    kinds = Counter(sentence["fault"] for sentence in record.sentences)
    kinds.update(note["kind"] for note in record.notes)
    is_assessed = record.n_weak is not None
    counted = (kind for kind in (*KINDS, *NOTES) if kind != WEAK)
    row = {
        **{n: getattr(record, n) for n in ("id", "coherence", "n_sentences", "n_weak")},
        "to_work_on": "; ".join(priority.title for priority in record.priorities),
        **{f"n_{kind}": kinds[kind] if is_assessed else None for kind in counted},
        **{name: getattr(record, name) for name in ("model", "warning", "error")},
    }
    return with_columns(row, record.columns)
