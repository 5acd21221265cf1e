"""Keep outputs from replacing inputs, and seal the files that we write.

A seal shows that we wrote a file and nobody has changed it. It is a checksum stored in
the sub-second part of the file's mtime, which works for any format and needs no sidecar
file. If the file system can't store that precision, it goes in the user's cache folder.
A file that loses its seal, as a plain copy does, is treated as the user's file.
"""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import combinations, product
from pathlib import Path
from typing import IO

from ..documents.reading import READERS, STDIN, format_of
from ..errors import InputError

RESULTS, ROWS = "results", "rows"

# In nanoseconds. Windows stores times in ticks of 100.
_SECOND, _TICK = 10**9, 100
# `Path.home` raises RuntimeError for a user who has no home.
_NO_CACHE = (OSError, RuntimeError)


def check_outputs(
    inputs: Sequence[Path], outputs: Iterable[Path | None], kind: str = RESULTS
) -> None:
    """Raise an error if an output is the same file as an input or another output.

    kind: RESULTS may replace earlier results inside an input folder, and ROWS may not.
    """
    named = [output for output in outputs if output is not None]
    if any(_is_same(a, b) for a, b in combinations(named, 2)):
        raise InputError("Two outputs have the same name. Name another for one.")
    pairs = product(inputs, named)
    clashes = [out for path, out in pairs if _would_be_read(out, path, kind)]
    clashes += [p for p in inputs if p != STDIN and _is_open_as(sys.stdout, p)]
    if clashes:
        raise InputError(f"{clashes[0]} is both input and output. Name another output.")


def _would_be_read(output: Path, path: Path, kind: str) -> bool:
    is_inside = output.is_file() and path.resolve() in output.resolve().parents
    if is_inside and format_of(output) in READERS and output.stat().st_size:
        return kind == ROWS or not is_sealed(output, kind)
    return _is_open_as(sys.stdin, output) if path == STDIN else _is_same(path, output)


def _is_same(first: Path, second: Path) -> bool:
    if first.is_file() and second.is_file():
        return first.samefile(second)
    return first.resolve() == second.resolve() and not first.is_char_device()


def _is_open_as(stream: IO[str], path: Path) -> bool:
    # In a notebook or a test, the stream has no file behind it.
    with suppress(OSError):
        if path.is_file():
            return os.path.samestat(os.fstat(stream.fileno()), path.stat())
    return False


def seal(path: Path, kind: str) -> None:
    """Mark a finished file as written by us. If that fails, it is left unmarked."""
    with suppress(*_NO_CACHE):
        digest, now = _digest(path, kind), time.time_ns()
        with suppress(OSError):
            os.utime(path, ns=(now, now - (now - _fraction(digest)) % _SECOND))
        if path.stat().st_mtime_ns % _SECOND != _fraction(digest):
            _in_cache(path).parent.mkdir(0o700, parents=True, exist_ok=True)
            _in_cache(path).write_bytes(digest)


def is_sealed(path: Path, kind: str) -> bool:
    digest = _digest(path, kind)
    if path.stat().st_mtime_ns % _SECOND == _fraction(digest):
        return True
    with suppress(*_NO_CACHE):
        return _in_cache(path).read_bytes() == digest
    return False


def _digest(path: Path, kind: str) -> bytes:
    digest = sha256(kind.encode())
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.digest()


def _fraction(digest: bytes) -> int:
    return int.from_bytes(digest, "big") * _TICK % _SECOND


def _in_cache(path: Path) -> Path:
    cache = os.getenv("XDG_CACHE_HOME") or os.getenv("LOCALAPPDATA")
    name = sha256(os.fsencode(path.resolve())).hexdigest()
    return Path(cache or Path.home() / ".cache", "spacy-coherence", "seals", name)
