"""Measure `check`: its false alarms, the planted faults it finds, and its moves."""

import random
from pathlib import Path

import typer

import spacy_coherence
from spacy_coherence import Scorer, check_documents, findings, from_sentences

from .common import print_table, read_rows, sample

_SENTENCES = 10
_DOCS = Path(__file__).parents[1]


def main(
    data: Path, method: str = "pretrained", split: str = "test", n_texts: int = 300
) -> None:
    scorer, draw = Scorer(method=method), random.Random(0)
    nlp, splitter = scorer.load(), spacy_coherence.load(exclude="coherence")
    rows = [
        r
        for r in read_rows(data, f"prose/{split}")
        if r["source"] in ("openstax", "wikipedia")
    ]
    docs = splitter.pipe(row["text"] for row in sample(rows, 3 * n_texts))
    found = ([s.text.strip() for s in doc.sents][:_SENTENCES] for doc in docs)
    texts = [text for text in found if len(text) == _SENTENCES][:n_texts]
    sound = [f for text in texts for f in findings(from_sentences(nlp, text))]
    planted: dict[str, list[spacy_coherence.Finding]] = {"stray": [], "repeat": []}
    moves = []
    for text, other in zip(texts, [*texts[1:], texts[0]], strict=True):
        place = draw.randrange(2, _SENTENCES)
        for kind, extra in (("stray", draw.choice(other)), ("repeat", text[place - 2])):
            doc = from_sentences(nlp, [*text[:place], extra, *text[place:]])
            planted[kind] += [f for f in findings(doc) if f.index == place]
        # The second or third sentence goes to the end.
        origin = draw.choice([1, 2])
        doc = from_sentences(nlp, [*text[:origin], *text[origin + 1 :], text[origin]])
        moves += [
            f.move_after - origin
            for f in findings(doc)
            if f.index == _SENTENCES - 1 and f.move_after is not None
        ]
    table = [
        [
            name,
            *(
                f"{100 * n / total:.1f}"
                for n in (sum(f.is_sure for f in reported), len(reported))
            ),
        ]
        for name, reported, total in [
            ("Sound sentences", sound, len(texts) * _SENTENCES),
            *(
                (f"A planted {kind}", reported, len(texts))
                for kind, reported in planted.items()
            ),
        ]
    ]
    table.append(["This project's docs", *_project_docs(scorer)])
    print_table([f"{method}: % reported", "By default", "--all"], table)
    near = sum(offset in (-1, 0) for offset in moves)
    print(f"Of {len(texts)} moved sentences, {len(moves)} got a suggested move;")
    print(f"{near} of those lead to after one of its old neighbours.")


def _project_docs(scorer: Scorer) -> list[str]:
    paths = [_DOCS / "README.md", *sorted(_DOCS.glob("docs/*.md"))]
    total = sum(record["n_sentences"] for record in scorer(spacy_coherence.read(paths)))
    counts = (
        sum(
            len(r.problems)
            for r in check_documents(spacy_coherence.read(paths), scorer, unsure=unsure)
        )
        for unsure in (False, True)
    )
    return [f"{100 * n / total:.1f}" for n in counts]


if __name__ == "__main__":
    typer.run(main)
