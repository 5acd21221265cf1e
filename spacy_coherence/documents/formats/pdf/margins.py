"""Remove a PDF's page numbers, running heads (headers and footers) and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median_low

from ....lang.en.labels import CAPTION, PAGE_NUMBER
from ...prose import SUPERSCRIPT, ends_a_sentence
from .lines import TextLine

# How many lines at the top and at the foot of a page may be running heads.
_EDGE_LINES = 3
_MARK = re.compile(r"\d{1,3}|[⁰¹²³⁴-⁹]{1,3}|[*∗†‡§¶]{1,3}")
# Some programs don't raise a footnote mark, so it is just attached to the word.
_GLUED_MARK = re.compile(rf"(?:(?<=[^\W\d_]{{2}})|(?<=\D[.,;:!?)”’]))({_MARK.pattern})")
# A "call" is a footnote's mark in the body. Unlike "m²", it follows a word or a stop.
_BEFORE_CALL = re.compile(r"(?:[^\W\d_]{3}|[.,;:!?”’\"]) ?$")


def without_repeated_heads(pages: list[list[TextLine]]) -> Iterator[list[TextLine]]:
    """Leave out page numbers, and lines that stand at the same edge of many pages."""

    def key(line: TextLine) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline / 4)

    edges = [_edges(page) for page in pages]
    counts = Counter(k for edge in edges for k in set(map(key, edge)))
    # Left and right pages may differ, and so may chapters.
    enough = 2 if len(pages) < 6 else 3
    for page, edge in zip(pages, edges, strict=True):
        heads = set()
        for line, is_apart in edge.items():
            # A footnote such as "Ibid." may repeat too, but is not a running head.
            is_repeated = counts[key(line)] >= enough and not _mark(line, False)
            is_narrow = line.width < 0.75 * max(other.width for other in page)
            stands_aside = is_apart or is_narrow or line.is_spread
            if (is_repeated and stands_aside) or _is_page_number(line, page, is_apart):
                heads.add(line)
        yield [line for line in page if line not in heads]


def without_lone_heads(pages: list[list[TextLine]]) -> Iterator[TextLine]:
    """Leave out headers and footers that don't repeat, judging by layout and style."""
    tops = sorted(max(line.baseline for line in page) for page in pages)
    for page in pages:
        head, foot = _row_apart(page, max), _row_apart(page, min)
        if not all(_looks_like_head(line, tops) for line in head):
            head.clear()
        if not all(_looks_like_foot(line, page is pages[-1]) for line in foot):
            foot.clear()
        yield from (line for line in page if line not in head and line not in foot)


def _row_apart(page: list[TextLine], edge: Callable[..., float]) -> set[TextLine]:
    height = edge(line.baseline for line in page)
    row = {line for line in page if abs(line.baseline - height) < 2}
    gap = min((abs(x.baseline - height) for x in page if x not in row), default=0)
    body = page[0].body
    return row if gap > min(1.6 * body.spacing, 2.6 * body.size) else set()


def _looks_like_head(line: TextLine, tops: list[float]) -> bool:
    """Check for a page header. `tops` is each page's highest baseline, sorted."""
    if line.is_spread:
        return True
    if line.text[0].islower() or line.text.endswith(":") or CAPTION.match(line.text):
        return False
    if line.is_small:
        return True
    is_highest = line.page > 1 and line.baseline > tops[-2:][0] + 2 * line.size
    return is_highest and not (line.stands_out or ends_a_sentence(line.text))


def _looks_like_foot(line: TextLine, is_last_page: bool) -> bool:
    is_note = line.is_small and ends_a_sentence(line.text) and not is_last_page
    return line.is_spread or (is_note and not line.text[0].islower())


def _is_page_number(line: TextLine, page: list[TextLine], is_apart: bool) -> bool:
    # A page number is set in from the margin, unlike a paragraph's short last line.
    starts = Counter(round(other.left) for other in page)
    is_aside = (
        line.left > median_low(other.left for other in page) + 6 * line.size
        and starts[round(line.left)] < 3
    )
    if PAGE_NUMBER.fullmatch(line.text):
        return is_apart or is_aside or line.text == str(line.page)
    *name, last = line.text.split()
    return is_aside and len(name) < 5 and last == str(line.page)


def _edges(page: list[TextLine]) -> dict[TextLine, bool]:
    """Map a page's top and bottom lines to whether a gap sets each apart."""
    ordered = sorted(page, key=lambda line: line.baseline)
    # In double spacing, a running head may be no further off than any other line.
    is_apart = dict.fromkeys(ordered[:1] + ordered[-1:], len(page) == 1)
    drops = [a.baseline - b.baseline for a, b in pairwise(page) if b.is_under(a)]
    for inwards in (ordered, ordered[::-1]) if page else ():
        gaps = [abs(a.baseline - b.baseline) for a, b in pairwise(inwards)]
        usual = min(median_low(drops or [0]), 2.4 * inwards[0].size)
        wide = [n for n, gap in enumerate(gaps[:_EDGE_LINES], 1) if gap > 1.2 * usual]
        is_apart |= dict.fromkeys(inwards[: max(wide, default=0)], True)
    return is_apart


def without_footnotes(page: list[TextLine], is_last: bool) -> list[TextLine]:
    calls = defaultdict(list)
    for line in page:
        for start, end in _calls(line):
            calls[_plain(line.text[start:end])].append((line, start, end))
    notes: set[TextLine] = set()
    for run in _runs_at_feet(page):
        is_small = run[0].is_small
        marked = [n for n, line in enumerate(run) if _mark(line, is_small) in calls]
        # A licence, or a footnote continued from the previous page, has no mark.
        is_unmarked_note = is_small and _is_under_text(run[0], page)
        if is_unmarked_note and (marked or not is_last or run[-1] is not page[-1]):
            notes.update(run)
        elif marked and (is_small or marked[0] == 0):
            notes.update(run[marked[0] :])
    cuts = defaultdict(list)
    for mark in {_mark(line, True) for line in notes}:
        if in_body := [call for call in calls.get(mark, ()) if call[0] not in notes]:
            line, start, end = max(in_body, key=_likeness_to_call)
            cuts[line].append((start, end))
    for line, marks in cuts.items():
        _cut(line, marks)
    return [line for line in page if line not in notes]


def _plain(mark: str) -> str:
    return mark.translate(SUPERSCRIPT).replace("∗", "*")


def _calls(line: TextLine) -> Iterator[tuple[int, int]]:
    for start, end in line.raised:
        if start > 0:
            marks = re.finditer(r"[^, ]+", line.text[start:end])
            yield from ((start + m.start(), start + m.end()) for m in marks)
    yield from (mark.span() for mark in _GLUED_MARK.finditer(line.text))


def _likeness_to_call(call: tuple[TextLine, int, int]) -> tuple[bool, bool]:
    line, start, _ = call
    is_raised = any(first <= start < end for first, end in line.raised)
    return is_raised, bool(_BEFORE_CALL.search(line.text[:start]))


def _mark(line: TextLine, is_small: bool) -> str:
    """Return the footnote mark that opens a line. At body size, it must be raised."""
    if line.raised and line.raised[0][0] == 0:
        return _plain(line.text[: line.raised[0][1]])
    mark = _MARK.match(line.text)
    return _plain(mark[0]) if mark and is_small else ""


def _runs_at_feet(page: list[TextLine]) -> Iterator[list[TextLine]]:
    """Yield possible footnotes: runs of small or marked lines at a column's bottom."""
    runs: list[list[TextLine]] = []
    for above, line in pairwise([*page[:1], *page]):
        is_open = bool(runs) and runs[-1][-1] is above and line.is_under(above)
        if is_open and line.size < 1.06 * runs[-1][0].size:
            runs[-1].append(line)
        elif line.is_small or (_mark(line, False) and not line.stands_out):
            drop = above.baseline - line.baseline
            if line.is_small or not 0 < drop < 1.1 * line.body.spacing:
                runs.append([line])
    text = [line for line in page if not line.is_small]
    for run in runs:
        below = [x for x in text if x.baseline < run[-1].baseline - run[-1].size]
        # Allow one line below, for a footer. TeX may also put a figure below footnotes.
        is_plain = run[0].is_small and _mark(run[0], False)
        if is_plain or sum(map(run[0].is_in_column_with, below)) < 2:
            yield run


def _is_under_text(note: TextLine, page: list[TextLine]) -> bool:
    """Check whether small print sits under the body text as a footnote does."""
    # This rules out a quotation, a caption and a section that is all in small print.
    body, column = note.body, filter(note.is_in_column_with, page)
    above = [line for line in column if line.baseline > note.baseline]
    above = sorted(above, key=lambda line: line.baseline)[:3]
    return (
        len(above) == 3
        and above[0].is_body
        and not (CAPTION.match(note.text) or above[0].text.endswith(":"))
        and above[0].baseline - note.baseline > 1.1 * body.spacing
        and above[2].baseline - above[0].baseline < 4 * body.spacing
        and -body.size < note.left - min(line.left for line in above) < 1.6 * body.size
    )


def _cut(line: TextLine, marks: list[tuple[int, int]]) -> None:
    text = line.text
    for start, end in sorted(marks, reverse=True):
        # Also cut the raised comma between two marks.
        start -= any(first < start < last for first, last in line.raised)
        text = text[:start].rstrip() + text[end:]
    if text:
        line.text, line.raised = text, []
