"""What is scored of a text, and where each of its sentences stands."""

import csv
import io
import textwrap
from dataclasses import asdict

import docx
import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin

import spacy_coherence
from spacy_coherence import from_document, from_sentences, paragraphs
from spacy_coherence.arrays.texts import sentence_texts
from spacy_coherence.layout import find_layout, read_blocks
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.tasks.reorder import reorder_documents

from .helpers import STORY, TEXT

A, B, C, D = STORY[:4]
BODY = [" ".join(STORY[:2]), " ".join(STORY[2:])]
APA = "Lee, A., & Roy, B. (2019). Why we are not ready for storms. Weather, 4(2), 1-9."
MLA = "Roy, Ben. Storms of the North. Penguin, 2001."
SITE = 'Met Office. "How storms form." www.example.org/storms. Accessed 3 May 2026.'
FRAMED = {
    "count": [*BODY, "Word count: 250"],
    "count in brackets": [*BODY, "(1,250 words)"],
    "count in the line": [BODY[0], f"{BODY[1]} Word Count: 250 words."],
    "head": ["Ann Lee", "Mr. Roy", "English 10", "12 March 2026", "The Storm", *BODY],
    "fields": ["Name: Ann Lee", "Class: 9b", "Date: 3/12/26", "Title: a storm", *BODY],
    "initials": ["J. Lee", "Ann B.", "Year 9, Period 3", *BODY],
    "sentence case": ["The night that the roof came off", "by Ann Lee", *BODY],
    "question": ["Why Do Storms Matter?", *BODY],
    "headings": ["Introduction", BODY[0], "What happened next", BODY[1]],
    "markdown": ["# The storm", BODY[0], "**The next day:**", BODY[1]],
    "letter": ["Dear Ms Roy,", *BODY, "Yours sincerely,", "Ann Lee", "Class 9B"],
    "signed": [*BODY, "Ann Lee"],
    "references": [*BODY, "References", APA, MLA, SITE],
    "consulted": [*BODY, "Works Consulted:", SITE, "Met Office. Storms and roofs."],
    "numbered": [*BODY, "Sources", f"1. {SITE}", f"2. {APA}", "Word count: 250"],
    "harvard": [*BODY, "References", "WHO (2019) Why we are not ready. Geneva: WHO."],
    "two authors": [*BODY, "Roy, Ben, and Ann Lee. Storms. Penguin, 2001."],
    "unheaded": [*BODY, APA, MLA],
    "fence": [BODY[0], "```python", "import this", "```", BODY[1]],
}
UNRELATED = [
    "Bees collect nectar from flowers.",
    "The bank raised its rates on Monday.",
    "My uncle plays the trumpet.",
    "Granite is a hard rock.",
    "The train to Leeds was late.",
]


def prose(doc):
    return sentence_texts(read_prose([doc]))


def as_docx(lines):
    document, stream = docx.Document(), io.BytesIO()
    for line in lines:
        document.add_paragraph(line)
    document.save(stream)
    return stream.getvalue()


def as_csv(text):
    stream = io.StringIO()
    csv.writer(stream).writerows([["id", "text"], [1, text]])
    return stream.getvalue()


@pytest.fixture(scope="module")
def parsing(english_sm):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("topic_comment")
    nlp.add_pipe("coherence")
    return nlp


@pytest.mark.parametrize("lines", FRAMED.values(), ids=FRAMED)
@pytest.mark.filterwarnings("ignore:Some input looks like")
def test_what_is_not_the_essay_does_not_count(nlp, read, lines):
    files = {
        "spaced.txt": "\n\n".join(lines),
        "tight.txt": "\r\n".join(lines),
        "wrapped.txt": "\n\n".join(textwrap.fill(line, 50) for line in lines),
        "essay.md": "\n\n".join(lines),
        "essay.docx": as_docx(lines),
        "cell.csv": as_csv("\n".join(lines)),
    }
    for name, content in files.items():
        doc = from_document(nlp, read(name, content)[0])
        assert prose(doc) == STORY, name
        assert doc._.coherence == pytest.approx(nlp(TEXT)._.coherence, abs=1e-5)
        scored = [s.text.strip() for s in doc.sents if s._.coherence is not None]
        assert [" ".join(text.split()) for text in scored] == STORY


def test_a_name_is_left_out_above_a_text_that_opens_without_a_stop(nlp):
    doc = nlp(f"Ann Lee\n\nClass 9B\n\nI think storms are bad\n\n{TEXT}")
    assert prose(doc) == ["I think storms are bad", *STORY]


def test_references_under_a_styled_heading(nlp, read):
    text = f"{BODY[0]}\n\n## References\n\n- {APA}\n- {SITE}\n\n## More\n\n{BODY[1]}"
    assert prose(from_document(nlp, read("a.md", text)[0])) == STORY


@pytest.mark.parametrize(
    "text",
    [
        f"{TEXT}\n\nThe books were",
        f"{TEXT}\n\nThe United",
        f"{TEXT}\n\nFinally",
        f"I think storms are bad\n\n{TEXT}",
        f"{A}\n\nthey had no roof\n\n{B}",
        f"{A}\n\nTeachers carried many wet books down the hill\n\n{B}",
        "Storms hurt schools\n\nMany schools lose their roof and all their books too",
        f"Here is what happened:\n\n{TEXT}",
        f"{A} They needed:\nNails\nWood\n\n{B}",
        f"Should schools close in a storm?\n\n{TEXT}",
        f"I LIKE STORMS.\n\n{TEXT}",
        f"Thanks to the teachers, all was well.\n\n{TEXT}\n\nThank you for reading.",
        f"{A}\n\nSources: nobody knows where it came from, or why.\n\n{B}",
        f"{A}\n\nHowever, I. M. Lee said in 2019 that it was not the first.",
        f"J. K. Lee saw it all.\n\n{A}",
        f"{A}\n\nShe wrote 250 words.",
        f"{A}\n\nIf x = 1 then the roof stays on and all of the books stay dry",
        f"{A}\n\nStorms hurt schools badly, says Lee (2019). Damage grew.",
        "The Storm\n\nThe End of It",
        f"{A}\n\nToday, U.S. schools face similar storms, 2020 being the worst year.",
        f"{A}\n\nOverall, Britain, and France suffered most during 2019.",
        f"{A}\n\nIn Twister (1996) Jan de Bont shows such a storm.",
        f"By Christmas, everyone had left.\n\n{TEXT}",
        f"School - it is awful.\n\n{TEXT}",
        f"{A}\n\nSince f(x) = 2x + 1, we get f(3) = 7\n\n{B}",
    ],
)
def test_prose_is_never_lost(nlp, text):
    assert " ".join(prose(nlp(text))).split() == text.split()


@pytest.mark.parametrize(
    "below",
    [
        [B, C],
        ["Most evidence came from the 2019 census.", "Newspapers added detail."],
        ["Kafka, Kinesis and Redis need credentials."],
    ],
)
def test_prose_under_the_heading_references_is_kept(nlp, below):
    assert prose(nlp(f"{A}\n\nReferences\n\n{' '.join(below)}")) == [A, *below]


@pytest.mark.parametrize("width", range(8, 140, 3))
def test_wrapping_makes_no_titles(nlp, width):
    text = (
        "The New York Times Company Board met Mary Smith. Dear Ann, they wrote, it is "
        "250 words. Best Regards From London was its name, and x = 3 in it. New York"
    )
    wrapped = textwrap.fill(text, width)
    assert prose(nlp(f"{wrapped}\n\n{wrapped}")) == prose(nlp(f"{text}\n\n{text}"))


def test_unmarked_code_is_left_out_and_its_lead_in_is_not(nlp):
    doc = nlp(f"{A} Run this:\nfor x in y:\n    total += f(x)\n\n{B}")
    assert prose(doc) == [A, "Run this:", B]


@pytest.mark.parametrize("pipeline", ["nlp", "parsing"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("marker", ["{n}. ", "{n}) ", "({a}) ", "{A}. ", "- ", "• "])
def test_a_marker_is_no_word_and_no_sentence(request, pipeline, gap, marker):
    nlp = request.getfixturevalue(pipeline)
    items = [
        marker.format(n=n + 1, a="abcde"[n], A="ABCDE"[n]) + line
        for n, line in enumerate(UNRELATED)
    ]
    doc, plain = nlp(gap.join(items)), nlp(" ".join(UNRELATED))
    assert prose(doc) == UNRELATED
    assert sum(s._.coherence is not None for s in doc.sents) <= len(UNRELATED)
    assert doc._.coherence == pytest.approx(plain._.coherence, abs=0.02)
    assert find_layout(read_prose([doc])).is_item.all()


def test_a_title_that_a_parser_joins_to_a_sentence_is_left_out(parsing):
    assert prose(parsing(f"Ann Lee\nThe Storm\n{TEXT}\nWord count: 50")) == STORY


def test_an_order_scores_as_its_sentences_do(nlp):
    doc = nlp(f"The Storm\n\n{A}\n\n1. {B}\n2. {C}\n\n{D}\n\nWord count: 50")
    texts, order = [s.text for s in doc.sents], [3, 5, 1, 4, 2]
    (score,) = nlp.get_pipe("coherence").score_orders(doc, [order])
    given = from_sentences(nlp, [texts[index] for index in order])
    assert score == pytest.approx(given._.coherence, abs=1e-5)


def test_given_sentences_are_all_prose(nlp):
    assert prose(from_sentences(nlp, ["The Storm\n\n", A, B])) == ["The Storm", A, B]


def test_a_pipeline_that_reads_citation_marks_has_the_layout(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    settings = srsly.read_json(tmp_path / "coherence" / "cfg")
    srsly.write_json(
        tmp_path / "coherence" / "cfg", settings | {"skips_citations": False}
    )
    doc = spacy.load(tmp_path)("\n".join(FRAMED["head"]))
    assert doc._.coherence == pytest.approx(nlp(TEXT)._.coherence, abs=1e-5)


MARKED = (
    f"# One\n\n{A} {B}\n\n```\nx\n```\n\n{C}\n\n"
    f"## Two\n\n- {D} {A}\n- {B}\n\n```\ny\n```"
)
PLACED = {
    "is_item": [0, 0, 0, 1, 1, 1],
    "opens_block": [1, 0, 1, 1, 0, 1],
    "closes_block": [0, 1, 1, 0, 1, 1],
    "follows_heading": [1, 0, 0, 1, 0, 0],
    "follows_listing": [0, 0, 1, 0, 0, 0],
    "precedes_listing": [0, 1, 0, 0, 0, 1],
    "blocks": [0, 0, 1, 2, 2, 3],
    "sections": [0, 0, 0, 1, 1, 1],
}


def placed(*docs):
    found = asdict(find_layout(read_prose(docs)))
    return {name: values.tolist() for name, values in found.items()}


def test_plain_text_and_a_file_are_laid_out_alike_in_any_batch(nlp, read):
    marked = from_document(nlp, read("a.md", MARKED)[0])
    batch = [nlp(""), marked, nlp("..."), nlp(MARKED), marked]
    assert placed(*batch) == {name: values * 3 for name, values in PLACED.items()}
    assert placed(nlp("")) == {name: [] for name in PLACED}


def test_the_layout_is_stored_with_the_doc(nlp, read):
    doc = from_document(nlp, read("a.md", MARKED)[0])
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (binned,) = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    data = srsly.json_loads(srsly.json_dumps(doc.to_json(["coherence_blocks"])))
    for copy in (binned, Doc(nlp.vocab).from_json(data)):
        assert placed(copy) == PLACED
        assert read_blocks(copy) == read_blocks(doc)


def test_paragraphs_hold_no_title_and_no_references(nlp):
    doc = nlp("\n\n".join(["The Storm", *FRAMED["references"]]))
    assert [paragraph.span.text.strip() for paragraph in paragraphs(doc)] == BODY


def test_reordering_leaves_the_title_the_numbers_and_the_references(nlp):
    def essay(sentences):
        items = "".join(f"{n}. {text}\n" for n, text in enumerate(sentences, 1))
        return f"The Storm\n{items}\nReferences\n{MLA}"

    mixed = [STORY[i] for i in (3, 0, 4, 2, 1)]
    (found,) = reorder_documents([essay(mixed)], across_paragraphs=True)
    assert found.moved
    assert found.reordered_text == essay(mixed[i - 1] for i in found.order[1:6])


@pytest.mark.parametrize(
    ("inside", "is_prose"),
    [
        (f"{A}\n{B}\n", True),
        (f"{A}\n\n{B}\n\n", True),
        (f"\n{A}\n", True),
        (f"Note: {A}\n", True),
        (f"summary: {A}\ntags:\n- storms\n", False),
        (f"# A comment\nTitle: The Storm\nAbstract: >\n  {A}\n", False),
        ("", False),
    ],
)
def test_prose_between_two_rules_is_no_front_matter(read, inside, is_prose):
    (document,) = read("a.md", f"---\n{inside}---\n{C}")
    assert document.text.split() == f"{inside * is_prose} {C}".split()


def test_prose_goes_on_below_the_source_of_a_figure(nlp):
    prose = "Sales rose sharply between 2018 and 2020. Growth slowed afterwards."
    doc = nlp(f"{TEXT}\n\nSource: ONS 2020\n\n{prose}")
    assert [s._.coherence is None for s in doc.sents][-3:] == [True, False, False]


def test_a_sentence_that_runs_over_list_items_is_scored_in_pieces(nlp):
    text = "After a storm:\n\n- Mend the roof\n- Bake a cake\n\nThen rest. Sleep."
    blank = spacy.blank("en")
    blank.add_pipe("sentencizer")
    pipe = blank.add_pipe("coherence")
    doc, expected = blank(text), nlp(text)
    assert [len(list(d.sents)) for d in (doc, expected)] == [2, 5]
    assert doc._.coherence == pytest.approx(expected._.coherence, abs=1e-5)
    *pieces, last = (sentence._.coherence for sentence in expected.sents)
    found = [sentence._.coherence for sentence in doc.sents]
    weakest = min(score for score in pieces if score is not None)
    assert found == pytest.approx([weakest, last], abs=1e-5)
    assert pipe.score_orders(doc, [[0, 1], [1, 0]]) == pytest.approx(
        nlp.get_pipe("coherence").score_orders(expected, [range(5), [4, 0, 1, 2, 3]]),
        abs=1e-5,
    )


def test_a_label_that_a_parser_split_off_is_read_with_its_sentence(nlp):
    words = "Storms do harm . \n\n Roofs : They blow off .".split(" ")
    heads = [0] * 5 + [5] * 2 + [7] * 4
    doc = Doc(nlp.vocab, words, heads=heads, deps=["dep"] * len(words))
    whole = from_sentences(nlp, ["Storms do harm .", "Roofs : They blow off ."])
    doc = nlp.get_pipe("coherence")(doc)
    assert doc._.coherence == pytest.approx(whole._.coherence, abs=1e-5)
    assert [s._.coherence is None for s in doc.sents][1:] == [True, False]


def test_a_label_that_was_given_as_a_sentence_leaks_no_order():
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment"])
    nlp.add_pipe("flat_parser", before="coherence")
    given, order = ["Roofs:", B, C, D], [1, 0, 3, 2]
    doc = from_sentences(nlp, given)
    (score,) = nlp.get_pipe("coherence").score_orders(doc, [order])
    again = from_sentences(nlp, [given[index] for index in order])
    assert score == pytest.approx(again._.coherence, abs=1e-5)


def test_an_order_of_cut_sentences_scores_as_their_pieces_do():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    pipe = nlp.add_pipe("coherence")
    doc = nlp(f"{A} Do this:\n\n- Mend the roof\n- Dry the books.\n\n{B}")
    pieces = [B, "Do this:", "Mend the roof", "Dry the books.", A]
    expected = from_sentences(nlp, pieces)._.coherence
    assert pipe.score_orders(doc, [[2, 1, 0]]) == pytest.approx([expected], abs=1e-5)
