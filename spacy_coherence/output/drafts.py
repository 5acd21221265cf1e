"""Write outputs as temporary drafts, then move all of them into place, or none."""

import errno
import gzip
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from os.path import lexists
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Any, TypeVar

from ..documents.source import zstd_module
from ..errors import InputError
from ..records import DocumentRecord, Record
from .files import RESULTS, is_sealed, seal
from .temporary import exit_on_signals, hold_signals, keep_if_killed, private_folder

R = TypeVar("R", bound=Record)


@dataclass
class Intake:
    """A tracker of unread or blank input, which must not replace earlier results."""

    unread: str | None = None
    """The first input that could not be read to its end."""
    is_blank: bool | None = None
    """Whether every document so far has no text. None until a document is seen."""
    has_result: bool = False
    """Whether any record has no error."""

    def watch(self, records: Iterable[R]) -> Iterator[R]:
        for record in records:
            if isinstance(record, DocumentRecord):
                self.is_blank = record.is_blank and self.is_blank is not False
                if record.is_unread and self.unread is None:
                    self.unread = record.source
            self.has_result |= not getattr(record, "error", None)
            yield record


@dataclass(kw_only=True)
class Drafts:
    """Temporary outputs that move into place if the `with` block ends without error.

    A draft has the same file name as its target, so any function can save to its path.
    overwrite: Also replace files that we did not write, or that have been edited since.
    kind: RESULTS or ROWS. A file of one kind doesn't replace a file of the other kind.
    intake: If it reports missing input, earlier outputs are kept, despite `overwrite`.
    """

    overwrite: bool = False
    kind: str = RESULTS
    intake: Intake | None = None
    _targets: dict[Path, Path] = field(default_factory=dict, init=False)
    _cleanup: ExitStack = field(default_factory=ExitStack, init=False)

    def __enter__(self) -> "Drafts":
        self._cleanup.enter_context(exit_on_signals())
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._cleanup:
            if error_type is None:
                self._put_in_place()

    def file(self, path: Path) -> Path:
        """Check that a file may be written, and return the path of its draft.

        Call this before computing the output, so that a bad path fails early.
        """
        if path.is_dir() or not path.parent.is_dir():
            message = f"Can't write {path}. Name a file in a folder that exists."
            raise InputError(message)
        if path.exists() and not path.is_file():
            # A device or a pipe can't be replaced.
            return path
        self._check(path)
        draft = self._draft(path, path.resolve().parent)
        draft.touch()
        return draft

    def folder(self, path: Path, *names: str) -> Path:
        """Make a draft folder whose contents replace only the same names in `path`.

        names: Entries that are certain to be written, to check for conflicts up front.
        """
        for name in names:
            self._check(path / name)
        whole = path.resolve()
        draft = self._draft(whole, next(filter(Path.exists, (whole, *whole.parents))))
        draft.mkdir()
        return draft

    def _check(self, path: Path) -> None:
        fix = "Name another output, or replace it with `overwrite=True`."
        for file in [] if self.overwrite else _files_in(path):
            if not os.access(file, os.W_OK):
                raise InputError(f"{file} is read-only. {fix}")
            if file.stat().st_size and not is_sealed(file, self.kind):
                why = "was not written by a command like this, or has changed since"
                raise InputError(f"{file} {why}. {fix}")

    def _draft(self, path: Path, near: Path) -> Path:
        with hold_signals():
            private = private_folder(near, self._cleanup)
        self._targets[private / path.name] = path.resolve()
        return private / path.name

    def _put_in_place(self) -> None:
        warning = self._spare_earlier()
        moves = list(self._moves())
        for draft, target in moves:
            # Check again, since someone may have saved the file during a long run.
            self._check(target)
            for file in _files_in(draft):
                _sync(file)
            _copy_access(target, draft)
        files = [t / f.relative_to(d) for d, t in moves for f in _files_in(d)]
        with hold_signals():
            for draft in self._targets:
                keep_if_killed(draft.parent)
            _move_all(moves)
            for file in files:
                seal(file, self.kind)
        if warning:
            warnings.warn(warning, stacklevel=1)

    def _spare_earlier(self) -> str | None:
        """Keep earlier outputs if input was missing, and return a warning about it."""
        intake, targets = self.intake, (target for _, target in self._moves())
        earlier = [t for t in targets if any(f.stat().st_size for f in _files_in(t))]
        if not (earlier and intake and (intake.unread or intake.is_blank)):
            return None
        if intake.is_blank:
            raise InputError(f"The input holds no text, so {earlier[0]} stays.")
        self._targets = {d: self._partial_path(t) for d, t in self._targets.items()}
        return (
            f"{intake.unread} could not be read whole, so {earlier[0]} stays. The rest "
            f"is in {', '.join(map(str, self._targets.values()))}."
        )

    def _partial_path(self, target: Path) -> Path:
        """Find a name like scores.partial.csv that is free or holds our own output."""
        stem, dot, suffixes = target.name.partition(".")
        names = (f"{stem}.partial{n or ''}{dot}{suffixes}" for n in count())
        return next(
            path
            for path in map(target.with_name, names)
            if not lexists(path) or (path.is_file() and is_sealed(path, self.kind))
        )

    def _moves(self) -> Iterator[tuple[Path, Path]]:
        for draft, target in self._targets.items():
            if draft.is_dir() and target.is_dir():
                yield from ((p, target / p.name) for p in sorted(draft.iterdir()))
            elif target.is_dir():
                raise InputError(f"{target} is a folder. Name another output.")
            else:
                yield draft, target


@contextmanager
def open_draft(path: Path) -> Iterator[IO[bytes]]:
    """Open a draft for writing, with compression if its suffix is .gz or .zst."""
    with path.open("wb") as file:
        packed: Any = file
        if path.suffix.lower() == ".zst":
            checked = {zstd_module().CompressionParameter.checksum_flag: 1}
            packed = zstd_module().ZstdFile(file, "wb", options=checked)
        elif path.suffix.lower() == ".gz":
            # Leave out the name and timestamp, so that the output is reproducible.
            packed = gzip.GzipFile("", "wb", 6, file, mtime=0)
        with packed:
            yield packed


def _files_in(path: Path) -> list[Path]:
    return sorted(filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]))


def _sync(path: Path) -> None:
    """Flush a file to disk, since a full disk may only report its error then."""
    with path.open("r+b") as file:
        try:
            os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
                raise


def _copy_access(target: Path, draft: Path) -> None:
    """Copy the owner, group and mode of each existing path to its replacement."""
    for path in (draft, *draft.rglob("*")):
        earlier = target / path.relative_to(draft)
        if earlier.exists() and earlier.is_dir() == path.is_dir():
            # Windows lacks chown, and changing the owner may need privileges.
            for owner in (-1, earlier.stat().st_uid):
                with suppress(AttributeError, OSError):
                    os.chown(path, owner, earlier.stat().st_gid)
            # Some file systems don't store modes.
            with suppress(OSError):
                shutil.copymode(earlier, path)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for draft, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            if lexists(target):
                earlier = Path(mkdtemp(dir=draft.parent), "earlier")
                if draft.is_file():
                    # Back up by a hard link, so that the target is never missing.
                    with suppress(OSError):
                        os.link(target, earlier)
                if not earlier.exists():
                    target.replace(earlier)
                undo.callback(earlier.replace, target)
            draft.replace(target)
            undo.callback(target.replace, draft)
        undo.pop_all()
