"""Evaluate finite verbs and sentence boundaries against gold treebanks."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import conllu
import spacy
import typer
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

import spacy_coherence
from scripts.treebank import documents, gold_doc, read_treebank
from spacy_coherence.pipeline.topic_comment import TopicComment

from .common import print_table

OTHER_TREEBANKS = {"de": "de_pud", "fr": "fr_pud", "es": "es_pud", "ru": "ru_taiga"}
CITATIONS = ("1", "2,3", "[4]", "¹", "12–14")
# Each style maps a sentence and its index to (the space before it, its new text).
STYLES: dict[str, Callable[[str, int], tuple[str, str]]] = {
    "As written": lambda text, _: (" ", text),
    "Citation marks": lambda text, i: (" ", text + CITATIONS[i % len(CITATIONS)]),
    "No space after stops": lambda text, _: ("", text),
    "Space before stops only": lambda text, _: ("", f"{text[:-1]} {text[-1]}"),
}


def main(data: Path, split: str = "test") -> None:
    folder = data / "treebanks"
    english = read_treebank(folder / f"en_ewt-{split}.conllu.gz")
    embedded = spacy_coherence.load()
    peer = spacy.load("en_core_web_sm")
    print_table(
        ["First finite verb, % of EWT sentences", "Gold tokens", "Own tokens"],
        [
            [name, *(verb_accuracy(nlp, english, raw=raw) for raw in (False, True))]
            for name, nlp in (("Embedded tagger", embedded), ("en_core_web_sm", peer))
        ],
    )
    senters = {
        "Embedded senter": spacy_coherence.load(disable=embedded.pipe_names[1:]),
        "en_core_web_sm senter": spacy.load("en_core_web_sm", exclude=peer.pipe_names),
    }
    senters["en_core_web_sm senter"].enable_pipe("senter")
    print_table(
        ["Sentence F1 on EWT", "Documents", "Paragraphs", "Documents on one line"],
        [[name, *sentence_f1s(nlp, english)] for name, nlp in senters.items()],
    )
    print_table(
        ["Sentence F1 on tidy EWT sentences", *STYLES],
        [[name, *styled_f1s(nlp, english)] for name, nlp in senters.items()],
    )
    treebanks = {"en": english} | {
        lang: read_treebank(folder / f"{name}.conllu.gz")
        for lang, name in OTHER_TREEBANKS.items()
    }
    print_table(
        [
            "Gold tags",
            "Sentences",
            "Has a finite verb, %",
            "`first` is `main`, %",
            "Subject in topic, %",
        ],
        [
            [lang, *describe_splits(lang, treebank)]
            for lang, treebank in treebanks.items()
        ],
    )


def verb_offset(doc: Doc, verb: str = "first") -> int | None:
    found = TopicComment(verb=verb)(doc)[:]._.finite_verb
    return None if found is None else found.idx


def verb_accuracy(
    nlp: Language, treebank: list[conllu.TokenList], *, raw: bool
) -> float:
    golds = [gold_doc(nlp.vocab, sentence) for sentence in treebank]
    right = 0
    for gold in golds:
        words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
        doc = nlp.make_doc(gold.text) if raw else Doc(nlp.vocab, words, spaces)
        for token in doc:
            token.is_sent_start = token.i == 0
        for name, pipe in nlp.pipeline:
            if name in ("tok2vec", "tagger"):
                pipe(doc)
        right += verb_offset(doc) == verb_offset(gold)
    return 100 * right / len(golds)


def sentence_f1s(nlp: Language, treebank: list[conllu.TokenList]) -> list[float]:
    texts = list(documents(treebank))
    paragraphs: list[list[tuple[str, str]]] = []
    for pieces in texts:
        for index, piece in enumerate(pieces):
            if index == 0 or piece[0] != " ":
                paragraphs.append([])
            paragraphs[-1].append(piece)
    one_line = [[(" ", sentence) for _, sentence in pieces] for pieces in texts]
    return [sentence_f1(nlp, form) for form in (texts, paragraphs, one_line)]


def styled_f1s(nlp: Language, treebank: list[conllu.TokenList]) -> list[float]:
    """Compute each style's F1, on capitalised, punctuated sentences in eights."""
    texts = (sentence.metadata["text"] for sentence in treebank)
    tidy = [text for text in texts if re.fullmatch(r"[A-Z].*\w[.!?]", text)]
    scores = []
    for style in STYLES.values():
        pieces = [style(sentence, i) for i, sentence in enumerate(tidy)]
        groups = (pieces[i : i + 8] for i in range(0, len(pieces), 8))
        scores.append(sentence_f1(nlp, groups))
    return scores


def sentence_f1(nlp: Language, texts: Iterable[list[tuple[str, str]]]) -> float:
    """Compute the F1 of sentences. Both ends must match, ignoring whitespace."""
    score = PRFScore()
    for pieces in texts:
        doc = nlp("".join(map("".join, pieces)).lstrip())
        found = printed_spans(sentence.text for sentence in doc.sents)
        score.score_set(found, printed_spans(sentence for _, sentence in pieces))
    return 100 * score.fscore


def printed_spans(sentences: Iterable[str]) -> set[tuple[int, int]]:
    spans, end = set(), 0
    for sentence in sentences:
        if size := len("".join(sentence.split())):
            spans.add((end, end := end + size))
    return spans


def describe_splits(lang: str, treebank: list[conllu.TokenList]) -> list[float]:
    """Measure the topic-comment split on gold tags. Subjects belong in the topic."""
    vocab = spacy.blank(lang).vocab
    n_finite = n_main = n_subjects = n_in_topic = 0
    for sentence in treebank:
        doc = gold_doc(vocab, sentence)
        if (first := verb_offset(doc)) is None:
            continue
        n_finite += 1
        n_main += first == verb_offset(doc, "main")
        subjects = [t for t in doc[:].root.children if t.dep_.startswith("nsubj")]
        n_subjects += bool(subjects)
        n_in_topic += any(subject.idx < first for subject in subjects)
    shares = (n_finite / len(treebank), n_main / n_finite, n_in_topic / n_subjects)
    return [len(treebank), *(100 * share for share in shares)]


if __name__ == "__main__":
    typer.run(main)
