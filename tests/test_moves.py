"""The edit behind the editor's "Move it"."""

import pytest
from hypothesis import given, strategies

from spacy_coherence import Scorer, findings
from spacy_coherence.analysis.scored import ScoredDoc
from spacy_coherence.web.drafts import (
    Stretch,
    _Draft,
    check_draft,
    is_whole,
    move_sentence,
)

from .helpers import STORY, TEXT

ESSAY = """Why Do Storms Matter?
A storm came. It tore off the roof.

Dear Sir,

- Bring a coat.

> It was quoted.

The Next Day
Teachers came in. They dried the books.

Lee, A. Storms of the North. Penguin, 2001.

Works Consulted
Met Office. Storms and roofs.
"""


def find(text, sentence):
    return Stretch(text.index(sentence), text.index(sentence) + len(sentence))


def moved(text, sentence, target):
    edit = move_sentence(text, find(text, sentence), find(text, target))
    text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
    assert text[edit["moved_to"] :].startswith(sentence)
    return text


def test_only_prose_is_moved_or_moved_into(nlp):
    draft = _Draft(ESSAY, (), ScoredDoc(nlp(ESSAY), "coherence"))
    assert [s.text.strip() for s in sorted(draft.prose_sentences) if is_whole(s)] == [
        "A storm came.",
        "It tore off the roof.",
        "Teachers came in.",
        "They dried the books.",
    ]


@pytest.mark.parametrize("heading", ["References", "Works Consulted"])
def test_no_move_is_suggested_into_the_references(nlp, heading):
    stray = "Two hearts of the octopus pump blood past the gills."
    entry = "Lee, Ann. The Octopus: Hearts, Blood and Gills. Penguin, 2001."
    text = f"{' '.join([*STORY[:3], stray, *STORY[3:]])}\n\n{heading}\n\n{entry}"
    found = findings(nlp(text))
    assert [finding.index for finding in found if finding.index > len(STORY)] == []
    assert all((finding.move_after or 0) <= len(STORY) for finding in found)
    moves = [finding["move"] for finding in check_draft(text, Scorer())["findings"]]
    assert all(move["end"] <= text.index(heading) for move in moves if move)


def test_no_move_is_offered_into_a_title():
    last = "Two of those hearts pump blood past the gills and the arms."
    text = f"An octopus has three hearts and eight arms\n\n{TEXT} {last}"
    moves = [finding["move"] for finding in check_draft(text, Scorer())["findings"]]
    assert all(move["start"] > text.index(TEXT) for move in moves if move)


@pytest.mark.parametrize(
    ("text", "sentence", "target", "expected"),
    [
        ("A. B. C.", "C.", "A.", "A. C. B."),
        ("A. B. C.\n", "A.", "C.", "B. C. A.\n"),
        ("A. B.\n\nC. D.", "C.", "A.", "A. C. B.\n\nD."),
        ("A.\n\nB.\n\nC. D.", "B.", "D.", "A.\n\nC. D. B."),
        ("Title\n\tA. B.\n\tC. D.", "A.", "C.", "Title\n\tB.\n\tC. A. D."),
        ("A. B.\nWorks Cited", "B.", "A.", "A. B.\nWorks Cited"),
        ("A.\nB.\nC.", "C.", "A.", "A.\nC.\nB."),
        ("一。二。三。", "三。", "一。", "一。三。二。"),
    ],
)
def test_a_move_keeps_the_paragraphs_and_lines(text, sentence, target, expected):
    assert moved(text, sentence, target) == expected


@given(
    strategies.lists(
        strategies.sampled_from([" ", "\n", "\n\n"]), min_size=2, max_size=8
    ),
    strategies.data(),
)
def test_a_move_loses_no_sentence(gaps, data):
    text = "".join(f"{n}.{gap}" for n, gap in enumerate(gaps))
    sentence, target = data.draw(
        strategies.permutations([f"{n}." for n in range(len(gaps))])
    )[:2]
    expected = [word for word in text.split() if word != sentence]
    expected.insert(expected.index(target) + 1, sentence)
    assert moved(text, sentence, target).split() == expected
