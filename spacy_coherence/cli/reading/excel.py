"""Excel workbooks."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import IO, Any

from .columns import NoSuchColumn
from .documents import Document, InputError, ReadOptions
from .streams import open_archive
from .tables import read_table


def read_xlsx(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    """Every visible sheet that has a text column."""
    import openpyxl

    archive = open_archive(file, max_xml_mb=500)
    workbook = openpyxl.load_workbook(archive, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    failures, has_text = [], False
    for sheet in sheets:
        source = name if len(sheets) == 1 else f"{name}:{sheet.title}"
        # Some programs record the wrong size, which would cut rows off.
        sheet.reset_dimensions()
        rows = ([_value(cell) for cell in row] for row in sheet.values)
        try:
            for document in read_table(enumerate(rows, 1), source, options):
                has_text = True
                if len(sheets) > 1:
                    document.fields.setdefault("sheet", sheet.title)
                yield document
        except NoSuchColumn as error:
            failures.append(Document.failed(source, error))
        except InputError as error:
            yield Document.failed(source, error)
    if not has_text:
        yield from failures


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, str):
        # Excel writes a carriage return as _x000D_.
        return unescape(cell)
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    return "" if cell is None else cell
