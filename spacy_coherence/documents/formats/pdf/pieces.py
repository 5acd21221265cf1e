"""Extract positioned pieces of text with PDFium, rotating each page to be upright."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from ....errors import InputError
from ...source import MAX_CHARS, TOO_LONG, blaming_the_file
from . import OCR

MAX_PAGES = 5000

# TeX's ligatures use the codes \x1c to \x1f, which Python counts as whitespace.
_WORD = re.compile(r"(?:[^\s\x02]|[\x1c-\x1f])+\x02?|\x02")
_MAY_HOLD_MARK = re.compile(r"[\d*∗†‡§¶]|\w[.,;:)]")
# Each accent's combining form, which Unicode gives for all but a few.
_ACCENTS = {char: unicodedata.normalize("NFKD", char)[-1] for char in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_AROUND_ACCENTS = re.compile(f"(?<=.)[ {''.join(_ACCENTS)}]{{2,}}")
# TeX's bitmap fonts have no names, and don't say what their codes stand for.
_TEX_CODES = str.maketrans("\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f", "“”–—ﬀﬁﬂﬃﬄ")


@dataclass(slots=True, eq=False)
class PlacedText:
    """A piece of text in one font. Positions are in points from the bottom left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font_name: str
    follows_space: bool


class _Font(NamedTuple):
    direction: int | None
    size: float
    name: str


def read_pages(data: bytes) -> tuple[list[list[PlacedText]], list[int]]:
    """Return each page's pieces of text, and the numbers of the scanned pages."""
    pages, scans, n_chars, has_text = [], [], 0, False
    with blaming_the_file("pdf", (pypdfium2.PdfiumError,)), _open(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise InputError(f"It is over the limit of {MAX_PAGES:,} pages. Split it.")
        for number, page in enumerate(pdf, 1):
            text_page = page.get_textpage()
            if (n_chars := n_chars + text_page.count_chars()) > MAX_CHARS:
                raise InputError(TOO_LONG)
            characters = _PageCharacters(text_page, page.get_rotation() // 90)
            if (turns := characters.main_direction()) != characters.turns:
                # PDFium's reading order depends on the page's rotation.
                page.set_rotation(90 * turns)
                characters = _PageCharacters(page.get_textpage(), turns)
            pages.append(characters.pieces())
            # A scanner or a library may stamp a line or two on the page.
            n_lines = len({round(piece.baseline) for piece in pages[-1]})
            if n_lines < 3 and _has_large_picture(page):
                scans.append(number)
            elif n_lines:
                has_text = True
            page.close()
    if scans and not has_text:
        raise InputError(f"It is a scan: its pages are pictures, with no text. {OCR}")
    return pages, scans


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" not in str(error):
            raise
    raise InputError(
        "It is locked with a password. Open it with that and print it to a new PDF, "
        "or ask for a copy without one."
    )


def _has_large_picture(page: Any) -> bool:
    # A scan has few objects, and a drawing may have millions.
    objects = islice(page.get_objects(), 1000)
    bounds = (obj.get_bounds() for obj in objects if obj.type == raw.FPDF_PAGEOBJ_IMAGE)
    return any(
        (right - left) * (top - bottom) > 0.3 * math.prod(page.get_size())
        for left, bottom, right, top in bounds
    )


class _PageCharacters:
    """The characters of a page that is rotated by `turns` times 90 degrees."""

    def __init__(self, text_page: Any, turns: int) -> None:
        self._text_page, self._handle, self.turns = text_page, text_page.raw, turns
        self._fonts: dict[bytes, _Font] = {}
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        # Read each character singly, as `get_text_range` doesn't preserve the indices.
        indices = range(text_page.count_chars())
        codes = map(partial(raw.FPDFText_GetUnicode, self._handle), indices)
        self._chars = [chr(code) if 0 < code < 0x110000 else " " for code in codes]
        self._text = "".join(self._chars)

    def main_direction(self) -> int:
        """Return the main direction of the text, in counterclockwise quarter turns."""
        # Count lines too, as a margin stamp may be longer than a last page's text.
        lines, lengths = Counter[int | None](), Counter[int | None]()
        for line in re.finditer(r"\S[^\r\n\x02]*", self._text):
            direction = self._font(line.start()).direction
            lines[direction] += 1
            lengths[direction] += len(line[0])
        shown = self.turns
        likely = [d for d in range(4) if d == shown or lines[d] > 2 or not lines[shown]]
        return max(likely, key=lambda d: (lengths[d], d == shown))

    def pieces(self) -> list[PlacedText]:
        """Return the page's text, without stamps and labels in another direction."""
        self._place_accents()
        pieces: list[PlacedText] = []
        for start, end, (direction, size, name) in self._words():
            # PDFium gives a hyphen at the end of a line as \x02.
            text = "".join(self._chars[start:end]).replace("\x02", "-")
            text = (text if name else text.translate(_TEX_CODES)).strip()
            if direction != self.turns or not (size and text):
                continue
            left, baseline = self._origin(start)
            right = max(left, self._span(end - 1)[1])
            is_spaced = self._chars[start - 1] == " "
            piece = PlacedText(text, left, right, baseline, size, name, is_spaced)
            if pieces and _goes_on(pieces[-1], piece):
                pieces[-1].text += " " * is_spaced + text
                pieces[-1].right = right
            else:
                pieces.append(piece)
        for piece in pieces:
            # Join surrogate pairs, which PDFium gives as two characters.
            units = piece.text.encode("utf-16", "surrogatepass")
            piece.text = units.decode("utf-16", "replace")
        return pieces

    def _words(self) -> Iterator[tuple[int, int, _Font]]:
        """Yield words, split where the font changes, as at a footnote mark."""
        for word in _WORD.finditer(self._text):
            start, end = word.span()
            font = self._font(start)
            if not _MAY_HOLD_MARK.search(word[0]) and font == self._font(end - 1):
                yield start, end, font
                continue
            for font, run in groupby(range(start, end), self._font):
                indices = list(run)
                yield indices[0], indices[-1] + 1, font

    def _font(self, index: int) -> _Font:
        """Get a character's font, cached by text object as PDFium calls are slow."""
        handle = self._handle
        address = bytes(raw.FPDFText_GetTextObject(handle, index))
        if address not in self._fonts:
            matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
            raw.FPDFText_GetMatrix(handle, index, matrix)
            raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
            size = raw.FPDFText_GetFontSize(handle, index)
            turns = math.atan2(size * matrix.b, size * matrix.a) / (math.pi / 2)
            self._fonts[address] = _Font(
                # The lines of a scan may be a little askew.
                round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None,
                round(abs(size) * math.hypot(matrix.c, matrix.d), 1),
                name.value.decode("latin-1").lower(),
            )
        return self._fonts[address]

    def _span(self, index: int) -> tuple[float, float]:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        low, high = (box.bottom, box.top) if self.turns % 2 else (box.left, box.right)
        return (low, high) if self.turns < 2 else (-high, -low)

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return ((x, y), (y, -x), (-x, -y), (-y, x))[self.turns]

    def _place_accents(self) -> None:
        """Combine accents with their letters, since TeX draws them separately."""
        for accent in _ACCENT.finditer(self._text):
            at = accent.start()
            # PDFium moves a capital's accent, which is raised, to the end of the line.
            is_moved = not self._text[at + 1 : at + 2].strip()
            reach = 150 if is_moved or not accent[0].isascii() else 1
            near = (at + n * sign for n in range(1, reach + 1) for sign in (1, -1))
            index = next((i for i in near if self._carries_accent(i, at)), None)
            if index is None:
                continue
            letter = self._chars[index].replace("ı", "i").replace("ȷ", "j")
            letter = unicodedata.normalize("NFC", letter + _ACCENTS[accent[0]])
            self._chars[index], self._chars[at] = letter, ""
        # PDFium may also have put spaces around an accent that it left within a word.
        for gap in _AROUND_ACCENTS.finditer(self._text):
            if "" in self._chars[gap.start() : gap.end()]:
                left, right = self._span(gap.start() - 1)
                if abs(self._span(gap.end())[0] - right) < 0.25 * (right - left):
                    for at in range(*gap.span()):
                        self._chars[at] = self._chars[at].strip()

    def _carries_accent(self, index: int, accent: int) -> bool:
        letter = self._text[max(index, 0) : index + 1]
        if not letter.isalpha() or letter in _ACCENTS:
            return False
        left, right = self._span(index)
        if abs(sum(self._span(accent)) - left - right) > 0.7 * (right - left):
            return False
        rise = self._origin(accent)[1] - self._origin(index)[1]
        return abs(rise) < 0.5 * self._font(index).size


def _goes_on(last: PlacedText, piece: PlacedText) -> bool:
    return (
        (piece.font_name, piece.size) == (last.font_name, last.size)
        and abs(piece.baseline - last.baseline) < 0.1 * last.size
        and -last.size < piece.left - last.right < 0.7 * last.size
    )
