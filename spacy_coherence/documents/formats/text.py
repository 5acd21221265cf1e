"""Read text files that are one document each, plain or in a markup."""

from collections.abc import Callable, Iterator

from ..document import Document
from ..positions import SourceMap
from ..prose import Prose
from ..source import Source
from .delimited import is_tab_separated, read_delimited


def read_text(source: Source) -> Iterator[Document]:
    # Excel's "Unicode text" is a table with the suffix .txt.
    if not source.options.input_format and is_tab_separated(source):
        return read_delimited(source)
    return read_whole(source.options.markup, source)


def read_whole(parse: Callable[[str], Prose], source: Source) -> Iterator[Document]:
    text = source.text()
    yield Document(source.name, source.name, parse(text), source_map=SourceMap(text))
