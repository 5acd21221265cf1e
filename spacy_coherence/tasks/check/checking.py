"""Findings and notes with their places in the files, as editors and CI expect them."""

import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.findings import Finding, find_faults, mended, trimmed
from ...analysis.notes import Note, find_notes
from ...analysis.priorities import OF_THE_WHOLE
from ...analysis.scored import ScoredDoc
from ...documents.document import Document
from ...errors import InputError
from ...extensions import warning_name
from ...faults import KINDS, NOTES
from ...models.interface import settings_of
from ...records import INTERNAL, DocumentRecord, Record
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer
from ...safe_text import one_line
from ...settings import check_choice
from .silencing import silenced, warn_of_unknown_comments, with_comments

REPORTED = [*KINDS, *NOTES]

_MARK = re.compile(r"\0(\d+)\0")
_FOR_GITHUB = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_FOR_GITHUB_PROPERTY = _FOR_GITHUB | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass(kw_only=True)
class Problem(Record):
    path: str = ""
    line: int | None = None
    column: int | None = None
    kind: str
    message: str
    advice: str
    score: float
    id: object = None
    related: str | None = None
    """The earlier sentence that it contradicts or repeats."""
    related_line: int | None = None
    start: int = field(metadata=INTERNAL)
    related_start: int | None = field(default=None, metadata=INTERNAL)
    source: str = field(default="", metadata=INTERNAL)
    """The file and a sheet's row, shown where the format has no line numbers."""
    text: str = field(default="", metadata=INTERNAL)
    """What a baseline knows it by."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}:{self.column}" if self.line else self.source

    def to_lines(self) -> Iterator[str]:
        yield one_line(f"{self.place}: {self.kind}: {self.message} {self.advice}")


@dataclass(kw_only=True)
class Annotation(Problem):
    """A Problem that prints as a GitHub Actions annotation."""

    def to_lines(self) -> Iterator[str]:
        # GitHub takes a path from the repository's root, wherever the step runs.
        root = Path(os.getenv("GITHUB_WORKSPACE") or ".")
        path = name_within(root, self.path)
        given = {"file": path, "line": self.line, "col": self.column}
        given["title"] = f"coherence: {self.kind}"
        properties = ",".join(
            f"{name}={str(value).translate(_FOR_GITHUB_PROPERTY)}"
            for name, value in given.items()
            if value is not None
        )
        # GitHub shows only the first few at their lines, and the rest in the log.
        message = f"{self.place}: {self.message} {self.advice}".translate(_FOR_GITHUB)
        yield f"::warning {properties}::{message}"


def name_within(folder: Path, path: str | Path) -> str:
    """Make a path relative to a folder, following a link if only that leads inside."""
    given = Path(os.path.relpath(path, folder))
    real = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder)))
    leads_inside = ".." in given.parts and ".." not in real.parts
    return (real if leads_inside else given).as_posix()


@dataclass(kw_only=True)
class Checked(DocumentRecord):
    warning: str | None = None
    path: str = field(default="", metadata=INTERNAL)
    problems: list[Problem] = field(default_factory=list, metadata=INTERNAL)


def check_documents(
    texts: Iterable[object],
    scorer: Scorer | None = None,
    *,
    unsure: bool = False,
    ignore: Collection[str] = (),
    n_process: int = 1,
) -> Iterator[Checked]:
    """List the findings and notes that no comment silences, each at its line.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        unsure: Give them all, and not only the sure ones.
        ignore: Kinds of finding or note to leave out.
        n_process: How many processes to use.

    Returns:
        A record for each document, with its `error` or `warning`, and its `problems`.
    """
    scorer = scorer or Scorer()
    kinds = set(REPORTED) - {check_choice("ignore", kind, REPORTED) for kind in ignore}
    if settings_of(scorer.pipe.model).thresholds[0] is None:
        raise InputError(
            "This model has no threshold for a weak sentence, so it would find "
            "nothing. Use the default or `method='contextual'`, or `calibrate` it."
        )
    commented = map(with_comments, scorer.documents(texts))
    documents = map(warn_of_unknown_comments, commented)
    done = scorer.run(documents, partial(_check, unsure, kinds), Checked(), n_process)
    return (_place(document, record) for document, record in done)


def _check(
    unsure: bool, kinds: set[str], nlp: Language, doc: Doc, document: Document
) -> Checked:
    name = scoring_pipe(nlp).extension
    quiet = sorted(silenced(document))

    def is_silenced(problem: Problem) -> bool:
        place = bisect_right(quiet, problem.start, key=lambda stretch: stretch[0])
        return place > 0 and problem.start < quiet[place - 1][1]

    text = ScoredDoc(doc, name)
    found = find_faults(text, lambda index: _mark(trimmed(text.sentences[index])[0]))
    said: list[Note | Finding] = [*find_notes(text), *found]
    wanted = (s for s in said if s.kind in kinds and (s.is_sure or unsure))
    problems = filterfalse(is_silenced, map(_as_problem, wanted))
    in_order = sorted(problems, key=lambda problem: problem.start)
    return Checked(warning=doc._.get(warning_name(name)), problems=in_order)


def _as_problem(said: Note | Finding) -> Problem:
    problem = Problem(
        kind=said.kind,
        message=said.message,
        advice=said.advice,
        score=1 - said.confidence if isinstance(said, Note) else said.score,
        start=said.start,
    )
    if isinstance(said, Note):
        opening = "" if said.kind in OF_THE_WHOLE else said.span[0].sent.text
        return replace(problem, text=f"{said.kind} {opening}")
    if said.related is not None:
        problem.related = mended(said.related)
        problem.related_start = trimmed(said.related)[0]
    return replace(problem, text=said.sentence.text)


def _mark(start: int) -> str:
    """Make a placeholder for a sentence, as a worker doesn't know its line number."""
    return f"\0{start}\0"


def _name_lines(message: str, sentence_start: int, document: Document) -> str:
    def name(mark: re.Match[str]) -> str:
        start = int(mark[1])
        there, here = document.position(start), document.position(sentence_start)
        if there is None or here is None:
            which = "an earlier" if start < sentence_start else "a later"
            return f"{which} sentence"
        column = f", column {there.column}" * (there.line == here.line)
        return f"the sentence on line {there.line}{column}"

    return _MARK.sub(name, message)


def _place(document: Document, record: Checked) -> Checked:
    record.path = document.path or document.source
    for problem in record.problems:
        problem.path, problem.id = record.path, document.id
        problem.source = document.source
        problem.message = _name_lines(problem.message, problem.start, document)
        problem.advice = _name_lines(problem.advice, problem.start, document)
        problem.line, problem.column = document.position(problem.start) or (None, None)
        start = problem.related_start
        if start is not None and (position := document.position(start)):
            problem.related_line = position[0]
    return record
