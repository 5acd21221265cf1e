"""The typed records that commands return, and their output formats."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, ClassVar, NamedTuple, TypeAlias

Fields: TypeAlias = dict[str, Any]


class Absent(Enum):
    """The value of a field that was not asked for, and is left out of the output."""

    ABSENT = 0


ABSENT = Absent.ABSENT
INTERNAL = {"internal": True}
"""The metadata of a field that is never written out."""


class CellStyle(NamedTuple):
    """A workbook cell's type and formatting, which JSON can't represent."""

    value: Any
    """The cell's date, time or number as the workbook has it, or else its text."""
    number_format: str
    is_hidden: bool = False


@dataclass(kw_only=True)
class Record:
    """The base class of results. Fields hold only JSON-compatible values."""

    json_only: ClassVar[tuple[str, ...]] = ()
    """The fields to leave out of spreadsheet rows."""

    def to_json(self) -> Fields:
        names = (f.name for f in fields(self) if not f.metadata.get("internal"))
        values = ((name, getattr(self, name)) for name in names)
        return {name: value for name, value in values if value is not ABSENT}

    def to_rows(self) -> Iterator[Fields]:
        """Yield the record's rows for a spreadsheet."""
        yield {k: v for k, v in self.to_json().items() if k not in self.json_only}

    def to_cells(self) -> Mapping[str, str] | None:
        """Return a terminal table's cells by heading, or None to use `to_lines`."""
        return None

    def to_lines(self) -> Iterable[str]:
        """Format the record as free text for a terminal."""
        return (f"{name}: {value}" for name, value in self.to_json().items())


@dataclass(kw_only=True)
class DocumentRecord(Record):
    """A result for one document. A subclass's defaults describe a failed document."""

    id: Any = None
    lang: str | None | Absent = ABSENT
    error: str | None = None
    source: str = field(default="", metadata=INTERNAL)
    columns: Mapping[str, Any] = field(default_factory=dict, metadata=INTERNAL)
    """The input row's other columns, which are written after the record's fields."""
    is_blank: bool = field(default=False, metadata=INTERNAL)
    """Whether the document was read successfully but contains no text."""
    is_unread: bool = field(default=False, metadata=INTERNAL)
    """Whether a whole input (not just one table row) is missing or was cut short."""
    styles: Mapping[str, CellStyle] = field(default_factory=dict, metadata=INTERNAL)
    writer: str | None = field(default=None, metadata=INTERNAL)

    @property
    def title(self) -> str:
        """The id to show in a terminal, after the writer's name if there is one."""
        name = str(self.id)
        return name if self.writer in (None, name) else f"{self.writer} ({name})"

    def to_json(self) -> Fields:
        values = super().to_json()
        values.pop("lang", None)
        del values["error"]
        return with_columns(values | self.last_fields, self.columns)

    @property
    def last_fields(self) -> Fields:
        lang = {} if self.lang is ABSENT else {"lang": self.lang}
        return {**lang, "error": self.error}


def with_columns(record: Fields, columns: Mapping[str, Any]) -> Fields:
    """Append the input's columns to a record, prefixing names that clash."""
    joined = dict(record)
    for name, value in columns.items():
        while name in joined:
            name = f"input_{name}"
        joined[name] = value
    return joined
