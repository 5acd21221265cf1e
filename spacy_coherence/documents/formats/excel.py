"""Read Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import IO, Any, TypeAlias

from ...errors import InputError
from ...records import CellStyle
from ..document import Document, Row
from ..source import Source, blaming_the_file
from ..tables.columns import SAMPLE_ROWS, NoSuchColumn, free_name
from ..tables.rows import Table

_NO_SAVED_VALUE = InputError(
    "A formula has no saved value. Open the file in a spreadsheet program and save "
    "it, which works the formulas out."
)
# In a number format: a digit placeholder, or literal text.
_FORMAT_PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-() ])')
_STRICT = re.compile(rb"""(=["']http://)purl\.oclc\.org/ooxml/(\w+)/""")
_ESCAPE = re.compile(rb"(_x[0-9A-Fa-f]{4}_)|x005F_")
_MAX_EMPTY_CELLS = 10**8
_MAX_COLUMNS = 2**14

_SheetRows: TypeAlias = Iterator[tuple[int, dict[int, Any], dict[int, CellStyle]]]
"""Rows as (row number, values, styles). The dicts are keyed by column number."""


def read_xlsx(source: Source) -> Iterator[Document]:
    """Read the documents of every visible sheet that has a text column."""
    import openpyxl

    with blaming_the_file("xlsx"):
        copy = _clean_copy(source.archive(max_xml_mb=500))
        workbook = openpyxl.load_workbook(copy, read_only=True, data_only=True)
        # Load the formulas too, or one with no saved value looks like an empty cell.
        formulas = openpyxl.load_workbook(copy, read_only=True)
        if not workbook.worksheets:
            raise LookupError("it has no sheet")
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    failures, has_text = [], False
    for sheet in sheets:
        title = _unescaped(sheet.title) if len(sheets) > 1 else None
        name = f"{source.name}:{title}" if title else source.name
        rows = _filled_cells(sheet, formulas[sheet.title])
        try:
            hidden = _hidden_columns(sheet)
            for document in _read_sheet(rows, hidden, name, title, source):
                has_text = True
                yield document
        except NoSuchColumn as error:
            failures.append(Document.failed(name, error))
        except InputError as error:
            yield Document.failed(name, error)
    if not has_text:
        yield from failures
    elif failures:
        names = ", ".join(failure.source for failure in failures)
        message = f"Passed over sheets without a column of text: {names}."
        warnings.warn(message, stacklevel=1)


def _read_sheet(
    rows: _SheetRows, hidden: set[int], name: str, title: str | None, source: Source
) -> Iterator[Document]:
    """Read a sheet as a table of the columns that are filled in its first rows."""
    if not (head := list(islice(rows, SAMPLE_ROWS))):
        return
    numbers = sorted({number for _, cells, _ in head for number in cells})
    sample = {line: [cells.get(n, "") for n in numbers] for line, cells, _ in head}
    try:
        table = Table(sample, name, source.options, numbers)
    except NoSuchColumn as error:
        if any(_NO_SAVED_VALUE in cells for cells in sample.values()):
            raise InputError(f"{_NO_SAVED_VALUE} {error}") from None
        raise
    names = dict(zip(numbers, table.names, strict=False))
    typed_names = dict(zip(table.names, table.typed_names, strict=True))
    hidden_names = [name for number, name in names.items() if number in hidden]
    for line, filled, formatted in chain(head, rows):
        cells = [filled.pop(number, "") for number in numbers]
        if table.is_heading(line, cells):
            continue
        values = table.name_cells(cells)
        # The remaining cells are in columns that were empty in the first rows.
        for number, cell in filled.items():
            values[free_name(f"column_{number}", values)] = cell
        if title:
            values[free_name("sheet", values)] = title
        kept = [None if cell == "" else cell for cell in values.values()]
        row = Row("xlsx", line, [typed_names.get(n, n) for n in values], kept)
        document = _document(table, row, values, source.name)
        styles = {names[n]: style for n, style in formatted.items() if n in names}
        for column in hidden_names:
            plain = CellStyle(document.fields.get(column), "General")
            styles[column] = styles.get(column, plain)._replace(is_hidden=True)
        yield replace(document, styles=styles)


def _document(table: Table, row: Row, values: dict[str, Any], file: str) -> Document:
    unsaved = [name for name, cell in values.items() if cell is _NO_SAVED_VALUE]
    for name in unsaved:
        if name != table.text_column:
            warnings.warn(f"{file}, column {name!r}: {_NO_SAVED_VALUE}", stacklevel=1)
    document = table.document(row, values | dict.fromkeys(unsaved, ""))
    if table.text_column in unsaved:
        return replace(document, prose=None, error=str(_NO_SAVED_VALUE))
    return document


def _hidden_columns(sheet: Any) -> set[int]:
    """Find the hidden columns' numbers, which openpyxl omits when it streams."""
    from openpyxl.xml.functions import iterparse

    is_hidden = bytearray(_MAX_COLUMNS + 1)
    with blaming_the_file("xlsx"), sheet._get_source() as xml:
        for _, element in iterparse(xml, events=("start",)):
            if element.tag.endswith("}sheetData"):
                break
            if element.tag.endswith("}col") and element.get("hidden") in ("1", "true"):
                span = slice(int(element.get("min")), int(element.get("max")) + 1)
                is_hidden[span] = b"\1" * len(is_hidden[span])
    return {number for number, flag in enumerate(is_hidden) if flag}


def _filled_cells(sheet: Any, formulas: Any) -> _SheetRows:
    # The size that a sheet states may be too small, or pad every row to 16,384 cells.
    sheet.reset_dimensions()
    formulas.reset_dimensions()
    n_empty = 0
    with blaming_the_file("xlsx"):
        rows = zip(sheet.rows, formulas.values, strict=True)
        for number, (cells, typed) in enumerate(rows, 1):
            places = [n for n, value in enumerate(typed) if value is not None]
            # Rows and empty cells count towards the limit; filled cells offset that.
            n_empty += 20 + len(typed) - 100 * len(places)
            if n_empty > _MAX_EMPTY_CELLS:
                raise InputError("It has millions of empty cells. Take them out.")
            filled = {n + 1: v for n in places if (v := _value(cells[n])) != ""}
            if any(str(value).strip() for value in filled.values()):
                styles = {n: s for n in filled if (s := _style(cells[n - 1]))}
                yield number, filled, styles


def _style(cell: Any) -> CellStyle | None:
    if cell.value is None or isinstance(cell.value, str):
        return None
    is_plain = cell.number_format == "General" and not cell.is_date
    return None if is_plain else CellStyle(cell.value, cell.number_format)


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        # A formula whose result is "" has the type "str". Otherwise none was saved.
        return "" if cell.data_type == "str" else _NO_SAVED_VALUE
    if isinstance(value, str):
        return _unescaped(value)
    if type(value) in (int, float) and value >= 0 and value % 1 == 0 and cell.has_style:
        return _as_code(int(value), cell.number_format) or value
    return str(value) if isinstance(value, date | time | timedelta) else value


def _as_code(number: int, format: str) -> str | None:
    """Format an id number as Excel would, with a format like 0000 or "S"00-00."""
    parts = _FORMAT_PART.findall(format)
    n_places = sum(bool(place) for place, *_ in parts)
    if n_places < 2 or _FORMAT_PART.sub("", format):
        return None
    digits = str(number).zfill(n_places)
    n_first = len(digits) - n_places + 1
    pieces = iter([digits[:n_first], *digits[n_first:]])
    return "".join(next(pieces) if place else "".join(rest) for place, *rest in parts)


def _unescaped(text: str) -> str:
    """Decode Excel's escapes: _x000D_ for a carriage return, and two for an emoji."""
    from openpyxl.utils.escape import unescape

    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _clean_copy(file: IO[bytes]) -> IO[bytes]:
    """Copy a workbook, rewriting its XML to work around two faults in openpyxl.

    openpyxl finds no sheets in a Strict OOXML file, and drops every "x005F_" from text.
    """
    copy = io.BytesIO()
    with (
        zipfile.ZipFile(file) as old,
        zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in dict.fromkeys(old.namelist()):
            with old.open(name) as part, new.open(name, "w") as cleaned:
                rest = b""
                while name.endswith((".xml", ".rels")) and (block := part.read(2**20)):
                    # Split at a "<", which neither pattern in `_clean` can span.
                    block = rest + block
                    end = block.rfind(b"<") if b"<" in block[1:] else len(block)
                    cleaned.write(_clean(block[:end]))
                    rest = block[end:]
                cleaned.write(_clean(rest))
    return copy


def _clean(xml: bytes) -> bytes:
    xml = _STRICT.sub(rb"\1schemas.openxmlformats.org/\2/2006/", xml)
    # Spell each escape in an equivalent way that openpyxl leaves alone.
    return _ESCAPE.sub(lambda m: m[0].lower() if m[1] else b"_x0078_005F_", xml)
