"""Write results as CSV or as an Excel workbook."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import IO, Any, TypeAlias

from ..documents.folders import SHEET
from ..errors import InputError
from ..records import CellStyle, DocumentRecord, Record
from ..safe_text import no_formula, printable

Rows: TypeAlias = Iterable[Mapping[str, Any]]

_XLSX_ROWS, _XLSX_CHARS, _XLSX_DIGITS = 1_048_576, 32_767, 15
# Excel would read _x0041_ as "A".
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(
    names: Collection[str], rows: Rows, file: IO[str], separator: str = ","
) -> None:
    csv.writer(file, delimiter=separator).writerows(
        [printable(no_formula(v)) if isinstance(v, str) else v for v in values]
        for values in _header_and_rows(names, rows)
    )


def with_styles(record: Record) -> Record:
    """Put the input workbook's styled cells in a record's columns, for `write_xlsx`."""
    if not isinstance(record, DocumentRecord):
        return record
    styled = {name: s for name, s in record.styles.items() if name in record.columns}
    return replace(record, columns={**record.columns, **styled})


def write_xlsx(names: Collection[str], rows: Rows, file: IO[bytes]) -> None:
    """Write a workbook of one sheet. It loops over the rows twice."""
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
        for number, values in enumerate(_header_and_rows(names, rows), 1):
            if number > _XLSX_ROWS:
                raise InputError(
                    f"Excel holds {_XLSX_ROWS:,} rows at most. Write .csv or .jsonl."
                )
            sheet.append([cell(value) for value in values])
    finally:
        # This also removes the temporary file that holds the rows.
        workbook.save(file)


def _header_and_rows(names: Collection[str], rows: Rows) -> Iterator[list[Any]]:
    if names:
        yield list(names)
    for row in rows:
        yield [_flat(row.get(name)) for name in names]


def _flat(value: Any) -> Any:
    is_nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False) if is_nested else value
