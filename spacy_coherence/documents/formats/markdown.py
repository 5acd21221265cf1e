"""Read Markdown's paragraphs, list items and quotations, without their marks."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, zip_longest
from typing import Any

from ...errors import InputError
from ..positions import Cursor
from ..prose import FILLER, BlockKind, Prose, ProseBuilder, is_plainly_prose
from .html import add_html
from .markdown_dialects import MAX_NESTING, body_of, hide_quarto, hide_templates, parser
from .mdx import OPENING_IMPORT, Comment, hide_code, without_indents
from .rst import add_rst
from .sphinx import describe, role_text
from .thoughts import without_thoughts

# Block kinds, by the name of the tokens that open and close the block.
_KINDS: dict[str, BlockKind] = {
    "heading": "heading",
    "admonition_title": "heading",
    "dt": "heading",
    "list_item": "list_item",
    "dd": "list_item",
    "blockquote": "quotation",
    "table": "other",
    "footnote_reference": "other",
}
_NOT_PROSE = ("fence", "code_block", "hr", "not_prose")
_DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}(.*)")
_OPTIONS = re.compile(
    r"---+ *\n(?:.*\n)*?---+ *\n|(?: *:[\w-]+:(?: .*)?\n(?:  +\S.*\n)*)*"
)
_ROLE = re.compile(r"\{([\w:+-]+)\}$")
# Nesting is limited because each level of directives parses its content again.
_MAX_DIRECTIVE_DEPTH = 20
_TOO_DEEP = (
    f"Its lists or quotations are nested about {MAX_NESTING // 2} deep or more, or its "
    f"directives {_MAX_DIRECTIVE_DEPTH} deep, which is past the limit. Flatten them, "
    "or read it as plain text."
)
_TASK_BOX = re.compile(r"^\[[ xX]\] ")
_LINK_TAIL = re.compile(
    r"[*_~` ]*\](?:\([^\n()]*(?:\([^\n()]*\)[^\n()]*)*\)|\[[^\]]*\])?"
)
_PARAGRAPH = re.compile(r"(?m)(?:^[ \t]*\S.*\n?)+")
_LINE_BREAK = re.compile(r"<br\b", re.IGNORECASE)


def parse_markdown(source: str) -> Prose:
    return parse_page(without_thoughts(source))


def parse_quarto(source: str) -> Prose:
    return parse_page(hide_quarto(source))


def parse_page(source: str, *, is_mdx: bool = False) -> Prose:
    """Parse Markdown without first removing a chat model's reasoning from it."""
    text = body_of(source)
    # Docusaurus reads .md files as MDX too.
    is_mdx = is_mdx or bool(OPENING_IMPORT.match(text))
    text, comments = hide_code(text) if is_mdx else (text, [])
    text = hide_templates(text)
    reader = _TokenReader(text, parser(is_mdx=is_mdx), comments)
    try:
        reader.add_blocks(without_indents(text) if is_mdx else text, 0)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    reader.add_comments(before=len(text))
    return reader.builder.build()


class _TokenReader:
    """Adds the prose in markdown-it's tokens to a builder.

    markdown-it only gives each block's line range, so a Cursor finds the offsets.
    """

    def __init__(self, source: str, parser: Any, comments: Iterable[Comment]) -> None:
        self.builder, self.parser = ProseBuilder(), parser
        self.cursor, self.comments = Cursor(source), deque(comments)

    def add_comments(self, before: int) -> None:
        while self.comments and self.comments[0][0] < before:
            self.builder.add_comment(self.comments.popleft()[1])

    def add_blocks(
        self, text: str, first_line: int, depth: int = 0, *, is_doubtful: bool = False
    ) -> None:
        """Parse and add Markdown. With `is_doubtful`, only clear prose is kept."""
        kinds: list[BlockKind] = ["paragraph"]
        # A counter for each open numbered list, keyed by its items' nesting level.
        numbers: dict[int, Iterator[int]] = {}
        cursor, tokens = self.cursor, self.parser.parse(text)
        indented = _indented_prose(tokens)
        for token in tokens:
            # Past its limit, the parser drops the rest of the text.
            if token.level >= MAX_NESTING - 1 or depth >= _MAX_DIRECTIVE_DEPTH:
                raise InputError(_TOO_DEEP)
            if token.map:
                cursor.at = cursor.line_start(first_line + token.map[0])
                cursor.stop = cursor.line_start(first_line + token.map[1])
                self.add_comments(before=cursor.at if token.nesting else cursor.stop)
            name = token.type.removesuffix("_open").removesuffix("_close")
            if token.type == "ordered_list_open":
                numbers[token.level + 1] = count(token.attrs.get("start", 1))
            elif token.type == "list_item_open":
                number = next(numbers[token.level]) if token.info else None
                self.builder.item_number = number
            if name in _KINDS and token.nesting > 0:
                kinds.append("other" if kinds[-1] == "other" else _KINDS[name])
            elif name in _KINDS:
                kinds.pop()
            elif name == "inline":
                is_code = is_doubtful and not is_plainly_prose(token.content)
                self._add_paragraph(token, "other" if is_code else kinds[-1])
            elif name == "html_block":
                block = _realign(token.content, cursor.ahead)
                add_html(self.builder, block, cursor.at, only_prose=True)
            elif name == "comment":
                self.builder.add_comment(token.content)
            elif name == "fence" and (match := _DIRECTIVE.match(token.info)):
                self._add_directive(match, token, first_line + token.map[0], depth + 1)
            elif id(token) in indented or (name == "fence" and self._lacks_end(token)):
                self._add_prose_in_code(kinds[-1])
            elif name in _NOT_PROSE:
                self.builder.leave_out()

    def _add_paragraph(self, token: Any, kind: BlockKind) -> None:
        self.cursor.find(token.content.partition("\n")[0], advance=False)
        first = token.children[0] if token.children else token
        if kind == "list_item" and first.type == "text":
            first.content = _TASK_BOX.sub("", first.content)
        self._add_inline(token.children)
        # Text that is wrapped in a component's tags may be just a button's label.
        is_wrapped = token.content[:1] == token.content[-1:] == FILLER
        self.builder.end_block(kind, only_if_prose=is_wrapped and kind == "paragraph")

    def _add_directive(
        self, opening: re.Match[str], fence: Any, line: int, depth: int
    ) -> None:
        """Add a MyST directive, which is written as a fence."""
        name, content = opening[1], fence.content
        if name == "eval-rst":
            self.cursor.at = self.cursor.line_start(line + 1)
            add_rst(self.builder, _realign(content, self.cursor.ahead), self.cursor.at)
        elif directive := describe(name, opening[2]):
            self.builder.add(directive.title)
            self.builder.end_block("heading")
            # Replace the options with blank lines, to keep the line numbers.
            body = _OPTIONS.sub(lambda m: "\n" * m[0].count("\n"), content, count=1)
            text = f"{directive.lead}\n{body}"
            self.add_blocks(text, line, depth, is_doubtful=directive.is_doubtful)
        elif self._lacks_end(fence):
            self._add_prose_in_code("paragraph")
        else:
            self.builder.leave_out()

    def _lacks_end(self, fence: Any) -> bool:
        return not self.cursor.ahead.rstrip().endswith(fence.markup)

    def _add_prose_in_code(self, kind: BlockKind) -> None:
        # Essays have indented paragraphs, and people forget to close a fence.
        cursor = self.cursor
        for part in _PARAGRAPH.finditer(cursor.source, cursor.at, cursor.stop):
            if is_plainly_prose(part[0]):
                cursor.at = part.start()
                (inline,) = self.parser.parseInline(part[0].strip())
                self._add_inline(inline.children)
                self.builder.end_block(kind)
            else:
                self.builder.leave_out()

    def _add_inline(self, tokens: Sequence[Any]) -> None:
        builder, cursor = self.builder, self.cursor
        n_bold, role = 0, None
        for token, following in zip_longest(tokens, tokens[1:]):
            name, text, bold = token.type, token.content, n_bold > 0
            if name == "text":
                is_before_code = following and following.type == "code_inline"
                role = _ROLE.search(text) if is_before_code else None
                shown = text[: role.start()] if role else text
                builder.add(shown, cursor.find(text), bold=bold)
            elif name == "text_special":
                builder.add(text, cursor.find(token.markup), bold=bold)
            elif name == "code_inline":
                shown, role = role_text(role[1], text) if role else text, None
                for piece, offset in cursor.place(text, shown):
                    builder.add(piece, offset, bold=bold, code=True)
            elif name in ("strong_open", "strong_close"):
                n_bold += token.nesting
            elif name in ("softbreak", "hardbreak"):
                builder.break_line()
            elif name == "html_inline":
                # Move past tags and URLs, so that later words aren't found inside them.
                cursor.find(text)
                if text.startswith("<!--"):
                    builder.add_comment(text[4:-3])
                elif _LINE_BREAK.match(text):
                    builder.break_line()
            elif name in ("link_close", "image"):
                cursor.find(text)
                if tail := _LINK_TAIL.match(cursor.source, cursor.at, cursor.stop):
                    cursor.at = tail.end()


def _indented_prose(tokens: Sequence[Any]) -> set[int]:
    """Find the ids of indented blocks that are paragraphs, as in a typed essay.

    CommonMark treats them as code. So do we, unless most of the text is indented.
    """
    ids, n_flush, n_indented, before = set(), 0, 0, ""
    for token in tokens:
        if token.type == "inline":
            n_flush, before = n_flush + len(token.content), token.content
        elif token.type == "code_block" and not (token.level or before.endswith(":")):
            ids.add(id(token))
            parts = _PARAGRAPH.findall(token.content)
            n_indented += sum(map(len, filter(is_plainly_prose, parts)))
    return ids if n_indented > n_flush else set()


def _realign(content: str, lines: str) -> str:
    """Pad a block's content with spaces where the source has list or quote marks."""
    pairs = zip(lines.split("\n"), content.split("\n"), strict=False)
    return "\n".join(part.replace(FILLER, " ").rjust(len(line)) for line, part in pairs)
