"""Users' files, folders and standard input as a stream of documents."""

import gzip
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from ...settings import check_choice
from .delimited import read_delimited
from .documents import Document, InputError, ReadOptions
from .excel import read_xlsx
from .json_lines import read_json_lines
from .prose import read_docbin, read_docx, read_markdown, read_text
from .streams import buffered

__all__ = [
    "READERS",
    "STDIN",
    "Document",
    "InputError",
    "ReadOptions",
    "format_of",
    "read_documents",
]

READERS: dict[str, Callable[[IO[bytes], str, ReadOptions], Iterator[Document]]] = {
    "txt": read_text,
    "md": read_markdown,
    "docx": read_docx,
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_xlsx,
    "jsonl": read_json_lines,
    "spacy": read_docbin,
}
_ALIASES = {"text": "txt", "markdown": "md", "ndjson": "jsonl", "json": "jsonl"}
# Read as plain text, these would get a score that means nothing.
_UNREADABLE = frozenset(
    [
        "pdf",
        "doc",
        "rtf",
        "odt",
        "pages",
        "xls",
        "ods",
        "htm",
        "html",
        "xml",
        "zip",
        "tar",
        "parquet",
    ]
)

STDIN = Path("-")


def read_documents(
    paths: Iterable[Path], options: ReadOptions, *, skip: Iterable[Path] = ()
) -> Iterator[Document]:
    """Every document, in order. What can't be read comes as a failed Document.

    skip: Files to pass over in folders, such as the command's own output.
    """
    if options.input_format is not None:
        check_choice("--input-format", options.input_format, READERS)
    if options.encoding is not None:
        try:
            "".encode(options.encoding)
        except LookupError:
            raise InputError(
                f"Unknown encoding {options.encoding!r}. Try utf-8 or cp1252."
            ) from None
    skipped = {path.resolve() for path in skip}
    return (
        document
        for path in paths
        for document in (
            _read_folder(path, options, skipped)
            if path.is_dir()
            else _read(path, options)
        )
    )


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return _ALIASES.get(suffix, suffix)


def _read_folder(
    root: Path, options: ReadOptions, skip: set[Path]
) -> Iterator[Document]:
    n_read, others = 0, []
    errors: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = sorted(filter(_is_visible, folders))
        for path in (Path(folder, name) for name in sorted(filter(_is_visible, names))):
            if path.resolve() in skip:
                continue
            if format_of(path) in READERS or options.input_format:
                n_read += 1
                yield from _read(path, options)
            else:
                others.append(path.name)
    yield from (Document.failed(error.filename, error.strerror) for error in errors)
    if not n_read:
        kinds = ", ".join(f".{name}" for name in READERS)
        yield Document.failed(
            str(root), f"This folder has no {kinds} file. Try --input-format."
        )
    elif others:
        warnings.warn(
            f"{root}: passed over {len(others)} of another kind, such as "
            f"{', '.join(others[:3])}.",
            stacklevel=1,
        )


def _is_visible(name: str) -> bool:
    # Office keeps a lock file, ~$name, beside each open document.
    return not name.startswith((".", "~$", "__MACOSX"))


def _read(path: Path, options: ReadOptions) -> Iterator[Document]:
    name = "stdin" if path == STDIN else str(path)
    kind = options.input_format or format_of(path)
    try:
        if kind in _UNREADABLE:
            raise InputError(
                f"A .{kind} file can't be read. Save it as .txt, .docx or .csv."
            )
        with ExitStack() as stack:
            file: Any = stack.enter_context(
                buffered(sys.stdin.buffer) if path == STDIN else path.open("rb")
            )
            if file.peek(2).startswith(b"\x1f\x8b"):
                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            yield from READERS.get(kind, read_text)(file, name, options)
    except InputError as error:
        yield Document.failed(name, error)
    except Exception as error:
        # Each format's library has its own errors for a damaged file.
        reason = getattr(error, "strerror", None)
        damaged = (
            f"It is damaged, or not a .{kind or 'txt'} file ({error}). Save it again."
        )
        yield Document.failed(name, f"{reason}." if reason else damaged)
