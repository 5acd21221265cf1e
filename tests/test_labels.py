"""Labels on reference Docs, and those of the project's corpus."""

from random import Random

import numpy
import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from scripts.marks.rows import CORPUS
from spacy_coherence import InputError, add_labels
from spacy_coherence.faults import Fault
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.training.adapter.lessons import Lesson, read_lessons, vary
from spacy_coherence.training.corpus import Corpus
from spacy_coherence.training.labels import Target, read_labels, sentence_targets
from spacy_coherence.training.marks_reader import create_marks_v1

from .cli_helpers import run
from .helpers import OTHER_TEXT, STORY, STRAY, TEXT


def mark(start, end, kind="repeat", severity=2, related=()):
    return locals()


def test_a_mark_falls_on_the_sentences_that_it_mostly_covers():
    chars = numpy.array([[0, 10], [10, 20], [20, 30], [30, 40]])
    marks = [mark(9, 31, severity=1, related=[[0, 3]]), mark(22, 24, "gap")]
    assert sentence_targets({"marks": marks}, chars) == [
        Target(),
        Target(Fault.REPEAT, 1, 0),
        Target(Fault.GAP, 2),
        Target(),
    ]
    assert sentence_targets({"label": 3}, chars) is None


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"marks": [mark(0, 9999)]}, "runs from 0 to 9999"),
        ({"marks": [mark(5, 2)]}, "runs from 5 to 2"),
        ({"marks": [mark(0, 5, "typo")]}, "'stray'"),
        ({"marks": [mark(0, 5, severity=3)]}, "severity"),
        ({"marks": [[0, 5]]}, "expected form"),
        ({"marks": [{"start": 0, "end": 5}]}, "expected form"),
        ({"key_sentences": [3]}, "expected form"),
        ({"whole": ["dull"]}, "'no_ending'"),
        ({"label": 7}, "from 1 to 5"),
    ],
)
def test_bad_labels_are_refused(nlp, labels, message):
    with pytest.raises(InputError, match=message):
        add_labels(nlp(TEXT), labels)


def test_prepare_carries_marks_on_markdown_and_the_prompt_to_the_trainer(tmp_path):
    text = f"# Storm\n\n**{STORY[0]}** {STORY[1]}\n\n```\nx\n```\n\n- {STORY[2]}"
    first, last = ([text.index(s), text.index(s) + len(s)] for s in STORY[:3:2])
    marked = {"marks": [mark(*last, related=[first])], "label": 4}
    rows = [{"text": text, **marked}, {"text": OTHER_TEXT, "marks": [], "label": 5}]
    srsly.write_jsonl(tmp_path / "a.jsonl", [row | {"prompt": "Why?"} for row in rows])
    flags = "--markup markdown --dev-share 0.5 --context-column prompt"
    assert run(f"prepare {tmp_path}/a.jsonl -o {tmp_path}/c {flags}").exit_code == 0
    docs = list(Corpus(tmp_path / "c").docs(spacy.blank("en")))
    lesson = min(read_lessons(read_prose(docs)), key=lambda candidate: candidate.rating)
    targets = [Target(), Target(), Target(Fault.REPEAT, 2, 0)]
    assert lesson == Lesson(STORY[:3], ["Why?"], targets, 4)


@pytest.mark.parametrize(("marks", "status"), [(7, 0), ([mark(500, 900)], 2)])
def test_grades_are_no_labels_and_a_mark_past_the_end_is_refused(
    tmp_path, marks, status
):
    rows = [{"text": text, "marks": []} for text in (TEXT, OTHER_TEXT)]
    rows.append({"text": "It **rained**. We left.", "marks": marks})
    srsly.write_jsonl(tmp_path / "a.jsonl", rows)
    done = run(f"prepare {tmp_path}/a.jsonl -o {tmp_path}/c --markup markdown")
    assert (done.exit_code, "past the end" in done.stderr) == (status, bool(status))


def test_the_reader_gives_each_file_its_weight(nlp, tmp_path):
    for name, rating in (("rare", 1), ("common", 2), ("unlabelled", None)):
        add_labels(doc := nlp(TEXT), {"label": rating})
        DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / f"{name}.spacy")
    examples = create_marks_v1(tmp_path, weights={"rare": 0.5, "common": 2})(nlp)
    ratings = [read_labels(next(examples).reference)["label"] for _ in range(10)]
    assert sorted(ratings) == [1] * 2 + [2] * 8
    with pytest.raises(InputError, match="No text in .* has labels"):
        next(create_marks_v1(tmp_path / "unlabelled.spacy")(nlp))


def test_a_varied_lesson_keeps_its_labels_true():
    targets = [Target(), Target(Fault.GAP), *[Target()] * 3]
    seen, other = set(), Lesson([STRAY], [], None, None)
    for seed in range(600):
        varied = vary(Lesson(STORY, ["Why?"], targets, 5), [other], Random(seed))
        if varied.targets is None:
            assert varied.rating < 2
            continue
        for text, target in zip(varied.texts, varied.targets, strict=True):
            seen.add(target.fault)
            bare = [original.lower()[:-1] for original in STORY]
            if target.fault in (Fault.NONE, Fault.GAP):
                assert targets[bare.index(text.lower().rstrip("."))] == target
            elif target.related is not None:
                assert varied.texts[target.related] == text
            else:
                assert text.lower().rstrip(".") not in bare
    assert seen == {Fault.NONE, Fault.GAP, Fault.CUT_OFF, Fault.REPEAT, Fault.STRAY}


def test_no_real_essay_is_labelled_for_training_and_no_group_is_in_two_parts():
    files = (CORPUS / "labels").glob("*/*.jsonl")
    rows = [row for path in files for row in srsly.read_jsonl(path)]
    trained = {row["source"] for row in rows if row["part"] == "train"}
    public = {source for source in trained if not source.startswith("written/")}
    assert public == {"prose/train", "prose/oasst_train", "prose/techdocs_train"}
    groups = {
        row["id"]: row["group"]
        for path in (CORPUS / "written").glob("*.jsonl")
        for row in srsly.read_jsonl(path)
    }
    parts = {(groups[row["id"]], row["part"]) for row in rows if row["id"] in groups}
    assert len(parts) == len(dict(parts)) > 1000
