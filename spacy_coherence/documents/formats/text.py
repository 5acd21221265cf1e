"""Read text files that are one document each, plain or in a markup."""

import codecs
import re
from collections.abc import Callable, Iterator

from ..document import Document
from ..positions import SourceMap
from ..prose import Prose
from ..source import Source
from .delimited import is_tab_separated, read_delimited
from .html import parse_html

_DECLARATION = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"|<(?:meta\s[^<>]*?\bcharset|\?xml\s[^<>]*?\bencoding)\s*=[\s\"']*([\w:.-]+)",
    re.DOTALL | re.IGNORECASE,
)
# Browsers take these names for larger encodings, and pages count on that.
_AS_BROWSERS_READ = {
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "windows-874": "cp874",
    "shift_jis": "cp932",
    "sjis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
}


def read_text(source: Source) -> Iterator[Document]:
    # Excel's "Unicode text" is a table with the suffix .txt.
    if not source.options.input_format and is_tab_separated(source):
        return read_delimited(source)
    return read_whole(source.options.markup, source)


def read_html(source: Source) -> Iterator[Document]:
    return read_whole(parse_html, source, _declared_encoding(source.head_bytes()))


def read_whole(
    parse: Callable[[str], Prose], source: Source, declared: str | None = None
) -> Iterator[Document]:
    text = source.text(declared)
    yield Document(source.name, source.name, parse(text), source_map=SourceMap(text))


def _declared_encoding(head: bytes) -> str | None:
    for label in filter(None, _DECLARATION.findall(head)):
        name = label.decode().lower().removeprefix("x-")
        try:
            name = codecs.lookup(_AS_BROWSERS_READ.get(name, name)).name
            # The declaration was just read as ASCII, so UTF-16 can't be true.
            if label.decode(name, "replace") == label.decode():
                return _AS_BROWSERS_READ.get(name, name)
        except (LookupError, UnicodeError):
            continue
    return None
