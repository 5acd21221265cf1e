"""Comments that keep `check` quiet about a paragraph or a file."""

import re
import warnings
from bisect import bisect_left
from dataclasses import replace

from ...documents.document import Document
from ...documents.prose import Prose

_DIRECTIVE = r"coherence\s*:\s*ignore(?P<file>[-_ ]file)?\b"
_ANY_DIRECTIVE = re.compile(r"coherence\s*:", re.IGNORECASE)
_LONGEST_GAP = 1000
_IN_MARKUP = re.compile(_DIRECTIVE, re.IGNORECASE)
_IN_PLAIN_TEXT = re.compile(r"<!--\s*coherence\s*:[^>\n]{0,200}-->", re.IGNORECASE)


def with_comments(document: Document) -> Document:
    """Extract our comments from plain text, and blank them out of its prose."""
    prose = document.prose
    if prose is None or prose.marked_blocks is not None or "<!--" not in prose.text:
        return document
    text = _IN_PLAIN_TEXT.sub(lambda match: " " * len(match[0]), prose.text)
    comments = []
    for match in _IN_PLAIN_TEXT.finditer(prose.text):
        start = match.start()
        line = text[max(0, start - _LONGEST_GAP) : start].rpartition("\n")[2]
        # A comment that ends a line belongs to that line's paragraph.
        gap = len(line) - len(line.rstrip()) if line.strip() else 0
        comments.append((start - gap, match[0][4:].strip()))
    return replace(document, prose=Prose(text, comments=tuple(comments)))


def warn_of_unknown_comments(document: Document) -> Document:
    for _, comment in document.prose.comments if document.prose else ():
        if _ANY_DIRECTIVE.match(comment) and not _IN_MARKUP.match(comment):
            warnings.warn(
                f"{document.source}: the comment {comment[:40]!r} does nothing. Write "
                "'coherence: ignore' or 'coherence: ignore-file'.",
                stacklevel=1,
            )
    return document


def silenced(document: Document) -> list[tuple[int, int]]:
    """Return the silenced character ranges: the block around or below each comment."""
    if document.prose is None or not document.prose.comments:
        return []
    blocks = [block for block in document.blocks if block.end > block.start]
    stretches = []
    for offset, comment in document.prose.comments:
        if match := _IN_MARKUP.match(comment):
            if match["file"]:
                return [(0, len(document.prose.text))]
            place = bisect_left(blocks, offset, key=lambda block: block.end)
            stretches += [(b.start, b.end) for b in blocks[place : place + 1]]
    return stretches
