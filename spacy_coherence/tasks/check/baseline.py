"""The findings that a project has accepted, so that only new ones fail it."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ...lang.spelling import mend
from ...output.drafts import Drafts
from .checking import Checked, Problem, name_within

FORMAT = 1


class Baseline:
    """The accepted findings, keyed by file and sentence text so that they can move.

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
        """Use up a finding's entry, and return whether it had one. A copy is new."""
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
        # Where a link leads out of the project differs from one machine to the next.
        return given if name.startswith("../") and not given.startswith("../") else name


def _key(problem: Problem) -> str:
    """Hash a problem's words, so the file holds no text and ignores line wrapping."""
    words = "".join(filter(str.isalnum, mend(problem.text))).casefold()
    return hashlib.sha256(words.encode()).hexdigest()[:16]
