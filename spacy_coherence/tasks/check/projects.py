"""Find each file's `check` settings in pyproject.toml, and its accepted findings."""

import hashlib
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ...documents.document import Document
from ...errors import InputError
from ...lang.spelling import mend
from ...output.drafts import Drafts
from .checking import REPORTED, Checked, Problem, name_within

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# The version of the baseline file format.
FORMAT = 1
_TABLE = "spacy-coherence"
_LIKE_OURS = re.compile(r"(tool\.)?spacy[-_. ]?coherence", re.IGNORECASE)
_TYPES = {
    **dict.fromkeys(["paths", "exclude", "ignore"], list),
    **dict.fromkeys(["baseline", "method", "lang"], str),
    "all": bool,
}
_WANTED = {list: 'a list such as ["a", "b"]', str: "a string", bool: "true or false"}


@dataclass(frozen=True)
class Project:
    """The settings in a pyproject.toml. Paths are relative to its folder, `root`."""

    root: Path = Path()
    paths: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    baseline: str | None = None
    method: str | None = None
    lang: str | None = None
    all: bool = False

    @classmethod
    def find(cls, start: Path) -> "Project | None":
        """Find the nearest project, from `start` up to the repository root."""
        for folder in (start, *start.parents):
            path = Path(os.path.relpath(folder / "pyproject.toml"))
            if path.is_file() and (table := _read_table(path)) is not None:
                return cls(path.parent, **table)
            if (folder / ".git").exists():
                break
        return None

    @property
    def baseline_path(self) -> Path | None:
        return self.root / self.baseline if self.baseline else None

    def excludes(self, path: Path) -> bool:
        """Check whether a file, or every file in a folder, is excluded."""
        if not self.exclude or not self._matches(path):
            return False
        takes_back = any(pattern.include is False for pattern in self._patterns)
        return not takes_back or all(
            self._matches(Path(folder, name))
            for folder, _, names in os.walk(path)
            for name in names
        )

    def _matches(self, path: Path) -> bool:
        name = name_within(self.root, path) + "/" * path.is_dir()
        # The last pattern that matches decides.
        hits = (p.include for p in reversed(self._patterns) if p.match_file(name))
        return next(hits, False)

    @cached_property
    def _patterns(self) -> list[Any]:
        from pathspec import GitIgnoreSpec

        patterns: list[Any] = []
        for line in self.exclude:
            try:
                spec = GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./", r"\1", line)])
            except (ValueError, re.error):
                raise InputError(
                    f"{self.root / 'pyproject.toml'}: under 'exclude', {line!r} is no "
                    "pattern of .gitignore. Write / between folders, and end in no "
                    "backslash."
                ) from None
            patterns += spec.patterns
        return patterns


def _read_table(path: Path) -> dict[str, Any] | None:
    try:
        whole = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} can't be read: {error}") from None
    tools = whole["tool"] if isinstance(whole.get("tool"), dict) else {}
    for name in [*whole, *(f"tool.{name}" for name in tools)]:
        if _LIKE_OURS.fullmatch(name) and name != f"tool.{_TABLE}":
            raise InputError(f"{path}: write [tool.{_TABLE}] in place of [{name}].")
    table = tools.get(_TABLE)
    if not isinstance(table, dict | None):
        raise InputError(f"{path}: write the settings under [tool.{_TABLE}].")
    for name, value in (table or {}).items():
        where = f"{path}: under [tool.{_TABLE}], {name!r}"
        if name not in _TYPES:
            raise InputError(
                f"{where} is unknown. The settings are {', '.join(_TYPES)}."
            )
        items = value if isinstance(value, list) else []
        holds_strings = all(isinstance(item, str) for item in items)
        if not (isinstance(value, _TYPES[name]) and holds_strings):
            raise InputError(f"{where} must be {_WANTED[_TYPES[name]]}.")
        if name == "ignore" and not {item.lower() for item in items} <= set(REPORTED):
            raise InputError(f"{where} can list only {', '.join(REPORTED)}.")
    return table


class Baseline:
    """A file of accepted findings, matched by path and text rather than by line.

    Paths are kept relative to the baseline's own folder, and links are followed.
    """

    def __init__(self, path: Path, *, must_exist: bool = True) -> None:
        self.path = path
        self._known = self._load() if must_exist or path.exists() else {}

    def _load(self) -> dict[str, Counter[str]]:
        try:
            saved = json.loads(self.path.read_bytes())
            format, files = saved["format"], saved["findings"]
            if format <= FORMAT:
                known: dict[str, Counter[str]] = defaultdict(Counter)
                for name, keys in files.items():
                    known[self._name(self.path.parent / name)] |= Counter(keys)
                return known
        except FileNotFoundError:
            raise InputError(
                f"There is no baseline at {self.path}. Make it with `update_baseline`."
            ) from None
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{self.path} is not a baseline. Name another file, or delete it and "
                "make it again with `update_baseline`."
            ) from None
        raise InputError(f"{self.path} is from a later release. Upgrade.")

    def take(self, problem: Problem) -> bool:
        """Check whether a finding is accepted, and if so, use up its entry."""
        left, key = self._known.get(self._name(problem.path), Counter()), _key(problem)
        left[key] -= 1
        return left[key] >= 0

    def update(self, records: Sequence[Checked]) -> int:
        """Save these files' findings, and return their number.

        Other files keep their entries for as long as they exist.
        """
        checked = {self._name(record.path) for record in records}
        files = {
            name: list(keys.elements())
            for name, keys in self._known.items()
            if name not in checked and (self.path.parent / name).exists()
        }
        problems = [problem for record in records for problem in record.problems]
        for problem in problems:
            files.setdefault(self._name(problem.path), []).append(_key(problem))
        saved = {"format": FORMAT, "findings": {n: sorted(k) for n, k in files.items()}}
        # Overwriting is safe: loading the file showed that it is a baseline.
        with Drafts(overwrite=True) as drafts:
            text = json.dumps(saved, indent=1, sort_keys=True)
            drafts.file(self.path).write_text(f"{text}\n")
        return len(problems)

    def _name(self, path: str | Path) -> str:
        real = os.path.relpath(os.path.realpath(path), self.path.parent.resolve())
        name = Path(real).as_posix()
        given = name_within(self.path.parent, path)
        # Don't resolve a symlink that leads outside, as its target is not portable.
        return given if name.startswith("../") and not given.startswith("../") else name


def _key(problem: Problem) -> str:
    """Hash a problem's words, so a baseline holds no text and survives rewrapping."""
    words = "".join(filter(str.isalnum, mend(problem.text))).casefold()
    return hashlib.sha256(words.encode()).hexdigest()[:16]


class Projects:
    """Applies two projects to each file: its nearest, and the working directory's.

    baseline: A baseline file for all files, overriding any that the settings name.
    """

    def __init__(self, baseline: Path | None, *, is_updating: bool) -> None:
        self.here = Project.find(Path.cwd()) or Project()
        self._baseline, self._is_updating = baseline, is_updating
        self._find = cache(Project.find)
        self._baselines: dict[Path, Baseline] = {}
        # Load these now, so that a bad baseline stops the run before any work.
        self._baselines_of(Path.cwd())

    def nearest(self, path: str | Path) -> Project:
        real = Path(os.path.realpath(path))
        return self._find(real if real.is_dir() else real.parent) or self.here

    def leaves_out(self, path: Path) -> bool:
        """Check whether a path is excluded, or is a project's baseline."""
        if self.here.excludes(path):
            return True
        project = self.nearest(path)
        baselines = [self._baseline, project.baseline_path, self.here.baseline_path]
        if os.path.realpath(path) in map(os.path.realpath, filter(None, baselines)):
            return True
        return project != self.here and project.excludes(path)

    def is_accepted(self, problem: Problem) -> bool:
        # A list, so that the entry is used up in every baseline that has it.
        taken = [found.take(problem) for found in self._baselines_of(problem.path)]
        return any(taken)

    def accept(self, records: Iterable[Checked]) -> dict[Path, int]:
        """Write each file's findings to its nearest baseline, and count them."""
        shares: dict[Baseline, list[Checked]] = {}
        for record in records:
            if not (baselines := self._baselines_of(record.path)):
                raise InputError(
                    "Name the file to write, as in `baseline='accepted.json'`."
                )
            shares.setdefault(baselines[0], []).append(record)
        return {baseline.path: baseline.update(shares[baseline]) for baseline in shares}

    def _baselines_of(self, file: str | Path) -> list[Baseline]:
        projects = self.nearest(file), self.here
        paths = (self._baseline or project.baseline_path for project in projects)
        by_real_path = {path.resolve(): path for path in paths if path}
        for real, path in by_real_path.items():
            if real not in self._baselines:
                self._baselines[real] = Baseline(path, must_exist=not self._is_updating)
        return [self._baselines[real] for real in by_real_path]


def each_file_once(inputs: Iterable[Iterable[Document]]) -> Iterator[Document]:
    """Chain the inputs' documents, skipping files that have already been read."""
    first: dict[str, tuple[int, str]] = {}
    for index, documents in enumerate(inputs):
        for document in documents:
            origin = index, document.path or document.source
            if first.setdefault(os.path.realpath(origin[1]), origin) == origin:
                yield document
