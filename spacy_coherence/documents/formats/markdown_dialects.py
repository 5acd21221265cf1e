"""Mask or parse the syntax that documentation sites add to Markdown."""

import re
from bisect import bisect_right
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from ..prose import FILLER, STAND_IN, ends_a_sentence, is_plainly_prose
from .formulas import INLINE_TEX, TEX

MAX_NESTING = 200

# Hugo's shortcodes, Liquid's and Jinja's tags, and attribute lists; but not in code.
_TEMPLATE_TAG = re.compile(
    r"(?P<code>`[^`\n]*`)"
    r"|\{\{[<%](?:(?!\{\{|\n\s*\n).)*?[>%]\}\}"
    r"|\{%(?:(?!\{%|\n\s*\n).)*?%\}"
    r"|\{/\*(?:(?!\{/\*|\n\s*\n).)*?\*/\}"
    r"|^[ \t]*\{\{[^{}\n]*\}\}[ \t]*$"
    r"|\{(?::|[ \t]*[#.][a-zA-Z])[^{}\n]*\}"
    r"|(?P<value>\{\{[ \t]*\w[^{}\n]*\}\})",
    re.DOTALL | re.MULTILINE,
)
# Tags that open and close code, which are treated as fences.
_CODE_TAG = re.compile(
    r"\{(?:\{[<%]|%)-?\s*(?:/\s*|end)?"
    r"(highlight|code|mermaid|katex|math|comment)\b.*\}$"
)
_MATHS = re.compile(r"\$\$(?!\$)|\\\[|\\begin\{(\w+\*?)\}")
_AFTER_CLOSER = re.compile(r"\W*(\(\S+\)\s*)?")
# Lines that only open or close something, or tell the site what to put there.
_MARKER_LINE = re.compile(
    r":{3,}.*|/{3,}( \w+.*)?|--8<--.*|\[\[?_?(TOC|toc)_?\]\]?|\[![A-Za-z]+\][+-]?"
    r"|\+\+\+( \{.*)?|\(\S+\)=|\*\[[^\]]+\]:.*"
)
_COLON_FENCE = re.compile(r"(:{3,}) ?(\{[\w:-]+\}.*)")
# An MDX import or export in a .md file. Prose can match, so it must start a block.
_IMPORT_LINE = re.compile(
    r"import ((\* as )?\w+|(\w+, )?\{.*\}) from (['\"])\S+\4;?|import (['\"])\S+\5;?"
    r"|export (const \w+ =|default function|function \w+\().*"
)
_MDX_COMMENT = re.compile(r"\{/\* ([^*\n>]*)\*/\}")
_UNENDING = {
    r"<(?=!--)": "-->",
    r"(?i)<(?=(script|style|pre|textarea)\b)": r"(?i)</(script|style|pre|textarea)>",
}
_TAB_LABEL = re.compile(r"^([ \t]*)===(?=[+!]* +\")", re.MULTILINE)
_BETWEEN_RULES = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?P<inside>.*?)^(?P<closer>\1)[ \t]*$", re.S | re.M
)
# Blanking a chunk's "{r, ...}" makes it a plain fence, and not a MyST directive.
_QUARTO_CHUNK = re.compile(r"(?m)^([ \t>]*`{3,})([ \t]*\{[^\r\n]*)")
_BRACKETED = r"(?:[^\[\]]|\[[^\[\]]{0,500}\]){0,1000}"
_QUARTO_INLINE = re.compile(
    r"(?P<value>(?<!`)`(?:r|\{\w+\}) [^`\n]+`)|(?P<code>`[^`\n]+`)"
    # A citation, a footnote, a line of TeX, and a table's caption.
    r"|\[(?:[^\[\]@\n]{0,100}\s)?-?@\w[^\[\]\n]{0,300}\](?![(\[])"
    rf"|\^\[{_BRACKETED}\](?!\()|^\\[a-z]+(?:\{{[^{{}}\n]*\}})?(?=\r?$)"
    r"|(?:(?<=\|\n\n)|(?<=\|\r\n\r\n))(?:Table)?: [^\r\n]*"
    r"|\[(?P<span>[^\[\]\n]{1,500})\]\{[^{}\n]{0,200}\}"
    r"|(?P<reference>\\@ref\([\w:-]+\)|(?<!\w)@(?i:fig|tbl|sec|eq|lst|thm)-[\w-]+)"
    r"|(?<=\))\{\w+=[^{}\n]{0,200}\}",
    re.MULTILINE,
)
_KEY = re.compile(
    r"""(?:[\w$.:/-]+(?: [\w-]+){0,2}|"[^"]+"|'[^']+') ?(?::(?:\s|$)|=)"""
)


def body_of(source: str) -> str:
    """Blank out front matter and normalize line ends, keeping the text's length."""
    # The parser would drop carriage returns, which would shift the offsets.
    text = source.replace("\r\r\n", "  \n").replace("\r\n", " \n").replace("\r", "\n")
    if not (match := _BETWEEN_RULES.match(text)):
        return text
    if match[1] == "+++" or _is_metadata(match["inside"]):
        return re.sub(".", " ", match[0]) + text[match.end() :]
    if ends_a_sentence(match["inside"]):
        # Dashes right under the prose would turn it into a heading, so use "***".
        return f"{text[: match.start('closer')]}***{text[match.end('closer') :]}"
    return text


def _is_metadata(text: str) -> bool:
    """Check for front matter: no blank first line, and keys and values, not prose."""
    lines = text.splitlines()
    outer = [line for line in lines if line[:1].strip() and line[0] not in "#-]}"]
    if not outer or not lines[0].strip():
        return all(line.startswith("#") for line in lines)
    is_prose = all(line[0].isupper() and ends_a_sentence(line) for line in outer)
    return not is_prose and all(
        _KEY.match(line) or (index and not is_plainly_prose(line))
        for index, line in enumerate(outer)
    )


def hide_templates(text: str) -> str:
    """Mask template tags so that `parser` can read the text, keeping its length."""
    text = _MDX_COMMENT.sub(r"<!--\1-->", text)
    for opener, closer in _UNENDING.items():
        # An unclosed comment or tag would swallow the rest of the file.
        closed = max((match.end() for match in re.finditer(closer, text)), default=0)
        text = text[:closed] + re.sub(opener, FILLER, text[closed:])
    return _TAB_LABEL.sub(r"\1!!!", _TEMPLATE_TAG.sub(_masked, text))


def hide_quarto(text: str) -> str:
    """Mask the code that Quarto or R Markdown would run, and Pandoc's syntax."""
    text = _QUARTO_CHUNK.sub(lambda match: match[1].ljust(len(match[0])), text)
    return _QUARTO_INLINE.sub(_masked, text)


def _masked(match: re.Match[str]) -> str:
    """Return a replacement for matched markup that keeps its length and line breaks."""
    if match.lastgroup == "code" or _CODE_TAG.match(match[0]):
        return match[0]
    if match.lastgroup == "span":
        return (FILLER + match["span"]).ljust(len(match[0]), FILLER)
    if match.lastgroup in ("value", "reference"):
        return STAND_IN.ljust(len(match[0]), FILLER)
    return re.sub(r"[^\r\n]", FILLER, match[0])


@cache
def parser(*, is_mdx: bool = False) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    markdown.enable(["table", "strikethrough"])
    markdown.use(admon_plugin).use(deflist_plugin)
    markdown.use(footnote_plugin, inline=False, move_to_end=False)
    # Keep entities and escapes as separate tokens, so they can be found in the source.
    markdown.disable("text_join")
    if is_mdx:
        markdown.disable("code")
    markdown.inline.ruler.before("escape", "formula", _formula)
    markdown.inline.ruler.at("emphasis", _emphasis)
    interrupts: Any = {"alt": ["paragraph", "reference", "blockquote", "list"]}
    markdown.block.ruler.before("fence", "myst", _myst_block, interrupts)
    markdown.block.ruler.before("fence", "not_prose", _skip_not_prose, interrupts)
    return markdown


def _formula(state: Any, silent: bool) -> bool:
    """Parse inline TeX. This is a markdown-it inline rule."""
    match = INLINE_TEX.match(state.src, state.pos, state.posMax)
    if match is None or not TEX.search(match[1] or match[2]):
        return False
    if not silent:
        token = state.push("text_special", "", 0)
        token.markup, token.content = match[0], STAND_IN
    state.pos = match.end()
    return True


def _emphasis(state: Any, silent: bool) -> bool:
    """Apply markdown-it's emphasis rule, relaxed beside Chinese, Japanese or Korean.

    CommonMark needs a space outside stars that touch punctuation. CJK text has none.
    """
    from markdown_it.rules_inline.emphasis import tokenize

    start, n_before = state.pos, len(state.delimiters)
    if not tokenize(state, silent):
        return False
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos : state.pos + 1] or " "
    is_east_asian = any(east_asian_width(char) in "WF" for char in (before, after))
    if state.src[start] == "*" and is_east_asian:
        for delimiter in state.delimiters[n_before:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _myst_block(state: Any, start: int, end: int, silent: bool) -> bool:
    """Parse MyST's comments and colon fences. This is a markdown-it block rule."""
    first = state.bMarks[start] + state.tShift[start]
    line = state.src[first : state.eMarks[start]]
    if state.is_code_block(start):
        return False
    # A "%" after a number is no comment: the line has wrapped inside "50 %".
    before = state.src[max(0, first - 80) : first].rstrip(" \t>")
    if line.startswith("%") and not re.search(r"\d *\n\Z", before):
        if not silent:
            state.push("comment", "", 0).content = line[1:]
            state.line = start + 1
        return True
    opening = _COLON_FENCE.match(line)
    closer = opening and _search(state, rf"(?m)^[ \t>]*{opening[1]}:*[ \t]*$", first)
    if not opening or not closer:
        return False
    last = bisect_right(state.bMarks, closer.start()) - 1
    if last < end and not silent:
        token = state.push("fence", "", 0)
        token.markup, token.info, token.map = opening[1], opening[2], [start, last + 1]
        token.content = state.getLines(start + 1, last, state.sCount[start], True)
        state.line = last + 1
    return last < end


def _skip_not_prose(state: Any, start: int, end: int, silent: bool) -> bool:
    """Skip marker lines, display maths and tags around code, as a block rule."""
    if state.sCount[start] - state.blkIndent >= 4:
        return False
    first = state.bMarks[start] + state.tShift[start]
    line = state.src[first : state.eMarks[start]].rstrip()
    is_marker = True
    if not line.strip(f"{FILLER} ") or _MARKER_LINE.fullmatch(line):
        last: int | None = start
    # `silent` asks whether the line interrupts a paragraph.
    elif not silent and _IMPORT_LINE.fullmatch(line):
        last = start
        while line.endswith(("{", "[", "(")) and not state.isEmpty(last + 1):
            last += 1
    else:
        is_marker, last = False, _closing_line(state, line, first)
    if last is None or last >= end:
        return False
    if not silent:
        state.line = last + 1
        if not is_marker:
            state.push("not_prose", "", 0)
    return True


def _closing_line(state: Any, line: str, first: int) -> int | None:
    if opening := _CODE_TAG.match(line):
        closer, skip = rf"(?:/\s*|end){opening[1]}\b[^\n]*\}}", len(line)
    elif opening := _MATHS.match(line):
        closers = {"$$": r"\$\$", "\\[": r"\\\]"}
        closer = closers.get(opening[0]) or re.escape(rf"\end{{{opening[1]}}}")
        skip = opening.end()
    else:
        return None
    closing = _search(state, closer, first + skip)
    if not closing:
        return None
    inside = state.src[first + skip : min(closing.start(), first + 5000)]
    if opening.re is _MATHS and any(map(is_plainly_prose, inside.split("\n\n"))):
        return None
    last = bisect_right(state.bMarks, closing.start()) - 1
    rest = state.src[closing.end() : state.eMarks[last]]
    # "$$x$$ is the width." is a sentence.
    return last if _AFTER_CLOSER.fullmatch(rest) else None


def _search(state: Any, closer: str, start: int) -> re.Match[str] | None:
    # Searching the same stretch again would take quadratic time.
    known = state.env.setdefault("closers", {})
    since, match = known.get(closer, (len(state.src) + 1, None))
    if start < since or (match and match.start() < start):
        known[closer] = _, match = start, re.compile(closer).search(state.src, start)
    return match
