"""Read AsciiDoc's paragraphs, list items and quotations, by Asciidoctor's grammar.

The existing Python processors run a page's macros and includes, and keep no positions.
"""

import html
import re
from itertools import pairwise

from ..positions import line_starts
from ..prose import FILLER, STAND_IN, BlockKind, Prose, ProseBuilder
from .formulas import formula_text

_DELIMITER = re.compile(r"--|([-.=*_+/])\1{3,}|[|,:!]={3,}|```(?!`).*")
_HOLDS_BLOCKS = ("--", "====", "****", "____")
_NOT_PROSE_STYLES = frozenset(
    "source listing literal pass stem latexmath asciimath comment bibliography "
    "plantuml mermaid graphviz ditaa".split()
)
_CONDITION = re.compile(r"(ifn?def|ifeval|endif)::\S*?\[.*\]")
_ATTRIBUTE = re.compile(r":(!?\w[^:]*):(?:\s+(.*))?")
_BLOCK_ATTRIBUTES = re.compile(r"\[(?:(?=[\w.#%{,\"'\[])([\w-]*).*)?\]")
_BLOCK_TITLE = re.compile(r"\.\.?[^\s.].*")
_HEADING = re.compile(r"(={1,6}|#{1,6})\s+(?=\S)")
_UNDERLINE = re.compile(r"([-=~^+])\1+")
_MACRO_OR_BREAK = re.compile(
    r"\w[\w-]*::(?!\s)[^\[]*\[.*\]|'{3,}|<{3,}|([-*_])( ?\1){2}"
)
_ITEM = re.compile(
    r"\s*(?:-|\*+|•|\.+|\d+\.|[a-zA-Z]\.|[IVXivx]+\)|<(?:\d+|\.)>)\s+(?:\[[ x*]\] )?"
)
_TERM = re.compile(r"(.{1,200}?)(?::{2,4}|;;)(?:\s+|$)")
_LABEL = re.compile(r"(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):\s+|(?P<quoted>> )")

_INSIDE = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}\]){0,2000}"
_ROLE = r"(?:\[[\w.#% -]{1,80}\])?"
# `lastgroup` names the kind of match. Groups named `text…` may contain more markup.
_MARKUP = re.compile(
    r"\\(?P<literal>[*_`#+{<\[^~])"
    r"|[\"']`(?P<text_quoted>[^`]{1,1000})`[\"']"
    r"|`\+(?P<code_literal>.{1,1000}?)\+`|``(?P<code_within>.{1,1000}?)``"
    r"|(?<!\w)`(?P<code>[^`\s][^`]{0,1000})`"
    r"|(?<![\w+])(?P<plus>\+{1,3})(?P<code_plus>[^\s+][^+]{0,1000})(?<!\s)(?P=plus)(?!\w)"
    rf"|\b(?:stem|latexmath|asciimath):\[(?P<formula>{_INSIDE})\]"
    rf"|(?:footnote(?:ref)?|\b(?:image|icon|anchor|indexterm)):[^\s\[]{{0,500}}\[{_INSIDE}\]"
    r"|\[\[\[?[\w:][^\[\]\n]{0,200}\]\]\]?|\(\(\([^()]{1,200}\)\)\)"
    r"|\b(?:link|xref|mailto|https?|ftp|kbd|btn|menu|pass|indexterm2):"
    rf"[^\s\[]{{0,1000}}\[(?P<label>{_INSIDE})\]"
    r"|\{[\w-]{1,100}\}[^\s\[]{0,500}\[(?P<text_link>[^\[\]^]{1,500})\^?\]"
    r"|(?P<literal_address>\bhttps?://[^\s\[\]<>]+)"
    r"|<<[^\s,<>][^,<>]{0,200},\s*(?P<text_reference>[^<>]{1,500})>>"
    r"|(?P<reference><<[^\s<>][^<>]{0,200}>>)"
    r"|\{(?P<attribute>\w[\w-]{0,100})\}|(?P<entity>&#?\w{2,8};)"
    rf"|{_ROLE}(?P<pair>\*\*|__|##)(?P<text_within>.{{1,1000}}?)(?P=pair)"
    rf"|(?<![\w;:}}]){_ROLE}(?P<mark>[*_#])(?P<text>\S|\S.{{0,1000}}?\S)(?P=mark)(?!\w)"
    r"|(?P<shift>[~^])(?P<text_shifted>[^\s~^]{1,100})(?P=shift)"
    r"|\(\((?P<text_indexed>[^()]{1,200})\)\)|(?<= )\+(?=[ \t]*(?:[\r\n]|\Z))",
    re.DOTALL,
)
_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "plus": "+", "cpp": "C++"}
# An attribute's value is substituted only if it is a few plain words.
_PLAIN_VALUE = re.compile(r"[\w .,'’+-]{0,100}")
_LINK_TEXT = re.compile(r'"?(.*?)"?\^?(?:,\s*\w+=.*)?', re.DOTALL)
_MAX_DEPTH = 10


def parse_asciidoc(source: str) -> Prose:
    return _AsciiDocParser(source).parse()


class _AsciiDocParser:
    def __init__(self, source: str) -> None:
        self.source, self.starts = source, [*line_starts(source), len(source)]
        self.lines = [source[a:b].rstrip() for a, b in pairwise(self.starts)]
        self.builder, self.next = ProseBuilder(), 0
        self.attributes = dict(_BUILT_IN)
        # A stack of the open delimited blocks, as (delimiter, kind of block) pairs.
        self.around: list[tuple[str, BlockKind]] = [("", "paragraph")]
        self.style, self.is_empty, self.is_in_header = "", True, False

    def parse(self) -> Prose:
        while self.next < len(self.lines):
            line = self._take()
            self.is_in_header &= bool(line)
            if line in ("", "+") or self._is_passed_over(line):
                continue
            if match := _BLOCK_ATTRIBUTES.fullmatch(line):
                self.style = match[1] or self.style
            elif match := _ATTRIBUTE.fullmatch(line):
                self._set_attribute(match)
            elif _DELIMITER.fullmatch(line):
                self._add_delimited(line)
            elif not _BLOCK_TITLE.fullmatch(line):
                self._add_block(line)
        return self.builder.build()

    def _is_passed_over(self, line: str) -> bool:
        if is_comment := line.startswith("//") and not line.startswith("///"):
            self.builder.add_comment(line[2:])
        return is_comment or bool(_CONDITION.fullmatch(line))

    def _peek(self) -> str:
        return self.lines[self.next] if self.next < len(self.lines) else ""

    def _take(self) -> str:
        self.next += 1
        return self.lines[self.next - 1]

    def _set_attribute(self, entry: re.Match[str]) -> None:
        parts = [entry[2] or ""]
        while parts[-1].endswith(" \\") and self._peek():
            parts.append(self._take().strip())
        value = " ".join(part.removesuffix(" \\") for part in parts)
        self.attributes[entry[1].lower()] = value

    def _add_delimited(self, line: str) -> None:
        style, self.style = self.style, ""
        if line == self.around[-1][0]:
            self.around.pop()
        elif line[:4] in _HOLDS_BLOCKS and style not in _NOT_PROSE_STYLES:
            is_quoted = line[0] == "_" or style in ("quote", "verse")
            self.around.append((line, "quotation" if is_quoted else self.around[-1][1]))
        else:
            first, closer = self.next, "```" if line[0] == "`" else line
            while self.next < len(self.lines) and self._peek() != closer:
                self.next += 1
            if line[0] == "/" or style == "comment":
                self.builder.add_comment("\n".join(self.lines[first : self.next]))
            else:
                self.builder.leave_out()
            self.next += 1

    def _add_block(self, line: str) -> None:
        style, self.style = self.style, ""
        is_first, self.is_empty, below = self.is_empty, False, self._peek()
        if match := _HEADING.match(line):
            self._add_heading(line[match.end() :].removesuffix(f" {match[1]}"))
            self.is_in_header = is_first and match[1] == "="
        elif self.is_in_header:
            # A line with the author or the revision.
            return
        elif _MACRO_OR_BREAK.fullmatch(line):
            self.builder.leave_out()
        elif style in _NOT_PROSE_STYLES:
            self._leave_out_paragraph()
        elif match := _ITEM.match(line):
            self._add_paragraph(match.end(), "list_item")
        elif _UNDERLINE.fullmatch(below) and abs(len(line) - len(below)) < 2:
            self._add_heading(line)
            self.next += 1
        elif match := _TERM.match(line):
            self._add_heading(match[1])
            self._add_paragraph(match.end(), "list_item")
        elif line[0].isspace() and style != "normal":
            self._leave_out_paragraph()
        else:
            label = _LABEL.match(line)
            is_quoted = style in ("quote", "verse") or (label and label["quoted"])
            kind = "quotation" if is_quoted else self.around[-1][1]
            self._add_paragraph(label.end() if label else 0, kind)

    def _add_heading(self, text: str) -> None:
        self._add_inline(text, 0)
        self.builder.end_block("heading")

    def _leave_out_paragraph(self) -> None:
        while not self._ends_paragraph(is_item=False):
            self.next += 1
        self.builder.leave_out()

    def _add_paragraph(self, column: int, kind: BlockKind) -> None:
        start = self.starts[self.next - 1] + column
        # A term's description may stand below it.
        if not self.lines[self.next - 1][column:]:
            while self.next < len(self.lines) and not self._peek():
                self.next += 1
        pieces = [self.source[start : self.starts[self.next]]]
        while not self._ends_paragraph(is_item=kind == "list_item"):
            at, line = self.starts[self.next], self._take()
            hidden = 2 if line.startswith("> ") else 0
            hidden = len(line) if self._is_passed_over(line) else hidden
            pieces += [" " * hidden, self.source[at + hidden : self.starts[self.next]]]
        self._add_inline("".join(pieces), start)
        self.builder.end_block(kind)

    def _ends_paragraph(self, *, is_item: bool) -> bool:
        line = self._peek()
        return bool(
            line in ("", "+")
            or _DELIMITER.fullmatch(line)
            or _BLOCK_ATTRIBUTES.fullmatch(line)
            or line.startswith("include::")
            or (is_item and (_ITEM.match(line) or _TERM.match(line)))
        )

    def _add_inline(self, text: str, offset: int, marks: tuple[str, ...] = ()) -> None:
        """Add text without inline markup. `marks` are the enclosing marks, like "*"."""
        add, bold, end = self.builder.add, "*" in marks or "**" in marks, 0
        for match in _MARKUP.finditer(text) if len(marks) < _MAX_DEPTH else ():
            self._add_lines(text[end : match.start()], offset + end, bold=bold)
            name, end = match.lastgroup or "", match.end()
            content, start = match[name or 0], offset + match.start(name or 0)
            if name == "label" and (link := _LINK_TEXT.fullmatch(content)) and link[1]:
                self._add_inline(link[1], start + link.start(1), (*marks, ""))
            elif name.startswith("text"):
                quote = match[0][0] if name == "text_quoted" else ""
                add(quote, offset + match.start(), bold=bold)
                mark = match["mark"] or match["pair"] or ""
                self._add_inline(content, start, (*marks, mark))
                add(quote, bold=bold)
            elif name.startswith("code"):
                add(content, start, bold=bold, code=True)
            else:
                add(self._shown(name, content), offset + match.start(), bold=bold)
        self._add_lines(text[end:], offset + end, bold=bold)

    def _add_lines(self, text: str, offset: int, *, bold: bool) -> None:
        for line in text.splitlines(keepends=True):
            self.builder.add(line, offset, bold=bold)
            offset += len(line)
            if line.endswith(("\n", "\r")):
                self.builder.break_line()

    def _shown(self, name: str, content: str) -> str:
        if name == "attribute":
            value = self.attributes.get(content.lower(), STAND_IN)
            return value if _PLAIN_VALUE.fullmatch(value) else STAND_IN
        if name == "formula" and content:
            return formula_text(content)
        if name in ("label", "reference"):
            return STAND_IN
        if name == "entity":
            return html.unescape(content)
        return content if name.startswith("literal") else FILLER
