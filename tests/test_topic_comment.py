import pytest
import spacy
from spacy.tokens import Doc, Span

from .helpers import TEXT, tagged_doc


def split(doc, verb="first"):
    nlp = spacy.blank(doc.lang_)
    nlp.add_pipe("topic_comment", config={"verb": verb})
    return [
        (s._.topic.text, getattr(s._.finite_verb, "text", None), s._.comment.text)
        for s in nlp(doc).sents
    ]


@pytest.mark.parametrize(
    ("text", "topic", "verb"),
    [
        ("The old dog sleeps in the sun.", "The old dog", "sleeps"),
        ("She has been painting the fence.", "She", "has"),
        ("They won't come.", "They", "wo"),
        ("We’ll see about that.", "We", "’ll"),
        ("When it rains, the river floods.", "When it", "rains"),
        ("Is the shop open?", "", "Is"),
        ("Close the door.", "", None),
        ("What a lovely day!", "", None),
    ],
)
def test_english(nlp, text, topic, verb):
    (sentence,) = nlp(text).sents
    assert sentence._.topic.text == topic
    assert getattr(sentence._.finite_verb, "text", None) == verb
    assert sentence._.topic.text_with_ws + sentence._.comment.text == text


@pytest.mark.parametrize(
    ("lang", "text", "features", "topic"),
    [
        (
            "de",
            "Gelesen hat sie es nie",
            {0: "VerbForm=Part", 1: "Mood=Ind|VerbForm=Fin"},
            "Gelesen",
        ),
        (
            "fr",
            "Partir tôt serait sage",
            {0: "VerbForm=Inf", 2: "Mood=Cnd|Person=3"},
            "Partir tôt",
        ),
        (
            "es",
            "Mi hermana está cantando",
            {2: "VerbForm=Fin", 3: "VerbForm=Ger"},
            "Mi hermana",
        ),
        (
            "ru",
            "Спящий кот видит сон",
            {0: "Mood=Ind|VerbForm=Part", 2: "VerbForm=Fin"},
            "Спящий кот",
        ),
        ("ru", "Он врач", {0: "Case=Nom"}, ""),
        ("en", "Untagged words work too", {2: "VerbForm=Fin"}, "Untagged words"),
    ],
)
def test_features_mark_the_verb_in_any_language(lang, text, features, topic):
    words = text.split()
    doc = Doc(
        spacy.blank(lang).vocab,
        words,
        morphs=[features.get(i, "_") for i in range(len(words))],
        sent_starts=[i == 0 for i in range(len(words))],
    )
    assert split(doc)[0][0] == topic


def test_a_real_german_pipeline():
    pytest.importorskip("de_core_news_sm")
    doc = spacy.load("de_core_news_sm")("Weil es regnet, bleibt der Hund zu Hause.")
    assert split(doc)[0][:2] == ("Weil es", "regnet")
    assert split(doc, "main")[0][:2] == ("Weil es regnet,", "bleibt")


@pytest.mark.parametrize(
    ("text", "heads", "deps", "verb"),
    [
        (
            "If it rains/VBZ we stay/VBP",
            [2, 2, 4, 4, 4],
            "mark nsubj advcl nsubj ROOT",
            "stay",
        ),
        (
            "What fell/VBD was/VBD found/VBN",
            [1, 3, 3, 3],
            "nsubj csubj auxpass ROOT",
            "was",
        ),
        (
            "What fell/VBD was/VBD found/VBN",
            [1, 3, 3, 3],
            "nsubj csubj aux:pass root",
            "was",
        ),
        (
            "What did/VBD fall/VB is/VBZ red",
            [2, 2, 4, 4, 4],
            "nsubj aux csubj cop root",
            "is",
        ),
        ("Men who sing/VBP", [0, 2, 0], "ROOT nsubj relcl", None),
    ],
)
def test_the_main_clauses_verb(text, heads, deps, verb):
    tagged = tagged_doc(spacy.blank("en").vocab, text)
    words, tags = [t.text for t in tagged], [t.tag_ for t in tagged]
    doc = Doc(tagged.vocab, words, tags=tags, heads=heads, deps=deps.split())
    assert split(doc, "main")[0][1] == verb


def test_the_split_survives_changes_to_the_doc(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert next(doc.sents)._.topic.text == "A storm"
    second = list(doc.sents)[1].as_doc(copy_user_data=True)
    assert second[:]._.finite_verb.text == "tore"
    with pytest.warns(UserWarning, match="W101"):
        joined = Doc.from_docs([doc, doc])
    assert list(joined.sents)[6]._.topic.text == "The storm"


def test_a_span_that_is_no_sentence_has_no_split(nlp):
    span = nlp(TEXT)[1:4]
    assert (span._.topic, span._.comment, span._.finite_verb) == (None, None, None)


@pytest.mark.parametrize(
    ("pipes", "verb", "message"),
    [([], "first", "sentencizer"), (["sentencizer"], "first", "'tagger'")],
)
def test_missing_annotation_names_the_fix(pipes, verb, message):
    nlp = spacy.blank("en")
    for name in pipes:
        nlp.add_pipe(name)
    nlp.add_pipe("topic_comment", config={"verb": verb})
    with pytest.raises(ValueError, match=message):
        nlp(TEXT)


def test_the_main_verb_needs_a_parse(nlp):
    with pytest.raises(ValueError, match="'parser'"):
        split(nlp(TEXT), "main")


def test_an_unknown_verb_setting_is_refused():
    with pytest.raises(ValueError, match="'first', 'main', not 'last'"):
        spacy.blank("en").add_pipe("topic_comment", config={"verb": "last"})


def test_anothers_topic_extension_is_not_taken_over(monkeypatch):
    monkeypatch.setattr("spacy.tokens.underscore.Underscore.span_extensions", {})
    Span.set_extension("topic", default="sport")
    with pytest.raises(ValueError, match="remove_extension"):
        spacy.blank("en").add_pipe("topic_comment")
    assert Span.get_extension("topic")[0] == "sport"
