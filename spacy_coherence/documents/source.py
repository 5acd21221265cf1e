"""Decompress and decode an input file for a reader, and enforce size limits."""

import codecs
import gzip
import io
import json
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any, TypeAlias

from ..errors import InputError
from .markup import MarkupReader

# The limit for a single-document file, or for one row of a table. It leaves room for
# markup around `nlp.max_length` characters of prose.
MAX_CHARS = 4_000_000
TOO_LONG = f"It is over the limit of {MAX_CHARS:,} characters. Split it."
NOT_TEXT = (
    "It has bytes that are not text in the expected encoding. Save it as UTF-8, or "
    "name its encoding with `encoding`."
)
# A row that is too long to score is still kept up to this size, so it can be copied.
MAX_HELD_CHARS = 20_000_000
# The limit for a binary file, packed or unpacked.
MAX_MB = 500
UNPACKS_TOO_LARGE = "It unpacks to over the limit of {} MB. Split it."

NumberedLine: TypeAlias = tuple[int, str | None]
"""A line's number and its text with the newline. The text is None if it's too long."""

_SAMPLE_BYTES, HEAD_BYTES = 2**20, 2**16
_GZIP = b"\x1f\x8b"
# The second magic number starts a skippable frame, which pzstd writes first.
_ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
UNDECODED = re.compile("[\0\ud800-\udfff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_EMPTY_LINE = re.compile(r'[\s,;|"]*')
# This exceeds a sheet's maximum rows, since a spreadsheet may export every empty row.
_MAX_EMPTY_LINES = 1_200_000
_TOO_EMPTY = "It has over a million empty lines. Take them out."
# Rows of more bytes than this count towards the decompression limit in `require_room`.
LONG_ROW = 100_000


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read`."""

    text_column: str | None = None
    input_format: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    context_column: str | None = None
    markup: MarkupReader = MarkupReader("plain")
    on_columns: Callable[[Sequence[str]], object] | None = None
    """A callback that gets each table's columns, before the text column is chosen."""


class Source:
    """An open input file, to be read as text, lines or bytes.

    `text`, `lines`, `decoding`, `seekable` and `archive` each consume it, so call one.
    """

    def __init__(self, file: IO[bytes], name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        self.size = _size_of(file)
        # A pipe can't seek, so buffer the file in order to peek at its start.
        self._buffer = io.BufferedReader(file, _SAMPLE_BYTES)  # type: ignore[type-var]
        self._file: Any = self._buffer
        self._damage: InputError | None = None
        if self._file.peek().startswith((_GZIP, *_ZSTD)):
            self._file = io.BufferedReader(_Unpacked(self._file), _SAMPLE_BYTES)
        self.head_bytes: bytes = self._file.peek()
        # UTF-8, unless a byte order mark or zero bytes show UTF-16 or UTF-32.
        encoding = options.encoding or json.detect_encoding(self.head_bytes)
        self.encoding = codecs.lookup(encoding).name

    def close(self) -> None:
        self._buffer.close()

    @property
    def is_cut_short(self) -> bool:
        return isinstance(self._file.raw, _Unpacked) and self._file.raw.is_cut_short

    def require_whole(self) -> None:
        if self._damage:
            raise self._damage
        if self.is_cut_short:
            raise InputError(
                "The packed file is cut short or damaged, so its end is missing. "
                "Download or pack it again."
            )

    def require_room(self, n_bytes: int) -> None:
        """Raise an error if `n_bytes` of long rows is far more than the file's size."""
        if self.size is not None and n_bytes > 10**8 + 100 * self.size:
            raise InputError(
                "It unpacks to long rows of over 100 times its size, as when many "
                "share one huge text. Leave those out."
            )

    @property
    def byte_order_mark(self) -> str:
        """The byte order mark for a UTF-8 copy of the file, or "" if none is needed."""
        # Any encoding but plain UTF-8 is a sign of Excel, which needs the mark.
        head = self.head_bytes
        is_utf8 = head.isascii() or not head.decode("utf-8", "ignore").isascii()
        return "" if is_utf8 and self.encoding == "utf-8" else "\ufeff"

    def head(self) -> str:
        """Return the start of the file as text, without consuming it."""
        head = self.head_bytes[:HEAD_BYTES].decode(self.encoding, "replace")
        return head.removeprefix("\ufeff")

    def text(
        self, declared: str = "", limit: int = MAX_CHARS, fix: str = "Split it."
    ) -> str:
        """Read and decode the whole file.

        declared: The encoding that the file declares, used if it isn't valid UTF-8.
        fix: The advice to give in the error if it has over `limit` characters.
        """
        is_unknown = not self.options.encoding and self.encoding == "utf-8"
        with self.decoding() as stream:
            text = stream.read(limit + 1)
            if len(text) > limit:
                raise InputError(f"It is over the limit of {limit:,} characters. {fix}")
            if declared and is_unknown and _STRAY_BYTE.search(text):
                text = text.encode("utf-8", "surrogateescape").decode(declared)
        self.require_whole()
        if _STRAY_BYTE.search(text):
            text = "".join(map(self.mend, text.splitlines(keepends=True)))
        if UNDECODED.search(text):
            raise InputError(NOT_TEXT)
        return text.removeprefix("\ufeff")

    def mend(self, line: str) -> str:
        """Decode a line as Windows-1252 if it has bytes that are not UTF-8."""
        is_assumed = not self.options.encoding and self.encoding.startswith("utf-8")
        if not (is_assumed and _STRAY_BYTE.search(line)):
            return line
        import ftfy

        warnings.warn(
            "Some input is not UTF-8, and was read as Windows-1252. If its letters "
            "come out wrong, name its encoding with `encoding`.",
            stacklevel=1,
        )
        data = line.encode("utf-8", "surrogateescape")
        return ftfy.fix_encoding(data.decode("sloppy-windows-1252"))

    def lines(self) -> Iterator[NumberedLine]:
        """Yield numbered lines, leaving any bad bytes for the caller to `mend`."""
        n_empty = n_long = 0
        with self.decoding() as stream:
            lines = iter(lambda: stream.readline(MAX_HELD_CHARS), "")
            for number, line in enumerate(lines, 1):
                # An empty line adds to the count by its length. Others subtract 10.
                n_empty += 1 + len(line) // 100 if _EMPTY_LINE.fullmatch(line) else -10
                if n_empty > _MAX_EMPTY_LINES:
                    raise InputError(_TOO_EMPTY)
                if len(line) > LONG_ROW:
                    self.require_room(n_long := n_long + len(line))
                if _is_too_long(line):
                    # Limit the skipping, since a small .gz can expand to a huge line.
                    if all(_is_too_long(next(lines, "")) for _ in range(5)):
                        message = f"Line {number} has no end in sight. {TOO_LONG}"
                        raise InputError(message)
                    yield number, None
                elif line.endswith(("\n", "\r")) or not self.is_cut_short:
                    yield number, line.removeprefix("\ufeff") if number == 1 else line

    @contextmanager
    def decoding(self) -> Iterator[IO[str]]:
        """Open the file as text. Errors in the block are saved for `require_whole`."""
        try:
            with io.TextIOWrapper(
                self._file, self.encoding, errors="surrogateescape", newline=""
            ) as stream:
                yield stream
        except UnicodeError:
            # A truncated file may end mid-character. Report that as truncation.
            self._damage = None if self.is_cut_short else InputError(NOT_TEXT)
        except InputError as error:
            self._damage = error

    def seekable(self) -> IO[bytes]:
        """Return the file itself or, for a pipe or a packed file, a copy in memory."""
        if self._file.seekable():
            return self._file
        data = self._file.read(MAX_MB * 10**6 + 1)
        if len(data) > MAX_MB * 10**6:
            raise InputError(f"It is over the limit of {MAX_MB} MB. Split it.")
        self.require_whole()
        return io.BytesIO(data)

    def archive(self, *, max_xml_mb: int) -> IO[bytes]:
        """Return an Office file, after checking that its parts are safe to unpack."""
        file = self.seekable()
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
        xml = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        for members, limit in ((xml, max_xml_mb), (parts, MAX_MB)):
            if sum(member.file_size for member in members) > limit * 10**6:
                raise InputError(UNPACKS_TOO_LARGE.format(limit))
        return file


class _Unpacked(io.RawIOBase):
    """A decompressing stream that treats damaged data as the end of the file."""

    def __init__(self, file: Any) -> None:
        zstd = None if file.peek().startswith(_GZIP) else zstd_module()
        self._file = zstd.ZstdFile(file) if zstd else gzip.GzipFile(fileobj=file)
        self._damage = zstd.ZstdError if zstd else zlib.error
        self.is_cut_short = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        end = 0
        try:
            while not self.is_cut_short and (n := self._file.readinto1(buffer[end:])):
                end += n
        except (EOFError, gzip.BadGzipFile, self._damage):
            self.is_cut_short = True
        return end


def zstd_module() -> Any:
    package = "compression" if sys.version_info >= (3, 14) else "backports"
    return import_module(f"{package}.zstd")


@contextmanager
def blaming_the_file(kind: str, errors: Any = Exception) -> Iterator[None]:
    """Turn a parser's errors into an InputError that says the file is damaged.

    By default it catches every exception, as parsers raise all kinds for a broken file.
    Keep little of our own code in the block, or our bugs will be blamed on the file.
    """
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(
            f"It is damaged, or not a .{kind} file ({error}). Save it again, without "
            "a password."
        ) from error


def _size_of(file: IO[bytes]) -> int | None:
    if not file.seekable():
        return None
    start, end = file.tell(), file.seek(0, io.SEEK_END)
    file.seek(start)
    return end - start


def _is_too_long(line: str) -> bool:
    return len(line) == MAX_HELD_CHARS and not line.endswith(("\n", "\r"))
