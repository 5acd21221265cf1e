"""Turn MDX into Markdown by masking its imports, tags and expressions."""

import re
from collections.abc import Iterator

from ...lang.spelling import Repair, repaired
from ..prose import FILLER, STAND_IN
from .formulas import INLINE_TEX

Comment = tuple[int, str]

_IMPORT = r"import\s+(?:[\w$*{][\w$*{},\s]{0,2000}?\bfrom\s*)?['\"]"
OPENING_IMPORT = re.compile(rf"\s*{_IMPORT}")
_EXPORT = r"export\s+(?:(?:const|let|var|default|async|function|class)\b|[{*])"
_NEXT = re.compile(
    # Formulas, code, escapes and comments are literal, so they are matched first.
    rf"(?P<formula>{INLINE_TEX.pattern})"
    r"|^[ \t>]*(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})"
    r".*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?P<ticks>`+)(?:[^`\n]|\n(?![ \t]*\n)|(?!(?P=ticks))`){1,2000}?(?P=ticks)"
    r"|`+|\\.|\$\$[^$]{1,2000}\$\$|<!--.{0,2000}?-->"
    rf"|(?P<statement>^(?={_IMPORT}|{_EXPORT}))"
    r"|(?P<expression>\{)"
    r"|(?P<tag></?(?P<name>[A-Za-z][\w.-]*(?=[\s/>])|(?=>)))",
    re.DOTALL | re.MULTILINE,
)
_JAVASCRIPT = re.compile(
    # After a letter, a quote is an apostrophe in the text of an element.
    r"""(?<!\w)(["'])(?:\\.|(?!\1)[^\\\n])*\1|`(?:\\.|[^\\`])*`"""
    r"|/\*.*?(?:\*/|\Z)|(?<!:)//[^\n]*|(?P<mark>[{}\[\]()]|\n(?=[ \t]*\n)|\Z)",
    re.DOTALL,
)
_ATTRIBUTES = re.compile(r"""(?:[\s\w:.=/-]+|"[^"]*"|'[^']*')*""")
_COMMENT = re.compile(r"\{\s*(?:/\*(.*)\*/|//([^\n]*))\s*\}", re.DOTALL)
_STRING = re.compile(r"""\{\s*(["'])([^"'\\\n]*)\1\s*\}""")
# These tags mark headings, lists and the like, so they are kept for the HTML reader.
_HTML = re.compile(r"h[1-6]|table|t[rdh]|pre|[uod]l|li|d[td]|br|style")
_IN_A_LINE = re.compile(r"a|b|i|em|strong|span|code|kbd|Link")
_LINE_END = re.compile(r"[ \t]*\n")
_NOT_PROSE = ("CodeBlock", "Mermaid", "BlockMath", "summary", "figcaption")
# Give up after this many unclosed brackets, since each costs a scan to the file's end.
_MAX_UNCLOSED = 20
# A temporary mark for an {expression}. It becomes STAND_IN if its line has other text.
_VALUE = "\ufdd3"
_ONLY_CODE = re.compile(rf"^[ \t>{FILLER}{_VALUE}]+$", re.MULTILINE)


def hide_code(text: str) -> tuple[str, list[Comment]]:
    """Mask MDX's code, keeping the length. Also return (offset, comment) pairs."""
    edits, comments = [], []
    for match, end in _CodeScanner(text).code():
        start, name = match.start(), match["name"] or ""
        code, shown = text[start:end], ""
        if comment := _COMMENT.fullmatch(code):
            comments.append((start, comment[1] or comment[2] or ""))
        elif string := _STRING.fullmatch(code):
            shown = FILLER * string.start(2) + string[2]
        elif match["expression"] and code[1] not in "#%":
            shown = _VALUE
        elif _HTML.fullmatch(name):
            shown = match[0].ljust(len(code) - 1) + ">"
        # An inline tag alone on a line would end the paragraph, so join the lines.
        if _IN_A_LINE.fullmatch(name) and _LINE_END.match(text, end):
            newline = text.rfind("\n", 0, start)
            if not text[newline + 1 : start].strip() and _is_in_paragraph(text, start):
                edits.append(Repair(newline, newline + 1, " "))
        edits.append(Repair(start, end, shown.ljust(len(code), FILLER)))
    hidden = repaired(text, edits)
    hidden = _ONLY_CODE.sub(lambda line: line[0].replace(_VALUE, FILLER), hidden)
    return hidden.replace(_VALUE, STAND_IN), comments


def _is_in_paragraph(text: str, offset: int) -> bool:
    end = max(0, text.rfind("\n", 0, offset))
    above = text[text.rfind("\n", 0, end) + 1 : end].strip()
    return bool(above) and not above.startswith(("```", "~~~", ":::", "#"))


def without_indents(text: str) -> str:
    """Dedent the lines inside JSX components, keeping the line numbers."""
    lines, margin = [], 0
    for line in text.split("\n"):
        if FILLER in line and not line.strip(f" \t{FILLER}"):
            line, margin = "", len(text)
        elif line.strip():
            margin = min(margin, len(line) - len(line.lstrip(" \t")))
        lines.append(line[margin:])
    return "\n".join(lines)


class _CodeScanner:
    def __init__(self, text: str) -> None:
        self.text, self.n_unclosed = text, 0

    def code(self) -> Iterator[tuple[re.Match[str], int]]:
        """Yield the opening match and end of each statement, expression and tag."""
        at = 0
        while match := _NEXT.search(self.text, at):
            end = None
            if match["tag"]:
                end = self._end_of_tag(match)
            elif match["expression"] or (
                match["statement"] is not None
                and not _is_in_paragraph(self.text, match.start())
            ):
                end = self._end_of_javascript(match.start())
            if end:
                yield match, end
            at = end or max(match.end(), match.start() + 1)

    def _end_of_javascript(self, start: int) -> int | None:
        """Find an expression's closing brace, or the blank line after a statement."""
        is_expression, depth = self.text[start] == "{", 0
        openers, closers = ("{", "}") if is_expression else ("{[(", "}])")
        if self.n_unclosed < _MAX_UNCLOSED:
            for token in _JAVASCRIPT.finditer(self.text, start):
                if (mark := token["mark"]) is None:
                    continue
                if mark.strip():
                    depth += (mark in openers) - (mark in closers)
                if depth <= 0 and (is_expression or not mark.strip()):
                    return token.end() if is_expression else token.start()
        self.n_unclosed += 1
        return None

    def _end_of_tag(self, opening: re.Match[str]) -> int | None:
        at: int | None = opening.end()
        while at and (attributes := _ATTRIBUTES.match(self.text, at)):
            at = attributes.end()
            if not self.text.startswith("{", at):
                break
            at = self._end_of_javascript(at)
        if not at or not self.text.startswith(">", at):
            return None
        if opening[0][1:] in _NOT_PROSE and self.text[at - 1] != "/":
            closer = f"</{opening['name']}>"
            if (index := self.text.find(closer, at, at + 20_000)) >= 0:
                return index + len(closer)
        return at + 1
