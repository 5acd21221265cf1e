"""Count the findings on real essays and answers that the stored verdicts uphold."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import srsly
import typer
from spacy.language import Language

import spacy_coherence
from scripts.marks.rows import Row, read_labelled, to_docs

from .common import print_table, read_rows, sample

# Model-labelled: whether a writer would do well to change what the finding says.
_VERDICTS = Path(__file__).with_name("verdicts.json")
# Each set's name, its markup, and how many of its findings are checked.
_SETS = {
    "ratings/essays": ("Learners' essays", "plain", 50),
    "prose/alpacaeval_train": ("Small chat models' answers", "markdown", 35),
    "prose/generated": ("Large chat models' answers", "markdown", 15),
}
# The sample of essays that is kept for testing, as in benchmarks.agreement.
_N_TEXTS = 400


class Found(NamedTuple):
    key: str
    n_texts: int
    """How many texts were scored, up to and including this finding's text."""
    shown: str


def main(data: Path) -> None:
    """Count how many of a model's findings on real texts were judged right.

    One that has no verdict yet is printed to standard error, to be judged.
    """
    nlp = spacy_coherence.load(method="contextual")
    verdicts: Any = srsly.read_json(_VERDICTS)
    tuned_on = {row["id"] for row in read_labelled(data, "dev")["essays"]}
    table = []
    for source, (name, markup, size) in _SETS.items():
        # Start at the end, as the first texts led to training examples for the judge.
        rows = sample(read_rows(data, source), _N_TEXTS)[::-1]
        rows = [row | {"markup": markup} for row in rows if row["id"] not in tuned_on]
        found = list(islice(find(nlp, rows), size))
        for finding in found:
            if finding.key not in verdicts:
                typer.echo(f"=== {finding.key}\n{finding.shown}", err=True)
        read = [verdicts[finding.key] for finding in found if finding.key in verdicts]
        table.append([name, found[-1].n_texts, len(read), sum(read)])
    print_table(["Texts", "Read", "Findings", "Hold"], table)


def find(nlp: Language, rows: list[Row]) -> Iterator[Found]:
    for number, (row, doc) in enumerate(zip(rows, to_docs(nlp, rows), strict=True), 1):
        for found in spacy_coherence.findings(doc):
            text = doc.text
            shown = [
                f"Prompt: {(row.get('prompt') or '')[:200]!r}",
                f"Before: {text[max(0, found.start - 400) : found.start]!r}",
                f"> {found.sentence.text.strip()!r}",
                f"After: {text[found.end : found.end + 100]!r}",
                f"{found.kind}: {found.message}",
            ]
            key = f"{row['id']} {found.start} {found.kind}"
            yield Found(key, number, "\n".join(shown))


if __name__ == "__main__":
    typer.run(main)
