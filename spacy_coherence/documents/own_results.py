"""Recognize our commands' output files, so that reading a folder can skip them."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .source import ReadOptions, Source, blaming_the_file

SHEET = "Coherence"
"""The name of the one sheet in a workbook of results."""
# The first columns of each command's records.
_COLUMNS = (
    "id coherence n_sentences",
    "id coherence rating rating_low",
    "id coherence paragraph_index",
    "id coherence reordered_coherence",
    "id error warning n_words",
    "id lang error warning n_words",
    "system n unscored mean",
    "path line column kind message",
    "test accuracy wins losses",
)
_IN_A_SHEET = (r'"?[,;\t]"?'.join(names.split()) for names in _COLUMNS)
_IN_JSON = ('": (?:"[^"]*"|[^,]*), "'.join(names.split()) + '": ' for names in _COLUMNS)
_OPENING = re.compile(
    rf'"?(?:{"|".join(_IN_A_SHEET)})\b|\{{"(?:{"|".join(_IN_JSON)})'
    r'|(?s:<!DOCTYPE html>.{0,400}<meta name="generator" content="spacy-coherence">)'
    # Results as a terminal shows them.
    r"| *coherence  .*sentences +id\b|system +n +mean +95%|test +accuracy +wins"
    r"|.*: coherence \d\.\d+(?:, \d+ sentences|; no better| -> )|.*\s+n_words +\d"
    r"|.*\.\w+[:\d)]*: (?:error\n|too_short\n)|.*: no score, as |.*:\d+:\d+: [a-z_]+: “"
)


def is_result_file(path: Path, kind: str) -> bool:
    if path.is_file():
        with suppress(OSError, InputError), path.open("rb") as file:
            source = Source(file, str(path), ReadOptions())
            head = _first_row(source) if kind == "xlsx" else source.head()
            return bool(_OPENING.match(head[:1000]))
    return False


@blaming_the_file("xlsx")
def _first_row(source: Source) -> str:
    import openpyxl

    file = source.archive(max_xml_mb=500)
    with zipfile.ZipFile(file) as archive, archive.open("xl/workbook.xml") as part:
        sheets = re.findall(rb'<sheet [^>]*?name="([^"]*)"', part.read(2**16))
    if sheets != [SHEET.encode()]:
        return ""
    workbook = openpyxl.load_workbook(file, read_only=True)
    return ",".join(map(str, next(workbook[SHEET].values, ())))
