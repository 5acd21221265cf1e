"""Make temporary files and folders, and clear them away if a run is stopped."""

import pickle
import platform
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any

from ..errors import InputError

_PREFIX, _LOCK, _HOST = ".draft-", ".draft.lock", ".draft.host"
# In seconds. Locks may not work across hosts, so another host's drafts expire by age.
_ABANDONED_AFTER = 7 * 24 * 3600
_SIGNALS = "INT TERM HUP QUIT ALRM USR1 USR2 XCPU BREAK".split()
_ENDING = [s for s in signal.Signals if s.name.removeprefix("SIG") in _SIGNALS]


class Spool:
    """A temporary file of pickled items. Add them all first, and then loop over it."""

    def __init__(self, beside: Path | None) -> None:
        # Prefer the output's disk, as the system's temp folder may be too small.
        folder = beside.parent if beside and beside.is_file() else None
        # The file has no name, so no other process can alter what gets unpickled.
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115

    def add(self, item: object) -> None:
        pickle.dump(item, self._file)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        with suppress(EOFError):
            while True:
                yield pickle.load(self._file)

    def close(self) -> None:
        self._file.close()


def exit_on_signals() -> AbstractContextManager[object]:
    """Return a context manager that turns unhandled fatal signals into SystemExit."""
    unhandled = [n for n in _ENDING if signal.getsignal(n) == signal.SIG_DFL]
    return _handling(unhandled, lambda number: sys.exit(128 + number))


@contextmanager
def hold_signals() -> Iterator[None]:
    """Delay the signals that end the process until the block has ended."""
    held: list[int] = []
    try:
        with _handling([n for n in _ENDING if signal.getsignal(n)], held.append):
            yield
    finally:
        for number in held:
            signal.raise_signal(number)


@contextmanager
def _handling(numbers: list[Any], handle: Callable[[int], object]) -> Iterator[None]:
    with ExitStack() as restore:
        # Only the main thread may set signal handlers.
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                earlier = signal.signal(number, lambda number, _: handle(number))
                restore.callback(signal.signal, number, earlier)
        yield


def private_folder(near: Path, cleanup: ExitStack) -> Path:
    """Make a hidden folder that only its owner can open. `cleanup` removes it."""
    from filelock import FileLock

    for claim in near.glob(f"{_PREFIX}*/{_HOST}"):
        _remove_if_abandoned(claim.parent)
    try:
        folder = Path(mkdtemp(prefix=_PREFIX, dir=near))
    except OSError as error:
        raise InputError(
            f"Can't write in {near} ({error.strerror}). Name another output."
        ) from None
    cleanup.callback(_remove, folder)
    # The OS releases the lock even if the process dies. Some disks can't lock files.
    with suppress(OSError, NotImplementedError):
        cleanup.enter_context(FileLock(folder / _LOCK, timeout=0))
        (folder / _HOST).write_text(platform.node(), "utf-8")
    return folder


def keep_if_killed(folder: Path) -> None:
    """Keep later runs from removing a folder that may hold an output's only backup."""
    (folder / _HOST).unlink(missing_ok=True)


def _remove_if_abandoned(folder: Path) -> None:
    from filelock import FileLock

    # If a live process holds the lock, FileLock raises Timeout, which is an OSError.
    with suppress(OSError, NotImplementedError, UnicodeError):
        is_local = (folder / _HOST).read_text("utf-8") == platform.node()
        changed = max(path.lstat().st_mtime for path in [folder, *folder.iterdir()])
        is_old = time.time() - changed > _ABANDONED_AFTER
        if (is_local or is_old) and not folder.is_symlink():
            with FileLock(folder / _LOCK, timeout=0):
                pass
            _remove(folder)


def _remove(folder: Path) -> None:
    with hold_signals():
        shutil.rmtree(folder, ignore_errors=True)
