"""What users stored with a release opens whole, and scores the same.

released/ holds a tiny pipeline of each format, and model-written Docs that it scored.
Its encoders are random ones, for the contextual model. names.txt is what
`list_names` gave in the releases so far.
Add to it for a new format, and never make the old ones again.
"""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import spacy_coherence
from spacy_coherence.models.contextual.adapter import cast_params

from .helpers import OTHER_TEXT, STORY, TEXT, scores

RELEASED = Path(__file__).with_name("released")


# spaCy warns of a pipeline that a later patch of spaCy saved.
pytestmark = pytest.mark.filterwarnings(r"ignore:\[W095\]")


def test_every_released_name_argument_flag_and_field_is_still_there():
    pytest.importorskip("datatrove")
    from .released_names import list_names

    released = (RELEASED / "names.txt").read_text("utf-8").splitlines()
    assert len(released) > 400
    assert sorted(set(released) - set(list_names())) == []


def read_docs(vocab, format=1):
    return list(
        DocBin().from_disk(RELEASED / f"format-{format}.docbin").get_docs(vocab)
    )


def load(folder, exclude=(), **options):
    return spacy.load(folder, exclude=["vocab", "tokenizer", *exclude], **options)


def faults(doc, name):
    return [sentence._.get(f"{name}_fault") for sentence in doc.sents]


def assert_scores_as_stored(nlp, format):
    for stored in read_docs(nlp.vocab, format):
        again = stored.copy()
        again.user_data.clear()
        nlp(again)
        for name in nlp.pipe_names[1:]:
            assert stored._.get(name) is not None
            assert scores(again, name) == pytest.approx(scores(stored, name), abs=1e-4)
            assert faults(again, name) == faults(stored, name) or format == 1


@pytest.mark.parametrize(("format", "n_pipes"), [(1, 8), (2, 2)])
def test_a_saved_pipeline_gives_the_scores_that_it_gave(format, n_pipes, tmp_path):
    nlp = load(RELEASED / f"format-{format}", exclude=["contextual"])
    assert len(nlp.pipe_names) == n_pipes
    assert_scores_as_stored(nlp, format)
    nlp.to_disk(tmp_path)
    assert_scores_as_stored(load(tmp_path), format)


@pytest.mark.parametrize("adapter", [None, "en"])
@pytest.mark.parametrize(
    ("format", "encoder", "n_faults"), [(2, "encoder", 6), (3, "encoder-3", 8)]
)
def test_a_saved_contextual_pipeline_does_too(
    format, encoder, n_faults, adapter, tmp_path
):
    """With "en", it is built as today's shipped model, for another encoder."""
    pytest.importorskip("onnxruntime")
    settings = {"encoder": str(RELEASED / encoder), "adapter": adapter}
    config = {f"components.contextual.model.{k}": v for k, v in settings.items()}
    nlp = load(RELEASED / f"format-{format}", config=config)
    nlp.to_disk(tmp_path)
    for own in (nlp, load(tmp_path)):
        assert len(own.get_pipe("contextual").faults) == n_faults
        assert_scores_as_stored(own, format)


@pytest.mark.parametrize("name", ["load-2", "load-3", "load-4", "load-5"])
def test_a_whole_saved_pipeline_reads_raw_text_as_it_did(name):
    """`load().to_disk` wrote them at 5d1e812, 7ca5227, b0af008 and 60df209."""
    nlp = spacy.load(RELEASED / name)
    for stored in DocBin().from_disk(RELEASED / f"{name}.docbin").get_docs(nlp.vocab):
        again = nlp(stored.text)
        for attr in ("ORTH", "SENT_START", "TAG"):
            assert again.to_array(attr).tolist() == stored.to_array(attr).tolist()
        assert scores(again) == pytest.approx(scores(stored), abs=1e-4)
        assert faults(again, "coherence") == faults(stored, "coherence")
        topics = ([str(s._.topic) for s in doc.sents] for doc in (again, stored))
        assert next(topics) == next(topics)


def test_an_earlier_network_keeps_its_layers_and_says_that_it_cannot_learn(nlp):
    saved = spacy.load(RELEASED / "load-3")
    old, doc = saved.get_pipe("coherence"), saved(TEXT)
    for name in ("tagger", "coherence"):
        with pytest.raises(ValueError, match="earlier network"):
            saved.get_pipe(name).update([Example(doc, doc)])
    new = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    for pipe, expected in ((old, doc), (nlp.get_pipe("coherence"), nlp(TEXT))):
        new.get_pipe("coherence").from_bytes(pipe.to_bytes())
        assert scores(new(TEXT)) == pytest.approx(scores(expected), abs=1e-6)


def test_the_word_vectors_that_raters_and_notes_read_never_change(nlp):
    old, new = (
        own.get_pipe("coherence").model.get_ref("encoder").get_ref("embed")
        for own in (spacy.load(RELEASED / "load-3"), nlp)
    )
    for kept, shipped in zip(old.attrs["lexicon"], new.attrs["lexicon"], strict=True):
        assert (kept == shipped).all()


def test_a_saved_pipeline_does_not_inherit_the_shipped_judge(nlp):
    saved = spacy.load(RELEASED / "load-3")
    assert saved.get_pipe("coherence").faults == ["stray", "repeat"]
    assert (
        saved(TEXT)._.coherence_weak_below == 0.25 != nlp(TEXT)._.coherence_weak_below
    )


def test_the_adapter_of_format_3_gives_the_scores_that_it_gave():
    """adapter-3 is what 7ca5227 shipped, with its head for pairs."""
    pytest.importorskip("onnxruntime")
    nlp = spacy_coherence.load(method="contextual", exclude=["tagger", "topic_comment"])
    nlp.get_pipe("coherence").from_disk(RELEASED / "adapter-3", exclude=["vocab"])
    for stored in DocBin().from_disk(RELEASED / "adapter-3.docbin").get_docs(nlp.vocab):
        # 8-bit arithmetic differs a little between processors.
        assert nlp(stored.text)._.coherence == pytest.approx(
            stored._.coherence, abs=0.02
        )
    assert faults(nlp(stored.text), "coherence")[2:] == ["contradiction", "cut_off"]


def outline(doc):
    return (
        [(note.kind, note.start, note.end) for note in spacy_coherence.notes(doc)],
        str(spacy_coherence.main_point(doc)),
        [found.split_at for found in spacy_coherence.findings(doc) if found.split_at],
    )


def test_the_adapter_of_format_5_gives_the_scores_and_notes_that_it_gave():
    """adapter-5 is what 60df209 shipped, with its judge and its heads for notes."""
    pytest.importorskip("onnxruntime")
    nlp = spacy_coherence.load(method="contextual", exclude=["tagger", "topic_comment"])
    pipe = nlp.get_pipe("coherence")
    pipe.from_disk(RELEASED / "adapter-5", exclude=["vocab"])
    # It was shipped in float16. A saved pipeline holds it as it is used.
    cast_params(pipe.model.get_ref("scorer"), "float32")
    docs = list(DocBin().from_disk(RELEASED / "adapter-5.docbin").get_docs(nlp.vocab))
    for stored in docs:
        again = nlp(stored.text)
        assert again._.coherence == pytest.approx(stored._.coherence, abs=0.02)
        assert faults(again, "coherence") == faults(stored, "coherence")
        assert outline(again) == outline(stored)
    assert outline(docs[0])[2]
    assert outline(docs[-1])[0] == [("stray_paragraph", 1151, 1305)]


def test_the_default_model_of_format_5_gives_the_notes_that_it_gave():
    """A stored Doc holds the model of notes, which runs when they are first read."""
    nlp = spacy.load(RELEASED / "load-5")
    *_, stored = DocBin().from_disk(RELEASED / "load-5.docbin").get_docs(nlp.vocab)
    for doc in (stored, nlp(stored.text)):
        (note,) = spacy_coherence.notes(doc)
        assert (note.kind, note.start, note.end) == ("stray_paragraph", 1151, 1305)
        assert note.confidence == pytest.approx(0.9873, abs=1e-4)


@pytest.mark.parametrize(("name", "leeway"), [("rating-3", 0.1), ("rating-5", 1e-3)])
def test_a_rater_gives_the_ratings_that_it_gave(name, leeway):
    """Format 3's rules on findings moved some sentences' scores, which it reads."""
    nlp = spacy.load(RELEASED / name)
    for stored in DocBin().from_disk(RELEASED / f"{name}.docbin").get_docs(nlp.vocab):
        assert nlp(stored.text)._.rating == pytest.approx(stored._.rating, abs=leeway)


def test_a_stored_doc_names_what_a_sentence_contradicts():
    _, doc = read_docs(spacy.blank("en").vocab, 3)
    found = spacy_coherence.findings(doc, extension="contextual")
    assert [(own.index, own.related_index) for own in found] == [
        (2, 1),
        (4, 2),
        (5, 1),
        (6, None),
    ]
    assert found[0].related.text == STORY[1]


def test_a_fitted_pipeline_gives_the_ratings_that_it_gave():
    nlp = load(RELEASED / "rating-2")
    docs = list(DocBin().from_disk(RELEASED / "rating-2.docbin").get_docs(nlp.vocab))
    assert len({stored._.rating for stored in docs}) == 3
    for stored in docs:
        again = stored.copy()
        again.user_data.clear()
        nlp(again)
        for name in ("rating", "rating_low", "rating_high"):
            assert again._.get(name) == pytest.approx(stored._.get(name), abs=1e-3)


def test_a_stored_doc_is_explained():
    _, doc = read_docs(spacy.blank("en").vocab)
    repeat, *_ = spacy_coherence.explain(doc)
    assert [(link.later.text, link.kind) for link in repeat.links] == [("bridge", "TT")]
    assert repeat.weak


def test_the_shipped_weights_score_as_their_version_did(nlp):
    assert nlp.get_pipe("coherence").model_name == "linked_window/en-5"
    expected = [0.4224, 0.999, 0.9979, 0.7235, 0.9506, 0.8791, 0.0247, 0.9786, 0.9051]
    doc = nlp(f"{TEXT} {STORY[1]} {OTHER_TEXT}")
    assert scores(doc) == pytest.approx(expected, abs=2e-4)
    assert nlp(TEXT)._.coherence == pytest.approx(0.7818, abs=2e-4)
