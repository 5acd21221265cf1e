"""Write records as a table, CSV, Excel or JSON Lines."""

import io
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, groupby, islice
from os import PathLike
from pathlib import Path
from typing import IO

from ..documents.packing import open_packed
from ..documents.reading import format_of
from ..errors import InputError
from ..records import Record
from ..safe_text import one_line, printable
from ..settings import check_choice
from .drafts import Drafts, Intake
from .sheets import with_styles, write_csv, write_xlsx
from .spool import Spool

FORMATS = ("table", "csv", "tsv", "jsonl", "xlsx")
_NAME_HEADINGS = "id test ratings links system faults notes index".split()
# A table is laid out this many lines at a time, so that a long one streams.
_LINES_AT_ONCE = 100


def choose_format(format: str | None, output: Path | None) -> str:
    suffix = format_of(output) if output else ""
    if format is None and suffix not in ("", "txt", *FORMATS):
        raise InputError(
            f"Can't write a .{suffix} file. Name it .csv, .xlsx, .jsonl or .txt. "
            "For a page, use `explain --html`."
        )
    default = suffix if suffix in FORMATS else "table"
    format = check_choice("format", (format or default).lower(), FORMATS)
    if format == "xlsx" and output is None:
        raise InputError("A workbook needs a file. Add `output='scores.xlsx'`.")
    return format


def write(
    records: Iterable[Record],
    output: str | PathLike[str] | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the records that a command's function gives.

    A file is replaced only once all the records are written. If an input could not
    be read whole, an earlier file stays, and these go beside it as NAME.partial.

    Args:
        records: Such as those of `score_documents`.
        output: A file, whose name may end in .gz or .zst. By default, standard output.
        format: "table", "csv", "tsv", "jsonl" or "xlsx". By default, the suffix's.
        overwrite: Replace a file even if we did not write it, or it has been changed.
    """
    path = None if output is None else Path(output)
    format = choose_format(format, path)
    intake = Intake()
    with Drafts(overwrite=overwrite, intake=intake) as drafts:
        write_draft(intake.watch(records), path and drafts.file(path), format)
        # Without one good record there is nothing to replace earlier results with.
        if not (intake.has_result or intake.unread):
            intake.is_blank = True


def write_draft(records: Iterable[Record], draft: Path | None, format: str) -> None:
    """Write records to a path from `Drafts`, or to standard output if it is None."""
    if format in ("table", "jsonl"):
        # JSON is in ASCII, so that no control code gets through as itself.
        as_json = (json.dumps(record.to_json()) for record in records)
        with _open_text(draft, format) as file:
            lines = as_json if format == "jsonl" else _terminal_lines(records)
            file.writelines(f"{line}\n" for line in lines)
        return
    with closing(Spool(draft)) as rows:
        names: dict[str, object] = {}
        styled = map(with_styles, records) if format == "xlsx" else records
        for row in chain.from_iterable(record.to_rows() for record in styled):
            names |= row
            rows.add(row)
        if format == "xlsx" and draft is not None:
            with open_packed(draft) as binary:
                write_xlsx(names, rows, binary)
        else:
            with _open_text(draft, format) as file:
                write_csv(names, rows, file, "\t" if format == "tsv" else ",")


@contextmanager
def _open_text(draft: Path | None, format: str) -> Iterator[IO[str]]:
    if draft is None:
        # A notebook's output is text already.
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if format == "table" else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
        yield sys.stdout
        sys.stdout.flush()
        return
    with (
        open_packed(draft) as binary,
        io.TextIOWrapper(binary, "utf-8", errors="replace", newline="") as file,
    ):
        # Excel reads CSV as UTF-8 only if it opens with a byte order mark.
        if format in ("csv", "tsv"):
            file.write("\ufeff")
        yield file


def _terminal_lines(records: Iterable[Record]) -> Iterator[str]:
    """Lay out records for a terminal. Neighbours with equal headings share a table."""
    shown = ((record, record.to_cells()) for record in records)
    runs = groupby(shown, key=lambda pair: pair[1] and list(pair[1]))
    for number, (headings, run) in enumerate(runs):
        if number:
            yield ""
        if headings is None:
            lines = chain.from_iterable(record.to_lines() for record, _ in run)
            yield from map(printable, lines)
        else:
            rows = ((cells or {}).values() for _, cells in run)
            yield from table_lines(headings, rows, _NAME_HEADINGS)


def table_lines(
    headings: Sequence[str], rows: Iterable[Iterable[str]], names: Collection[str]
) -> Iterator[str]:
    """Lay out rows as a table. Columns whose headings are in `names` align left."""
    from prettytable import PrettyTable

    table = PrettyTable(headings, border=False, padding_width=0, right_padding_width=2)
    for heading in headings:
        table.align[heading] = "l" if heading in names else "r"
        table.min_width[heading] = len(heading)
    rows = iter(rows)
    while chunk := list(islice(rows, _LINES_AT_ONCE)):
        table.add_rows([list(map(one_line, cells)) for cells in chunk])
        yield from (line.rstrip() for line in table.get_string().split("\n"))
        table.clear_rows()
        table.header = False
