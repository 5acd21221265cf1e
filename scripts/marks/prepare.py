"""Write the labelled train texts as Docs, in a file for each kind of text."""

from pathlib import Path

import typer
from spacy.tokens import DocBin

from ..splitter import load_splitter
from .rows import read_labelled, to_docs


def main(data: Path, output: Path, rounds: int = 0) -> None:
    """Save the labelled texts as Docs. --rounds reads only the first rounds."""
    nlp = load_splitter()
    output.mkdir(parents=True, exist_ok=True)
    for kind, rows in read_labelled(data, "train", rounds).items():
        docs = DocBin(["SENT_START"], store_user_data=True, docs=to_docs(nlp, rows))
        docs.to_disk(output / f"{kind}.spacy")
        print(f"{kind}: {len(rows):,} texts, {sum(map(len, docs.tokens)):,} tokens")


if __name__ == "__main__":
    typer.run(main)
