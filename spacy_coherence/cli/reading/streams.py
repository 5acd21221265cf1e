"""Bytes to text, within limits."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO

from .documents import InputError

# Of a file that is one document, or a line of one that holds many. It leaves room
# for markup around `nlp.max_length` characters of prose.
MAX_CHARS = 4_000_000
TOO_LONG = f"It is over the limit of {MAX_CHARS:,} characters. Split it."

_SAMPLE_BYTES = 2**20
# Left to choose among all encodings, a detector misreads short texts.
_DETECTED = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 mac-roman"
)
_UNDECODED = re.compile("[\0\ud800-\udfff]")


def buffered(file: IO[bytes]) -> io.BufferedReader:
    """A stream whose head can be looked at and still be read: a pipe can't seek."""
    return io.BufferedReader(file, _SAMPLE_BYTES)  # type: ignore[arg-type]


def decode(file: IO[bytes], encoding: str | None) -> IO[str]:
    """The file as text, with its line ends as they are.

    Bytes that don't decode are kept for `check_decoded`, so they spoil one row only.
    """
    stream = buffered(file)
    encoding = encoding or _detect(stream.peek())
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")


def _detect(head: bytes) -> str:
    import chardet

    found = chardet.detect(
        head, max_bytes=_SAMPLE_BYTES, include_encodings=_DETECTED.split()
    )["encoding"]
    if found in (None, "ascii"):
        return "utf-8"
    if not found.lower().startswith("utf"):
        warnings.warn(
            f"Some input is not UTF-8, and was read as {found}. If its letters come "
            "out wrong, name its encoding with --encoding.",
            stacklevel=1,
        )
    return found


def check_decoded(text: str) -> str:
    if _UNDECODED.search(text):
        raise InputError(
            "It has bytes that are not text in the expected encoding. Save it as "
            "UTF-8, or name its encoding with --encoding."
        )
    return text


def read_whole(file: IO[bytes], encoding: str | None) -> str:
    text = decode(file, encoding).read(MAX_CHARS + 1)
    if len(text) > MAX_CHARS:
        raise InputError(TOO_LONG)
    return check_decoded(text).removeprefix("\ufeff")


def read_lines(
    file: IO[bytes], encoding: str | None
) -> Iterator[tuple[int, str | None]]:
    """Numbered lines, with None for one over the limit."""
    stream = decode(file, encoding)
    for number, line in enumerate(iter(lambda: stream.readline(MAX_CHARS), ""), 1):
        if not _is_cut_short(line):
            yield number, line.removeprefix("\ufeff")
            continue
        # Its end is sought only so far, since a small .gz can unpack without end.
        if all(_is_cut_short(stream.readline(MAX_CHARS)) for _ in range(25)):
            raise InputError(f"Line {number} has no end in sight. {TOO_LONG}")
        yield number, None


def _is_cut_short(line: str) -> bool:
    return len(line) == MAX_CHARS and not line.endswith(("\n", "\r"))


def open_archive(file: IO[bytes], *, max_xml_mb: int, max_mb: int = 500) -> IO[bytes]:
    """An Office file, once its table of contents shows that it is safe to unpack."""
    if not file.seekable():
        file = io.BytesIO(file.read(max_mb * 10**6))
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    xml = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
    for members, limit in ((xml, max_xml_mb), (parts, max_mb)):
        if sum(member.file_size for member in members) > limit * 10**6:
            raise InputError(f"It unpacks to over the limit of {limit} MB. Split it.")
    return file
