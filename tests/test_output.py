"""Results are written safely, and nothing of the user's is lost."""

import gzip
import json
import os
import signal
import subprocess
from pathlib import Path

import openpyxl
import pytest

import spacy_coherence

from .cli_helpers import COMMAND, records, rows, run, write_lines
from .helpers import STORY, TEXT


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(TEXT, "utf-8")


class TestOutput:
    @pytest.mark.parametrize("command", ["score", "explain", "reorder"])
    @pytest.mark.parametrize("format", ["table", "csv", "jsonl"])
    def test_control_codes_do_not_reach_the_terminal(self, command, format):
        codes = "\x1b[2J\x07\x9b\u202e"
        write_lines(
            {"id": codes, "text": f"{STORY[1]} {codes} {STORY[0]}", codes: codes}
        )
        result = run(f"{command} in.jsonl {codes}.txt --format {format}")
        assert "2J" in result.stdout
        assert not set("\x1b\x07\x9b\u202e") & set(result.stdout + result.stderr)

    def test_formulas_stay_text_and_numbers_stay_numbers(self):
        write_lines({"id": "=1+1", "text": TEXT, "@a": "+A1", "b": "-1.5", "c": -2})
        (row,) = rows("score in.jsonl")
        assert [row[name] for name in ("id", "'@a", "b", "c")] == [
            "'=1+1",
            "'+A1",
            "-1.5",
            "-2",
        ]

    def test_a_late_column_is_kept(self):
        write_lines(*[{"text": ""}] * 300, {"text": "", "late": 1})
        assert rows("score in.jsonl")[-1]["late"] == "1"

    def test_the_suffix_picks_the_format_and_a_folder_skips_its_own_output(self):
        for _ in range(2):
            assert run("score . -o out.csv").stdout == ""
            lines = Path("out.csv").read_text("utf-8-sig").splitlines()
            assert [line.split(",")[0] for line in lines] == ["id", "story.txt"]

    def test_a_failed_run_leaves_the_old_output(self):
        Path("out.csv").write_text("old")
        assert run("score gone.txt -o out.csv --overwrite").exit_code == 2
        assert Path("out.csv").read_text() == "old"

    @pytest.mark.parametrize(
        ("n_process", "number"), [("1", signal.SIGHUP), ("2", signal.SIGINT)]
    )
    def test_a_signal_leaves_the_old_output_and_no_traceback(self, n_process, number):
        write_lines({"text": None}, *[{"text": TEXT}] * 50_000)
        Path("out.csv").write_text("old")
        arguments = ["score", "in.jsonl", "-o", "out.csv", "--n-process", n_process]
        with subprocess.Popen(
            [*COMMAND, *arguments, "--overwrite"],
            stderr=subprocess.PIPE,
            # A shell's background job, and so its children, would ignore the signal.
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as child:
            assert b"in.jsonl:1" in child.stderr.readline()
            child.send_signal(number)
            assert b"Traceback" not in child.stderr.read()
        assert child.returncode == 128 + number
        assert Path("out.csv").read_text() == "old"
        assert len(list(Path().iterdir())) == 3

    def test_a_closed_pipe_is_quiet(self):
        write_lines(*[{"text": TEXT}] * 5000)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([*COMMAND, "explain", "in.jsonl"], **pipes) as child:
            child.stdout.readline()
            child.stdout.close()
            assert child.stderr.read() == b""
        assert child.returncode == 141

    def test_workers_die_with_a_killed_command(self):
        write_lines(*[{"text": TEXT}] * 50_000)
        arguments = ["score", "in.jsonl", "--format", "jsonl", "--n-process", "2"]
        with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            child.kill()
            # The workers hold the pipe too, so it ends only when they do.
            child.communicate(timeout=60)
        assert child.returncode == -signal.SIGKILL

    @pytest.mark.parametrize("format", ["csv", "jsonl"])
    def test_gzip(self, format):
        for name in (f"out.{format}", f"out.{format}.gz"):
            run(f"score story.txt -o {name}")
        assert gzip.decompress(Path(name).read_bytes()) == Path(name[:-3]).read_bytes()

    def test_a_workbook_holds_any_text_as_text(self, nlp):
        write_lines(
            {"id": "=1+1", "text": TEXT, "note": "a\ud800\x1b"}, {"text": "\ud800"}
        )
        run("score in.jsonl -o out.xlsx")
        header, first, second = openpyxl.load_workbook("out.xlsx").active.rows
        cells = {name.value: cell for name, cell in zip(header, first, strict=True)}
        assert (cells["id"].value, cells["id"].data_type) == ("=1+1", "s")
        assert cells["note"].value == r"a\ud800\x1b"
        assert cells["coherence"].value == pytest.approx(nlp(TEXT)._.coherence)
        assert "surrogate" in second[5].value

    def test_a_workbook_changes_no_value(self):
        write_lines({"id": 1234567890123456789, "text": TEXT, "scan": "a_x1024_b"})
        run("score in.jsonl --with-text -o out.xlsx")
        (found,) = spacy_coherence.read("out.xlsx")
        assert (found.id, found.fields["scan"]) == ("1234567890123456789", "a_x1024_b")
        write_lines({"text": TEXT, "note": "😀" * 16_384})
        with pytest.raises(ValueError, match="32,767"):
            run("score in.jsonl -o out.xlsx")

    def test_python_writes_what_the_command_does(self):
        run("explain story.txt -o theirs.csv")
        found = spacy_coherence.explain_documents(spacy_coherence.read("story.txt"))
        spacy_coherence.write(found, "ours.csv")
        assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()


class TestNothingIsLost:
    def test_an_input_inside_a_folder_is_not_overwritten(self):
        Path("essays.csv").write_text(f'text\n"{TEXT}"\n', "utf-8")
        with pytest.raises(ValueError, match="both input and output"):
            run("score . -o essays.csv")

    def test_earlier_results_inside_a_folder_are_replaced(self):
        assert [run("score . -o out.jsonl").exit_code for _ in range(2)] == [0, 0]
        assert len(Path("out.jsonl").read_text().splitlines()) == 1

    def test_an_empty_input_leaves_the_output_alone(self):
        write_lines()
        Path("keep.csv").write_text("kept")
        assert "no documents" in run("score in.jsonl -o keep.csv --overwrite").stderr
        assert Path("keep.csv").read_text() == "kept"

    def test_two_outputs_need_two_names(self):
        with pytest.raises(ValueError, match="same name"):
            run("explain story.txt --html out.html -o out.html --format csv")

    def test_an_input_column_hides_no_result(self):
        write_lines({"text": TEXT, "sentence_text": "mine"})
        row = rows("explain in.jsonl")[0]
        assert (row["sentence_text"], row["input_sentence_text"]) == (STORY[0], "mine")

    @pytest.mark.parametrize(
        "redirection", ["--output a.csv < a.csv", "a.csv >> a.csv", "a.csv -o link.csv"]
    )
    def test_an_input_by_any_other_name_is_not_overwritten(self, redirection):
        Path("a.csv").write_text(content := f'text\n"{TEXT}"\n', "utf-8")
        os.link("a.csv", "link.csv")
        command = f"{' '.join(COMMAND)} score --input-format csv {redirection}"
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert "both input and output" in done.stderr
        assert Path("a.csv").read_text("utf-8") == content

    @pytest.mark.parametrize(
        ("name", "content"),
        [
            ("graded.csv", "id,coherence,error\n1,4,\n"),
            ("graded.jsonl", json.dumps({"id": 1, "coherence": 4, "text": TEXT})),
            ("notes.txt", "coherence is what the accuracy of an essay needs."),
        ],
    )
    def test_nor_is_a_users_file_that_speaks_of_coherence(self, name, content):
        Path(name).write_text(content, "utf-8")
        with pytest.raises(ValueError, match="both input and output"):
            run(f"score . -o {name}")

    def test_nor_are_marks_typed_into_earlier_results(self):
        run("score story.txt -o out.csv")
        header, row = Path("out.csv").read_text("utf-8").splitlines()
        Path("out.csv").write_text(marked := f"{header},mark\n{row},A\n", "utf-8")
        with pytest.raises(ValueError, match="changed since.* --overwrite"):
            run("score story.txt -o out.csv")
        assert Path("out.csv").read_text("utf-8") == marked
        run("score story.txt -o out.csv --overwrite")
        assert "mark" not in Path("out.csv").read_text("utf-8")

    @pytest.mark.parametrize(
        "options", ["-o a.txt", "-o a.xlsx", "-o a.csv.gz", "--html a.html"]
    )
    def test_every_kind_of_result_is_known_again(self, options):
        assert [run(f"explain . {options}").exit_code for _ in range(2)] == [0, 0]

    def test_nor_is_a_sheet_added_to_them(self):
        run("score . -o out.xlsx")
        workbook = openpyxl.load_workbook("out.xlsx")
        workbook.create_sheet("Marks")
        workbook.save("out.xlsx")
        with pytest.raises(ValueError, match="both input and output"):
            run("score . -o out.xlsx")

    def test_a_file_without_prose_is_named(self):
        Path("code.md").write_text("# A heading\n\n```\nx = 1\n```\n")
        assert records("score code.md")[0]["warning"] == "no_text"
        assert "code.md: no score" in run("score . --min-score 0.1").stderr

    def test_an_option_that_is_overruled_is_named(self):
        assert (
            "--encoding is given twice"
            in run("score story.txt --encoding ascii --encoding utf8").stderr
        )


@pytest.mark.parametrize(("gap", "parts"), [("\n\n", "paragraphs"), (" ", "sentences")])
def test_explain_refuses_more_than_it_can_hold(monkeypatch, gap, parts):
    monkeypatch.setattr("spacy_coherence.tasks.describing.MAX_PARTS", len(STORY))
    texts = [gap.join(STORY), gap.join(STORY * 2)]
    fitting, huge = spacy_coherence.explain_documents(texts)
    assert len(fitting.sentences) == len(STORY)
    assert f"over {len(STORY)} {parts}" in huge.error


def test_no_records_replace_nothing(tmp_path):
    path = tmp_path / "scores.csv"
    spacy_coherence.write(spacy_coherence.score_documents([TEXT]), path)
    earlier = path.read_bytes()
    with pytest.raises(ValueError, match="stays"):
        spacy_coherence.write(spacy_coherence.score_documents([]), path)
    assert path.read_bytes() == earlier
