"""Find the sentences of the prose corpus, for training the default model."""

from pathlib import Path

import srsly
import typer
from spacy.tokens import DocBin

import spacy_coherence


def main(prose: Path, output: Path) -> None:
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment", "coherence"])
    output.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        rows = srsly.read_gzip_jsonl(prose / f"{split}.jsonl.gz")
        docs = nlp.pipe(row["text"] for row in rows)
        DocBin(["SENT_START"], docs=docs).to_disk(output / f"{split}.spacy")


if __name__ == "__main__":
    typer.run(main)
