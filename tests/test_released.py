"""What users stored with a release opens whole, and scores the same.

released/ holds a tiny pipeline of each format, and model-written Docs that it scored.
Add to it for a new format, and never make the old ones again.
"""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_coherence

from .helpers import OTHER_TEXT, STORY, TEXT, scores

RELEASED = Path(__file__).with_name("released")


def read_docs(vocab):
    return list(DocBin().from_disk(RELEASED / "format-1.docbin").get_docs(vocab))


# spaCy warns of a pipeline that a later patch of spaCy saved.
@pytest.mark.filterwarnings(r"ignore:\[W095\]")
def test_a_saved_pipeline_gives_the_scores_that_it_gave():
    nlp = spacy.load(RELEASED / "format-1", exclude=["vocab", "tokenizer"])
    assert len(nlp.pipe_names) == 8
    for stored in read_docs(nlp.vocab):
        again = stored.copy()
        again.user_data.clear()
        nlp(again)
        for name in nlp.pipe_names[1:]:
            assert stored._.get(name) is not None
            assert scores(again, name) == pytest.approx(scores(stored, name), abs=1e-4)


def test_a_stored_doc_is_explained():
    _, doc = read_docs(spacy.blank("en").vocab)
    repeat, *_ = spacy_coherence.explain(doc)
    assert [(link.later.text, link.kind) for link in repeat.links] == [("bridge", "TT")]
    assert repeat.weak


def test_the_shipped_weights_score_as_their_version_did(nlp):
    assert nlp.get_pipe("coherence").model_name == "linked_window/en-1"
    expected = [0.0246, 0.7759, 0.025, 0.7421, 0.7822, 0.4775, 0.0135, 0.5612, 0.9272]
    doc = nlp(f"{TEXT} {STORY[1]} {OTHER_TEXT}")
    assert scores(doc) == pytest.approx(expected, abs=2e-4)
    assert nlp(TEXT)._.coherence == pytest.approx(0.9378, abs=2e-4)
