"""What the readers are told, and what they yield."""

from dataclasses import dataclass, field
from typing import Any


class InputError(ValueError):
    """Something wrong with a user's file. The message says how to mend it."""


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    input_format: str | None = None
    encoding: str | None = None
    id_column: str | None = None


@dataclass(frozen=True)
class Document:
    """One text, or the reason that it couldn't be read."""

    id: Any
    source: str
    """The file's name, and the line if the file holds several documents."""
    content: str | list[str] | bytes | None = None
    """A text, its sentences, or a serialised Doc."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The other columns of its row."""
    error: str | None = None

    @classmethod
    def failed(cls, source: str, error: object) -> "Document":
        return cls(source, source, error=str(error))
