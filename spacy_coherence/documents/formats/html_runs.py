"""Split the text of an HTML tree into runs, at each boundary of a block."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from ..prose import BlockKind, ends_a_sentence, reads_as_prose
from .formulas import formula_text, hide_tex
from .html_tree import OFFSET, plain_text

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


class InlineText(NamedTuple):
    text: str
    offset: int | None = None
    bold: bool = False
    code: bool = False
    in_link: bool = False


LINE_BREAK = InlineText("\n")


class _Scope(NamedTuple):
    """What text inherits from the elements around it."""

    block: Any
    tags: frozenset[str] = frozenset()
    kind: BlockKind = "paragraph"
    place: int = 0
    """A hash of the classes, ids and landmarks of the blocks around the text."""
    n_articles: int = 0
    numbers: Iterator[int] | None = None
    """Directly inside a numbered list, the numbers of the items to come."""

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
            # The site's own header has its name and its motto.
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
        return not self.pieces or self.pieces[-1] is LINE_BREAK

    def add_text(self, marked: str, scope: _Scope) -> None:
        """Add text that has its offsets in it."""
        parts = OFFSET.split(marked)
        bold, code = bool(scope.tags & _BOLD), bool(scope.tags & _CODE)
        text, start = "".join(parts[::2]), 0
        text = text if code else hide_tex(text)
        for offset, part in zip(
            [None, *map(int, parts[1::2])], parts[::2], strict=True
        ):
            shown, start = text[start : start + len(part)], start + len(part)
            if shown.strip() or (shown and not self.is_at_line_start):
                piece = InlineText(shown, offset, bold, code, "a" in scope.tags)
                self.pieces.append(piece)

    def end(self, scope: _Scope, *, only_prose: bool) -> None:
        # Menus, tags and "read more" are mostly links, and are no sentences.
        unlinked = "".join(piece.text for piece in self.pieces if not piece.in_link)
        is_sentence = ends_a_sentence(self.text) and not unlinked.strip().endswith(":")
        is_menu = self.is_mostly_links and not is_sentence
        is_label = (only_prose or scope.tags & _MIXED) and not reads_as_prose(self.text)
        is_furniture = is_menu or is_label or "site header" in scope.tags
        self.kind = "other" if is_furniture and scope.kind != "heading" else scope.kind
        self.scope = scope


def find_runs(root: Any, *, only_prose: bool) -> list[Run]:
    runs = [Run()]

    def end_run(scope: _Scope) -> None:
        if runs[-1].pieces:
            runs[-1].end(scope, only_prose=only_prose)
            runs.append(Run())

    # A stack and not recursion, as pages nest deeply. None ends a block.
    stack = [(None, _Scope(root)), (root, _Scope(root))]
    while stack:
        node, scope = stack.pop()
        run = runs[-1]
        if node is None or (node.tag == "br" and run.is_at_line_start):
            end_run(scope)
        elif node.tag == "br":
            run.pieces.append(LINE_BREAK)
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
