"""Split the prose corpora into sentences, and write a .spacy file per source."""

from collections import defaultdict
from pathlib import Path

import srsly
import typer
from spacy.tokens import DocBin

from spacy_coherence.documents.formats.markdown import parse_markdown

from ..splitter import load_splitter

# These genres are scarce but closest to users' text, so they are sampled separately.
_GENRES = {"news": "news", "biomed": "science", "science-essay": "science"}


def main(prose: Path, output: Path) -> None:
    nlp = load_splitter()
    for split in ("dev", "train"):
        by_source = defaultdict(list)
        for row in srsly.read_gzip_jsonl(prose / f"{split}.jsonl.gz"):
            by_source[_GENRES.get(row["genre"], row["source"])].append(row["text"])
        for row in srsly.read_gzip_jsonl(prose / f"techdocs_{split}.jsonl.gz"):
            by_source["techdocs"].append(parse_markdown(row["text"]).text)
        (output / split).mkdir(parents=True, exist_ok=True)
        for source, texts in by_source.items():
            docs = DocBin(["SENT_START"], docs=nlp.pipe(texts))
            docs.to_disk(output / split / f"{source}.spacy")


if __name__ == "__main__":
    typer.run(main)
