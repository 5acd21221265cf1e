"""Read text files that are one document each, and find a web page's encoding."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..document import Document
from ..positions import SourceMap
from ..prose import Prose
from ..source import HEAD_BYTES, Source
from .delimited import is_tab_separated, read_delimited
from .html import parse_html

_DECLARATION = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"|<(?:meta\s[^<>]*?\bcharset|\?xml\s[^<>]*?\bencoding)\s*=[\s\"']*([\w:.-]+)",
    re.DOTALL | re.IGNORECASE,
)
# Browsers decode these encodings as their supersets, and pages rely on that.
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
# Ignore these declarations. Such a page may be in UTF-8, Windows-1252 or a mix of both.
_READ_AS_USUAL = re.compile("utf.*|ascii|iso8859-1|cp1252")


def read_text(source: Source) -> Iterator[Document]:
    # Excel's "Unicode text" is a table with the suffix .txt.
    if not source.options.input_format and is_tab_separated(source):
        return read_delimited(source)
    return read_whole(source.options.markup, source)


def read_html(source: Source) -> Iterator[Document]:
    return read_whole(parse_html, source, _declared_encoding(source))


def read_whole(
    parse: Callable[[str], Prose], source: Source, declared: str = ""
) -> Iterator[Document]:
    text = source.text(declared)
    yield Document(source.name, source.name, parse(text), source_map=SourceMap(text))


def _declared_encoding(source: Source) -> str:
    for label in filter(None, _DECLARATION.findall(source.head_bytes[:HEAD_BYTES])):
        name = label.decode().lower().removeprefix("x-")
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(_AS_BROWSERS_READ.get(name, name)).name
            # The declaration was just read as ASCII, so UTF-16 can't be true.
            if label.decode(name, "replace") == label.decode():
                is_usual = _READ_AS_USUAL.fullmatch(name)
                return "" if is_usual else _AS_BROWSERS_READ.get(name, name)
    return ""
