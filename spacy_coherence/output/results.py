"""Write records as a table, CSV, Excel or JSON Lines."""

import csv
import io
import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, groupby, islice
from os import PathLike
from pathlib import Path
from typing import IO, Any

from ..documents.own_results import SHEET
from ..documents.reading import format_of
from ..errors import InputError
from ..records import CellStyle, DocumentRecord, Fields, Record
from ..safe_text import no_formula, one_line, printable
from ..settings import check_choice
from .drafts import Drafts, Intake, open_draft
from .temporary import Spool

FORMATS = ("table", "csv", "tsv", "jsonl", "xlsx")
_NAME_HEADINGS = "id test ratings links system faults notes index".split()
# A table is laid out this many lines at a time, so that a long one streams.
_LINES_AT_ONCE = 100
_XLSX_ROWS, _XLSX_CHARS, _XLSX_DIGITS = 1_048_576, 32_767, 15
# Excel would read _x0041_ as "A".
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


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
    """Write result records to a file or to standard output.

    A file is replaced only once all the records are written. If an input was not fully
    read, an existing file is kept and the records go to a name like scores.partial.csv.

    Args:
        records: The records from a function such as `score_documents`.
        output: A file, whose name may end in .gz or .zst. By default, standard output.
        format: "table", "csv", "tsv", "jsonl" or "xlsx". Defaults to the file's suffix.
        overwrite: Replace a file even if we did not write it, or it has been changed.
    """
    path = None if output is None else Path(output)
    format = choose_format(format, path)
    intake = Intake()
    with Drafts(overwrite=overwrite, intake=intake) as drafts:
        write_draft(intake.watch(records), path and drafts.file(path), format)
        # If no record has a result, treat the input as blank to keep earlier results.
        if not (intake.has_result or intake.unread):
            intake.is_blank = True


def write_draft(records: Iterable[Record], draft: Path | None, format: str) -> None:
    """Write records to a path from `Drafts`, or to standard output if it is None."""
    if format in ("table", "jsonl"):
        # The JSON is ASCII only, so that every control character is escaped.
        as_json = (json.dumps(record.to_json()) for record in records)
        with _open_text(draft, format) as file:
            lines = as_json if format == "jsonl" else _terminal_lines(records)
            file.writelines(f"{line}\n" for line in lines)
        return
    with closing(Spool(draft)) as rows:
        names: dict[str, object] = {}
        styled = map(_with_styles, records) if format == "xlsx" else records
        for row in chain.from_iterable(record.to_rows() for record in styled):
            names |= row
            rows.add(row)
        if format == "xlsx" and draft is not None:
            _write_xlsx(names, rows, draft)
        else:
            with _open_text(draft, format) as file:
                write_csv(names, rows, file, "\t" if format == "tsv" else ",")


@contextmanager
def _open_text(draft: Path | None, format: str) -> Iterator[IO[str]]:
    if draft is None:
        # In a notebook, stdout is not a TextIOWrapper and needs no encoding.
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if format == "table" else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
        yield sys.stdout
        sys.stdout.flush()
        return
    with (
        open_draft(draft) as binary,
        io.TextIOWrapper(binary, "utf-8", errors="replace", newline="") as file,
    ):
        # Excel reads CSV as UTF-8 only if it opens with a byte order mark.
        if format in ("csv", "tsv"):
            file.write("\ufeff")
        yield file


def _terminal_lines(records: Iterable[Record]) -> Iterator[str]:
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


def write_csv(
    names: Collection[str], rows: Iterable[Fields], file: IO[str], separator: str = ","
) -> None:
    csv.writer(file, delimiter=separator).writerows(
        [printable(no_formula(v)) if isinstance(v, str) else v for v in values]
        for values in _sheet_rows(names, rows)
    )


def _with_styles(record: Record) -> Record:
    if not isinstance(record, DocumentRecord):
        return record
    styled = {name: s for name, s in record.styles.items() if name in record.columns}
    return replace(record, columns={**record.columns, **styled})


def _write_xlsx(names: Collection[str], rows: Spool, draft: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(SHEET)
    sheet.freeze_panes = "A2"
    cells = (item for row in rows for item in row.items())
    hidden = {name for name, v in cells if isinstance(v, CellStyle) and v.is_hidden}
    for number, name in enumerate(names, 1):
        if name in hidden:
            sheet.column_dimensions[get_column_letter(number)].hidden = True

    def cell(value: Any) -> Any:
        if isinstance(style := value, CellStyle):
            if style.number_format == "General":
                return cell(style.value)
            styled = WriteOnlyCell(sheet, style.value)
            styled.number_format = style.number_format
            return styled
        would_be_rounded = isinstance(value, int) and abs(value) >= 10**_XLSX_DIGITS
        if not (isinstance(value, str) or would_be_rounded):
            return value
        text = _LIKE_AN_ESCAPE.sub("_x005F_", printable(str(value)))
        if len(text.encode("utf-16-le")) > 2 * _XLSX_CHARS:
            raise InputError(
                f"Excel holds {_XLSX_CHARS:,} characters in a cell, where an emoji "
                f"counts as two, and {text[:30]!r}… is longer. Write .csv or .jsonl."
            )
        as_text = WriteOnlyCell(sheet, text)
        # Otherwise a text that opens with "=" would be a formula.
        as_text.data_type = "s"
        return as_text

    try:
        for number, values in enumerate(_sheet_rows(names, rows), 1):
            if number > _XLSX_ROWS:
                raise InputError(
                    f"Excel holds {_XLSX_ROWS:,} rows at most. Write .csv or .jsonl."
                )
            sheet.append([cell(value) for value in values])
    finally:
        # This also removes the temporary file that holds the rows.
        with open_draft(draft) as file:
            workbook.save(file)


def _sheet_rows(names: Collection[str], rows: Iterable[Fields]) -> Iterator[list[Any]]:
    if names:
        yield list(names)
    for row in rows:
        yield [_flat(row.get(name)) for name in names]


def _flat(value: Any) -> Any:
    is_nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False) if is_nested else value
