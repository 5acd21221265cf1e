"""Stream records out as a table, CSV or JSON Lines."""

import csv
import json
import os
import re
import shutil
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ..batch.processing import Record
from ..settings import check_choice
from .terminal import EXIT_CLOSED_PIPE, printable

FORMATS = ("table", "csv", "jsonl")

# CSV has one header, so it is settled on this many rows.
_HEADER_ROWS = 256
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class View:
    """How a command's records look in the formats that aren't JSON."""

    lines: Callable[[Record], Iterable[str]]
    rows: Callable[[Record], Iterable[Record]]
    header: Callable[[Record], str] | None = None
    """Printed above a record whenever it is not that of the record before."""


def with_columns(record: Record, columns: Mapping[str, Any]) -> Record:
    """The record, and the input's columns under names that it doesn't use."""
    joined = dict(record)
    for name, value in columns.items():
        while name in joined:
            name = f"input_{name}"
        joined[name] = value
    return joined


def choose_format(format: str | None, output: Path | None) -> str:
    suffix = output.suffix.lower()[1:] if output else ""
    if format is None and suffix not in ("", "txt", *FORMATS):
        raise ValueError(
            f"Can't write a .{suffix} file. Name it .csv, .jsonl or .txt. "
            "For a page, use `explain --html`."
        )
    default = suffix if suffix in FORMATS else "table"
    return check_choice("--format", (format or default).lower(), FORMATS)


@contextmanager
def open_output(path: Path | None, format: str) -> Iterator[IO[str]]:
    if path is None:
        encoding = None if format == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")  # type: ignore[union-attr]
        try:
            yield sys.stdout
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(EXIT_CLOSED_PIPE)
        return
    # Excel reads CSV as UTF-8 only if it opens with a byte order mark.
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    with (
        replacing(path) as draft,
        draft.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        yield file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place only if all goes well."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"Can't write {path}. Name a file in a folder that exists.")
    if path.exists() and not path.is_file():
        # A device or a pipe can't be replaced.
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_records(
    records: Iterable[Record], file: IO[str], format: str, view: View
) -> None:
    if format == "csv":
        _write_csv(chain.from_iterable(map(view.rows, records)), file)
        return
    last_header = None
    for record in records:
        if format == "jsonl":
            # ASCII, so that no control code gets through as itself.
            print(json.dumps(record), file=file)
            continue
        if view.header and (header := view.header(record)) != last_header:
            print(f"\n{header}" if last_header else header, file=file)
            last_header = header
        for line in view.lines(record):
            print(printable(line), file=file)


def _write_csv(rows: Iterator[Record], file: IO[str]) -> None:
    head = list(islice(rows, _HEADER_ROWS))
    names = dict.fromkeys(chain.from_iterable(head))
    writer = csv.writer(file)
    if names:
        writer.writerow(map(_cell, names))
    for row in chain(head, rows):
        writer.writerow([_cell(row.get(name)) for name in names])
        for name in row.keys() - names:
            warnings.warn(
                f"The column {name!r} came too late for the CSV header. "
                "Use --format jsonl to keep it.",
                stacklevel=1,
            )


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a formula; after an apostrophe, it is text.
    is_formula = _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return printable(f"'{value}" if is_formula else value)
