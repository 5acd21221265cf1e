"""Leave nothing half done when a run is stopped by a signal, or is killed."""

import platform
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from ..errors import InputError

_PREFIX, _LOCK, _HOST = ".draft-", ".draft.lock", ".draft.host"
# In seconds. A shared disk may not pass locks between machines, so age has to tell.
_ABANDONED_AFTER = 7 * 24 * 3600
_ENDING = [
    getattr(signal, f"SIG{name}")
    for name in "INT TERM HUP QUIT ALRM USR1 USR2 XCPU BREAK".split()
    if hasattr(signal, f"SIG{name}")
]


def exit_on_signals() -> AbstractContextManager[object]:
    """Turn signals that would end the process at once into SystemExit, in a block."""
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
def _handling(numbers: list[int], handle: Callable[[int], object]) -> Iterator[None]:
    with ExitStack() as restore:
        # Python lets no other thread do this.
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                earlier = signal.signal(number, lambda number, _: handle(number))
                restore.callback(signal.signal, number, earlier)
        yield


@contextmanager
def private_folder(near: Path) -> Iterator[Path]:
    """Make a temporary folder that only its owner can open, and that `read` skips."""
    from filelock import FileLock

    for claim in near.glob(f"{_PREFIX}*/{_HOST}"):
        _remove_if_abandoned(claim.parent)
    try:
        folder = Path(mkdtemp(prefix=_PREFIX, dir=near))
    except OSError as error:
        raise InputError(
            f"Can't write in {near} ({error.strerror}). Name another output."
        ) from None
    with ExitStack() as stack:
        stack.callback(_remove, folder)
        # The system frees a lock however its process ends. Some disks have none.
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(folder / _LOCK, timeout=0))
            (folder / _HOST).write_text(platform.node(), "utf-8")
        yield folder


def keep_if_killed(folder: Path) -> None:
    """Keep later runs from removing a folder that may hold the only earlier output."""
    (folder / _HOST).unlink(missing_ok=True)


def _remove_if_abandoned(folder: Path) -> None:
    from filelock import FileLock

    # A lock that is held raises a kind of OSError too.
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
