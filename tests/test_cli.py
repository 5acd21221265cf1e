import json
import subprocess
from pathlib import Path

import pytest
import typer.main

from spacy_coherence import Plan, Scorer, evaluate
from spacy_coherence.cli import app

from .cli_helpers import COMMAND, records, rows, run, write_lines
from .helpers import (
    COSINE,
    GERMAN,
    OTHER_TEXT,
    SALAD,
    SHORT_SALAD,
    STORY,
    TEXT,
    WITH_STRAY,
    load_with,
)


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(TEXT, "utf-8")


class TestScore:
    def test_the_record(self, nlp):
        text = f"\r\n{STORY[0]}\r\n{STORY[3]}"
        Path("a.txt").write_bytes(text.encode("utf-8-sig"))
        (record,), doc = records("score a.txt --with-text"), nlp(text)
        assert record["coherence"] == pytest.approx(doc._.coherence)
        assert (record["id"], record["n_sentences"], record["error"]) == (
            "a.txt",
            2,
            None,
        )
        assert (record["text"], record["model"]) == (text, "linked_window/en-5")
        found = [text[s["start"] : s["end"]].strip() for s in record["sentences"]]
        assert found == [STORY[0], STORY[3]]

    def test_the_table(self, nlp):
        lines = run("score story.txt -", stdin="Alone.").stdout.splitlines()
        assert [line.split() for line in lines] == [
            ["coherence", "sentences", "id"],
            [f"{nlp(TEXT)._.coherence:.3f}", "5", "story.txt"],
            ["too_short", "1", "stdin"],
        ]

    def test_csv_keeps_ids_and_columns(self):
        write_lines(
            {"id": 7, "text": TEXT, "coherence": "high"}, {"text": "", "tags": ["é"]}
        )
        first, second = rows("score in.jsonl")
        assert (first["id"], first["input_coherence"]) == ("7", "high")
        assert (second["id"], second["coherence"], second["tags"]) == (
            "in.jsonl:2",
            "",
            '["é"]',
        )

    def test_a_line_a_sentence(self):
        (record,) = records("score --line-per-sentence", stdin="one. Two\nthree\nfour")
        assert record["n_sentences"] == 3

    def test_a_method_and_a_saved_pipeline(self):
        cosine = load_with(COSINE, extension="cos")
        cosine.to_disk("saved")
        for flags in ("--method cosine", "--pipeline saved"):
            assert (
                records(f"score story.txt {flags}")[0]["coherence"]
                == cosine(TEXT)._.cos
            )

    @pytest.mark.parametrize(
        ("files", "status"), [("", 0), ("salad.txt", 1), ("salad.txt gone.txt", 2)]
    )
    def test_the_exit_status(self, files, status):
        Path("salad.txt").write_text(SALAD)
        result = run(f"score story.txt - {files} --min-score 0.2", stdin="No score.")
        assert result.exit_code == status
        assert all(f"{name}: " in result.stderr for name in files.split())

    def test_min_score_rejects_junk_and_counts_what_has_no_score(self):
        write_lines(*({"text": text} for text in [TEXT, "Alone.", GERMAN, GERMAN]))
        warnings = [None, "too_short", "language", "language"]
        assert [r["warning"] for r in records("score in.jsonl")] == warnings
        assert [r["warning"] or None for r in rows("score in.jsonl")] == warnings
        assert run("score in.jsonl").exit_code == 0
        result = run("score in.jsonl --min-score 0.1")
        assert result.exit_code == 1
        assert "3 of 4 documents: 2 language, 1 too_short" in result.stderr

    @pytest.mark.parametrize("command", ["score", "explain --html a.html", "reorder"])
    def test_every_table_and_page_gives_the_warning(self, command):
        write_lines({"text": GERMAN}, {"text": TEXT})
        assert "language" in run(f"{command} in.jsonl").stdout
        assert records(f"{command} in.jsonl")[0]["warning"] == "language"
        assert all("s language" in page.read_text() for page in Path().glob("*.html"))

    def test_a_stray_first_sentence_is_explained(self):
        text = f"Whisk two eggs with the sugar until the mixture is pale. {TEXT}"
        (record,) = records("explain --weak-only", stdin=text)
        assert [(s["index"], s["fault"]) for s in record["sentences"]] == [(0, "stray")]
        assert "stray: “Whisk two eggs" in run("explain", stdin=text).stdout

    def test_a_bad_row_is_reported_and_the_rest_scored(self):
        bad = [None, "x" * 1_000_001, "\ud800"]
        write_lines(*({"text": text} for text in [TEXT, *bad, OTHER_TEXT]))
        found = records("score in.jsonl")
        assert [r["coherence"] is not None for r in found] == [
            True,
            False,
            False,
            False,
            True,
        ]
        assert "1,000,000" in found[2]["error"]
        assert "surrogate" in found[3]["error"]
        assert "in.jsonl:3: " in run("score in.jsonl").stderr

    def test_two_processes_give_the_same_in_the_same_order(self):
        write_lines(
            *({"text": f"{STORY[i % 5]} It cost {i} pounds."} for i in range(1500))
        )
        done = subprocess.run(
            [*COMMAND, "score", "in.jsonl", "--n-process", "2", "--format", "jsonl"],
            capture_output=True,
            check=True,
        )
        assert list(map(json.loads, done.stdout.splitlines())) == records(
            "score in.jsonl"
        )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score story.txt --method best", "'cosine'"),
        ("score story.txt --format xml", "'jsonl'"),
        ("score story.txt --pipeline nowhere", "spacy download"),
        ("score story.txt --min-score 40", "from 0 to 1"),
        ("explain --html story.txt story.txt", "such as a.html"),
        ("score story.txt -o story.txt", "both input and output"),
        ("score story.txt -o out.doc", ".csv"),
        ("score story.txt --format xlsx", "--output"),
        ("score story.txt --markup rst", "'markdown'"),
        ("score story.txt --method cosine --method=tsp", "--method is given twice"),
        ("score story.txt -o no/out.csv", "folder that exists"),
        ("evaluate story.txt --tests R3", "'R2'"),
        ("evaluate story.txt --plot grid.doc", ".png"),
    ],
)
def test_a_bad_option_names_the_fix(command, message):
    with pytest.raises(ValueError, match=message):
        run(command)


def test_an_error_is_a_line_and_not_a_traceback():
    done = subprocess.run([*COMMAND, "evaluate"], input=b"Alone.", capture_output=True)
    assert done.returncode == 2
    assert done.stderr.startswith(b"Error: There is nothing to compare")
    assert done.stderr.count(b"\n") == 1


def test_every_option_has_an_example():
    commands = typer.main.get_command(app).commands
    assert set(commands) >= {"score", "explain", "reorder", "evaluate", "prepare"}
    for command in commands.values():
        for option in command.params:
            assert "Example: " in option.help, (command.name, option.name)


class TestExplain:
    def test_the_record_points_into_the_text(self):
        (record,) = records("explain story.txt")
        (link,) = record["sentences"][1]["links"]
        assert link["kind"] == "TT"
        assert [
            TEXT[link[side]["start"] : link[side]["end"]]
            for side in ("earlier", "later")
        ] == ["storm"] * 2
        assert [cue["text"] for cue in record["sentences"][3]["cues"]] == ["They"]
        assert [(p["start"], p["end"]) for p in record["paragraphs"]] == [
            (0, len(TEXT))
        ]

    def test_the_table_and_weak_only(self):
        Path("a.txt").write_text(WITH_STRAY, "utf-8")
        assert (
            "shares storm (topic to topic); keeps the topic"
            in run("explain a.txt --details").stdout
        )
        assert "topic" not in run("explain a.txt").stdout
        weak = run("explain a.txt --weak-only").stdout
        assert "WEAK  Whisk" in weak
        assert "storm" not in weak

    def test_csv_has_a_row_a_sentence_and_one_for_an_error(self):
        found = rows("explain gone.txt story.txt")
        assert [row["sentence_text"] for row in found] == ["", *STORY]
        assert "No such file" in found[0]["error"]

    def test_html_is_a_page_for_one_and_an_overview_for_many(self):
        (record,) = records("explain story.txt --html a.html")
        assert "<main" not in json.dumps(record)
        assert "<main" in Path("a.html").read_text("utf-8")
        run("explain story.txt story.txt gone.txt --html b.html")
        assert Path("b.html").read_text("utf-8").count("<td dir=") == 3


class TestReorder:
    def test_it_shows_what_moved_and_keeps_paragraphs(self, nlp):
        text = f"{STORY[1]} {STORY[0]}\n\n{OTHER_TEXT}\n"
        (record,) = records("reorder", stdin=text)
        assert record["reordered_text"] == f"{STORY[0]} {STORY[1]}\n\n{OTHER_TEXT}\n"
        assert (record["order"], len(record["moved"])) == ([1, 0, 2, 3], 1)
        gain = nlp(record["reordered_text"])._.coherence - nlp(text)._.coherence
        assert record["gain"] == pytest.approx(gain, abs=1e-5)
        assert "1 sentence moved" in run("reorder", stdin=text).stdout

    def test_across_paragraphs(self):
        text = f"{STORY[1]}\n\n{STORY[0]}"
        assert "no better order" in run("reorder", stdin=text).stdout
        assert records("reorder --across-paragraphs", stdin=text)[0]["order"] == [1, 0]


class TestEvaluate:
    def test_a_files_own_permutations(self):
        # The link is TC as written and CT reversed, and TC is worth more.
        win = ["Cats ate fish.", "Dogs chased cats."]
        tie = ["Dogs chased cats.", "Owls chased cats."]
        texts = [win, win, win[::-1], tie]
        write_lines(
            *({"sentences": s, "permutations": [[0, 1], [1, 0]]} for s in texts)
        )
        (record,) = records("evaluate in.jsonl --method cosine")
        counts = [record[name] for name in ("test", "wins", "losses", "ties")]
        assert counts == ["own", 2, 1, 1]
        assert record["low"] < record["accuracy"] == 0.5 < record["high"]
        assert records("evaluate in.jsonl --method tsp")[0]["ties"] == 4

    def test_drawn_permutations_are_seeded(self):
        command = "evaluate story.txt --method cosine --rounds 9"
        found = records(command)
        assert [r["test"] for r in found] == ["R1", "R2", "R"]
        assert {r["wins"] + r["losses"] + r["ties"] for r in found} == {9}
        assert found == records(command) != records(f"{command} --seed 1")

    def test_links_the_grid_and_its_plot(self):
        command = "evaluate story.txt --method cosine --tests r --links --grid"
        test, *rest = records(f"{command} --plot grid.png")
        assert [r["count"] for r in rest[:4]] == [1, 0, 0, 0]
        (default,) = [
            r for r in rest[4:] if list(r.values())[:4] == [0.25, 0.5, 0.75, 1]
        ]
        assert (len(rest), default["wins"]) == (4 + 256, test["wins"])
        assert Path("grid.png").read_bytes().startswith(b"\x89PNG")
        assert len(run(command).stdout.splitlines()) == 1 + len(rest) + 3 + 2

    def test_the_harder_tests_in_any_number_of_processes(self):
        write_lines(
            {"text": TEXT}, {"text": OTHER_TEXT}, {"text": None}, {"text": "Hi."}
        )
        command = "evaluate in.jsonl --tests Block2,insertion,intruder"
        found = records(command)
        assert [(r["test"], r["documents"]) for r in found] == [
            ("block2", 1),
            ("insertion", 2),
            ("intruder", 2),
        ]
        assert [r["wins"] + r["losses"] + r["ties"] for r in found[:2]] == [5, 5 + 2]
        assert found[2]["accuracy"] > 0.8
        assert found == records(f"{command} --n-process 2")

    def test_an_intruder_comes_from_another_group(self):
        write_lines({"text": TEXT, "Topic": 1}, {"text": OTHER_TEXT, "Topic": 1})
        assert records("evaluate in.jsonl --tests intruder")[0]["documents"] == 2
        with pytest.raises(ValueError, match="another document"):
            run("evaluate in.jsonl --tests intruder --group topic")

    def test_ratings_as_a_spreadsheet_saves_them(self):
        table = [
            ("Grades", "", ""),
            ("Essay", "Grade", "Group"),
            (TEXT, "4,5", "a"),
            (SHORT_SALAD, " 2 ", "a"),
            (f"{STORY[0]} {STORY[0]}", "1", "a "),
            (OTHER_TEXT, "", "a"),
            (OTHER_TEXT, "good", "a"),
        ]
        Path("in.csv").write_text("\n".join(map(";".join, table)), "utf-8")
        command = "evaluate in.csv --ratings grade"
        found = {record["measure"]: record for record in records(command)}
        assert list(found) == ["overall", "length held fixed", "within a group"]
        # By length, the second and the third change places.
        row = found["within a group"]
        assert [row["rho"], row["baseline"], row["documents"]] == pytest.approx(
            [1, 0.5, 3]
        )
        result = run(f"{command} --tests R")
        assert result.exit_code == 2
        assert "in.csv:7: The rating 'good' is not a number" in result.stderr
        assert "skipped 1 without a rating" in result.stderr
        assert result.stdout.count("length only") == 2
        with pytest.raises(ValueError, match="no column is named 'mark'.*'Grade'"):
            run("evaluate in.csv --ratings mark")

    def test_each_documents_result_keeps_its_id(self):
        write_lines({"key": "a", "text": TEXT}, {"key": "b", "text": None})
        run("evaluate in.jsonl --tests R --id-column key --per-document each.jsonl")
        first, second = map(json.loads, Path("each.jsonl").read_text().splitlines())
        assert (first["id"], second["id"], sum(first["outcomes"]["R"])) == (
            "a",
            "b",
            20,
        )
        found = evaluate([TEXT], plan=Plan(["R"]))
        assert found.documents[0].outcomes == first["outcomes"]

    def test_a_correlation_that_is_not_defined_is_none(self):
        write_lines(*({"text": text, "mark": 3} for text in (TEXT, SALAD, OTHER_TEXT)))
        assert {r["rho"] for r in records("evaluate in.jsonl --ratings mark")} == {None}

    def test_a_bad_permutation_is_reported_with_its_line(self):
        write_lines(*({"sentences": STORY, "permutations": [p]} for p in ([1, 0], [9])))
        result = run("evaluate in.jsonl")
        assert result.exit_code == 2
        assert "in.jsonl:2: Bad order" in result.stderr


def test_the_scorer_gives_the_command_lines_records():
    bad, good = Scorer()([None, TEXT])
    assert good == {**records("score story.txt")[0], "id": 1}
    assert list(bad) == list(good)


def test_a_method_without_a_threshold_counts_no_weak_links():
    (record,) = records("explain story.txt --method tsp-nouns --html page.html")
    assert (record["n_weak"], record["model"]) == (
        None,
        "weighted_cosine/nouns/1,1,1,1",
    )
    assert "this model marks none" in Path("page.html").read_text("utf-8")
