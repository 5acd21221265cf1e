"""Measure how well the contextual model names contradictions, repeats and cut-offs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import srsly
import typer
from spacy.language import Language

from spacy_coherence import findings, from_sentences

from .common import (
    find_sentences,
    load_lean,
    print_table,
    read_articles,
    read_rows,
    sample,
)

_CORPUS = Path(__file__).parents[1] / "corpus"
_KINDS = ("contradiction", "repeat", "cut_off")


def main(
    data: Path, split: str = "test", n_pairs: int = 250, n_articles: int = 60
) -> None:
    """Count the contradictions, repeats and cut-off endings that a model names.

    --split picks a part of corpus/meaning.jsonl. A count of 0 leaves its table out.
    """
    nlp = load_lean("contextual")
    header = ["Added to a short text", "Texts", "Named, %", "Lowers the score, %"]
    print_table([*header, "Right `related`, %"], short_rows(nlp, split), digits=0)
    if n_pairs:
        header = ["ChatProtect dev", "Pairs", "Called a contradiction, %"]
        print_table(header, chatprotect_rows(nlp, data, n_pairs))
    if n_articles:
        texts = [row["text"] for row in sample(read_articles(data), n_articles)]
        kinds = Counter(s._.coherence_fault for d in nlp.pipe(texts) for s in d.sents)
        n = kinds.total()
        counts = [*(kinds[kind] for kind in _KINDS), n - kinds[None]]
        header = ["News sentences", *(f"{kind}, %" for kind in (*_KINDS, "any fault"))]
        print_table(header, [[n, *(100 * count / n for count in counts)]], digits=2)


def short_rows(nlp: Language, split: str) -> Iterator[list[object]]:
    rows = [
        r for r in srsly.read_jsonl(_CORPUS / "meaning.jsonl") if r["split"] == split
    ]
    paths = (_CORPUS / "texts" / f"{row['text']}.txt" for row in rows)
    texts = find_sentences(path.read_text("utf-8") for path in paths)
    random = Random(0)
    for kind in _KINDS:
        results = []
        for row, text in zip(rows, texts, strict=True):
            if kind == "cut_off":
                words = text[-1].split()
                cut = " ".join(words[: random.randint(3, len(words) - 2)])
                related, changed = None, [*text[:-1], cut]
            else:
                related, changed = row[kind][0], [*text, row[kind][1]]
            doc = from_sentences(nlp, changed)
            named = [
                found.related_index == related
                for found in findings(doc)
                if (found.index, found.kind) == (len(changed) - 1, kind)
            ]
            is_lower = doc._.coherence < from_sentences(nlp, text)._.coherence
            results.append((bool(named), is_lower, any(named)))
        n_named, n_lower, n_right = map(sum, zip(*results, strict=True))
        right = "" if kind == "cut_off" else 100 * n_right / max(1, n_named)
        yield [
            kind,
            len(rows),
            100 * n_named / len(rows),
            100 * n_lower / len(rows),
            right,
        ]
    sound = [[*text, row["sound"]] for row, text in zip(rows, texts, strict=True)]
    wrong = sum(bool(set(_faults(nlp, text)) & set(_KINDS)) for text in sound)
    yield [
        "a sound sentence that looks like a clash",
        len(rows),
        100 * wrong / len(rows),
        "",
        "",
    ]


def chatprotect_rows(nlp: Language, data: Path, size: int) -> Iterator[list[object]]:
    """Yield how often a pair of sentences after its context is called contradictory."""
    rows = read_rows(data, "marks/chatprotect_dev")
    for label, name in ((True, "Contradictions"), (False, "Consistent")):
        pairs = sample([row for row in rows if row["contradiction"] == label], size)
        contexts = find_sentences(row["context"] for row in pairs)
        n_named = sum(
            _faults(nlp, [*context, row["first"], row["second"]])[-1] == "contradiction"
            for row, context in zip(pairs, contexts, strict=True)
        )
        yield [name, len(pairs), 100 * n_named / len(pairs)]


def _faults(nlp: Language, sentences: Sequence[str]) -> list[str | None]:
    return [s._.coherence_fault for s in from_sentences(nlp, sentences).sents]


if __name__ == "__main__":
    typer.run(main)
