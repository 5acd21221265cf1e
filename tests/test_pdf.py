"""A PDF gives its paragraphs, joined across lines, columns and pages."""

import io
import re
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from reportlab import platypus
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from spacy_coherence.documents.formats import pdf
from spacy_coherence.web.uploads import read_uploads

from .helpers import STORY

TEXTS = sorted((Path(__file__).parents[1] / "corpus" / "texts").glob("*"))[:6]
PARAGRAPHS = [
    " ".join(paragraph.split())
    for path in TEXTS
    for paragraph in path.read_text("utf-8").split("\n\n")
]


def typeset(n_columns, **style):
    def decorate(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(40, A5[1] - 25, "Collected texts. A sample.")
        canvas.drawString(200, 20, f"Page {document.page}")

    width = (A5[0] - 60) / n_columns
    frames = [platypus.Frame(30 + n * width, 40, width, 505) for n in range(n_columns)]
    body = ParagraphStyle("body", **{"fontSize": 11, "leading": 14, **style})
    heading = ParagraphStyle(
        "heading", fontName="Helvetica-Bold", fontSize=14, leading=24
    )
    flow = [platypus.Paragraph("First part", heading)]
    flow += [platypus.Paragraph(text, body) for text in PARAGRAPHS]
    flow += [platypus.Paragraph("What now?", heading)]
    flow += [platypus.Paragraph(text, body, bulletText="•") for text in STORY[:2]]
    file = io.BytesIO()
    template = platypus.PageTemplate(frames=frames, onPage=decorate)
    platypus.BaseDocTemplate(file, pagesize=A5, pageTemplates=[template]).build(flow)
    return file.getvalue()


def drawn(*pages, **options):
    """A page is its lines, or None for a picture."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for lines in pages:
        if lines is None:
            canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 500, 700)
        for number, line in enumerate(lines or ()):
            canvas.drawString(50, 700 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize("n_columns", [1, 2])
@pytest.mark.parametrize(
    "style",
    [
        {"spaceAfter": 8},
        {"firstLineIndent": 18, "alignment": 4},
        {"firstLineIndent": 30, "leading": 24},
    ],
    ids=["spaced", "indented", "double-spaced"],
)
def test_the_prose_and_nothing_else(read, n_columns, style):
    (document,) = read("a.pdf", typeset(n_columns, **style))
    assert document.text.split() == " ".join([*PARAGRAPHS, *STORY[:2]]).split()
    kinds = {kind: [] for kind in ("heading", "list_item", "paragraph")}
    for block in document.blocks:
        kinds[block.kind].append(" ".join(block.text.split()))
    assert kinds["heading"] == ["First part", "What now?"]
    assert kinds["list_item"] == STORY[:2]
    # A paragraph that ends with a full line at the foot of a column can't be told.
    assert len(set(kinds["paragraph"]) & set(PARAGRAPHS)) >= len(PARAGRAPHS) - 2


def test_a_word_and_a_sentence_go_on_overleaf(read):
    pages = (
        [
            "The storm tore the roof off the school, and the tea-",
            "chers found every one of the class-",
        ],
        ["rooms full of water. They went home."],
    )
    assert read("a.pdf", drawn(*pages))[0].text == (
        "The storm tore the roof off the school, and the teachers found every one of "
        "the classrooms full of water. They went home."
    )


class Sheet:
    """Sets `PARAGRAPHS` in columns, a line at a time, and lets a test add to that."""

    SIZE, LEADING, TOP, N_ROWS = 10, 13, 740, 24

    def __init__(self, n_columns=2, paragraphs=PARAGRAPHS[:9], **options):
        self.file, self.paragraphs = io.BytesIO(), paragraphs
        self.canvas = Canvas(self.file, **options)
        self.n_columns, self.width = n_columns, 480 / n_columns - 30
        self.lines = [
            (line, 12 * (n == 0))
            for paragraph in paragraphs
            for n, line in enumerate(
                simpleSplit(paragraph, "Times-Roman", self.SIZE, self.width - 12)
            )
        ]

    def write(self, x, y, text, size=SIZE, font="Times-Roman"):
        """What follows a bar is raised, up to the next one."""
        for n, piece in enumerate(text.split("|")):
            piece_size = size * 0.7 if n % 2 else size
            self.canvas.setFont(font, piece_size)
            self.canvas.drawString(x, y + n % 2 * 0.35 * size, piece)
            x += stringWidth(piece, font, piece_size)

    def columns(self):
        """Each one's number, its left end, and its lines."""
        for number, start in enumerate(range(0, len(self.lines), self.N_ROWS)):
            if number and number % self.n_columns == 0:
                self.canvas.showPage()
            left = 70 + number % self.n_columns * (self.width + 30)
            yield number, left, self.lines[start : start + self.N_ROWS]

    def fill(self, left, lines, top=TOP):
        for n, (line, indent) in enumerate(lines):
            self.write(left + indent, top - n * self.LEADING, line)
        return top - len(lines) * self.LEADING

    def check(self, read, expected=None):
        self.canvas.save()
        (document,) = read("a.pdf", self.file.getvalue())
        expected = expected or self.paragraphs
        assert document.text.split() == " ".join(expected).split()
        # No sentence is cut in two.
        assert {part[-1] for part in document.text.split("\n\n")} <= set(".?!")


@pytest.mark.parametrize("n_columns", [1, 2])
@pytest.mark.parametrize(
    ("step", "size", "is_right"), [(1, 6, False), (1, 10, False), (5, 7, True)]
)
def test_line_numbers(read, n_columns, step, size, is_right):
    sheet = Sheet(n_columns)
    for column, left, lines in sheet.columns():
        for n, line in enumerate(lines):
            y, number = sheet.TOP - n * sheet.LEADING, column * sheet.N_ROWS + n + 1
            sheet.fill(left, [line], y)
            if number % step == 0:
                x = left + sheet.width + 20 if is_right else left - 9
                sheet.canvas.setFont("Helvetica", size)
                sheet.canvas.drawRightString(x, y, str(number))
    sheet.check(read)


def test_numbers_that_open_lines_of_text_stay(read):
    lines = ["The club counted its members, and found that it had", "10 in May,"]
    lines += ["11 in June,", "12 in July and", "13 in August."]
    assert read("a.pdf", drawn(lines))[0].text.split() == " ".join(lines).split()


def draw_figure(sheet, left, top, size, label):
    for n in range(3):
        sheet.write(left + 10, top - 20 * n, str(30 - 10 * n), size)
    sheet.write(left + 90, top - 20, "Fenced plots", size)
    sheet.write(left + 70, top - 60, "time in months", size)
    caption = f"{label} The height of six plots. " + " ".join(STORY[:3])
    lines = simpleSplit(caption, "Times-Roman", size, sheet.width)
    for n, line in enumerate(lines):
        sheet.write(left, top - 85 - 12 * n, line, size)
    return top - 105 - 12 * len(lines)


def draw_table(sheet, left, top, size, label):
    sheet.write(left, top, f"{label} What each plot gained", size)
    rows = [
        ("Plot", "Gain", "Plants"),
        ("north fence", "4.1", "12"),
        ("open", "0", "3"),
    ]
    for n, row in enumerate(rows):
        for m, cell in enumerate(row):
            sheet.write(left + 70 * m, top - 20 - 13 * n, cell, size)
    sheet.write(left, top - 62, "Note: The gain is in centimetres over two years.", 8)
    return top - 90


@pytest.mark.parametrize("size", [8, 10])
@pytest.mark.parametrize("n_above", [0, 7])
@pytest.mark.parametrize(
    ("draw", "label"),
    [
        (draw_figure, "Figure 1:"),
        (draw_figure, "Fig. 2.1"),
        (draw_table, "TABLE IV."),
        (draw_table, "Table S1 —"),
    ],
)
def test_a_float_within_a_sentence(read, draw, label, n_above, size):
    sheet = Sheet()
    for _, left, lines in sheet.columns():
        top = sheet.fill(left, lines[:n_above]) - 15
        top = draw(sheet, left, top, size, label)
        sheet.fill(left, lines[n_above:], top)
    sheet.check(read)


@pytest.mark.parametrize(
    "pages",
    [
        ([STORY[0]], ["Figure 1 shows the roof of the school."]),
        (
            [STORY[0], "The roof that the storm tore off is shown in"],
            ["Fig. 1. It fell."],
        ),
    ],
)
def test_a_sentence_that_names_a_figure_is_no_caption(read, pages):
    words = " ".join(line for page in pages for line in page).split()
    assert read("a.pdf", drawn(*pages))[0].text.split() == words


@pytest.mark.parametrize("size", [8, 10])
@pytest.mark.parametrize("marks", ["123456", "*†‡*†‡", "abcdef"])
def test_footnotes_and_their_marks(read, marks, size):
    sheet = Sheet()
    for number, left, lines in sheet.columns():
        (text, indent), mark = lines[0], f"|{marks[number]}|"
        lines[0] = (
            text.replace(" ", mark + " ", 1) if " " in text else text + mark,
            indent,
        )
        foot = sheet.fill(left, lines) - 15
        sheet.write(left + 8, foot, f"{mark}The loss was worked out from old", size)
        sheet.write(left, foot - 11, f"photographs of plot {'ABCDEF'[number]}.", size)
    sheet.check(read)


@pytest.mark.parametrize("opening", ["|{}|", "{} "])
def test_footnotes_that_count_up_are_no_line_numbers(read, opening):
    sheet = Sheet(1, STORY)
    sheet.fill(70, [(f"{text}|{n}|", 0) for n, text in enumerate(STORY, 1)])
    for n in range(1, 6):
        sheet.write(80, 150 - 11 * n, opening.format(n), 8)
        sheet.write(92, 150 - 11 * n, f"See the log of day {'ABCDEF'[n]}.", 8)
    sheet.check(read)


def test_powers_and_citations_stay_and_an_unmarked_note_goes(read):
    extra = "Each plot has 4 m|2| of mud|2| in it.|7|"
    sheet = Sheet()
    sheet.lines[:0] = [(extra, 12)]
    for number, left, lines in sheet.columns():
        foot = sheet.fill(left, lines) - 15
        notes = ["|2|It is mostly clay.", "Copies may be made for use in class."]
        for note in notes[number : number + 1]:
            sheet.write(left, foot, note, 8)
    sheet.canvas.save()
    expected = " ".join(["Each plot has 4 m² of mud in it.⁷", *sheet.paragraphs])
    assert read("a.pdf", sheet.file.getvalue())[0].text.split() == expected.split()


@pytest.mark.parametrize(
    ("call", "is_kept"), [("12", False), ("|12|", False), ("", True)]
)
def test_small_print_at_the_end_is_a_footnote_only_if_called(read, call, is_kept):
    sheet = Sheet(1, STORY[:3])
    sheet.fill(70, [(STORY[n] + call * (n == 1), 0) for n in range(3)])
    sheet.write(70, 600, "12 pupils said so.", 8)
    sheet.check(read, STORY[:3] + ["12 pupils said so."] * is_kept)


@pytest.mark.parametrize("angle", [90, 270, 45])
def test_a_stamp_or_a_watermark(read, angle):
    sheet = Sheet()
    for _, left, lines in sheet.columns():
        sheet.fill(left, lines)
        sheet.canvas.saveState()
        sheet.canvas.translate(30, 400)
        sheet.canvas.rotate(angle)
        sheet.write(0, 0, "This preprint was not reviewed. It is for private use.")
        sheet.canvas.restoreState()
    sheet.check(read)


@pytest.mark.parametrize("is_shown_upright", [True, False])
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_rotated_pages(read, angle, is_shown_upright):
    sheet = Sheet(pagesize=(800, 800))
    for number, left, lines in sheet.columns():
        if number % 2 == 0:
            sheet.canvas.setPageRotation(angle * is_shown_upright)
            sheet.canvas.translate(400, 400)
            sheet.canvas.rotate(angle)
            sheet.canvas.translate(-400, -400)
            sheet.write(70, 775, "Second report of the survey")
        sheet.fill(left, lines)
    sheet.check(read)


@pytest.mark.parametrize(
    ("head", "size"),
    [
        (["Estuary Survey Group", "Brushwood fences"], 10),
        (["Brushwood fences on a starved marsh"], 10),
        (["Lee et al."], 8),
        ([" ".join(STORY[:2]).replace(".", "")], 10),
    ],
)
def test_a_head_on_the_second_page_alone(read, head, size):
    sheet = Sheet(1)
    for number, left, lines in sheet.columns():
        for n, part in enumerate(head * (number == 1)):
            sheet.write(left + 350 * n, 780, part, size)
        sheet.fill(left, lines)
    sheet.check(read)


@pytest.mark.parametrize("head", ["Essay 2", "2"])
def test_a_running_head_that_double_spacing_hides(read, head):
    sheet = Sheet(1, STORY[:4])
    sheet.LEADING = 24
    sheet.fill(70, [(STORY[0], 0), (STORY[1], 0), (STORY[2][:29], 0)])
    sheet.canvas.showPage()
    sheet.write(500, sheet.TOP + 24, head)
    sheet.fill(70, [(STORY[2][30:], 0), (STORY[3], 0)])
    sheet.check(read)


def test_columns_that_are_drawn_straight_across(read):
    sheet = Sheet()
    half = (len(sheet.lines) + 1) // 2
    for n in range(half):
        for left, line in zip((70, 310), sheet.lines[n::half], strict=False):
            sheet.fill(left, [line], sheet.TOP - n * sheet.LEADING)
    sheet.check(read)


def test_a_formula_and_a_list_of_references(read):
    sheet = Sheet(1, [*STORY[:3], "The gain is given by where h is a height."])
    top = sheet.fill(70, [(text, 0) for text in [*STORY[:3], "The gain is given by"]])
    sheet.write(250, top - 10, "g = h / n")
    top = sheet.fill(70, [("where h is a height.", 0)], top - 35)
    sheet.write(70, top - 15, "References", 12, "Times-Bold")
    works = ["Lee, A. (2011). Mud and how to keep it.", "Dunn, C. (1998). Willow."]
    sheet.fill(70, [(work, 0) for work in works], top - 35)
    sheet.check(read)


def test_accents_that_are_drawn_by_themselves(read):
    text = "Émile and François met at a café in Örebro, and it´s `shut` now."
    sheet, x = Sheet(1, [text]), 70
    accents = {"\u0301": "´", "\u0308": "¨", "\u0327": "¸"}
    for part in re.findall(".[^çéÖ]*", text):
        plain = unicodedata.normalize("NFKD", part[0]) + part[1:]
        plain, accent = plain[0] + plain[2:], accents[plain[1]]
        offset = (stringWidth(plain[0], "Times-Roman", 10) - 3.3) / 2
        sheet.write(x + offset, 700 + 2.5 * plain[0].isupper(), accent)
        sheet.write(x, 700, plain)
        x += stringWidth(plain, "Times-Roman", 10)
    sheet.check(read)


def strokes(n_strokes):
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.drawString(50, 700, STORY[0])
    canvas.addLiteral("0 0 m 9 9 l S\n" * n_strokes)
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(("limit", "value"), [("MEMORY_MB", 90), ("SECONDS", 0.01)])
def test_a_file_past_a_limit_is_refused_and_the_next_is_read(
    read, monkeypatch, limit, value
):
    if limit == "MEMORY_MB" and sys.platform != "linux":
        pytest.skip("Only Linux keeps to a limit on memory")
    with monkeypatch.context() as patch:
        patch.setattr(pdf, f"MAX_{limit}", value)
        assert "Reading it takes over" in read("a.pdf", strokes(400_000))[0].error
    assert read("a.pdf", strokes(9))[0].text == STORY[0]


def test_a_slow_upload_holds_up_no_other_and_keeps_its_own_notes():
    has_begun, may_end = threading.Event(), threading.Event()

    class Slow(io.BytesIO):
        def seek(self, offset, whence=0):
            # As the file is measured, to be sent to a worker.
            if whence == io.SEEK_END:
                has_begun.set()
                assert may_end.wait(60)
            return super().seek(offset, whence)

    def upload(file):
        return read_uploads([("a.pdf", file)], None, None, None)

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(upload, Slow(drawn(STORY[:1])))
        assert has_begun.wait(60)
        quick = upload(io.BytesIO(drawn(STORY[1:2], None)))
        may_end.set()
    assert (quick["text"], len(quick["notes"])) == (STORY[1], 1)
    assert (slow.result()["text"], slow.result()["notes"]) == (STORY[0], [])


def test_a_scan_is_an_error_and_a_scanned_page_a_warning(read):
    assert "text recognition" in read("a.pdf", drawn(None, None))[0].error
    with pytest.warns(UserWarning, match=r"pictures, and are not read \(2\)"):
        assert read("a.pdf", drawn(STORY[:1], None))[0].text == STORY[0]


def test_a_locked_file_says_so(read):
    assert "is locked" in read("a.pdf", drawn(STORY, encrypt="secret"))[0].error
