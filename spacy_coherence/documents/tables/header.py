"""Find a table's header row, which may be missing or have a title above it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from ...lang.en import labels
from ..prose import ends_a_sentence
from .cells import same_name
from .columns import is_mostly_prose, is_prose
from .logs import ANSWER, BESIDE_ANSWER

Cells: TypeAlias = Sequence[Any]

_CODED = re.compile(r"[\d@]")
_IDENTIFIER = re.compile(r"[a-z][a-z\d_.]*")
_QUESTION = re.compile(r"[^.!?]*[?:]")
_SENTENCE_CASE = re.compile(r"(?:The|Our|My|A)(?: \S+)* [a-z]+")
_UNNAMED = re.compile(r"(?i)column_\d+")
# What Qualtrics and SurveyMonkey put in the further rows of a header.
_SUBHEADING = re.compile(r'\{"ImportId":.*|Open-Ended Response', re.S)
_SURVEY_COLUMNS = {
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"),
    ("V1", "ResponseID"),
}
_LABELS = (labels.COLUMN_LABEL, labels.WRITER_COLUMN, ANSWER, BESIDE_ANSWER)


class Header(NamedTuple):
    first: int
    """The index of the table's first row, below any title."""
    n_rows: int
    """How many rows the header takes, or 0 if the table opens with data."""
    certainty: Literal["sure", "likely", "unknown"] = "sure"


def find_header(rows: Sequence[Cells], text_column: str | None) -> Header:
    """Find the header among a table's first non-empty rows."""
    rows = [[str(cell).strip() for cell in cells] for cells in rows]
    counts = [len(cells) - cells.count("") for cells in rows]
    usual = max(Counter(counts).items(), key=lambda item: item[::-1])[0]
    # A title fills one cell. A header may leave some unnamed, as pandas does.
    first = next(i for i, count in enumerate(counts) if count >= min(usual, 2))
    if n_rows := _count_subheadings(rows[first], rows[first + 1 : first + 3]):
        return Header(first, 1 + n_rows)
    prose = _prose_columns(rows[first + 1 :]) or _prose_columns(rows[first:])
    texts = (i for i, r in enumerate(rows) if any(is_prose(_at(r, n)) for n in prose))
    first_text = next((index for index in texts if index >= first), len(rows))
    for index, cells in enumerate(rows[: first_text + 1]):
        named = {n for n, c in enumerate(cells) if same_name(c, text_column or "text")}
        # Further down, "text" may be a value, as in a column `type`.
        if named and (index <= first or text_column or not prose or named & {*prose}):
            return Header(index, 1)
    if not prose:
        return Header(next(i for i, count in enumerate(counts) if count >= usual), 1)
    header = _by_evidence(rows, first_text, prose)
    if header.certainty == "unknown" and text_column:
        return Header(header.first, int(not _UNNAMED.fullmatch(text_column)))
    return header


def _count_subheadings(top: Cells, rows: Sequence[Cells]) -> int:
    for number in range(len(rows), 0, -1):
        cells = rows[number - 1]
        is_survey = _SURVEY_COLUMNS & set(zip(top, cells, strict=False))
        if is_survey or any(map(_SUBHEADING.fullmatch, cells)):
            return number
    return 0


def _prose_columns(rows: Sequence[Cells]) -> list[int]:
    columns = {n for cells in rows for n, c in enumerate(cells) if c and is_prose(c)}
    return [n for n in sorted(columns) if is_mostly_prose(_at(r, n) for r in rows)]


def _by_evidence(rows: Sequence[Cells], first_text: int, prose: list[int]) -> Header:
    """Choose the row that has known column names, or differs from the rows below."""
    tops = [_Candidate(rows, i, first_text, prose) for i in range(first_text + 1)]
    wide = [top for top in tops if len(top.cells) > prose[0] and not top.is_absentee]
    # A row of known column names is not data, so on a tie take the lowest row.
    if labelled := [top for top in wide if top.weight]:
        top = max(labelled, key=lambda t: (t.weight, not t.has_prose, t.index))
        return Header(top.index, 1, "sure" if top.weight > 1 else "likely")
    # Any other row may be data, so on a tie take the highest.
    if unlike := [top for top in wide if top.text and top.is_unlike]:
        return Header(max(unlike, key=lambda t: len(t.filled)).index, 1, "likely")
    top = next(top for top in tops if not top.is_title)
    if top.is_data:
        return Header(top.index, 0)
    return Header(top.index, 1, "unknown" if top.filled else "likely")


class _Candidate:
    """A possible header row. Only rows down to the first with prose are candidates."""

    def __init__(
        self, rows: Sequence[Cells], index: int, first_text: int, prose: list[int]
    ) -> None:
        self.index, self.cells = index, rows[index]
        self.text = _at(self.cells, prose[0])
        self.is_absentee = bool(labels.NO_WORK.fullmatch(self.text))
        self.has_prose = index == first_text
        self._below = [r for r in rows[max(first_text, index + 1) :] if r != self.cells]
        self.filled = [n for n, c in enumerate(self.cells) if c and n not in prose]
        self._prose = prose

    def _column(self, number: int) -> list[str]:
        return [cell for cells in self._below if (cell := _at(cells, number))]

    @cached_property
    def weight(self) -> int:
        """Score the cells that are known column names. An author column counts most."""
        above = (_at(self.cells, number) for number in self._prose)
        weight = sum(1 for c in above if _is_label(c) or labels.TASK_LABEL.fullmatch(c))
        for number in (n for n in self.filled if _is_label(self.cells[n])):
            cell, column = self.cells[number], self._column(number)
            # It may be a value, such as "student" or "essay" in a column of kinds.
            if cell in column or (self.has_prose and any(map(_is_label, column))):
                continue
            is_clear = "name" in cell.lower() or not self.has_prose
            weight += 3 if is_clear and labels.WRITER_COLUMN.fullmatch(cell) else 1
        # A single match may be data, if the row has a number or id like the rows below.
        is_numbered = (True, True) in self._kinds(self.filled[:1])
        return 0 if weight == 1 and is_numbered else weight

    def _kinds(self, numbers: Sequence[int]) -> set[tuple[bool, bool]]:
        """Return whether (this cell, all cells below) have a digit or "@", by column.

        Columns that have both kinds of cell below are left out.
        """
        return {
            (bool(_CODED.search(self.cells[n])), kinds.pop())
            for n in numbers
            if (self.cells[n].isdigit() or not labels.NO_WORK.fullmatch(self.cells[n]))
            and len(kinds := {bool(_CODED.search(c)) for c in self._column(n)}) == 1
        }

    @property
    def is_unlike(self) -> bool:
        if (True, True) in (kinds := self._kinds(self.filled)):
            return False
        if self.has_prose:
            return (False, True) in self._kinds(self.filled[:1]) and not self.filled[0]
        is_indexed = not self.cells[0] and len(self._column(0)) == len(self._below)
        is_in_code = all(_IDENTIFIER.fullmatch(cell) for cell in self.cells if cell)
        return is_indexed or is_in_code or any(kind != rest for kind, rest in kinds)

    @property
    def is_title(self) -> bool:
        if self.has_prose or len(self.cells) - self.cells.count("") > 1:
            return False
        is_unlike = any(kind != rest for kind, rest in self._kinds(self.filled))
        is_title = any(
            _is_title(self.cells[n]) and not any(map(_is_title, self._column(n)))
            for n in self.filled
        )
        return is_unlike or is_title or any(map(is_prose, self.cells))

    @property
    def is_data(self) -> bool:
        is_sentence = self.has_prose or ends_a_sentence(self.text)
        return (
            not self.text
            or self.is_absentee
            or (True, True) in self._kinds(self.filled)
            or (is_sentence and not _QUESTION.fullmatch(self.text))
        )


def _is_title(cell: str) -> bool:
    """Check whether a cell is a title, like "Our holidays", and not like "My Tran"."""
    return bool(labels.TITLE_WORD.search(cell) or _SENTENCE_CASE.fullmatch(cell))


def _is_label(cell: str) -> bool:
    return len(cell) < 60 and any(label.fullmatch(cell) for label in _LABELS)


def _at(cells: Cells, index: int) -> Any:
    return cells[index] if index < len(cells) else ""
