"""Read .spacy files, which hold a serialized DocBin."""

import zlib
from collections.abc import Iterator

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ...errors import InputError
from ..document import Document
from ..prose import Prose
from ..source import MAX_MB, UNPACKS_TOO_LARGE, Source, blaming_the_file


def read_docbin(source: Source) -> Iterator[Document]:
    limit = MAX_MB * 10**6
    packed = source.seekable().read(limit)
    with blaming_the_file("spacy"):
        if len(zlib.decompressobj().decompress(packed, limit)) == limit:
            raise InputError(UNPACKS_TOO_LARGE.format(MAX_MB))
        for number, doc in enumerate(DocBin().from_bytes(packed).get_docs(Vocab()), 1):
            name = f"{source.name}:{number}"
            yield Document(name, name, Prose(doc.text), annotated=doc.to_bytes())
