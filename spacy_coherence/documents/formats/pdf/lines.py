"""Group a PDF's text into lines, without line numbers, and find the body's style."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from ...prose import SUPERSCRIPT, ends_a_sentence
from .pieces import PlacedText

_LINE_NUMBER = re.compile(r"\d{1,5}")
_BOLD = re.compile(r"bold|black|medi|cmbx|sfbx")
_MONOSPACED = re.compile(r"mono|courier|consol|tt\d|nimbusmon")


class TextLine:
    """A line of text, with the size and baseline that most of its text has."""

    # `find_blocks` sets these from the surrounding lines.
    right_margin: float
    is_at_margin: bool  # It starts where several long lines start.
    is_stub: bool  # It is much shorter than a full line.

    def __init__(self, row: list[PlacedText], page: int) -> None:
        main = max(row, key=_weight)
        self.page, self.baseline, self.size = page, main.baseline, main.size
        self.left = min(piece.left for piece in row)
        self.right = max(piece.right for piece in row)
        self.width = self.right - self.left
        words = [piece for piece in row if any(map(str.isalpha, piece.text))] or row
        self.is_bold = all(_BOLD.search(word.font_name) for word in words)
        self.is_monospaced = all(_MONOSPACED.search(word.font_name) for word in words)
        self.text = ""
        # The start and end of each superscript in `text`.
        self.raised: list[tuple[int, int]] = []
        # The widths, in ems, of spaces that are wide enough to separate table cells.
        self.gaps: list[float] = []
        for before, piece in pairwise([row[0], *row]):
            self._append(piece, gap=(piece.left - before.right) / self.size)
        # It has a wide gap, as between a name on the left and a title on the right.
        self.is_spread = max(self.gaps, default=0) > 5

    def _append(self, piece: PlacedText, gap: float) -> None:
        if self.text and (gap > 0.15 or piece.follows_space):
            self.text += " "
        if gap > 0.9:
            self.gaps.append(gap)
        start = len(self.text)
        if piece.size < 0.9 * self.size < 6 * (piece.baseline - self.baseline):
            self.text += piece.text.translate(SUPERSCRIPT)
            if self.raised and self.raised[-1][1] == start:
                start = self.raised.pop()[0]
            self.raised.append((start, len(self.text)))
        else:
            self.text += piece.text

    def compare_with(self, body: "BodyStyle") -> None:
        self.body = body
        self.is_small = self.size < 0.95 * body.size
        # It is larger or bolder, like a heading.
        self.stands_out = self.size > 1.1 * body.size or self.is_bold > body.is_bold
        self.is_body = not (self.is_small or self.stands_out)

    def is_in_column_with(self, other: "TextLine") -> bool:
        return self.left < other.right and other.left < self.right

    def is_under(self, above: "TextLine") -> bool:
        """Check whether this line is further down the same column than `above`."""
        reach = 4 * self.size
        is_near = self.left < above.right + reach and above.left < self.right + reach
        return is_near and self.page == above.page and self.baseline < above.baseline

    def ends_sentence(self) -> bool:
        text = self.text.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹,–") if self.raised else self.text
        return ends_a_sentence(text)

    def ends_clause(self) -> bool:
        return self.ends_sentence() or self.text.endswith(":")

    def continues(self, above: "TextLine") -> bool:
        return self.text[0].islower() and not above.ends_clause()

    def has_room_for(self, following: "TextLine") -> bool:
        """Check whether the next line's first word would have fitted on this line."""
        word_width = 0.6 * following.size * (len(following.text.split()[0]) + 2)
        return self.right + word_width < self.right_margin

    def differs_in_size(self, above: "TextLine") -> bool:
        # Code within a sentence may be set smaller.
        is_near = above.is_monospaced != self.is_monospaced or self.is_under(above)
        is_lax = is_near and self.continues(above) and above.size <= self.body.size
        return abs(self.size - above.size) > (0.2 if is_lax else 0.07) * self.body.size


class BodyStyle:
    """The style of the body text, against which all other text is compared."""

    def __init__(self, lines: list[TextLine]) -> None:
        styles: Counter[tuple[float, bool, bool]] = Counter()
        for line in lines:
            styles[line.size, line.is_bold, line.is_monospaced] += len(line.text)
        # Take the largest common font size, as footnotes may outnumber the body text.
        common = [s for s, n in styles.most_common() if 3 * n >= max(styles.values())]
        self.size, self.is_bold, self.is_monospaced = max(common, key=lambda s: s[0])
        # Line spacing is measured in mid-sentence, which is surely within a paragraph.
        drops = [
            a.baseline - b.baseline
            for a, b in pairwise(lines)
            if a.size == b.size == self.size
            and b.is_under(a)
            and not ends_a_sentence(a.text)
        ]
        self.spacing = median_low(drops or [1.3 * self.size])


def find_lines(pages: list[list[PlacedText]]) -> list[list[TextLine]]:
    return [
        [TextLine(row, number) for row in _by_column(_rows(pieces))]
        for number, pieces in enumerate(_without_line_numbers(pages), 1)
    ]


def _without_line_numbers(pages: list[list[PlacedText]]) -> Iterator[list[PlacedText]]:
    """Remove line numbers, which count up evenly in a strip that no text crosses."""
    strips = [list(_strips_of_numbers(page)) for page in pages]
    # A last page may have too few numbers, so collect the strips' positions from all.
    known = {round(s[0].right) for on_page in strips for s in on_page if _counts_up(s)}
    for page, on_page in zip(pages, strips, strict=True):
        numbers: set[PlacedText] = set()
        for strip in on_page:
            if any(round(strip[0].right) + shift in known for shift in range(-6, 7)):
                numbers.update(strip)
        yield [piece for piece in page if piece not in numbers]


def _strips_of_numbers(page: list[PlacedText]) -> Iterator[list[PlacedText]]:
    strips: list[list[PlacedText]] = []
    numbers = [piece for piece in page if _LINE_NUMBER.fullmatch(piece.text)]
    for piece in sorted(numbers, key=lambda piece: piece.left):
        if not strips or piece.left > strips[-1][0].right:
            strips.append([])
        strips[-1].append(piece)
    texts = [piece for piece in page if len(piece.text) > 5]
    for strip in strips:
        strip.sort(key=lambda piece: -piece.baseline)
        middle = sum(piece.left + piece.right for piece in strip) / (2 * len(strip))
        # A title or a wide figure may cross the gap between two columns.
        crossing = [text for text in texts if text.left < middle < text.right]
        top, foot = strip[0].baseline + 30, strip[-1].baseline - 30
        n_near = sum(foot < text.baseline < top for text in crossing)
        # The numbers of footnotes count up too, but under a column of text.
        if 4 * n_near <= len(strip) and 3 * len(crossing) <= len(texts):
            yield strip


def _counts_up(strip: list[PlacedText]) -> bool:
    steps = Counter(int(b.text) - int(a.text) for a, b in pairwise(strip))
    enough = max(2, 0.6 * (len(strip) - 1))
    return any(step > 0 and n >= enough for step, n in steps.items())


def _rows(pieces: list[PlacedText]) -> list[list[PlacedText]]:
    rows: list[list[PlacedText]] = []
    main = None
    for piece in pieces:
        if main and _is_beside(piece, main, rows[-1][-1]):
            rows[-1].append(piece)
            main = max(main, piece, key=_weight)
        else:
            rows.append([main := piece])
    return rows


def _by_column(rows: list[list[PlacedText]]) -> list[list[PlacedText]]:
    """Split rows at the gutter if they were drawn straight across two columns."""
    starts = Counter(
        round(b.left)
        for row in rows
        for a, b in pairwise(row)
        if b.left - a.right > 0.9 * b.size and min(len(a.text), len(b.text)) > 20
    )
    if max(starts.values(), default=0) < 5:
        return rows
    gutter = starts.most_common(1)[0][0] - 2
    done: list[list[PlacedText]] = []
    waiting: list[list[PlacedText]] = []
    for row in rows:
        if any(piece.left < gutter < piece.right for piece in row):
            done += [*waiting, row]
            waiting = []
        else:
            done.append([piece for piece in row if piece.left < gutter])
            waiting.append([piece for piece in row if piece.left >= gutter])
    return [row for row in done + waiting if row]


def _weight(piece: PlacedText) -> float:
    # A drop cap, symbol or footnote mark must not set its line's size and baseline.
    return piece.size * sum(map(str.isalpha, piece.text[:20]))


def _is_beside(piece: PlacedText, main: PlacedText, last: PlacedText) -> bool:
    size, step = max(main.size, piece.size), piece.left - last.right
    offset = abs(piece.baseline - main.baseline)
    if offset < 0.3 * min(main.size, piece.size):
        # In a right-to-left script, the next piece is to the left of the last.
        return step > -3 * size or piece.right < last.left + size
    # A subscript may stand under a superscript, and a root sign is drawn from its top.
    is_stacked = min(main.size, piece.size) < 0.85 * size
    # A tab may follow the mark that opens a footnote.
    is_after_mark = is_stacked and main is last and len(main.text) < 4
    least, most = -3 if is_stacked else -0.5, 4 if is_after_mark else 1
    return offset < 0.9 * size and least * size < step < most * size
