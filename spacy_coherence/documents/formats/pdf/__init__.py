"""Read the running text of a PDF.

A PDF only says where each letter is drawn. `pieces` asks PDFium, `lines` makes lines
of that, `margins` leaves out what stands around the text, `blocks` finds paragraphs,
and `flow` joins them past floats. `worker` runs all that within limits.
"""

import warnings
from collections.abc import Iterator

from ....lang.spelling import mend
from ...document import Document
from ...prose import ProseBuilder
from ...source import Source
from .worker import read_in_worker

OCR = "Run it through text recognition (OCR) first, or use the file it was made from."


def read_pdf(source: Source) -> Iterator[Document]:
    blocks, scans = read_in_worker(source.seekable())
    if scans:
        listed = ", ".join(map(str, scans[:10]))
        message = f"some pages are pictures, and are not read ({listed}). {OCR}"
        warnings.warn(f"{source.name}: {message}", stacklevel=1)
    builder = ProseBuilder()
    for kind, text in blocks:
        builder.add(mend(text))
        builder.end_block(kind)
    yield Document(source.name, source.name, builder.build())
