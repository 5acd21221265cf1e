"""Join blocks into running text across columns, pages, figures and tables."""

import re
from collections.abc import Iterator
from itertools import chain

from ....lang.en.labels import REFERENCES
from ....lang.scripts import ITEM_OPENING
from ...prose import BlockKind
from .blocks import LineBlock, find_blocks, kind_of_text, opens_block
from .lines import BodyStyle, find_lines
from .margins import without_footnotes, without_lone_heads, without_repeated_heads
from .pieces import read_pages

_YEAR = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b")


def read_contents(data: bytes) -> tuple[list[tuple[BlockKind, str]], list[int]]:
    """Return each block's kind and text, and the numbers of the scanned pages."""
    pieces, scans = read_pages(data)
    pages = list(filter(None, without_repeated_heads(find_lines(pieces))))
    if not pages:
        return [], scans
    body = BodyStyle(list(chain(*pages)))
    for line in chain(*pages):
        line.compare_with(body)
    pages = [without_footnotes(page, page is pages[-1]) for page in pages]
    lines = list(without_lone_heads(list(filter(None, pages))))
    blocks = list(_joined(find_blocks(lines)))
    _mark_references(blocks)
    return [(block.kind, _without_marker(block)) for block in blocks], scans


def _without_marker(block: LineBlock) -> str:
    marker = ITEM_OPENING.match(block.text) if block.kind == "list_item" else None
    return block.text[marker.end() :] if marker else block.text


def _joined(blocks: list[LineBlock]) -> Iterator[LineBlock]:
    """Rejoin paragraphs that were split by a column, a page, a figure or a table."""
    # An interrupting block moves after the paragraph if it's prose, or else is dropped.
    current = LineBlock()
    between: list[LineBlock] = []
    passed: list[LineBlock] = []
    for block in blocks:
        if current and _continues(current, between, block):
            current += block
            if current.kind == "heading":
                current.kind = kind_of_text(current)
            asides = [aside for aside in between if aside.kind == "paragraph"]
            passed += [aside for aside in asides if not aside[0].is_small]
            between = []
        elif current and _may_be_inside(current, block):
            between.append(block)
        else:
            yield from filter(None, [current, *passed, *between])
            current, between, passed = block, [], []
    yield from filter(None, [current, *passed, *between])


def _is_cut_off(block: LineBlock) -> bool:
    last = block[-1]
    if block.kind == "other" or last.ends_clause():
        return False
    # A "heading" may really be a paragraph's first line, at the bottom of a column.
    is_flush = last.is_at_margin or not last.is_stub
    return block.kind != "heading" or (is_flush and last.is_body)


def _may_be_inside(current: LineBlock, block: LineBlock) -> bool:
    last, first = current[-1], block[0]
    if not _is_cut_off(current) or (last.is_small and first.is_body):
        return False
    if current.kind == "heading" and last.is_stub and _is_cut_off(block):
        return False
    if block.kind in ("other", "heading") or first.differs_in_size(last):
        return True
    # A block much narrower than the text may be a table cell.
    width = max(line.width for line in current[-3:])
    return all(line.width < 0.6 * width for line in block) and not last.is_stub


def _continues(current: LineBlock, between: list[LineBlock], block: LineBlock) -> bool:
    last, first = current[-1], block[0]
    if block.kind == "other" or first.differs_in_size(last):
        return False
    is_cut_off, is_lower = _is_cut_off(current), first.text[0].islower()
    # A paragraph's lines fill the column, except the last. A figure's or cell's don't.
    fullness = first.width / max(1, *(line.width for line in current[-3:]))
    if block.kind == "heading":
        is_full = fullness > 0.8 and not first.is_stub
        is_text = is_full or (is_lower and first.is_at_margin)
        if first.stands_out or not (is_cut_off and is_text):
            return False
    if between and len(block) > 1 and fullness < 0.35:
        return False
    is_indented = first.left - block[:2][-1].left > 0.8 * first.size
    if not between and not first.is_under(last):
        # The block starts a new column or page.
        may_go_on = current.kind not in ("heading", "other") and not is_indented
        return (is_cut_off or may_go_on) and not opens_block(current, first)
    if not is_cut_off or ITEM_OPENING.match(first.text):
        return False
    title = between[-1][-1] if between and between[-1].kind == "heading" else None
    return is_lower or not (
        last.has_room_for(first)
        or is_indented
        or (current.kind == "heading" and first.is_under(last))
        or (title and title.stands_out and first.is_under(title))
    )


def _mark_references(blocks: list[LineBlock]) -> None:
    """Mark a bibliography's entries as "other", for as long as years keep appearing."""
    for index, block in enumerate(blocks):
        if block.kind != "heading" or not REFERENCES.fullmatch(block.text):
            continue
        pending: list[LineBlock] = []
        for entry in blocks[index + 1 :]:
            pending.append(entry)
            text = " ".join(map(_without_marker, pending))
            is_heading = entry.kind == "heading" and entry[0].stands_out
            n_years = len(_YEAR.findall(text))
            if is_heading or len(text) > 600 * max(1, n_years):
                break
            while n_years and pending:
                pending.pop().kind = "other"
