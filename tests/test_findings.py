"""Findings in plain words, and the `check` command."""

from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
import spacy
import srsly

import spacy_coherence
from spacy_coherence import findings
from spacy_coherence.models.saved import Settings

from .cli_helpers import records, run, write_lines
from .helpers import GERMAN, STORY, STRAY, TEXT, WITH_STRAY, judged

ROOT = Path(__file__).parents[1]


def test_a_stray(nlp):
    (found,) = findings(nlp(WITH_STRAY))
    assert (found.sentence.text, found.kind, found.index) == (STRAY, "stray", 3)
    assert found.score == found.sentence._.coherence
    assert found.message == (
        "“Whisk the egg whites with a pinch of salt until…” seems to be about "
        "something else: no sentence near it mentions “Whisk”, “whites” or “meringue”."
    )
    assert found.advice.startswith("Cut it")


def test_findings_are_frozen_and_can_be_put_in_a_set(nlp):
    docs = judged(nlp, STORY, 2, "stray"), judged(nlp, [*STORY, STORY[1]], 5, "repeat")
    stray, repeat = (findings(doc)[0] for doc in docs)
    assert repeat.related.text == STORY[1]
    assert len({stray, repeat, *findings(docs[0]), *findings(docs[1])}) == 2
    with pytest.raises(FrozenInstanceError):
        stray.message = ""


def test_a_stray_first_sentence_is_the_one_blamed(nlp):
    assert [f.sentence.text for f in findings(nlp(f"{STRAY} {TEXT}"))] == [STRAY]


def test_a_finding_is_sure_below_one_threshold_whatever_its_kind(nlp):
    docs = [judged(nlp, STORY, 2, fault) for fault in ("stray", "gap")]
    for sure_below, expected in [(0.015, True), (0.01, False)]:
        for doc in docs:
            doc._.coherence_sure_below = sure_below
        assert [findings(doc)[0].is_sure for doc in docs] == [expected] * 2


def test_a_repeat_names_what_it_repeats(nlp):
    (found,) = findings(nlp(f"{TEXT} {STORY[1]}"))
    assert found.message.endswith("repeats sentence 2 word for word.")
    assert found.is_sure


@pytest.mark.parametrize(("gap", "advice"), [(" ", "Cut"), ("\n\n", "If you mean")])
def test_a_conclusion_is_advised_to_use_new_words(nlp, gap, advice):
    (found,) = findings(
        nlp(f"{TEXT}{gap}So the storm tore the roof off the only school.")
    )
    assert found.message.endswith(
        "both say “the storm tore the roof off the only school”."
    )
    assert found.advice.startswith(advice)


@pytest.mark.parametrize(
    ("fault", "sentence", "message", "advice"),
    [
        ("reference", "Ann left.", "who or what is meant", "Say who or what"),
        ("garbled", "It rained all day, we went home.", "a run-on", "full stop"),
        ("reference", "She left early.", "what “She” points to", "Say who or what"),
        ("gap", "Rain came.", "missing before “Rain came”", "Add a sentence"),
        (
            "connective",
            "As a result, it rained.",
            "expect a result",
            "change “As a result”",
        ),
        ("connective", "Rain came.", "The opening of “Rain came”", "Change its first"),
        ("garbled", "Came the rain of.", "“Came the rain of” is hard", "Read it aloud"),
        ("misplaced", "Rain came.", "somewhere else", "move it"),
        (
            "misplaced",
            "Its roof was torn from the school.",
            "somewhere",
            "after sentence 2",
        ),
        (None, "Rain came.", "not seem to follow from", "Add a step"),
    ],
)
def test_each_kind_quotes_the_words_and_says_what_to_try(
    nlp, fault, sentence, message, advice
):
    (found,) = findings(judged(nlp, [*STORY, sentence], 5, fault))
    assert found.kind == (fault or "weak")
    assert message in found.message
    assert advice in found.advice
    assert found.move_after == (1 if "after sentence" in advice else None)


def test_no_tags_are_needed_and_no_model_fails(each_nlp):
    lean = spacy.blank("en")
    lean.add_pipe("sentencizer")
    lean.add_pipe("coherence")
    assert [found.kind for found in findings(lean(WITH_STRAY))] == ["stray"]
    assert [findings(each_nlp(text)) for text in ("", " ", "One.")] == [[]] * 3


class TestCheck:
    @pytest.fixture(autouse=True)
    def _in_a_folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

    def write(self, name="a.md", above="", after="", top=""):
        first, rest = " ".join(STORY[:2]), " ".join(STORY[3:])
        text = f"{top}\n\n{first}\n\n{above}\n{STORY[2]}\n  {STRAY} {rest}{after}\n"
        Path(name).write_text(text, "utf-8")

    def test_a_line_for_each_finding(self, nlp):
        self.write()
        (found,), result = findings(nlp(WITH_STRAY)), run("check a.md")
        assert result.stdout == f"a.md:7:3: stray: {found.message} {found.advice}\n"
        assert result.exit_code == 1
        (record,) = records("check .")
        assert list(record.values())[:5] == ["a.md", 7, 3, "stray", found.message]

    def test_githubs_form_escapes_what_it_must(self):
        self.write("a,100%.md")
        assert run("check . --format github").stdout.startswith(
            "::warning file=a%2C100%25.md,line=7,col=3,title=coherence%3A stray::"
            "a,100%25.md:7:3: “Whisk"
        )

    def test_a_row_is_found_at_its_line(self):
        write_lines({"text": TEXT}, {"id": "b", "text": WITH_STRAY})
        (record,) = records("check in.jsonl")
        line = Path("in.jsonl").read_text().splitlines()[record["line"] - 1]
        assert line[record["column"] - 1 :].startswith(STRAY)
        assert (record["path"], record["id"]) == ("in.jsonl", "b")

    @pytest.mark.parametrize("name", ["a.md", "a.txt"])
    @pytest.mark.parametrize(
        ("where", "comment", "status"),
        [
            ("above", "<!-- coherence: ignore -->", 0),
            ("after", " <!-- Coherence:ignore because it is a joke -->", 0),
            ("top", "<!-- coherence: ignore-file -->", 0),
            ("top", "<!-- coherence: ignore -->", 1),
        ],
    )
    def test_a_comment_silences_a_paragraph_or_a_file(
        self, name, where, comment, status
    ):
        self.write(name, **{where: comment})
        assert run(f"check {name}").exit_code == status

    def test_a_page_is_silenced_from_its_head(self):
        for comment, status in (("", 1), ("<!-- coherence: ignore-file -->", 0)):
            Path("a.html").write_text(
                f"<!DOCTYPE html>{comment}<main>{WITH_STRAY}", "utf-8"
            )
            assert run("check a.html").exit_code == status

    def test_mdx_has_its_own_comments_and_a_mistyped_one_is_named(self):
        self.write("a.mdx", above="{/* coherence: ignore */}")
        assert run("check a.mdx").exit_code == 0
        self.write(above="<!-- coherence: disable -->")
        assert "'coherence: ignore'" in run("check a.md").stderr

    def test_kinds_can_be_ignored(self):
        self.write()
        assert run("check a.md --ignore gap --ignore repeat,Stray").exit_code == 0
        with pytest.raises(ValueError, match="'garbled'"):
            run("check a.md --ignore typo")

    def test_a_flag_shows_what_it_is_unsure_of(self, monkeypatch):
        self.write()
        monkeypatch.setattr(Settings, "thresholds", (0.35, 0.0))
        assert [run(f"check a.md {flag}").exit_code for flag in ("", "--all")] == [0, 1]

    def test_what_cannot_be_checked_does_not_pass_in_silence(self):
        assert "not checked" in run("check", stdin=GERMAN).stderr
        assert run("check gone.md").exit_code == 2
        with pytest.raises(ValueError, match="no threshold"):
            run("check --method cosine", stdin=TEXT)

    def test_the_pre_commit_hook_runs_it(self):
        self.write()
        (hook,) = srsly.read_yaml(ROOT / ".pre-commit-hooks.yaml")
        program, arguments = hook["entry"].split(maxsplit=1)
        assert (program, run(f"{arguments} a.md").exit_code) == ("spacy-coherence", 1)


def test_it_is_quiet_on_our_own_docs():
    paths = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    scores = spacy_coherence.score_documents(spacy_coherence.read(paths))
    checked = spacy_coherence.check_documents(spacy_coherence.read(paths))
    assert sum(len(c.problems) for c in checked) < 0.03 * sum(
        s.n_sentences for s in scores
    )
