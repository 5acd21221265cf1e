"""Define the Document and Row that readers yield, and attach contexts to documents."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

from ..errors import InputError
from ..records import CellStyle
from .positions import Position, SourceMap, follow
from .prose import Block, Prose

Content: TypeAlias = str | list[str] | bytes
"""What a pipeline is run on: a text, its sentences, or a serialised Doc."""

_NONE_LEFT: Any = object()
# Parsing markup takes time, so a longer context is cut to its end first.
_CONTEXT_CHARS = 20_000


class Row(NamedTuple):
    """A table's row in its original form, so that it can be written out unchanged."""

    format: str
    line: int
    names: Sequence[str] = ()
    values: Sequence[Any] = ()
    """The cells' values. An unreadable cell holds an InputError that says why."""
    original: Any = None
    """The row's raw lines or, for Parquet, its Arrow batch and its index in that."""
    header: str | None = None
    """The raw header of a CSV file, starting with a byte order mark if it needs one."""
    error: str | None = None
    """Why the row could not be parsed. Such a row has no names or values."""

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self.names, self.values, strict=True))

    @property
    def size(self) -> int:
        """Estimate how many characters the row holds."""
        texts = [self.original] if isinstance(self.original, str) else self.values
        return sum(len(text) for text in texts if isinstance(text, str | bytes))


@dataclass(frozen=True)
class Document:
    """One text that `read` yields, or the `error` that says why it couldn't be read.

    Its prose is `text`, and the other columns of its row are `fields`. You need not
    make one yourself, since the tasks also take plain strings.
    """

    id: Any
    """The id in the document's row, or else the same as `source`."""
    source: str
    """The file's name, with the row's line if it is a table. Used in messages."""
    prose: Prose | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The columns of its row, other than the text and the id."""
    error: str | None = None
    annotated: list[str] | bytes | None = field(default=None, repr=False)
    """Its sentences or its serialised Doc, where the file gives more than a text."""
    path: str | None = None
    source_map: SourceMap | None = field(default=None, repr=False)
    row: Row | None = field(default=None, repr=False)
    context: str | None = None
    """Text that is read before the document and not scored, such as a prompt."""
    lacks_column: bool = False
    """Whether the error is that a table's text column or named column wasn't found."""
    column: str | None = None
    """The column that the text was read from, or a dotted path into that column."""
    writer: str | None = None
    """The name of the text's author, if the row gives one."""
    styles: Mapping[str, CellStyle] = field(default_factory=dict, repr=False)
    """The style of each cell of its row in a workbook, by column."""

    @classmethod
    def failed(cls, source: str, error: object, row: Row | None = None) -> "Document":
        return cls(source, source, error=str(error), row=row)

    @property
    def text(self) -> str | None:
        """The prose, with a blank line between blocks; None after an error."""
        return None if self.prose is None else self.prose.text

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The text's blocks, each with a `kind`, `text`, `start` and `end`.

        The kinds are "paragraph", "list_item", "quotation", "heading" and "other",
        such as code. Blocks of the last two kinds are not part of `text`.
        """
        return () if self.prose is None else self.prose.blocks

    @property
    def content(self) -> Content | None:
        return self.text if self.annotated is None else self.annotated

    def position(self, offset: int) -> Position | None:
        """Find the line and column in the file of a character of `text`.

        Both count from 1. Returns None if the position is not known.
        """
        if self.prose is None or self.source_map is None:
            return None
        return self.source_map.position(follow(self.prose.anchors, offset))


def with_contexts(
    documents: Iterable[Document],
    contexts: Iterable[object],
    parse: Callable[[str], Prose],
) -> Iterator[Document]:
    if isinstance(contexts, str | bytes | Mapping) or hasattr(contexts, "columns"):
        raise InputError("`contexts` must be a list, with a string for each text.")
    if hasattr(contexts, "to_pylist"):
        contexts = contexts.to_pylist()
    for document, context in zip_longest(documents, contexts, fillvalue=_NONE_LEFT):
        if document is _NONE_LEFT or context is _NONE_LEFT:
            raise InputError(
                "`contexts` must be as long as the list of texts. Give None for a text "
                "that has no context."
            )
        yield with_context(document, context, parse)


def with_context(
    document: Document, context: object, parse: Callable[[str], Prose]
) -> Document:
    """Give a document the text that comes before it, such as a prompt."""
    # pandas has NaN or its own NA for an empty cell.
    is_empty = not isinstance(context, str) and str(context) in ("None", "nan", "<NA>")
    if is_empty or document.error:
        return document
    try:
        # A sheet gives a number for a prompt such as "1984".
        if not isinstance(context, str | int | float):
            raise InputError(f"Its context is {context!r:.40}, and not a text.")
        return replace(document, context=parse(str(context)[-_CONTEXT_CHARS:]).text)
    except InputError as error:
        return replace(document, prose=None, error=str(error))
