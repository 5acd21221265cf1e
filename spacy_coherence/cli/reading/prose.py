"""Files that are one document each, and spaCy's own."""

import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from .documents import Document, InputError, ReadOptions
from .streams import open_archive, read_whole

_MAX_DOCBIN_MB = 500
# Dashes above a blank line are a rule, and open no front matter.
_OPENING_RULE = re.compile(r"-{3,}[ \t]*\r?\n[ \t]*\r?\n")
_LINE_BREAK = re.compile(r"<br\b", re.IGNORECASE)
_NOT_PROSE_STYLES = ("heading", "title", "subtitle", "caption", "toc")
# Runs in links and tracked insertions count; those in text boxes don't.
_WORD_RUNS = (
    ".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom or ancestor::w:del)]"
)


def read_text(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    yield Document(name, name, read_whole(file, options.encoding))


def read_markdown(
    file: IO[bytes], name: str, options: ReadOptions
) -> Iterator[Document]:
    """Paragraphs, list items and quotes, without their markup."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin)
    # Inside a paragraph, a dollar sign is as likely to be money.
    parser.use(dollarmath_plugin).disable("math_inline")
    paragraphs = []
    tokens = parser.parse(_as_yaml_front_matter(read_whole(file, options.encoding)))
    for opening, token in zip(tokens, tokens[1:], strict=False):
        if token.type == "footnote_block_open":
            break
        if opening.type == "paragraph_open":
            paragraphs.append("".join(map(_inline_text, token.children or ())))
    yield Document(name, name, _join(paragraphs))


def _as_yaml_front_matter(text: str) -> str:
    """The parser knows front matter only between dashes, on the very first line."""
    text = text.lstrip("\r\n")
    if _OPENING_RULE.match(text):
        return f"\n{text}"
    return text.replace("+++", "---", 2) if text.startswith("+++") else text


def _inline_text(token: Any) -> str:
    if token.type in ("softbreak", "hardbreak") or (
        token.type == "html_inline" and _LINE_BREAK.match(token.content)
    ):
        return "\n"
    return token.content if token.type in ("text", "code_inline") else ""


def read_docx(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    """The body's paragraphs, without headings, captions or tables."""
    import docx

    document = docx.Document(open_archive(file, max_xml_mb=50))
    not_prose = {
        style.style_id
        for style in document.styles
        if (style.name or "").lower().startswith(_NOT_PROSE_STYLES)
    }
    paragraphs = [
        "".join(run.text for run in paragraph.xpath(_WORD_RUNS))
        for paragraph in document.element.body.xpath("w:p | w:sdt/w:sdtContent/w:p")
        if paragraph.style not in not_prose
    ]
    if document.tables and not _join(paragraphs):
        raise InputError("Its text is in a table, which isn't read. Move it out.")
    yield Document(name, name, _join(paragraphs))


def _join(paragraphs: list[str]) -> str:
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph.strip())


def read_docbin(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Document]:
    limit = _MAX_DOCBIN_MB * 10**6
    packed = file.read(limit)
    if len(zlib.decompressobj().decompress(packed, limit)) == limit:
        raise InputError(
            f"It unpacks to over the limit of {_MAX_DOCBIN_MB} MB. Split it."
        )
    for number, doc in enumerate(DocBin().from_bytes(packed).get_docs(Vocab()), 1):
        source = f"{name}:{number}"
        yield Document(source, source, doc.to_bytes())
