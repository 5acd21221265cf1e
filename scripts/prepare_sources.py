"""Find the sentences of the prose corpus, in a file per kind of source."""

from collections import defaultdict
from pathlib import Path

import srsly
import typer
from spacy.tokens import DocBin

import spacy_coherence


def main(prose: Path, output: Path) -> None:
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment", "coherence"])
    for split in ("dev", "train"):
        by_source = defaultdict(list)
        for row in srsly.read_gzip_jsonl(prose / f"{split}.jsonl.gz"):
            # News is scarce, so that of all sources is weighted as one.
            source = "news" if row["genre"] == "news" else row["source"]
            by_source[source].append(row["text"])
        (output / split).mkdir(parents=True, exist_ok=True)
        for source, texts in by_source.items():
            docs = DocBin(["SENT_START"], docs=nlp.pipe(texts))
            docs.to_disk(output / split / f"{source}.spacy")


if __name__ == "__main__":
    typer.run(main)
