"""Read files, folders and standard input as documents, skipping our own results."""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias

from ..errors import InputError
from ..settings import check_choice
from ..wording import count
from .document import Document
from .formats.asciidoc import parse_asciidoc
from .formats.delimited import read_delimited
from .formats.docbin import read_docbin
from .formats.excel import read_xlsx
from .formats.json_rows import read_json
from .formats.markdown import parse_markdown, parse_page, parse_quarto
from .formats.notebook import read_notebook
from .formats.parquet import read_parquet
from .formats.pdf import read_pdf
from .formats.rst import parse_rst
from .formats.text import read_html, read_text, read_whole
from .formats.word import read_docx
from .markup import MarkupReader
from .own_results import is_result_file
from .source import ReadOptions, Source
from .tables.columns import NoSuchColumn

Paths: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]
PathTest: TypeAlias = Callable[[Path], bool]

READERS: dict[str, Callable[[Source], Iterator[Document]]] = {
    "txt": read_text,
    "md": partial(read_whole, parse_markdown),
    "mdx": partial(read_whole, partial(parse_page, is_mdx=True)),
    "qmd": partial(read_whole, parse_quarto),
    "ipynb": read_notebook,
    "rst": partial(read_whole, parse_rst),
    "adoc": partial(read_whole, parse_asciidoc),
    "html": read_html,
    "docx": read_docx,
    "pdf": read_pdf,
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_xlsx,
    "jsonl": read_json,
    "parquet": read_parquet,
    "spacy": read_docbin,
}
_ALIASES = {
    "text": "txt",
    "markdown": "md",
    "rmd": "qmd",
    "rmarkdown": "qmd",
    "asciidoc": "adoc",
    "htm": "html",
    "xhtml": "html",
    "ndjson": "jsonl",
    "json": "jsonl",
}
# Read as plain text, these would get a score that means nothing.
_UNREADABLE = frozenset("doc rtf odt pages xls ods xml zip tar epub pptx".split())

STDIN = Path("-")
# Office keeps a lock file, ~$name, beside each open document.
_HIDDEN = (".", "~$", "__MACOSX")

_log = logging.getLogger(__name__)
_READ_FROM = "%s: the text is read from %.80r."


def read(
    path: Paths,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    markup: str | None = None,
    context_column: str | None = None,
    context: str | None = None,
    skip: Iterable[str | PathLike[str]] | PathTest = (),
    on_pass: Callable[[list[str]], object] = lambda paths: None,
) -> Iterator[Document]:
    """Read files as the commands do.

    Args:
        path: A file, a folder or a list of them. "-" is standard input.
        text_column: In a table, the column with the text, or a dotted path into one.
        id_column: The column that names each text, if it isn't `id`.
        input_format: A suffix such as "csv", to use in place of each file's own.
        encoding: The files' encoding, if not UTF-8, UTF-16, UTF-32 or Windows-1252.
        markup: What a plain text file or a cell holds: "plain", "markdown" or "html".
        context_column: The column that is read before each text, and not scored.
        context: A prompt or assignment to use for every text, instead of each row's.
        skip: Files to leave out of folders, or a function that tests each Path.
        on_pass: Called per folder with the files skipped for an unsupported format.

    Yields:
        Documents, one at a time and in order. One that can't be read has an `error`.
    """
    if input_format is not None:
        input_format = _ALIASES.get(input_format.lower(), input_format.lower())
        check_choice("input_format", input_format, READERS)
    if encoding is not None:
        try:
            "".encode(encoding)
        except LookupError:
            message = f"Unknown encoding {encoding!r}. Try utf-8 or cp1252."
            raise InputError(message) from None
    if context and context_column:
        raise InputError("Give either `context` or `context_column`, and not both.")
    parse = MarkupReader(markup)
    options = ReadOptions(
        text_column, input_format, encoding, id_column, context_column, parse
    )
    paths = as_paths(path)
    is_skipped = skip if callable(skip) else is_among(skip)

    def documents() -> Iterator[Document]:
        for entry in paths:
            if os.path.isdir(entry):
                from_entry = _read_folder(entry, options, is_skipped, on_pass)
            else:
                from_entry = _read_file(entry, options)
            reported = {None, "text", "sentences"}
            for document in from_entry:
                if not (text_column or document.column in reported):
                    reported.add(document.column)
                    _log.info(_READ_FROM, document.source, document.column)
                yield replace(document, context=context) if context else document

    return documents()


def is_among(paths: Iterable[str | PathLike[str]]) -> PathTest:
    known = {Path(path).resolve() for path in paths}
    return lambda path: bool(known) and path.resolve() in known


def as_paths(path: Paths) -> list[Path]:
    return list(map(Path, [path] if isinstance(path, str | PathLike) else path))


def read_stream(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    """Read the documents of an open file, whose name gives its format."""
    kind = options.input_format or format_of(Path(name))
    try:
        if kind in _UNREADABLE:
            raise InputError(
                f"A .{kind} file can't be read. Save it as .docx, .pdf, .txt or .csv."
            )
        is_empty = True
        with closing(Source(file, name, options)) as source:
            for document in READERS.get(kind, read_text)(source):
                is_empty = False
                yield replace(document, path=name)
        source.require_whole()
        if is_empty:
            warnings.warn(f"{name} holds no rows of text.", stacklevel=1)
    except InputError as error:
        failed = Document.failed(name, error)
        yield replace(failed, path=name, lacks_column=isinstance(error, NoSuchColumn))


def format_of(path: Path) -> str:
    is_packed = path.suffix.lower() in (".gz", ".zst")
    suffix = Path(path.stem if is_packed else path.name).suffix[1:].lower()
    return _ALIASES.get(suffix, suffix)


def _read_file(path: Path, options: ReadOptions) -> Iterator[Document]:
    if path == STDIN:
        yield from read_stream(sys.stdin.buffer, "stdin", options)
        return
    try:
        with path.open("rb") as file:
            yield from read_stream(file, str(path), options)
    except OSError as error:
        yield Document.failed(str(path), f"{error.strerror or error}.")


def _read_folder(
    root: Path,
    options: ReadOptions,
    skip: PathTest,
    on_pass: Callable[[list[str]], object],
) -> Iterator[Document]:
    n_read, others, results = 0, [], []
    errors: list[OSError] = []
    for path in _walk(root, skip, errors):
        if not (format_of(path) in READERS or options.input_format):
            others.append(path)
        elif is_result_file(path, format_of(path)):
            results.append(path)
        else:
            n_read += 1
            yield from _read_file(path, options)
    if results:
        _warn_of_passed_over(root, results, "that spacy-coherence wrote")
    yield from (Document.failed(error.filename, error.strerror) for error in errors)
    if not n_read:
        kinds = ", ".join(f".{name}" for name in READERS)
        message = f"This folder has no {kinds} file. Try `input_format`."
        yield Document.failed(str(root), message)
    elif others:
        _warn_of_passed_over(root, others, "of another kind")
        on_pass(list(map(str, others)))


def _warn_of_passed_over(root: Path, paths: list[Path], why: str) -> None:
    files, examples = count(len(paths), "file"), ", ".join(p.name for p in paths[:3])
    message = f"{root}: passed over {files} {why}, such as {examples}."
    warnings.warn(message, stacklevel=1)


def _walk(root: Path, skip: PathTest, errors: list[OSError]) -> Iterator[Path]:
    """Yield a folder's files in order, visiting each linked folder only once."""
    seen = {root.resolve()}
    for folder, inner, names in os.walk(root, onerror=errors.append, followlinks=True):
        subfolders = sorted(_visible(folder, inner, skip), key=Path.is_symlink)
        inner.clear()
        for path in subfolders:
            if (real := path.resolve()) in seen:
                continue
            seen.add(real)
            if real in root.resolve().parents:
                message = f"Passed over {path}, which links to a folder above."
                warnings.warn(message, stacklevel=1)
            else:
                inner.append(path.name)
        inner.sort()
        yield from _visible(folder, names, skip)


def _visible(folder: str, names: list[str], skip: PathTest) -> list[Path]:
    paths = (Path(folder, n) for n in sorted(names) if not n.startswith(_HIDDEN))
    return [path for path in paths if not skip(path)]
