"""Files as people save them give the same documents as clean ones."""

import csv
import datetime
import gzip
import io
import json
import textwrap
import unicodedata
import zipfile
import zlib
from pathlib import Path

import docx
import openpyxl
import pytest
from hypothesis import assume, given, strategies
from spacy.tokens import DocBin

import spacy_coherence
from spacy_coherence import Scorer, from_sentences
from spacy_coherence.documents import source
from spacy_coherence.documents.reading import read_stream

from .helpers import OTHER_TEXT, STORY, TEXT

ESSAY = f'{TEXT} "It\'s a start," said Zoë; she smiled.'
CURLY = f"{TEXT} “It’s a start,” said Zoë; she smiled."


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def as_docx(*paragraphs):
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("The storm of the year")
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = "A label"
    document.save(file)
    return file.getvalue()


def as_xlsx(**sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


MARKDOWN = f"""---
title: A storm. And more.
---
# A heading

{" ".join(STORY[:2]).replace("storm", "**storm**")}
{STORY[2].replace("classrooms", "[classrooms](classes.md)")} <!-- check this -->

```python
print("Code. Not prose.")
```

| Name | Value |
|---|---|
| Wind | High |

![A picture.](storm.png)

- {STORY[3].replace("books", "`books`")}
- {STORY[4]}[^1]

> "It's a start," said Zo&euml;; she smiled.

[^1]: A footnote.
"""

SAME_TEXT = {
    "bom.txt": ESSAY.encode("utf-8-sig"),
    "utf16.txt": CURLY.encode("utf-16"),
    "utf16be.txt": ESSAY.encode("utf-16-be"),
    "windows.TXT": CURLY.encode("cp1252"),
    "nfd.txt": unicodedata.normalize("NFD", ESSAY),
    "wrapped": textwrap.fill(ESSAY, 40).replace("\n", "\r\n"),
    "nbsp.txt": ESSAY.replace(" the ", " the\xa0"),
    "packed.txt.gz": gzip.compress(ESSAY.encode()),
    "page.md": MARKDOWN,
    "toml.md": MARKDOWN.replace("---\n", "+++\n", 2).replace("title:", "title ="),
    "ruled.md": f"---\n\n{ESSAY.replace('. ', '.<br>', 1)}\n\n---\n$$\nx = 1. y\n$$\n",
    "pasted.txt": ESSAY.replace(". ", ".\u200b ").replace("island", "is\xadland"),
    "unnamed.csv": f"Essays\nname,essay,\nAnn,{quoted(ESSAY)},3\n",
    "word.docx": as_docx(" ".join(STORY[:2]), "", ESSAY.split(STORY[1])[1]),
    "titled.csv": f"Essays, May;;\n\n;;\nN;TEXT;Mark\n\nA;{quoted(ESSAY)};1,5\n;;\n",
    "hint.csv": f"sep=|\r\nid|Essay\r\n1|{quoted(CURLY)}\r\n".encode("cp1252"),
    "spaced.csv": f"id, text\n1, {quoted(ESSAY)}",
    "one-column.csv": f"text\n{ESSAY}\n",
    "pandas.csv": f",essay\n0,{quoted(ESSAY)}\n",
    "unicode.tsv": f"id\ttext\n1\t{ESSAY}\n".encode("utf-16"),
    "book.xlsx": as_xlsx(
        Notes=[["Total", 1]],
        Essays=[["Class 4"], [], [None, "No", "Essay"], [None, 1, ESSAY]],
    ),
    "rows.jsonl": "\n" + json.dumps({"Text": ESSAY, "score": float("nan")}) + "\n\n",
    "obvious.ndjson": json.dumps(
        {"url": "a.txt", "body": CURLY}, ensure_ascii=False
    ).encode("utf-16"),
    "rows.jsonl.gz": gzip.compress(json.dumps({"text": ESSAY}).encode()),
}


@pytest.mark.filterwarnings("ignore:Some input is not UTF-8")
@pytest.mark.parametrize("name", SAME_TEXT)
def test_every_form_of_a_text_scores_the_same(read, name):
    (document,) = read(name, SAME_TEXT[name])
    assert document.error is None
    clean, found = Scorer()([ESSAY, document.content])
    assert found["n_sentences"] == 6
    assert found["coherence"] == pytest.approx(clean["coherence"], abs=1e-5)


def test_utf8_is_not_mistaken_after_a_long_ascii_start(read):
    padding = json.dumps({"text": "x" * 2**20})
    documents = read("a.jsonl", f'{padding}\n{{"text": "café"}}\n')
    assert documents[1].content == "café"


def test_a_guess_at_the_encoding_is_named(read):
    with pytest.warns(UserWarning, match="read as Windows-1252.*`encoding`"):
        assert read("a.txt", CURLY.encode("cp1252"))[0].content == CURLY


@pytest.mark.filterwarnings("ignore:Some input is not UTF-8")
def test_a_stray_byte_spoils_nothing_else(read):
    # The second is what a mender would change, but it is sound UTF-8.
    lines = [b"Caf\xc3\xa9.", "CafÃ©.".encode(), "“Crème”".encode() + b" isn\x92t."]
    texts = ["Café.", "CafÃ©.", "“Crème” isn’t."]
    assert read("a.txt", b"\n".join(lines))[0].text == "\n".join(texts)
    assert [d.text for d in read("a.csv", b"\n".join([b"text", *lines]))] == texts
    *sound, stray = read("a.jsonl", b"".join(b'{"text": "%s"}\n' % x for x in lines))
    assert [document.text for document in sound] == texts[:2]
    assert "UTF-8" in stray.error


@pytest.mark.filterwarnings("ignore:Some input is not UTF-8")
@pytest.mark.parametrize(
    ("text", "actual", "declared", "named"),
    [
        ("旅館", "shift_jis", "Shift_JIS", None),
        ("旅館", "utf-8", "shift_jis", None),
        ("旅館", "utf-16", "shift_jis", None),
        ("Zażółć", "cp1250", "shift_jis", "cp1250"),
        ("“Zoë”", "cp1252", "iso-8859-1", None),
        ("“Zoë”", "cp1252", "utf-8", None),
        ("“Zoë”", "cp1252", "no such thing", None),
    ],
)
def test_a_declared_encoding_comes_last(read, text, actual, declared, named):
    page = f'<meta charset="{declared}"><p>It says {text}.'.encode(actual)
    assert read("a.html", page, encoding=named)[0].text == f"It says {text}."


def test_a_long_cell_is_read_and_the_csv_module_keeps_its_limit(read):
    limit = csv.field_size_limit(1000)
    try:
        assert read("a.csv", f"id,text\n1,{'x' * 200_000}")[0].error is None
    finally:
        assert csv.field_size_limit(limit) == 1000


def test_a_file_of_empty_lines_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "_MAX_EMPTY_LINES", 1000)
    sound = read("a.csv.gz", gzip.compress(b"text\nOne.\n" + b"\n" * 900))
    assert [document.text for document in sound] == ["One."]
    for blank in (b"\n" * 2000, b",,\n" * 2000, (b" " * 10_000 + b"\n") * 20):
        *_, last = read("a.csv.gz", gzip.compress(b"text\nOne.\n" + blank))
        assert "empty lines" in last.error


def test_an_encoding_can_be_named(read):
    text = "Zażółć gęślą jaźń."
    assert read("a.txt", text.encode("cp1250"), encoding="cp1250")[0].content == text
    with pytest.raises(ValueError, match="Unknown encoding"):
        read("a.txt", text, encoding="hex")


cells = strategies.text('ab ,;|"\t\n=', max_size=12).map(lambda cell: f"x{cell}")


@given(
    strategies.lists(strategies.tuples(cells, cells), min_size=1, max_size=4),
    strategies.sampled_from(",;\t"),
)
def test_what_csv_writes_is_read_back(rows, separator):
    # In a TSV, a cell of several lines with tabs in them can pass for several rows.
    assume(separator != "\t" or not any({"\t", "\n"} <= set(a + b) for a, b in rows))
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("note", "text"), *rows])
    data = io.BytesIO(file.getvalue().encode())
    documents = read_stream(data, "a.csv", source.ReadOptions())
    assert [(d.fields["note"], d.content) for d in documents] == rows


def test_ids_and_other_columns_are_kept(read):
    first, second = read("a.csv", "ID,text,mark,mark\n007,One.,A,B\n\n,Two.\n")
    assert (first.id, first.fields) == ("007", {"mark_3": "A", "mark_4": "B"})
    assert (second.id, second.content) == ("a.csv:4", "Two.")


@pytest.mark.parametrize("title", ["", "Posts,May,2020\n"])
def test_a_value_that_says_text_is_no_header(read, title):
    header = "id,type,Text" if title else "id,type,body"
    rows = "".join(f"{i},text,{quoted(TEXT)}\n" for i in (1, 2))
    documents = read("a.csv", f"{title}{header}\n{rows}")
    assert [(d.id, d.content) for d in documents] == [("1", TEXT), ("2", TEXT)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "Pupil,text\nAnn,A.\n"), ("a.jsonl", '{"Pupil": "Ann", "text": "A."}')],
)
def test_the_id_column_can_be_named(read, name, content):
    assert read(name, content, id_column="pupil")[0].id == "Ann"
    assert (
        "'Pupil', 'text' with `id_column`"
        in read(name, content, id_column="x")[0].error
    )


def test_numbers_that_json_cannot_hold_become_null(read):
    (document,) = read("a.jsonl", '{"text": "A.", "a": 1e400, "b": NaN, "c": 0.5}')
    assert document.fields == {"a": None, "b": None, "c": 0.5}


def test_every_sheet_is_read_with_its_values(read):
    rows = [["text", "day"], ["One._x000D_\nTwo.", datetime.date(2020, 1, 2)]]
    first, second = read("a.xlsx", as_xlsx(A=rows, B=rows))
    assert (first.id, second.id) == ("a.xlsx:A:2", "a.xlsx:B:2")
    assert (first.content, first.fields) == (
        "One.\r\nTwo.",
        {"day": "2020-01-02 00:00:00", "sheet": "A"},
    )


def test_a_docbin_gives_its_docs(read, nlp):
    doc = from_sentences(nlp, ["One. Two.", "Three."])
    (document,) = read("a.spacy", DocBin(docs=[doc]).to_bytes())
    assert [s.text for s in nlp(document.content).sents] == ["One. Two.", "Three."]


TWO_COLUMNS = f"draft,answer\n{quoted(TEXT)},{quoted(OTHER_TEXT)}\n"


def test_the_text_column_can_be_named(read):
    assert read("a.csv", TWO_COLUMNS, text_column="Answer")[0].content == OTHER_TEXT


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", TWO_COLUMNS, "'draft', 'answer'. Name one with `text_column`"),
        ("a.jsonl", json.dumps({"q": TEXT, "a": TEXT}), "'q', 'a'"),
        ("a.csv", "name,mark\nA,1\n", "No column is named 'text'"),
        ("a.json", '[\n{"text": It rained.}]', "not valid JSON"),
        ("a.csv", "text,text\nOne.,Two.\n", "Two columns"),
        ("a.docx", "plain text", "damaged, or not a .docx"),
        ("a.xlsx", as_docx("Hello."), "damaged, or not a .xlsx"),
        ("a.spacy", "junk", "damaged"),
        ("a.pdf", "%PDF-1.4", "damaged, or not a .pdf"),
        ("a.parquet", "junk", "damaged, or not a .parquet"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-20], "cut short"),
        ("a.rtf", "{}", "Save it as"),
        ("a.txt", bytes(range(256)), "`encoding`"),
        ("a.txt", "x" * (source.MAX_CHARS + 1), "4,000,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unreadable_file_names_the_cause(read, name, content, message):
    (document,) = read(name, content)
    assert document.source == name
    assert message in document.error


@pytest.mark.parametrize(
    ("name", "bad_row", "message"),
    [
        ("a.jsonl", b'{"text": "cut', "not valid JSON"),
        ("a.jsonl", b"[" * 100_000, "not valid JSON"),
        ("a.jsonl", b'"a string"', "not a JSON object"),
        ("a.jsonl", b'{"text": null}', "None, not a text"),
        ("a.jsonl", b'{"other": "field"}', "missing"),
        ("a.jsonl", b'{"text": "\xff\x81"}', "`encoding`"),
        ("a.jsonl", b'{"text": "' + b"x" * source.MAX_CHARS + b'"}', "limit"),
        ("a.csv", b'2,"Never closed.', "not closed"),
        ("a.csv", b"2,One, two.", "3 cells"),
        ("a.csv", b"2,\xff\x81", "`encoding`"),
        ("a.csv", b"2," + b"x" * source.MAX_CHARS, "limit"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_a_bad_row_loses_no_other(read, name, bad_row, message):
    header, row = (
        (b"id,text", b'1,"Fine."') if name == "a.csv" else (b"", b'{"text": "Fine."}')
    )
    documents = read(
        name, b"\n".join([header, row, bad_row, row, row]), encoding="utf-8"
    )
    assert [d.content for d in documents] == ["Fine.", None, "Fine.", "Fine."]
    assert documents[1].source == f"{name}:3"
    assert message in documents[1].error


def test_an_unquoted_tsv_keeps_its_quotes(read):
    text = '"Go," she said. "Now."'
    assert read("a.tsv", f"id\ttext\n1\t{text}\n")[0].content == text


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('1\t"Stop, he said.\n2\tIt was 12"\n', [None]),
        ('1\t"One.\n\tTwo."\n', ["One.\n\tTwo."]),
    ],
)
def test_a_quote_that_may_join_rows_of_a_tsv_is_an_error(read, rows, texts):
    assert [d.content for d in read("a.tsv", f"id\ttext\n{rows}")] == texts


def test_an_archive_past_the_limit_is_not_unpacked(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(51 * 10**6))
    assert "limit of 50 MB" in read("a.docx", file.getvalue())[0].error


def test_folders_are_read_in_order_without_their_clutter(tmp_path):
    for name in (
        "b.txt",
        "a.MD",
        "sub/c.txt",
        ".hidden.txt",
        "~$lock.docx",
        ".git/d.txt",
        "e.png",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Text.")
    with pytest.warns(UserWarning, match="passed over 1 .* e.png"):
        documents = list(spacy_coherence.read(tmp_path))
    assert [Path(d.id).name for d in documents] == ["a.MD", "b.txt", "c.txt"]


def test_reading_is_lazy(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Old.")
    documents = spacy_coherence.read(tmp_path)
    assert next(documents).text == "Old."
    (tmp_path / "b.txt").write_text("New.")
    assert next(documents).text == "New."


def test_a_notebook_in_windows_1252_is_read_as_other_files_are(read):
    file = f'{{"cells": [{{"cell_type": "markdown", "source": "{CURLY}"}}]}}'
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert read("a.ipynb", file.encode("cp1252"))[0].text == CURLY


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_no_stream_is_left_open(read, name, recwarn):
    assert read(name, f"text\n{TEXT}")[0].error is None
    assert ResourceWarning not in [warning.category for warning in recwarn]


def test_a_bug_in_a_reader_is_not_blamed_on_the_file(read, monkeypatch):
    monkeypatch.setattr(source.Source, "text", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        read("a.txt", TEXT)


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz"])
@pytest.mark.parametrize("share", [0.2, 0.5, 0.9, 0.999])
def test_a_cut_gzip_gives_every_whole_row_and_then_an_error(read, name, share):
    texts = [f"Row {i * 7919 % 1000}, here.\nIt has,\nthree lines." for i in range(900)]
    rows = [json.dumps({"text": t}) if "json" in name else quoted(t) for t in texts]
    header = "" if "json" in name else "text\n"
    packed = gzip.compress((header + "".join(f"{row}\n" for row in rows)).encode())
    cut = packed[: int(share * len(packed))]
    n_whole = (
        zlib.decompressobj(31).decompress(cut).count(rows[0][-4:].encode() + b"\n")
    )
    *whole, last = read(name, cut)
    assert n_whole > 50
    assert [document.text for document in whole] == texts[:n_whole]
    assert "cut short" in last.error
