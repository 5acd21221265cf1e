"""Parse HTML into runs of visible text, each with its offsets in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from ...errors import InputError
from ..prose import FILLER, BlockKind, ProseBuilder, ends_a_sentence, reads_as_prose
from .formulas import formula_text, hide_tex

# The parser keeps no positions, so before parsing we insert each text's source offset
# in front of it, between two Unicode noncharacters.
_TEXT_START = re.compile(r"(?:\A|>|&#?\w{1,32};)\s*(?=[^\s<])")
OFFSET = re.compile("\ufdd0(\\d+)\ufdd1")
_SAME_LENGTH = str.maketrans("\r\0\ufdd0\ufdd1", "    ")

_ROLES = """navigation banner contentinfo complementary search dialog alertdialog menu
    menubar tooltip comment doc-endnotes doc-noteref"""
_SELECTORS = """title script style noscript template svg canvas iframe object audio
    video button select textarea datalist dialog nav aside footer menu rt rp
    annotation annotation-xml math[display=block] mjx-container[display=true]
    [aria-modal=true] [popover] [itemprop=comment] [hidden]:not([hidden=until-found])
    .katex-display .headerlink .mw-editsection .sr-only .visually-hidden
    .screen-reader-text .footnotes .byline"""
_UNSEEN = ", ".join([*_SELECTORS.split(), *(f"[role={r}]" for r in _ROLES.split())])
# These selectors may match a wrapper of the whole text, so only small matches are
# removed. For example, an open dialog sets aria-hidden on the page behind it.
_UNSEEN_IF_SMALL = """[aria-hidden=true], [class=hidden], [class=d-none], .promo,
    :is(div, li, article)[class$=-comment]"""
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)

# Parsing time is quadratic in the nesting depth.
MAX_DEPTH = 2000
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"|<(?P<slash>/?)(?P<name>[a-z][\w-]*)[^>]*",
    re.DOTALL | re.IGNORECASE,
)
_NEEDS_NO_END_TAG = frozenset(
    """area base br col embed hr img input link meta param source track wbr p li dd dt
    tr td th option tbody thead a path circle ellipse rect line polygon polyline use
    stop mspace""".split()
)

_NOT_PROSE = ("pre", "figcaption", "caption", "hr", "address", "legend")
_KINDS: dict[str, BlockKind] = {
    **dict.fromkeys("h1 h2 h3 h4 h5 h6 dt summary".split(), "heading"),
    "li": "list_item",
    "dd": "list_item",
    "blockquote": "quotation",
}
_CONTAINERS = """div section article main header form fieldset details figure center ul
    ol dl table blockquote""".split()
_BLOCKS = {*_CONTAINERS, *_KINDS, "body", "p", "tr", "td", "th", "hgroup"}
# Text in these is often a label, a byline or a figure, so only sentences count.
_MIXED = {"td", "th", "header", "form", "figure"}
_LANDMARKS = ("article", "section", "header", "form")
_CODE, _BOLD = {"code", "kbd", "samp", "tt"}, {"b", "strong"}


def parse_tree(source: str, offset: int) -> Any:
    """Parse a page and return its main element, or else its body, or else None."""
    from selectolax.lexbor import LexborHTMLParser

    if depth_of(source) > MAX_DEPTH:
        raise InputError(
            f"Its tags are nested over {MAX_DEPTH:,} deep. Close the open ones, or "
            "save it as text."
        )
    marked = _TEXT_START.sub(
        lambda match: f"{match[0]}\ufdd0{offset + match.end()}\ufdd1",
        source.translate(_SAME_LENGTH).encode("utf-8", "replace").decode(),
    )
    body = LexborHTMLParser(marked).body
    if body is None:
        return None
    _remove_unseen(body)
    return max(body.css("main, [role=main]")[:20], key=size_of, default=None) or body


def depth_of(source: str) -> int:
    depth = deepest = 0
    for match in _TAG.finditer(source):
        if match["name"] and match["name"].lower() not in _NEEDS_NO_END_TAG:
            depth = max(0, depth + (-1 if match["slash"] else 1))
            deepest = max(deepest, depth)
    return deepest


def plain_text(node: Any) -> str:
    return OFFSET.sub("", node.text())


def size_of(node: Any) -> int:
    return len("".join(plain_text(node).replace(FILLER, "").split()))


def _remove_unseen(body: Any) -> None:
    _remove(body, body.css(f":is({_UNSEEN})"))
    styled = body.css("[style]")
    _remove(body, [n for n in styled if _HIDDEN_STYLE.search(n.attrs["style"] or "")])
    # Remove footnote markers.
    _remove(body, [n for n in body.css("sup") if n.css_first("a[href^='#']")])
    half, small = size_of(body) / 2, []
    for node in body.css(f":is({_UNSEEN_IF_SMALL})"):
        if size_of(node) <= half and not node.css_first("main, h1"):
            small.append(node)
        elif "aria-hidden" in node.attrs:
            del node.attrs["aria-hidden"]
    _remove(body, small)
    _remove(body, [n for n in body.css("main, [role=main]")[:20] if not size_of(n)])


def _remove(body: Any, nodes: list[Any]) -> None:
    # Remove inner nodes first. Keep the body, which a script may hide while loading.
    for node in reversed(nodes):
        if node.mem_id != body.mem_id:
            node.decompose()


class InlineText(NamedTuple):
    text: str
    offset: int | None = None
    bold: bool = False
    code: bool = False
    in_link: bool = False


_LINE_BREAK = InlineText("\n")


class _Scope(NamedTuple):
    """The state that a text node inherits from its ancestor elements."""

    block: Any
    tags: frozenset[str] = frozenset()
    kind: BlockKind = "paragraph"
    place: int = 0
    """A hash of the classes, ids and landmarks of the blocks around the text."""
    n_articles: int = 0
    numbers: Iterator[int] | None = None
    """A counter for the item numbers, set only directly inside an <ol>."""

    def enter(self, node: Any) -> "_Scope":
        tag, classes = node.tag, node.attributes.get("class")
        block, place, numbers = self.block, self.place, None
        if tag in _BLOCKS:
            # Only a container's id is used, since a paragraph's id just numbers it.
            names = tag in _LANDMARKS and tag, classes, tag in _CONTAINERS and node.id
            block, place = node, hash((place, names)) if any(names) else place
        if tag == "ol":
            start = (node.attributes.get("start") or "")[:9]
            numbers = count(int(start) if start.isdecimal() else 1)
        n_articles = self.n_articles + (tag == "article")
        if "admonition-title" in (classes or ""):
            tag = "h6"
        elif tag == "header" and self.tags.isdisjoint(("main", "article", "section")):
            # A <header> outside the content holds the site's name and motto.
            tag = "site header"
        kind = _KINDS.get(tag, self.kind)
        return _Scope(block, self.tags | {tag}, kind, place, n_articles, numbers)


@dataclass(eq=False)
class Run:
    """A stretch of text between two block boundaries."""

    pieces: list[InlineText] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    kind: BlockKind = "other"
    scope: _Scope = _Scope(None)
    follows_other: bool = False
    number: int | None = None
    """The item's number, if the run opens an item of a numbered list."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def is_mostly_links(self) -> bool:
        n_linked = sum(len(p.text.strip()) for p in self.pieces if p.in_link)
        return 3 * n_linked > 2 * sum(len(p.text.strip()) for p in self.pieces)

    @property
    def is_at_line_start(self) -> bool:
        return not self.pieces or self.pieces[-1] is _LINE_BREAK

    def add_text(self, marked: str, scope: _Scope) -> None:
        """Add a text node's content, with the offsets that `parse_tree` inserted."""
        parts = OFFSET.split(marked)
        bold, code = bool(scope.tags & _BOLD), bool(scope.tags & _CODE)
        text, start = "".join(parts[::2]), 0
        text = text if code else hide_tex(text)
        offsets = [None, *map(int, parts[1::2])]
        for offset, part in zip(offsets, parts[::2], strict=True):
            shown, start = text[start : start + len(part)], start + len(part)
            if shown.strip() or (shown and not self.is_at_line_start):
                piece = InlineText(shown, offset, bold, code, "a" in scope.tags)
                self.pieces.append(piece)

    def end(self, scope: _Scope, *, only_prose: bool) -> None:
        # Menus, tag lists and "read more" lines are mostly links, and not sentences.
        unlinked = "".join(piece.text for piece in self.pieces if not piece.in_link)
        is_sentence = ends_a_sentence(self.text) and not unlinked.strip().endswith(":")
        is_menu = self.is_mostly_links and not is_sentence
        is_label = (only_prose or scope.tags & _MIXED) and not reads_as_prose(self.text)
        is_furniture = is_menu or is_label or "site header" in scope.tags
        self.kind = "other" if is_furniture and scope.kind != "heading" else scope.kind
        self.scope = scope

    def add_to(self, builder: ProseBuilder) -> None:
        if self.follows_other:
            builder.leave_out()
        for comment in self.comments:
            builder.add_comment(comment)
        for piece in self.pieces:
            if piece is _LINE_BREAK:
                builder.break_line()
            else:
                builder.add(piece.text, piece.offset, bold=piece.bold, code=piece.code)
        builder.item_number = self.number
        builder.end_block(self.kind)


def find_runs(root: Any, *, only_prose: bool) -> list[Run]:
    runs = [Run()]

    def end_run(scope: _Scope) -> None:
        if runs[-1].pieces:
            runs[-1].end(scope, only_prose=only_prose)
            runs.append(Run())

    # Pages nest too deeply for recursion. A None on the stack marks a block's end.
    stack = [(None, _Scope(root)), (root, _Scope(root))]
    while stack:
        node, scope = stack.pop()
        run = runs[-1]
        if node is None or (node.tag == "br" and run.is_at_line_start):
            end_run(scope)
        elif node.tag == "br":
            run.pieces.append(_LINE_BREAK)
        elif node.is_text_node:
            run.add_text(node.text_content or "", scope)
        elif node.is_comment_node:
            run.comments.append(OFFSET.sub("", node.comment_content or ""))
        elif node.tag == "math":
            if first := OFFSET.search(node.text()):
                formula = formula_text("".join(plain_text(node).split()))
                run.add_text(first[0] + formula, scope)
        elif node.tag in _NOT_PROSE:
            end_run(scope)
            runs[-1].follows_other = True
        else:
            inner = scope.enter(node)
            if node.tag in _BLOCKS:
                end_run(scope)
                stack.append((None, inner))
            if node.tag == "li":
                runs[-1].number = next(scope.numbers) if scope.numbers else None
            children = list(node.iter(include_text=True))
            stack += [(child, inner) for child in reversed(children)]
    return runs
