"""The shipped adapter, on model-written texts. The encoder comes from the Hub."""

from itertools import combinations
from pathlib import Path

import pytest
import spacy
import srsly

import spacy_coherence
from spacy_coherence import Scorer, from_sentences
from spacy_coherence.models.contextual.adapter import Adapter
from spacy_coherence.models.contextual.windows import CONTEXT_LIMIT
from spacy_coherence.pretrained import ADAPTERS
from spacy_coherence.web.app import create_app

from .cli_helpers import records, rows, run
from .helpers import GERMAN, STORY, TEXT, scores

pytest.importorskip("onnxruntime")

STRAY = "Whisk two eggs with the sugar until the mixture is pale."
CLASH = "The storm did not damage the roof of the school."
ROOT = Path(__file__).parents[1]
ARTICLE = Path(__file__).with_name("article.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def contextual():
    return spacy_coherence.load(method="contextual")


def faults(doc):
    return [sentence._.coherence_fault for sentence in doc.sents]


def test_an_answer_is_read_after_its_prompt():
    answer = "Yes, but only after six. They lock the gate at nine."
    contexts = [None, "Can I park at the school?", "Write a limerick about cheese."]
    scorer = Scorer(method="contextual")
    alone, asked, unrelated = scorer([answer] * 3, contexts=contexts)
    assert alone == scorer([answer])[0]
    assert asked["n_sentences"] == 2
    assert asked["coherence"] > max(alone["coherence"], unrelated["coherence"])
    assert asked["sentences"][0]["coherence"] > unrelated["sentences"][0]["coherence"]


def test_given_sentences_lean_on_their_prompt_too(tmp_path):
    sentences = ["Yes, but only after six.", "They lock the gate at nine."]
    rows = [{"sentences": sentences, "asked": q} for q in ("Can I park here?", None)]
    srsly.write_jsonl(path := tmp_path / "rows.jsonl", rows)
    asked, alone = records(f"score {path} --method contextual --context-column asked")
    assert asked["coherence"] > alone["coherence"]


def test_a_list_of_items_that_are_worded_alike_has_no_fault(contextual):
    wishes = ["pay by card", "track my parcel", "change my address", "rate a seller"]
    items = [f"As a customer of the shop, I want to {wish}." for wish in wishes]
    listed, run_on, looping = contextual.pipe(
        ["- " + "\n- ".join(items), " ".join(items), f"- {items[0]}\n" * 4]
    )
    assert faults(listed) == [None] * 4
    assert listed._.coherence == run_on._.coherence > 2 * looping._.coherence


def test_a_sound_text_has_no_fault(contextual):
    doc = contextual(TEXT)
    assert doc._.coherence > 0.6
    assert faults(doc) == [None] * 5


@pytest.mark.parametrize(
    ("place", "sentence", "fault"),
    [
        (3, STRAY, "stray"),
        (3, "The storm tore the roof off the only school on the island.", "repeat"),
        (3, "Water the of they desks under found of chairs the were.", "garbled"),
    ],
)
def test_a_fault_is_named_on_the_sentence_to_blame(contextual, place, sentence, fault):
    doc = from_sentences(contextual, [*STORY[:place], sentence, *STORY[place:]])
    assert faults(doc) == [fault if index == place else None for index in range(6)]
    assert doc._.coherence < contextual(TEXT)._.coherence


@pytest.mark.parametrize(
    ("sentence", "fault", "related"),
    [
        (CLASH, "contradiction", 1),
        ("The storm had reached the island on Friday morning.", "contradiction", 0),
        (
            "Next morning, the teachers saw that water filled the classrooms.",
            "repeat",
            2,
        ),
        ("By the end of the week most of the books could", "cut_off", None),
        ("The school will open again when the", "cut_off", None),
        ("If you would like to help, please feel free to", "cut_off", None),
    ],
)
def test_a_fault_of_meaning_is_named_and_lowers_the_score(
    contextual, sentence, fault, related
):
    doc = contextual(f"{TEXT} {sentence}")
    (found,) = spacy_coherence.findings(doc)
    assert (found.index, found.kind, found.related_index) == (5, fault, related)
    assert doc._.coherence < contextual(TEXT)._.coherence - 0.05


@pytest.mark.parametrize(
    "end",
    [
        " Most of the books could be saved",
        "\n\nKind regards,\nAna",
        "\n\nFurther reading and resources",
        "\n\nThe school now needs:\n\n- a new roof\n- dry desks for the classrooms",
    ],
)
def test_what_needs_no_stop_is_not_cut_off(contextual, end):
    assert "cut_off" not in faults(contextual(TEXT + end))


def test_parallel_sentences_neither_repeat_nor_contradict(contextual):
    doc = contextual(
        "To find the median, first sort the list. "
        "If the total length is odd, the median is the middle element of the list. "
        "If the total length is even, the median is the average of the two middle "
        "elements of the list."
    )
    assert faults(doc) == [None] * 3


def test_a_contradiction_is_found_from_far_off_and_in_any_order(contextual):
    article = [s.text.strip() for s in contextual(ARTICLE).sents]
    clash = "Reopening the station will cost about two million pounds in all."
    sentences = [*article, *STORY, clash]
    doc = from_sentences(contextual, sentences)
    last = spacy_coherence.findings(doc)[-1]
    assert (last.sentence.text, last.kind) == (clash, "contradiction")
    assert "nine million" in last.related.text
    order = [len(sentences) - 1, 0, 5, 1]
    expected = from_sentences(contextual, [sentences[i] for i in order])._.coherence
    found = contextual.get_pipe("coherence").score_orders(doc, [order])
    assert found == pytest.approx([expected], abs=1e-6)


def test_every_output_names_the_related_sentence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join([*STORY, CLASH])
    Path("a.txt").write_text(text)
    start, method = text.index(STORY[1]), "a.txt --method contextual"
    related = {
        "index": 1,
        "start": start,
        "end": start + len(STORY[1]),
        "text": STORY[1],
    }
    assert records(f"explain {method}")[0]["sentences"][5]["related"] == related
    assert [row["sentence_related"] for row in rows(f"explain {method}")][4:] == [
        "",
        "1",
    ]
    assert f"Sentence 2: {STORY[1]}" in run(f"explain {method}").stdout
    run(f"explain {method} --html a.html")
    assert f"</a> {STORY[1]}</blockquote>" in Path("a.html").read_text("utf-8")
    (problem,) = records(f"check {method}")
    assert (problem["related"], problem["related_line"]) == (STORY[1], 2)
    request = {"text": text, "model": "contextual"}
    answer = create_app().test_client().post("/api/check", json=request).json
    assert [found["related"] for found in answer["findings"]] == [related]


def test_a_loop_is_named_on_every_copy(contextual):
    assert faults(contextual(f"{TEXT} " * 2)) == [None] * 5 + ["repeat"] * 5


@pytest.mark.parametrize("marker", ["", "- "])
@pytest.mark.parametrize(
    "sentences",
    [
        ["Nobody was hurt in the crash.", "Two passengers died at the scene."],
        ["The hall seats 200 people.", "All 900 seats in the hall face the stage."],
    ],
)
def test_a_contradiction_is_found_in_prose_and_in_a_list(contextual, sentences, marker):
    *earlier, last = faults(contextual("\n".join(marker + s for s in sentences)))
    assert (set(earlier), last) == ({None}, "contradiction")


def test_a_state_that_changes_over_time_is_no_contradiction(contextual):
    doc = contextual("The tank was full. We drove all day. By night it was empty.")
    assert faults(doc) == [None] * 3


def test_a_reference_that_nobody_can_identify(contextual):
    doc = contextual(
        " ".join(
            [*STORY[:3], "He told her to carry the other ones there too.", STORY[4]]
        )
    )
    assert faults(doc)[3] == "reference"


def test_an_essays_signposts_are_no_fault(contextual):
    doc = contextual(
        "I think every town should have a park. My first reason is health. People who "
        "live near a park walk more.\n\nMy second reason is friendship. Neighbours "
        "meet there and get to know each other.\n\nIn conclusion, every town should "
        "have a park, for the sake of health and friendship."
    )
    assert faults(doc) == [None] * 6


def test_a_special_token_in_a_text_is_read_as_characters(contextual):
    adapter = Adapter(contextual.get_pipe("coherence").model.get_ref("scorer"))
    tokenizer = adapter.tokenizer
    pieces = tokenizer.cut("Put [CLS] first and[SEP]last.", CONTEXT_LIMIT)
    assert {tokenizer.opener, tokenizer.closer}.isdisjoint(pieces)


def test_ratings_are_fitted_to_it(tmp_path, few_resamples):
    sheet = ROOT / "docs" / "rated.csv"
    fitted = run(f"fit {sheet} --ratings grade --method contextual -o {tmp_path}/rater")
    assert fitted.exit_code == 0
    assert spacy.load(tmp_path / "rater")(TEXT)._.rating is not None


def test_a_stray_first_sentence_is_blamed_itself(contextual):
    opening = " ".join(ARTICLE.split("\n\n")[:2])
    doc = contextual(f"The bank raised interest rates in May. {opening}")
    assert faults(doc)[0] in ("stray", "misplaced")
    assert faults(doc)[1] is None


def test_the_true_connective_wins(contextual):
    text = (
        "The team trained hard all year and expected to win. {}, they lost every game."
    )
    right, wrong = contextual.pipe(map(text.format, ["However", "For example"]))
    assert right._.coherence > wrong._.coherence


def test_a_shuffle_is_mostly_undone(contextual):
    shuffle = [3, 0, 4, 2, 1]
    doc = from_sentences(contextual, [STORY[i] for i in shuffle])
    order = contextual.get_pipe("coherence").best_order(doc)
    restored = [shuffle[i] for i in order]
    assert restored[0] == 0
    assert sum(a < b for a, b in combinations(restored, 2)) >= 8


def test_junk_is_turned_down_and_a_loop_scores_low():
    foreign, loop = Scorer(method="contextual")([GERMAN, f"{TEXT} " * 3])
    assert (foreign["coherence"], foreign["warning"]) == (None, "language")
    assert loop["coherence"] < 0.25


def test_a_sentence_that_loops_by_itself(contextual):
    doc = contextual(f"{STORY[0]} {STORY[1]} The storm was {'very ' * 60}bad.")
    assert (doc._.coherence < 0.2, faults(doc)) == (True, [None, None, "repeat"])


def test_rounding_changes_little(contextual):
    config = {"components.coherence.model.precision": "float32"}
    exact = spacy_coherence.load(method="contextual", config=config)
    assert scores(contextual(TEXT)) == pytest.approx(scores(exact(TEXT)), abs=0.1)


def test_the_adapter_is_under_ten_megabytes():
    assert sum(path.stat().st_size for path in ADAPTERS["en"].iterdir()) < 10**7


def test_the_gpu_gives_the_scores_of_float32():
    pytest.importorskip("cupy")
    config = {"components.coherence.model.precision": "float32"}
    expected = scores(spacy_coherence.load(method="contextual", config=config)(TEXT))
    spacy.require_gpu()
    try:
        found = scores(spacy_coherence.load(method="contextual")(TEXT))
    finally:
        spacy.require_cpu()
    assert found == pytest.approx(expected, abs=1e-3)


def test_an_essay_gets_notes_and_a_place_to_split(contextual):
    essay = (
        "I think our school should start later, because students need more sleep.\n\n"
        "First, tired students cannot learn. When student is tired they no listen the "
        "teacher and the class for math is more hard because sleep in the desk the "
        "grades going down and that is very bad for them, I have a brother who fail "
        "two class for that and parents is angry for the school make early the bus.\n\n"
        "Whisk two eggs with the sugar until the mixture is pale. Fold in the flour "
        "and the melted butter. Pour the batter into a tin, and bake the cake for "
        "forty minutes in a hot oven.\n\n"
        "In conclusion, school should start later, so that students can sleep."
    )
    # Behind a text without a score, so that their rows differ.
    _, doc = contextual.pipe(["Alone.", essay])
    (note,) = spacy_coherence.notes(doc)
    assert (note.kind, note.start) == ("stray_paragraph", essay.index("Whisk"))
    assert spacy_coherence.main_point(doc).start == 0
    splits = {finding.split_at for finding in spacy_coherence.findings(doc)}
    assert essay.index("I have") in splits
