"""Read the Markdown cells of a Jupyter notebook, and find their lines in the file."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...errors import InputError
from ..document import Document
from ..positions import JSON_STRING, Anchors, SourceMap, string_anchors
from ..source import MAX_CHARS, TOO_LONG, Source, blaming_the_file
from .markdown import parse_page

# Most of a large notebook is its pictures.
_MAX_FILE_CHARS = 100_000_000
# A code cell is replaced by a horizontal rule, a block that is not prose.
_CODE, _BETWEEN_CELLS = "***", "\n\n"
_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*:\s*')
_FENCE = re.compile(r"(?m)^ {0,3}(`{3,})[^`\n]*$")


def read_notebook(source: Source) -> Iterator[Document]:
    file = source.text(limit=_MAX_FILE_CHARS, fix="Clear outputs.")
    with blaming_the_file("ipynb"):
        cells = json.loads(file)["cells"]
        text = _BETWEEN_CELLS.join(map(_markdown_of, cells))
    if len(text) > MAX_CHARS:
        raise InputError(TOO_LONG)
    source_map = SourceMap(file, find_text=partial(_find_cells, cells))
    yield Document(source.name, source.name, parse_page(text), source_map=source_map)


def _markdown_of(cell: dict[str, Any]) -> str:
    if cell["cell_type"] != "markdown":
        return _CODE
    text = "".join(cell["source"])
    # Close any open code fence, so that it doesn't run into the next cell.
    fences = _FENCE.findall(text)
    return f"{text}\n{fences[-1]}" if len(fences) % 2 else text


def _find_cells(cells: list[dict[str, Any]], file: str) -> Anchors:
    decode = json.JSONDecoder().raw_decode
    starts = (key.end() for key in _SOURCE_KEY.finditer(file))
    values = ((start, *decode(file, start)) for start in starts)
    anchors, offset = [], 0
    for cell in cells:
        # Metadata and outputs may have a "source" key too, so compare the values.
        spans = ((a, b) for a, value, b in values if value == cell["source"])
        span = next(spans, (0, 0)) if "source" in cell else (0, 0)
        at = offset
        if cell["cell_type"] == "markdown":
            for string in JSON_STRING.finditer(file, *span):
                anchors += [(at + a, b) for a, b in string_anchors(string)]
                at += len(json.loads(string[0]))
        offset += len(_markdown_of(cell)) + len(_BETWEEN_CELLS)
    return anchors
