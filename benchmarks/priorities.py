"""Count how many of the `priorities` given for one class's essays are valid."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import srsly
import typer

import spacy_coherence
from scripts.marks.rows import read_labelled, to_docs

from .common import print_table, read_rows

# Model-labelled: whether a teacher would give the advice as worded, with its example.
_VERDICTS = Path(__file__).with_name("priorities.json")
# The feedback was tuned on the "Career commitment" essays, so this group is held out.
_GROUP, _N_PUPILS = "Distance learning", 30
_ASSIGNMENT = (
    "Would students benefit from being able to attend classes from home, by distance "
    "learning? Give your opinion, with reasons and examples."
)


def main(data: Path) -> None:
    """Count how many of the things to work on were judged right.

    One that has no verdict yet is printed to standard error, to be judged.
    """
    nlp = spacy_coherence.load(method="contextual")
    verdicts: Any = srsly.read_json(_VERDICTS)
    parts = (read_labelled(data, part)["essays"] for part in ("dev", "test"))
    labelled = {row["id"] for part in parts for row in part}
    rows = [
        row | {"prompt": _ASSIGNMENT}
        for row in read_rows(data, "ratings/essays")
        if row["group"] == _GROUP and row["id"] not in labelled
    ][:_N_PUPILS]
    by_kind, pages = defaultdict(list), []
    for row, doc in zip(rows, to_docs(nlp, rows), strict=True):
        page = []
        for thing in spacy_coherence.priorities(doc):
            if (key := f"{row['id']} {thing.kind}") not in verdicts:
                typer.echo(f"=== {key}\n{thing.message} {thing.advice}", err=True)
            page.append(verdicts.get(key, False))
            by_kind[f"`{thing.kind}`"].append(page[-1])
        pages.append(page)
    groups = dict(sorted(by_kind.items(), key=lambda item: -len(item[1])))
    groups["All"] = [holds for page in pages for holds in page]
    groups["First on its page"] = [page[0] for page in pages if page]
    table = ([name, len(outcomes), sum(outcomes)] for name, outcomes in groups.items())
    print_table(["Things to work on", "Shown", "Hold"], table)
    n_sound = sum(all(page) for page in pages if page)
    counts = [len(pages), pages.count([]), n_sound]
    print_table(["Pages", "With none", "With only things that hold"], [counts])


if __name__ == "__main__":
    typer.run(main)
