"""Read and write files that are compressed with gzip or Zstandard."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

SUFFIXES = (".gz", ".zst")

_GZIP = b"\x1f\x8b"
# The second opens a frame that is skipped, as pzstd writes them.
MAGIC = (_GZIP, b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")


def _zstd() -> Any:
    package = "compression" if sys.version_info >= (3, 14) else "backports"
    return import_module(f"{package}.zstd")


@contextmanager
def open_packed(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for writing, compressed if its suffix says so."""
    with path.open("wb") as file:
        packed: Any = file
        if path.suffix.lower() == ".zst":
            checked = {_zstd().CompressionParameter.checksum_flag: 1}
            packed = _zstd().ZstdFile(file, "wb", options=checked)
        elif path.suffix.lower() == ".gz":
            # Without a name or the time, the same run gives the same bytes.
            packed = gzip.GzipFile("", "wb", 6, file, mtime=0)
        with packed:
            yield packed


class Unpacked(io.RawIOBase):
    """A decompressing stream that ends at any damage, so what came before is read."""

    def __init__(self, file: Any) -> None:
        is_gzip = file.peek().startswith(_GZIP)
        self._file = gzip.GzipFile(fileobj=file) if is_gzip else _zstd().ZstdFile(file)
        self._damage = zlib.error if is_gzip else _zstd().ZstdError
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
