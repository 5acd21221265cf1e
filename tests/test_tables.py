"""Tables as people lay them out."""

import datetime
import decimal
import io
import json
import warnings
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import spacy_coherence
from spacy_coherence.documents.tables.cells import parse_number

from .helpers import OTHER_TEXT, STORY, TEXT
from .test_reading import as_xlsx, quoted

ONE, TWO = quoted(TEXT), quoted(OTHER_TEXT)


@pytest.mark.parametrize(
    "above",
    [
        "Class 4,Autumn\n\npupil,work\n",
        "Class 4,Autumn\npupil,work\n",
        "Year Four,Autumn\npupil,Essay\n",
        "Marks,Autumn,Room B,Draft\nTeacher,Unknown\n,\npupil,work\n",
        "These are the essays that the class wrote,Autumn\npupil,answer\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*taken for a title")
def test_a_title_of_several_cells(read, above):
    documents = read("a.csv", f"{above}P1,{ONE}\nP2,{TWO}\n")
    assert [(d.fields, d.text) for d in documents] == [
        ({"pupil": "P1"}, TEXT),
        ({"pupil": "P2"}, OTHER_TEXT),
    ]


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (f"1,{ONE}\n2,{TWO}\n", TEXT),
        (f"Ann;{ONE};4\nBo;{TWO};3\n", TEXT),
        (f"{ONE}\n{TWO}\n", TEXT),
        (f"{TEXT}\n{OTHER_TEXT}\n", TEXT),
        (f"Ann,Too short.\nBo,{TWO}\n", "Too short."),
        (f"1,\n2,{TWO}\n", ""),
    ],
)
def test_no_header_at_all(read, rows, first):
    with pytest.warns(UserWarning, match="no header"):
        assert [d.text for d in read("a.csv", rows)] == [first, OTHER_TEXT]


@pytest.mark.parametrize(
    "header",
    ["Time,Describe a day that you remember well.", "Name,What did you do on the day?"],
)
def test_a_forms_question_is_a_header(read, header):
    assert [d.text for d in read("a.csv", f"{header}\n9:15,{ONE}\n")] == [TEXT]


def test_nor_is_a_short_row_that_says_text(read):
    content = f"name,type,body\na,image,See\nc,text,Hello\nd,text,{ONE}\n"
    assert [d.text for d in read("a.csv", content)] == ["See", "Hello", TEXT]


def test_a_first_row_without_a_text_is_no_header(read):
    documents = read("a.csv", f"name,work\nAnn,absent\nBo,{ONE}\n")
    assert [d.text for d in documents] == ["absent", TEXT]


@pytest.mark.parametrize(
    "header", ["name\tessay", "Class 4\t\r\nname\tessay", "text", "Essay"]
)
def test_excels_unicode_text_is_a_table(read, header):
    cell = "Ann\t" * ("\t" in header)
    content = f"{header}\r\n{cell}{ONE}\r\n{cell}{OTHER_TEXT}\r\n".encode("utf-16")
    assert [d.text for d in read("a.txt", content)] == [TEXT, OTHER_TEXT]


@pytest.mark.parametrize("form", ["\t{}\n", "1.\t{}\n", "{}\t\n", "Q:\t{}\n"])
def test_prose_with_tabs_is_no_table(read, form):
    text = "".join(map(form.format, STORY))
    assert [d.text for d in read("a.txt", text)] == [text]


@pytest.mark.parametrize(
    "row",
    [
        "2,It rained, so we left.,",
        "2,It rained,so we left.,",
        "2,It rained, so we left.",
        "2,It fell. It hit us, and we left",
        "2,In the U.S., and we left.",
    ],
)
@pytest.mark.parametrize("others", ["", "1,Fine.,a\n"])
def test_an_unquoted_comma_is_an_error_even_before_an_empty_cell(read, others, row):
    *sound, broken = read("a.csv", f"id,text,note\n{others}{row}\n")
    assert [document.error for document in sound] == [None] * bool(others)
    assert "Put quotes" in broken.error


@pytest.mark.parametrize(
    "rows",
    ["1,One.,a,\n2,Two.,b,\n", '1,"One.",a,,\n2,Two.,b\n', "1,One.,,\n2,Two., Good.\n"],
)
def test_separators_at_the_end_of_rows_are_no_error(read, rows):
    assert [d.text for d in read("a.csv", f"id,text,note\n{rows}")] == ["One.", "Two."]


def test_nor_is_a_space_after_every_separator(read):
    assert (
        read("a.csv", "id, text, note\n1, i like it, Good work.\n")[0].text
        == "i like it"
    )


def test_a_formula_with_no_saved_value_is_named(read):
    rows = [["text", "mark"], ["=A3&A4", 1], [TEXT, "=1+1"]]
    with pytest.warns(UserWarning, match="'mark': A formula has no saved value"):
        first, second = read("a.xlsx", as_xlsx(A=rows))
    assert "no saved value" in first.error
    assert (second.text, second.fields) == (TEXT, {"mark": ""})
    assert "no saved value" in read("a.xlsx", as_xlsx(A=[["essay"], ["=B1"]]))[0].error


@pytest.mark.parametrize("row", [0, 1, 120])
def test_a_far_cell_adds_one_column(read, row):
    rows = [{1: "text"}, *({1: "One."} for _ in range(120))]
    rows[row][16384] = "far"
    documents = read("a.xlsx", as_xlsx(A=rows))
    assert [document.text for document in documents] == ["One."] * 120
    assert max(len(document.row.values) for document in documents) == 2
    assert row == 0 or documents[row - 1].fields == {"column_16384": "far"}


def test_a_sheet_of_absentees_is_read_and_one_without_text_is_named(read):
    rows = [["Answer"], [TEXT], *[["absent"]] * 5]
    with pytest.warns(UserWarning, match="Passed over sheets.*a.xlsx:Totals"):
        assert len(read("a.xlsx", as_xlsx(A=rows, Totals=[["n"], [6]]))) == 6


def test_a_table_without_rows_is_named(read):
    with pytest.warns(UserWarning, match="a.csv holds no rows"):
        assert read("a.csv", "id,text\n") == []


def test_parquet(tmp_path):
    columns = {
        "ID": [0, None],
        "body": [TEXT, None],
        "at": pyarrow.array([10**9 + 1, None], pyarrow.timestamp("ns")),
        "more": [{"n": float("nan"), "on": datetime.date(2020, 1, 2)}, None],
        "price": [decimal.Decimal("1.50"), None],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet", 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        first, second = spacy_coherence.read(tmp_path)
    assert (first.id, first.text) == (0, TEXT)
    assert json.loads(json.dumps(first.fields)) == {
        "at": "1970-01-01 00:00:01.000000001",
        "more": {"n": None, "on": "2020-01-02"},
        "price": "1.50",
    }
    assert second.source.endswith("a.parquet:2")
    assert "None, not a text" in second.error


def test_times_at_any_depth(tmp_path):
    nanoseconds = pyarrow.timestamp("ns")
    columns = {
        "text": pyarrow.array([TEXT], pyarrow.string_view()),
        "took": pyarrow.array([-(10**9) - 1], pyarrow.duration("ns")),
        "at": pyarrow.array([[1, None]], pyarrow.list_(nanoseconds)),
        "in": pyarrow.array([{"a": 1}], pyarrow.struct({"a": nanoseconds})),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    (document,) = spacy_coherence.read(tmp_path)
    time = "1970-01-01 00:00:00.000000001"
    assert document.text == TEXT
    assert document.fields == {
        "took": "-PT1.000000001S",
        "at": [time, None],
        "in": {"a": time},
    }


def test_rows_that_share_a_huge_text_are_refused(tmp_path):
    shared = pyarrow.DictionaryArray.from_arrays([0] * 128, ["word " * 10**6])
    path = tmp_path / "a.parquet"
    options = {"compression": "zstd", "store_schema": False}
    pyarrow.parquet.write_table(pyarrow.table({"text": shared}), path, **options)
    errors = [document.error for document in spacy_coherence.read(path)]
    assert len(errors) < 25
    assert "share one huge text" in errors[-1]


def rewritten(workbook, *changes):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(file, "w") as new,
    ):
        for name in old.namelist():
            xml = old.read(name).decode()
            for before, after in changes:
                xml = xml.replace(before, after)
            new.writestr(name, xml)
    return file.getvalue()


def test_a_strict_workbook(read):
    changes = [
        (f"schemas.openxmlformats.org/{name}/2006/", f"purl.oclc.org/ooxml/{name}/")
        for name in ("spreadsheetml", "officeDocument")
    ]
    workbook = rewritten(as_xlsx(A=[["text"], [TEXT]]), *changes)
    assert [document.text for document in read("a.xlsx", workbook)] == [TEXT]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("scan_x005F_x1024_a", "scan_x1024_a"),
        ("ax005F_b", "ax005F_b"),
        ("_x0041_", "A"),
    ],
)
def test_a_shared_string_is_unescaped_once(read, stored, text):
    inline = '<c r="A2" t="inlineStr"><is><t>?</t></is></c>'
    part = (
        '<Override PartName="/xl/s.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.spreadsheetml.sharedStrings+xml"/>'
    )
    changes = [
        (inline, '<c r="A2" t="s"><v>0</v></c>'),
        ("<Default", f"{part}<Default"),
    ]
    file = io.BytesIO(rewritten(as_xlsx(A=[["text"], ["?"]]), *changes))
    with zipfile.ZipFile(file, "a") as archive:
        main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        archive.writestr(
            "xl/s.xml", f'<sst xmlns="{main}"><si><t>{stored}</t></si></sst>'
        )
    assert read("a.xlsx", file.getvalue())[0].text == text


@pytest.mark.parametrize(
    ("format", "value"),
    [
        ("0000", "0123"),
        ("00", "123"),
        ('"S"00\\-00', "S01-23"),
        ("0", 123),
        ("0.00", 123),
    ],
)
def test_a_code_is_read_as_it_is_shown(read, format, value):
    workbook, file = (
        openpyxl.load_workbook(io.BytesIO(as_xlsx(A=[["id", "text"], [123, TEXT]]))),
        io.BytesIO(),
    )
    workbook["A"]["A2"].number_format = format
    workbook.save(file)
    assert read("a.xlsx", file.getvalue())[0].id == value


def test_a_workbook_that_trips_openpyxl_is_an_unreadable_file(tmp_path):
    workbook = openpyxl.Workbook()
    # It raises AttributeError for a chart's sheet that has no chart.
    workbook.create_chartsheet()
    workbook.save(tmp_path / "a.xlsx")
    (document,) = spacy_coherence.read(tmp_path)
    assert "damaged" in document.error


def test_parquet_names_its_extra(read, monkeypatch):
    monkeypatch.setattr("spacy_coherence.errors.find_spec", lambda name: None)
    assert "pip install '.[parquet]'" in read("a.parquet", "PAR1")[0].error


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("3,5", 3.5),
        ("0,125", 0.125),
        ("1.200", 1.2),
        ("1,200.5", 1200.5),
        ("1.200,5", 1200.5),
        ("1,200,000", 1.2e6),
        ("1 200", 1200),
        (" 85 %", 85),
        ("−2", -2),
        (4, 4),
    ],
)
def test_numbers_as_people_type_them(cell, number):
    assert parse_number(cell) == number


@pytest.mark.parametrize(
    ("cell", "message"),
    [("1,200", "1200 or 1.200"), ("1,2,3", "not a"), ("nan", "not a")],
)
def test_a_doubtful_number_is_refused(cell, message):
    with pytest.raises(ValueError, match=message):
        parse_number(cell)
