"""Read a PDF's running text in a worker process with memory and time limits.

A PDF only says where each letter is drawn. `pieces` gets the text from PDFium, `lines`
groups it into lines, `margins` removes headers, footers and footnotes, `blocks` finds
paragraphs, and `flow` rejoins those split by page breaks or floats (figures, tables).

PDFium runs in a worker because a small file can make it use gigabytes, it can't be
interrupted, and it isn't thread-safe. Workers are slow to start, so they are reused.
"""

import atexit
import faulthandler
import json
import os
import shutil
import subprocess
import sys
import traceback
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from ....errors import InputError
from ....lang.spelling import mend
from ...document import Document
from ...prose import ProseBuilder
from ...source import Source

OCR = "Run it through text recognition (OCR) first, or use the file it was made from."
MAX_SECONDS = 45
MAX_MEMORY_MB = 600

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.main()"
# Idle workers, by the id of their parent process, since a fork must not share them.
_idle: defaultdict[int, list[subprocess.Popen[bytes]]] = defaultdict(list)


def read_pdf(source: Source) -> Iterator[Document]:
    blocks, scans = _read_in_worker(source.seekable())
    if scans:
        listed = ", ".join(map(str, scans[:10]))
        message = f"some pages are pictures, and are not read ({listed}). {OCR}"
        warnings.warn(f"{source.name}: {message}", stacklevel=1)
    builder = ProseBuilder()
    for kind, text in blocks:
        builder.add(mend(text))
        builder.end_block(kind)
    yield Document(source.name, source.name, builder.build())


def _read_in_worker(file: IO[bytes]) -> Any:
    worker = _take_worker()
    try:
        answer = _ask(worker, file)
    except BaseException:
        _stop(worker)
        raise
    _idle[os.getpid()].append(worker)
    if "error" in answer:
        raise InputError(answer["error"])
    if "bug" in answer:
        raise RuntimeError(answer["bug"])
    return answer["contents"]


def _take_worker() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (worker := _idle[os.getpid()].pop()).poll() is not None:
            _stop(worker)
        return worker
    worker = subprocess.Popen(
        [sys.executable, "-c", _START, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # numpy would set memory aside for each core.
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    if not any(line.strip() == b"ready" for line in worker.stdout or ()):
        _stop(worker)
        raise RuntimeError(f"{sys.executable} can't import {__name__} and pypdfium2.")
    return worker


def _ask(worker: Any, file: IO[bytes]) -> dict[str, Any]:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    # The worker dies when it reaches a limit.
    with suppress(BrokenPipeError, json.JSONDecodeError):
        worker.stdin.write(f"{size} {MAX_SECONDS} {MAX_MEMORY_MB}\n".encode())
        shutil.copyfileobj(file, worker.stdin)
        worker.stdin.flush()
        return json.loads(worker.stdout.readline())
    raise InputError(
        f"Reading it takes over {MAX_MEMORY_MB} MB of memory or {MAX_SECONDS} seconds. "
        "Split it, take out its most detailed drawings, or use the file it was made "
        "from."
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


@atexit.register
def _stop_idle_workers() -> None:
    for worker in _idle.pop(os.getpid(), []):
        _stop(worker)


def main() -> None:
    """Answer requests from standard input until the pipe is closed."""
    from .flow import read_contents

    print("ready", flush=True)
    while request := sys.stdin.buffer.readline():
        size, seconds, megabytes = map(float, request.split())
        _limit_memory(int(megabytes * 10**6))
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer: dict[str, Any] = {}
        try:
            answer["contents"] = read_contents(sys.stdin.buffer.read(int(size)))
        except InputError as error:
            answer["error"] = str(error)
        except MemoryError:
            raise
        except Exception:
            answer["bug"] = traceback.format_exc()
        print(json.dumps(answer), flush=True)
        faulthandler.cancel_dump_traceback_later()


def _limit_memory(n_bytes: int) -> None:
    # Windows has no such limit, and a lower one may be in force already.
    with suppress(ImportError, ValueError):
        import resource

        # PDFium aborts when it runs out of memory, so disable core dumps.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (n_bytes, hard))
