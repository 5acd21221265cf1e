"""Rows in, the same rows out."""

import csv
import gzip
import pickle
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import srsly

from spacy_coherence import Cascade, Scorer, filter_rows
from spacy_coherence.output import row_files

from .cli_helpers import run, write_lines
from .helpers import GERMAN, OTHER_TEXT, SALAD, STORY, TEXT

TEXTS = [SALAD, TEXT, "Alone.", GERMAN, None, f'{TEXT}\n\n=It was "so".', ""]
KEPT, REJECTED = [1, 5], [0, 2, 3, 4, 6]
ROWS = [{"n": str(n), "text": text, "id": f"r{n}"} for n, text in enumerate(TEXTS)]


@pytest.fixture(autouse=True)
def _in_a_folder_with_small_chunks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(row_files, "_CHUNK_ROWS", 2)


def save(name, rows):
    if name.endswith("parquet"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), name)
    elif name.endswith("csv"):
        with open(name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    else:
        srsly.write_jsonl(name, rows)


def load(name):
    if name.endswith("parquet"):
        return pyarrow.parquet.read_table(name).to_pylist()
    if name.endswith("csv"):
        with open(name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))
    return list(srsly.read_jsonl(name))


@pytest.mark.parametrize("source", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("target", ["jsonl", "csv", "parquet"])
def test_every_row_comes_out_once_with_its_columns_in_order(source, target):
    save(f"in.{source}", ROWS)
    found = filter_rows(
        f"in.{source}", f"a.{target}", rejected=f"b.{target}", min_score=0.2
    )
    has_null = "csv" not in (source, target)
    rows = [row if has_null else {**row, "text": row["text"] or ""} for row in ROWS]
    for name, indices in ((f"a.{target}", KEPT), (f"b.{target}", REJECTED)):
        assert [list(row.items()) for row in load(name)] == [
            list(rows[i].items()) for i in indices
        ]
    assert (found.n_kept, found.rejected.total()) == (2, 5)


def test_the_command_counts_each_reason_in_any_number_of_processes():
    write_lines(*ROWS)
    for n in (1, 2):
        result = run(f"filter in.jsonl --min-score 0.2 -o {n}.jsonl.gz --n-process {n}")
        assert result.exit_code == 0
        assert "Kept 2 of 7 rows" in result.stderr
        assert (
            "1 low_coherence, 1 too_short, 1 language, 1 error, 1 no_text"
            in result.stderr
        )
    assert Path("1.jsonl.gz").read_bytes() == Path("2.jsonl.gz").read_bytes()
    assert len(gzip.decompress(Path("1.jsonl.gz").read_bytes()).splitlines()) == 2


@pytest.mark.parametrize(
    ("name", "header", "good", "bad"),
    [
        (
            "a.jsonl",
            "",
            f'{{ "text":"{TEXT}", "x": 1.50, "y": NaN}}\r\n',
            '{"text": "cut\n',
        ),
        ("a.csv", "\ufeffx;x;;text\r\n", f'=1; 007;;"{TEXT}"\r\n', "1;2;3;4;5\n"),
    ],
)
def test_within_a_format_lines_are_copied_even_broken_ones(name, header, good, bad):
    Path(name).write_bytes(f"{header}{good}{bad}{good}".encode())
    filter_rows(name, f"k{name}", rejected=f"r{name}", min_score=0.2)
    assert Path(f"k{name}").read_bytes().decode() == header + good * 2
    assert Path(f"r{name}").read_bytes().decode() == header + bad


def test_parquet_keeps_its_types_even_with_no_row():
    table = pyarrow.table(
        {
            "text": [TEXT] * 3,
            "at": pyarrow.array([1, 2, 3], pyarrow.timestamp("ns", "UTC")),
            "small": pyarrow.array([1, None, 3], pyarrow.int8()),
            "raw": [b"\xff", b"", None],
        },
        metadata={"from": "a test"},
    )
    pyarrow.parquet.write_table(table, "in.parquet")
    filter_rows("in.parquet", "a.parquet", rejected="b.parquet", min_score=0.2)
    kept, rejected = map(pyarrow.parquet.read_table, ["a.parquet", "b.parquet"])
    assert kept.equals(table, check_metadata=True)
    assert (len(rejected), rejected.schema) == (0, table.schema)


def test_a_column_that_comes_late_or_changes_its_type_is_kept():
    rows = [{"text": TEXT, "a": None, "b": 1}] * 3
    write_lines(*rows, {"text": TEXT, "a": {"k": 2}, "b": 0.5, "c": "- x (y)"})
    filter_rows("in.jsonl", "a.parquet", min_score=0.2)
    assert load("a.parquet")[2:] == [
        {"text": TEXT, "a": None, "b": 1, "c": None},
        {"text": TEXT, "a": {"k": 2}, "b": 0.5, "c": "- x (y)"},
    ]
    filter_rows("in.jsonl", "a.csv", min_score=0.2)
    assert list(load("a.csv")[3].values()) == [TEXT, '{"k": 2}', "0.5", "- x (y)"]


@pytest.mark.parametrize(("share", "n_kept"), [(0, 0), (0.3, 3), (0.5, 5), (1, 9)])
def test_the_best_share(share, n_kept):
    texts = [" ".join(STORY[n::step]) for n in range(4) for step in (1, -1)]
    texts += [SALAD, OTHER_TEXT]
    write_lines(*({"n": n, "text": text} for n, text in enumerate(texts)))
    scores = [r["coherence"] or -1 for r in Scorer()(texts)]
    best = sorted(sorted(range(10), key=lambda n: -scores[n])[:n_kept])
    found = filter_rows("in.jsonl", "a.jsonl", rejected="b.jsonl", keep_best=share)
    assert [row["n"] for row in load("a.jsonl")] == best
    assert len(load("b.jsonl")) == found.rejected.total() == 10 - n_kept


def test_short_texts_can_be_kept_and_files_become_rows():
    Path("in").mkdir()
    Path("in/a.md").write_text("# Title\n\nAlone.")
    Path("in/b.docx").write_text("damaged")
    result = run("filter in --min-score 0.2 --keep-short -o a.jsonl")
    assert load("a.jsonl") == [{"id": str(Path("in/a.md")), "text": "Alone."}]
    assert result.exit_code == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in.jsonl -o a.jsonl", "--keep-best 0.8"),
        ("in.jsonl -o a.txt --min-score 0.1", ".parquet"),
        ("in.jsonl -o a.jsonl --keep-best 80", "from 0 to 1"),
        ("- -o a.jsonl --keep-best 0.5", "twice"),
        ("in.jsonl -o a.jsonl --rejected in.jsonl --min-score 0.1", "both input"),
        ("gone.jsonl -o in.jsonl --min-score 0.1 --overwrite", "nothing was written"),
    ],
)
def test_a_bad_request_names_the_fix_and_loses_nothing(options, message):
    write_lines(*ROWS)
    with pytest.raises(ValueError, match=message):
        run(f"filter {options}")
    assert load("in.jsonl") == ROWS


def test_what_a_cascade_turns_down_is_never_among_the_best():
    write_lines({"text": SALAD}, {"text": f"{STORY[0]} {STORY[2]}"})
    filter_rows(
        "in.jsonl", "a.jsonl", Cascade(method="cosine", junk_below=0.2), keep_best=0.5
    )
    assert load("a.jsonl") == [{"text": f"{STORY[0]} {STORY[2]}"}]


def test_the_chosen_column_is_named_once_although_it_is_read_twice():
    write_lines({"essay": TEXT}, {"essay": OTHER_TEXT})
    told = run("filter in.jsonl --keep-best 0.5 -o kept.jsonl").stderr
    assert told.count("the text is read from") == 1


def test_rejected_rows_leave_no_mark_on_the_kept():
    write_lines({"id": 1, "text": TEXT}, {"id": "x", "text": "no", "junk": 1}, "broken")
    filter_rows("in.jsonl", "a.parquet", rejected="b.csv", min_score=0)
    assert load("a.parquet") == [{"id": 1, "text": TEXT}]
    assert list(load("b.csv")[0]) == ["id", "text", "junk", "unparsed_row"]


def test_a_cascade_gives_the_second_model_only_what_the_first_passes():
    texts = [SALAD, TEXT, None, GERMAN, OTHER_TEXT]
    cascade = pickle.loads(pickle.dumps(Cascade(method="cosine", junk_below=0.2)))
    first, second = Scorer()(texts), Scorer(method="cosine")(texts)
    assert cascade(texts) == [first[0], second[1], first[2], first[3], second[4]]
    write_lines(*({"text": text} for text in texts))
    run("filter in.jsonl --cascade --method cosine --min-score 0.1 -o a.jsonl")
    assert [row["text"] for row in load("a.jsonl")] == [OTHER_TEXT]
