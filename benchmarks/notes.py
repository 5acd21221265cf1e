"""Evaluate a model's notes, key sentences and splits on planted and real faults."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy
import typer
from spacy.language import Language
from spacy.tokens import Doc, Span

import spacy_coherence as sc
from scripts.marks.rows import Row, to_docs
from scripts.notes.texts import is_sound, join_sentences, read_texts
from spacy_coherence.faults import NOTES
from spacy_coherence.stats import spearman
from spacy_coherence.training.labels import read_labels

from .common import load_scorer, print_table, read_rows, sample

_PLANTED = {
    "A paragraph from another essay": ("essays", "stray_paragraph"),
    "A paragraph from another page of documentation": ("pages", "stray_paragraph"),
    "An essay with its breaks taken out": ("essays", "unparagraphed"),
    "An essay without its last paragraph": ("essays", "no_ending"),
    "An answer under another prompt": ("answers", "off_prompt"),
    "An essay under another assignment": ("essays", "off_prompt"),
}
_MOST_PLANTED = 100
_REAL = ("essays", "answers")


def main(
    data: Path,
    method: str = "contextual",
    part: str = "test",
    pipeline: Path | None = None,
    n_rated: int = 200,
) -> None:
    """Measure a model's notes on planted faults, sound texts and labelled texts.

    --n-rated is how many essays of ASAP to score; 0 leaves those out.
    """
    nlp = load_scorer(method, pipeline)

    @cache
    def read(kind: str, fault: str = "") -> list[Doc]:
        rows = read_texts(data, part, kind, fault)
        return list(to_docs(nlp, rows[:_MOST_PLANTED] if fault else rows))

    print_table(
        [method, "Texts", "Noted, %"],
        (
            [name, *share([is_noted(doc, fault) for doc in read(kind, fault)])]
            for name, (kind, fault) in _PLANTED.items()
        ),
        digits=0,
    )
    sound = {
        "Sound answers": [doc for doc in read("answers") if is_flawless(doc)],
        "Edited pages": read("pages"),
        "Edited prose": read("prose"),
    }
    print_table(
        ["With any note", "Texts", "%"],
        (
            [name, *share([bool(sc.notes(d)) for d in docs])]
            for name, docs in sound.items()
        ),
    )
    real = [doc for kind in _REAL for doc in read(kind)]
    rows = [[f"`{kind}`", *agreement(real, [kind])] for kind in NOTES]
    rows += [[f"All, in {kind}", *agreement(read(kind), NOTES)] for kind in _REAL]
    rows.append(["All", *agreement(real, NOTES)])
    header = ["Real essays and answers", "Labelled", "Notes", "Right, %", "Found, %"]
    print_table(header, rows, digits=0)
    print_table(
        ["Sentences", "Number", "Right, %", "The first is right, %"],
        outline_rows({kind: read(kind) for kind in (*_REAL, "docs", "prose")}),
        digits=0,
    )
    breaks = [
        begins_at(span, labels(doc)["breaks"])
        for doc in read("essays", "unparagraphed")
        for note in sc.notes(doc)
        for span in note.breaks
    ]
    splits = list(judge_splits(nlp, read_texts(data, part, "essays")))
    print_table(
        ["Places", "Suggested", "Right, %"],
        [
            ["To open a paragraph", *share(breaks)],
            ["To split joined sentences", *share(splits)],
        ],
        digits=0,
    )
    if n_rated:
        rated = sample(read_rows(data, "ratings/asap_dev"), n_rated)
        row = ["Organisation, length held fixed", len(rated), organisation(nlp, rated)]
        print_table(["ASAP", "Essays", "ρ"], [row], digits=2)


def labels(doc: Doc) -> Row:
    return read_labels(doc) or {}


def share(outcomes: Sequence[bool]) -> tuple[int, float | None]:
    return len(outcomes), 100 * fmean(outcomes) if outcomes else None


def is_flawless(doc: Doc) -> bool:
    return is_sound(labels(doc)) and labels(doc)["label"] >= 4


def begins_at(span: Span, marks: Sequence[Sequence[int]]) -> bool:
    """Check whether any of the marked stretches begins in the span."""
    return any(span.start_char <= start < span.end_char for start, _ in marks)


def is_right(note: sc.Note, doc: Doc) -> bool:
    if note.kind == "stray_paragraph":
        return begins_at(note.span, labels(doc).get("stray_paragraphs", ()))
    return note.kind in labels(doc).get("whole", ())


def is_noted(doc: Doc, kind: str) -> bool:
    return any(note.kind == kind and is_right(note, doc) for note in sc.notes(doc))


def agreement(docs: Sequence[Doc], kinds: Collection[str]) -> list[float | None]:
    """Return the numbers of labels and of notes, then precision and recall."""
    shown = [is_right(n, doc) for doc in docs for n in sc.notes(doc) if n.kind in kinds]
    found = [
        is_noted(doc, kind)
        for doc in docs
        for kind in kinds
        if kind in labels(doc).get("whole", ())
        or (kind == "stray_paragraph" and labels(doc).get("stray_paragraphs"))
    ]
    return [len(found), *share(shown), share(found)[1]]


def outline_rows(sets: dict[str, list[Doc]]) -> Iterator[list[object]]:
    """Evaluate the main points, and the key sentences of multi-sentence paragraphs."""
    everything = [doc for docs in sets.values() for doc in docs]
    for name, docs in (sets | {"all": everything}).items():
        pairs = [
            [
                begins_at(span, keys)
                for span in (paragraph.key_sentence, paragraph.sentences[0])
            ]
            for doc in docs
            if (keys := labels(doc).get("key_sentences"))
            for paragraph in sc.paragraphs(doc)
            if len(paragraph.sentences) > 1 and begins_at(paragraph.span, keys)
        ]
        yield [f"Key sentences, {name}", len(pairs), *100 * numpy.mean(pairs, axis=0)]
    for name in _REAL:
        pairs = [
            [
                begins_at(span, [point])
                for span in (found, sc.paragraphs(doc)[0].sentences[0])
            ]
            for doc in sets[name]
            if (point := labels(doc).get("main_point"))
            and (found := sc.main_point(doc))
        ]
        if pairs:
            yield [f"Main points, {name}", len(pairs), *100 * numpy.mean(pairs, axis=0)]


def judge_splits(nlp: Language, rows: Sequence[Row]) -> Iterator[bool]:
    """Join sound sentences into run-ons, and yield whether each split is right."""
    for pairs in join_sentences(rows):
        doc = sc.from_sentences(nlp, [" ".join(pair).strip() for pair in pairs])
        for finding in sc.findings(doc):
            first, joined = pairs[finding.index]
            if joined and finding.split_at is not None:
                yield finding.split_at == finding.start + len(first) + 1


def organisation(nlp: Language, rows: Sequence[Row]) -> float:
    """Average, over the prompts, the score's ρ with the marks for organisation."""
    docs = nlp.pipe(row["text"] for row in rows)
    table = numpy.array(
        [
            [doc._.coherence, row["label"], len(doc), len(list(doc.sents))]
            for row, doc in zip(rows, docs, strict=True)
        ],
        dtype=float,
    )
    groups = numpy.array([row["group"] for row in rows])
    parts = (table[groups == group] for group in set(groups))
    return fmean(spearman(part[:, 0], part[:, 1], part[:, 2:]) or 0 for part in parts)


if __name__ == "__main__":
    typer.run(main)
