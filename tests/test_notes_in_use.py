"""Notes and things to work on, in the commands, the API and the pages."""

import csv
import io
from pathlib import Path

import pytest

import spacy_coherence as sc
from spacy_coherence.analysis.priorities import TITLES
from spacy_coherence.faults import KINDS, NOTES
from spacy_coherence.models.notes.outline import Outline, Verdict
from spacy_coherence.web.app import create_app

from .cli_helpers import records, rows, run, write_lines
from .planted_notes import BREAD, ESSAY, POOL, SAFE, plant_notes


@pytest.fixture(autouse=True)
def _planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant_notes(monkeypatch)
    Path("a.md").write_text(f"# Pools\n\n{ESSAY}\n")


def with_faults(nlp, faults, notes=()):
    """Ten sentences, of which the first have these (fault, confidence) pairs."""
    doc = sc.from_sentences(nlp, [f"We saw {n} birds." for n in range(10)])
    for sentence, (fault, confidence) in zip(doc.sents, faults, strict=False):
        sentence._.coherence, sentence._.coherence_fault = 1 - confidence, fault
    doc._.coherence_weak_below = 0.5
    doc._.coherence_notes = Outline(notes).to_stored()
    return doc


def test_many_findings_are_one_thing_and_only_the_weightiest_three_stay(nlp):
    garbled = [("garbled", confidence) for confidence in (0.6, 0.9, 0.6, 0.7)]
    others = [("reference", 0.7), ("repeat", 0.95), ("gap", 0.6), ("connective", 0.6)]
    found = sc.priorities(with_faults(nlp, garbled + others))
    assert [(p.title, p.indices) for p in found] == [
        ("Make each sentence easy to read", [0, 1, 2, 3]),
        ("Show how your ideas connect", [6, 7]),
        ("Say each thing once", [5]),
    ]
    assert [p.weight for p in found] == pytest.approx([2.8, 1.2, 0.95])
    assert "We saw 1 birds" in found[0].message
    assert sc.priorities(with_faults(nlp, [])) == sc.priorities(nlp("")) == []


def test_a_note_weighs_by_its_span_and_a_missed_question_comes_first(nlp):
    notes = [
        Verdict("no_ending", 9, 10, 0.6),
        Verdict("circles", 0, 10, 0.8, False, [1]),
        Verdict("off_prompt", 0, 10, 0.55),
    ]
    found = sc.priorities(with_faults(nlp, [("repeat", 0.9), ("gap", 0.9)], notes))
    assert [(p.kind, p.indices) for p in found] == [
        ("off_prompt", []),
        ("circles", [0]),
        ("no_ending", []),
    ]
    assert [p.weight for p in found] == pytest.approx([5.5, 8.9, 1.8])


def test_every_kind_has_words_for_a_pupil():
    assert {*KINDS, *NOTES} <= TITLES.keys()


def test_explain_gives_the_notes_and_the_outline():
    (record,) = records("explain a.md")
    stray, block = record["notes"]
    assert list(stray) == ["kind", "start", "end", "confidence", "message", "advice"]
    assert (stray["kind"], stray["confidence"]) == ("stray_paragraph", 0.9)
    assert [ESSAY[n["start"] : n["end"]] for n in (stray, block)] == [BREAD, POOL]
    assert [p["key_sentence"] for p in record["paragraphs"]] == [0, 4, 5]
    assert record["main_point"] == 0
    shown = " ".join(run("explain a.md --weak-only").stdout.split())
    assert "To work on: Stay on the subject. To work on: Divide it into" in shown
    assert f"Note: stray_paragraph: {stray['message']} {stray['advice']}" in shown


def test_one_context_serves_every_file_and_row():
    write_lines({"prompt": "Pools?", "response": SAFE})
    found = records("explain a.md in.jsonl --context dogs?")
    assert [record["notes"][0]["kind"] for record in found] == ["off_prompt"] * 2
    unread = run("explain a.md --context dogs? --method cosine").stderr
    assert "does not read --context" in unread
    with pytest.raises(sc.InputError, match="--context or --context-column"):
        run("score in.jsonl --context dogs? --context-column prompt")


@pytest.mark.parametrize(
    "command", ["check", "filter --min-score 0 -o kept.jsonl", "reorder", "indices"]
)
@pytest.mark.parametrize("is_read", [True, False])
def test_a_context_that_is_not_read_is_warned_of(command, is_read, monkeypatch):
    monkeypatch.setattr(sc.Scorer, "uses_context", is_read)
    write_lines({"text": SAFE})
    told = run(f"{command} in.jsonl --context dogs?").stderr
    assert told.count("does not read --context") == (not is_read)


def test_check_reports_sure_notes_at_their_lines():
    result = run("check a.md")
    assert (result.exit_code, result.stdout.count("\n")) == (1, 1)
    assert result.stdout.startswith("a.md:5:1: stray_paragraph: The paragraph")
    found = [(r["line"], r["kind"], r["score"]) for r in records("check a.md --all")]
    assert found == [
        (3, "unparagraphed", pytest.approx(0.4)),
        (5, "stray_paragraph", pytest.approx(0.1)),
    ]


def test_a_note_is_ignored_by_flag_setting_or_comment():
    assert run("check a.md --ignore stray_paragraph").exit_code == 0
    Path("b.md").write_text(ESSAY.replace("My", "<!-- coherence: ignore -->\nMy"))
    assert run("check b.md").exit_code == 0
    settings = '[tool.spacy-coherence]\nignore = ["stray_paragraph"]'
    Path("pyproject.toml").write_text(settings)
    assert run("check a.md").exit_code == 0


def test_a_baseline_knows_a_note_after_the_text_around_it_changes():
    check = "check a.md --baseline b.json --context dogs?"
    assert "Accepted 2 findings" in run(f"{check} --update-baseline").stderr
    Path("a.md").write_text(f"{SAFE}\n\n{BREAD.replace('Fri', 'Mon')}\n\n{POOL}")
    assert run(check).exit_code == 0
    Path("a.md").write_text(ESSAY.replace("bakes", "burns"))
    assert [record["kind"] for record in records(check)] == ["stray_paragraph"]


def test_compare_gives_each_system_its_share_of_texts_with_each_note():
    texts = {"a": [ESSAY, f"{BREAD}\n\n{BREAD}", SAFE, SAFE, "No."], "b": [SAFE]}
    write_lines(*({"system": s, "text": t} for s in texts for t in texts[s]))
    shares = {r["system"]: r["notes"] for r in records("compare in.jsonl")}
    assert shares["a"] == {
        "off_prompt": 0,
        "stray_paragraph": 0.5,
        "unparagraphed": 0.25,
    }
    assert shares["b"] == dict.fromkeys(shares["a"], 0)
    assert rows("compare in.jsonl")[1]["note_stray_paragraph"] == "0.5"
    assert "stray_paragraph 50.0%" in run("compare in.jsonl --html a.html").stdout
    assert "Stray paragraph 50.0%" in Path("a.html").read_text("utf-8")


def test_compare_leaves_a_long_text_out_of_the_share_of_a_note_on_the_whole():
    long = " ".join(f"We saw {n} birds." for n in range(201))
    write_lines(
        {"system": "a", "text": BREAD, "prompt": "dogs?"},
        {"system": "a", "text": long, "prompt": "birds?"},
        {"system": "b", "text": long, "prompt": "birds?"},
    )
    found = records("compare in.jsonl --context-column prompt")
    assert {record["system"]: record["notes"] for record in found} == {
        "a": {"off_prompt": 1, "stray_paragraph": 0.5, "unparagraphed": 0},
        "b": {"stray_paragraph": 0, "unparagraphed": 0},
    }


def test_inspect_gives_the_share_of_answers_with_each_note():
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.solver import solver

    from spacy_coherence.inspect_ai import coherence

    @solver
    def echo():
        async def solve(state, generate):
            state.output.completion = state.input_text
            return state

        return solve

    dataset = [Sample(input=text) for text in (ESSAY, SAFE, "No.")]
    task = inspect_ai.Task(dataset=dataset, solver=echo(), scorer=coherence())
    (log,) = inspect_ai.eval(task, model="mockllm/model", display="none")
    metrics = log.results.scores[0].metrics
    assert [metrics[kind].value for kind in ("off_prompt", "stray_paragraph")] == [
        0,
        0.5,
    ]
    assert "My aunt" in log.samples[0].scores["coherence"].explanation


def test_the_api_places_notes_and_the_outline_in_the_markup():
    client = create_app(context="dogs?").test_client()
    text = f"# A *pool*\n\n{ESSAY.replace('bread', '**bread**')}"
    request = {"text": text, "markup": "markdown"}
    answer = client.post("/api/check", json=request).json
    missed, stray, block = answer["notes"]
    assert missed["kind"] == "off_prompt"
    assert text[stray["start"] : stray["end"]] == BREAD.replace("bread", "**bread**")
    assert block["breaks"] == [text.index("Children"), text.index("The river")]
    assert answer["main_point"]["start"] == text.index("Our")
    assert answer["paragraphs"][1]["key_sentence"]["start"] == text.index("She")
    assert answer["priorities"][1]["start"] == stray["start"]
    assert (
        len(client.post("/api/check", json=request | {"context": ""}).json["notes"])
        == 2
    )
    assert client.post("/api/check", json=request | {"context": 1}).status_code == 400


@pytest.mark.parametrize("text", [f"- {POOL}", f"> {POOL}"])
def test_no_break_is_offered_inside_a_list_or_a_quotation(text):
    request = {"text": text, "markup": "markdown"}
    (note,) = create_app().test_client().post("/api/check", json=request).json["notes"]
    assert note["breaks"] == []


def test_the_class_report_counts_the_things_to_work_on():
    texts = [ESSAY, f"{BREAD}\n\n{SAFE}", SAFE]
    files = [(io.BytesIO(text.encode()), f"{n}.txt") for n, text in enumerate(texts)]
    form = {"files": files, "context": "<b>Pools?"}
    answer = create_app().test_client().post("/api/files", data=form).json
    html = answer["html"]
    assert 'Stay on the subject <span class="soft">in 2 of 3 texts' in html
    assert 'Divide it into paragraphs <span class="soft">in 1 of 3 texts' in html
    assert html.count("&lt;b&gt;Pools?") == 4
    first, _, last = csv.DictReader(io.StringIO(answer["csv"]))
    assert first["to_work_on"] == "Stay on the subject; Divide it into paragraphs"
    assert (first["n_stray_paragraph"], last["n_stray_paragraph"]) == ("1", "0")
