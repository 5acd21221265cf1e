"""Answer `POST /api/files` with one text to edit, or a report on many."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

from ..analysis.explained import Explained
from ..documents.document import Document
from ..documents.reading import READERS, format_of, read_stream
from ..documents.source import ReadOptions
from ..errors import InputError
from ..faults import KINDS, NOTES, WEAK
from ..output.results import write_csv
from ..records import Fields, with_columns
from ..report.pages import Report
from ..runner.scorer import Scorer
from ..settings import check_choice
from ..tasks.describing import explain_documents
from .drafts import MAX_CHARS
from .thread_warnings import collecting_warnings

MAX_TEXTS = 5000
MAX_TOTAL_CHARS = 10_000_000

_MARKS = {"heading": "# ", "list_item": "- ", "quotation": "> "}
# The editor's labels for the argument names that appear in file readers' messages.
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
_SAVE = "Open it in {}, and save a copy as {}."
_ADVICE = {
    "doc rtf": _SAVE.format("Word", "a Word Document (.docx)"),
    "odt": _SAVE.format("LibreOffice or Word", "a Word Document (.docx)"),
    "pages": "Open it in Pages, and export it to Word.",
    "gdoc": "It is only a link. In Google Docs, download the text as .docx.",
    "xls ods numbers": _SAVE.format("your spreadsheet program", ".xlsx or .csv"),
    "zip tar rar 7z": "Unpack it, and use the folder.",
    "png jpg jpeg heic tif tiff": "It is a picture. Use the file it was made from.",
}


def read_uploads(
    files: Sequence[tuple[str, IO[bytes]]],
    scorer: Scorer,
    text_column: str | None,
    encoding: str | None,
    context: str | None = None,
) -> Fields:
    """Return a draft, a report or an `error`, with `choices` for the page's menus.

    A file's name gives its format and its title, and is never opened as a path.
    """
    if encoding is not None:
        check_choice("encoding", encoding, _ENCODINGS)
    columns: list[str] = []
    options = ReadOptions(text_column, encoding=encoding, on_columns=columns.extend)
    stream = chain.from_iterable(
        read_stream(file, name, options)
        for name, file in files
        if format_of(Path(name)) in READERS
    )
    with collecting_warnings() as warned:
        documents = list(_within_limits(stream))
    # Offer a setting's menu if a warning or error names it, or the request set it.
    messages = " ".join([*warned, *{document.error or "" for document in documents}])
    choices = {}
    if columns and (text_column or "`text_column`" in messages):
        choices["text_column"] = [(n, n) for n in dict.fromkeys(columns)][:_MAX_COLUMNS]
    if encoding or "`encoding`" in messages:
        choices["encoding"] = list(_ENCODINGS.items())
    for index, document in enumerate(documents):
        error = document.error and _name_controls(document.error)
        prompt = context or document.context
        documents[index] = replace(document, error=error, context=prompt)
    answer = _answer(documents, [name for name, _ in files], scorer)
    notes = [_name_controls(message) for message in warned]
    return answer | {"notes": notes[:10], "choices": choices}


def _name_controls(message: str) -> str:
    for name, label in _CONTROLS.items():
        message = message.replace(f"`{name}`", label)
    return message


def _answer(documents: list[Document], names: list[str], scorer: Scorer) -> Fields:
    skipped = [name for name in names if format_of(Path(name)) not in READERS]
    if not documents and skipped:
        return {"error": f"{skipped[0]}: {_advice_on(skipped[0])}"}
    if not documents:
        return {"error": "No text was found. A sheet needs a text in each row."}
    if all(document.error for document in documents):
        return {"error": f"{documents[0].source}: {documents[0].error}"}
    if len(names) == len(documents) == 1 and documents[0].row is None:
        return _as_draft(documents[0])
    report = Report(passed_over=skipped)
    read = {document.path for document in documents} | set(skipped)
    empty = [name for name in names if name not in read]
    documents += [Document.failed(name, "It holds no text.") for name in empty]
    rows = list(map(_row, report.collect(explain_documents(documents, scorer))))
    rows += [_row(Explained(id=n, error=f"Skipped. {_advice_on(n)}")) for n in skipped]
    sheet = io.StringIO()
    write_csv(dict.fromkeys(chain.from_iterable(rows)), rows, sheet)
    return {"html": report.render("Class report"), "csv": sheet.getvalue()}


def _advice_on(name: str) -> str:
    suffix = Path(name).suffix[1:].lower()
    tips = (tip for suffixes, tip in _ADVICE.items() if suffix in suffixes.split())
    advice = next(tips, "Save it as .docx, .pdf or .txt, or a sheet as .xlsx or .csv.")
    return f"This kind of file is not read. {advice}"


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


def _as_draft(document: Document) -> Fields:
    """Convert a document to an editor draft, with headings and lists as Markdown."""
    text, markup = document.text or "", "plain"
    marked = document.prose.marked_blocks if document.prose else None
    if format_of(Path(document.source)) == "md" and document.source_map:
        text, markup = document.source_map.source, "markdown"
    elif document.prose and any(block.kind in _MARKS for block in marked or ()):
        numbers = {("list_item", at): f"{n}. " for at, n in document.prose.numbers}
        lines = (
            numbers.get((kind, start), _MARKS.get(kind, "")) + content
            for kind, content, start, _ in document.blocks
            if content
        )
        text, markup = "\n\n".join(lines), "markdown"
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
