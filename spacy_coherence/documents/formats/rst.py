"""Read reStructuredText's paragraphs, list items and quotations."""

import re
from typing import Any

from ...errors import InputError
from ..positions import Cursor
from ..prose import FILLER, STAND_IN, BlockKind, Prose, ProseBuilder, is_plainly_prose
from .sphinx import role_text

# Block kinds, by the names of docutils' nodes.
_KINDS: dict[str, BlockKind] = {
    "list_item": "list_item",
    "definition": "list_item",
    "block_quote": "quotation",
}
_HEADINGS = ("title", "term")
_NOT_PROSE = """attribution doctest_block field_list literal_block option_list table
    transition""".split()
_CODE = ("literal", "inline")
_UNSEEN = ("system_message", "classifier")
_OPENING_MARKS = re.compile(r"((:\S+?:|_)(?=`))?[*`]*")


def parse_rst(source: str) -> Prose:
    builder = ProseBuilder()
    add_rst(builder, source)
    return builder.build()


def add_rst(builder: ProseBuilder, source: str, offset: int = 0) -> None:
    """Add the blocks to the builder. `offset` is their start in any enclosing text."""
    try:
        reader = _NodeReader(builder, source, offset)
        reader.add(reader.document, "paragraph")
    except RecursionError:
        raise InputError(
            "Its lists, quotations or directives are nested too deep. Flatten them, or "
            "read it as plain text."
        ) from None


class _NodeReader:
    """Adds the prose in docutils' nodes to a builder."""

    def __init__(self, builder: ProseBuilder, source: str, offset: int) -> None:
        from .rst_parser import parse

        self.builder, self.cursor, self.offset = builder, Cursor(source), offset
        self.document = parse(source)

    def add(self, node: Any, kind: BlockKind, *, is_doubtful: bool = False) -> None:
        name = node.tagname
        if name == "comment":
            self.builder.add_comment(node.astext())
        elif name in _HEADINGS:
            self.builder.add("".join(map(self._shown, node.children)))
            self.builder.end_block("heading")
        elif name == "paragraph":
            self._add_text(node)
            is_code = is_doubtful and not is_plainly_prose(node.astext())
            self.builder.end_block("other" if is_code else kind)
        elif name == "line":
            self._add_text(node)
            self.builder.break_line()
        elif name in _NOT_PROSE:
            self.builder.leave_out()
        elif name not in _UNSEEN:
            is_doubtful = node.get("is_doubtful", is_doubtful)
            for child in node.children:
                self.add(child, _KINDS.get(name, kind), is_doubtful=is_doubtful)
            if name == "line_block" and node.parent.tagname != name:
                self.builder.end_block(kind)

    def _add_text(self, block: Any) -> None:
        cursor = self.cursor
        if block.line:
            cursor.at = cursor.line_start(block.line - 1)
        cursor.find(block.rawsource.partition("\n")[0], advance=False)
        for node in block.children:
            if node.tagname == "#text":
                # docutils has replaced each escaping backslash with a null character.
                text = str(node).replace("\0", "\\")
                shown = re.sub(r"\0\s?", lambda m: FILLER * len(m[0]), str(node))
            elif node.tagname == "substitution_reference" or node.rawsource[:1] == "|":
                at = cursor.find(node.rawsource)
                self.builder.add(self._shown(node), self.offset + at)
                continue
            else:
                text, shown = node.rawsource or node.astext(), self._shown(node)
                if text != shown and (marks := _OPENING_MARKS.match(text)):
                    shown = FILLER * marks.end() + shown
            bold, code = node.tagname == "strong", node.tagname in _CODE
            for piece, at in cursor.place(text, shown):
                self.builder.add(piece, self.offset + at, bold=bold, code=code)
                if "\n" in piece:
                    self.builder.break_line()

    def _shown(self, node: Any) -> str:
        name = node.tagname
        if name == "reference" and node.rawsource.startswith("|"):
            return self._shown(node[0])
        if name == "substitution_reference":
            return self.document.substitutes.get(node["refname"].lower(), STAND_IN)
        if name in ("footnote_reference", "citation_reference"):
            return FILLER
        if name == "inline":
            return role_text(node["role"], node.astext())
        return node.astext()
