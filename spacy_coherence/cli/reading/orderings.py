"""The Accidents and Earthquakes corpora, as Barzilay & Lapata published them.

Each order of a text is a file, with a sentence a line after an id.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import Document, ReadOptions, read_documents


def find_originals(folder: Path) -> list[Path]:
    """The files that hold a text in its true order; none in another kind of folder."""
    return sorted(folder.rglob("[!.]*.perm-1")) if folder.is_dir() else []


def read_originals(files: list[Path], options: ReadOptions) -> Iterator[Document]:
    for document in read_documents(files, replace(options, input_format="txt")):
        if isinstance(document.content, str):
            lines = (line.split(maxsplit=1) for line in document.content.splitlines())
            sentences = [parts[1].strip() for parts in lines if len(parts) == 2]
            document = replace(document, content=sentences)
        yield document
