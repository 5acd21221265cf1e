"""Read the visible text of a Word file, with tracked changes accepted."""

import warnings
from collections.abc import Iterator
from functools import partial
from string import ascii_letters
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ....errors import InputError
from ...document import Document
from ...prose import SUPERSCRIPT, BlockKind, ProseBuilder
from ...source import MAX_CHARS, TOO_LONG, Source, blaming_the_file
from .parts import read_parts, value

_LONGEST_HEADING = 200
_UNSEEN = frozenset("del moveFrom rt oMathPara pPr rPr tcPr trPr tblPr sdtPr".split())
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "\u2011", "softHyphen": "\xad"}
# The Symbol font draws these characters for the Latin-1 codes in `_CODES`.
_SYMBOLS = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤→°±≥×÷≠≈"
_CODES = [f"{ord(char):02X}" for char in ascii_letters + "-£®°±³´¸¹»"]
_SYMBOL_FONT = dict(zip(_CODES, _SYMBOLS, strict=True))
# Block kinds, by how the name of a built-in style begins.
_KINDS: dict[tuple[str, ...], BlockKind] = {
    ("caption", "toc", "table of", "bibliography", "html pre", "source code"): "other",
    ("heading", "title", "subtitle"): "heading",
    ("list bullet", "list number"): "list_item",
    ("quote", "intense quote", "block text"): "quotation",
}
_BODY_TEXT_LEVEL = "9"
_MAX_ANCESTORS = 50


def read_docx(source: Source) -> Iterator[Document]:
    with blaming_the_file("docx"):
        body, styles, numbering = read_parts(source.archive(max_xml_mb=50))
    if next(body.iter("altChunk"), None) is not None:
        warnings.warn(
            f"{source.name} has another file embedded in it, whose text is not read. "
            "Open it in Word and save it again, which merges the two.",
            stacklevel=1,
        )
    reader = _ParagraphReader(Styles(styles), Numbering(numbering))
    reader.read_story(body, in_table=False)
    # Free the large XML tree, since the caller may keep this generator for a long time.
    del body
    yield Document(source.name, source.name, reader.builder.build())


class Style(NamedTuple):
    """The properties of a style that affect reading. Those not set are None."""

    named_kind: BlockKind | None = None
    level: str | None = None
    numbering: str | None = None
    drop_cap: str | None = None
    vanish: str | None = None

    @property
    def kind(self) -> BlockKind:
        is_demoted = self.named_kind == "heading" and self.level == _BODY_TEXT_LEVEL
        if self.named_kind and not is_demoted:
            return self.named_kind
        if self.level not in (None, _BODY_TEXT_LEVEL):
            return "heading"
        return "paragraph" if self.numbering in (None, "0") else "list_item"


class Styles:
    def __init__(self, styles: Element) -> None:
        self._elements = {style.get("styleId"): style for style in reversed(styles)}
        self._known: dict[str | None, Style] = {None: Style()}

    def of_paragraph(self, paragraph: Element) -> Style:
        style = self._by_id(value(paragraph, "pPr", "pStyle"))
        has_overrides = paragraph.find("pPr") is not None
        return _with_overrides(paragraph, style) if has_overrides else style

    def is_hidden(self, run: Element, paragraph: Style) -> bool:
        style = self._by_id(value(run, "rPr", "rStyle"))
        marks = (value(run, "rPr", "vanish"), style.vanish, paragraph.vanish)
        mark = next((mark for mark in marks if mark is not None), "0")
        return mark not in ("0", "false", "off")

    def _by_id(self, style_id: str | None, depth: int = 0) -> Style:
        if style_id not in self._known:
            element = self._elements.get(style_id)
            # If the style is not defined, use its id as its name.
            name, style = style_id, Style()
            if element is not None and depth < _MAX_ANCESTORS:
                name = value(element, "name")
                base = self._by_id(value(element, "basedOn"), depth + 1)
                style = _with_overrides(element, base)
            for starts, kind in _KINDS.items():
                if (name or "").lower().startswith(starts):
                    style = style._replace(named_kind=kind)
            self._known[style_id] = style
        return self._known[style_id]


class Numbering:
    def __init__(self, part: Element) -> None:
        self._formats = {
            (abstract.get("abstractNumId"), level.get("ilvl")): value(level, "numFmt")
            for abstract in part.findall("abstractNum")
            for level in abstract.findall("lvl")
        }
        self._abstracts = {
            num.get("numId"): value(num, "abstractNumId") for num in part.findall("num")
        }
        self._counts: dict[str | None, dict[str, int]] = {}

    def count(self, paragraph: Element, style: Style) -> int | None:
        """Count a list item and return its number, or None if it has a bullet."""
        level = (value(paragraph, "pPr", "numPr", "ilvl") or "0")[:1]
        earlier = self._counts.get(style.numbering, {})
        number = earlier.get(level, 0) + 1
        # A new item resets the counters of deeper levels.
        outer = {depth: n for depth, n in earlier.items() if depth < level}
        self._counts[style.numbering] = outer | {level: number}
        kind = self._formats.get((self._abstracts.get(style.numbering), level))
        return None if kind in (None, "bullet", "none") else number


def _with_overrides(element: Element, base: Style) -> Style:
    properties: dict[str, Any] = {
        "level": value(element, "pPr", "outlineLvl"),
        "numbering": value(element, "pPr", "numPr", "numId"),
        "drop_cap": value(element, "pPr", "framePr", attribute="dropCap") or None,
        "vanish": value(element, "rPr", "vanish"),
    }
    return base._replace(**{name: v for name, v in properties.items() if v is not None})


class _ParagraphReader:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.builder, self._styles = ProseBuilder(), styles
        self._numbering, self._n_chars = numbering, 0
        # The kind of a paragraph that runs on into the next one.
        self._open: BlockKind | None = None
        self._boxes: list[Element] = []

    def read_story(self, story: Element, in_table: bool) -> None:
        """Read the paragraphs of the body, a table cell or a text box."""
        for element in _outermost(story, ("p", "tc")):
            if element.tag == "p":
                self._read_paragraph(element, in_table)
            elif value(element, "tcPr", "vMerge") not in ("", "continue"):
                self._end_block(in_table)
                self.read_story(element, in_table=True)
        self._end_block(in_table)

    def _end_block(self, in_table: bool) -> None:
        if self._open is not None:
            self.builder.end_block(self._open, only_if_prose=in_table)
        boxes, self._boxes, self._open = self._boxes, [], None
        for box in boxes:
            self.read_story(box, in_table)

    def _read_paragraph(self, paragraph: Element, in_table: bool) -> None:
        if not len(paragraph) and self._open is None:
            return
        style = self._styles.of_paragraph(paragraph)
        kind = style.kind
        # People type whole paragraphs in a heading's style, and set the font back.
        if kind == "heading" and len(_text(paragraph)) > _LONGEST_HEADING:
            kind = "paragraph"
        # End any open paragraph first, or it would be dropped along with this block.
        if kind in ("heading", "other"):
            self._end_block(in_table)
        if kind == "list_item":
            self.builder.item_number = self._numbering.count(paragraph, style)
        for run in _outermost(paragraph, ("r", "oMath")):
            self._read_run(run, style)
        self._open = kind
        is_drop_cap = style.drop_cap in ("drop", "margin")
        if not (is_drop_cap or _is_end_mark_removed(paragraph, kind)):
            self._end_block(in_table)

    def _read_run(self, run: Element, paragraph: Style) -> None:
        if run.tag == "oMath":
            # Keep an inline formula's text, so that the sentence has no gap.
            self._add(_text(run))
        elif not self._styles.is_hidden(run, paragraph):
            is_bold = value(run, "rPr", "b") not in (None, "0", "false", "off")
            # Use superscript digits, so a citation's number isn't part of the word.
            is_raised = value(run, "rPr", "vertAlign") == "superscript"
            digits = SUPERSCRIPT if is_raised else {}
            for element in run:
                if text := _characters(element):
                    self._add(text.translate(digits), is_bold)
                elif element.tag in ("br", "cr"):
                    self.builder.break_line()
                elif element.tag == "ruby":
                    for base in _outermost(element, ("r",)):
                        self._read_run(base, paragraph)
                elif element.tag != "rPr":
                    self._boxes += _outermost(element, ("txbxContent",))

    def _add(self, text: str, is_bold: bool = False) -> None:
        self._n_chars += len(text)
        if self._n_chars > MAX_CHARS:
            raise InputError(TOO_LONG)
        self.builder.add(text, bold=is_bold)


def _outermost(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    # The tags may be nested inside wrappers such as links, fields and content controls.
    children = list(parent)
    if parent.tag == "AlternateContent":
        # The children are copies for new and old versions of Word. Read the longest.
        children = sorted(children, key=lambda child: -len(_text(child)))[:1]
    for child in children:
        if child.tag in tags:
            yield child
        elif len(child) and not _is_unseen(child):
            yield from _outermost(child, tags)


def _is_unseen(element: Element) -> bool:
    if element.tag == "tr":
        return value(element, "trPr", "del") is not None
    if element.tag == "sdt":
        return value(element, "sdtPr", "checkbox") is not None
    return element.tag in _UNSEEN


def _is_end_mark_removed(paragraph: Element, kind: BlockKind) -> bool:
    mark = partial(value, paragraph, "pPr", "rPr")
    is_hidden = kind != "heading" and mark("vanish") in ("", "1", "true")
    return is_hidden or mark("del") is not None or mark("moveFrom") is not None


def _characters(element: Element) -> str | None:
    if element.tag == "sym" and element.get("font") == "Symbol":
        return _SYMBOL_FONT.get(element.get("char", "")[-2:].upper())
    return element.text if element.tag == "t" else _CHARACTERS.get(element.tag)


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("t"))
