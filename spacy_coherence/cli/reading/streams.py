"""Bytes to text, within limits."""

import io
import re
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


class _Replayed(io.RawIOBase):
    """A stream with the bytes already read from it put back: a pipe can't seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._head.readinto(buffer) or self._rest.readinto(buffer)  # type: ignore[attr-defined]


def buffered(file: IO[bytes], head: bytes = b"") -> io.BufferedReader:
    return io.BufferedReader(_Replayed(head, file))


def decode(file: IO[bytes], encoding: str | None) -> IO[str]:
    """The file as text, with its line ends as they are.

    Bytes that don't decode are kept for `check_decoded`, so they spoil one row only.
    """
    import chardet

    head = file.read(_SAMPLE_BYTES)
    if encoding is None:
        guess = chardet.detect(
            head, max_bytes=_SAMPLE_BYTES, include_encodings=_DETECTED.split()
        )
        encoding = (
            "utf-8" if guess["encoding"] in (None, "ascii") else guess["encoding"]
        )
    return io.TextIOWrapper(
        buffered(file, head), encoding, errors="surrogateescape", newline=""
    )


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
