"""Find the problems that the `check` command reports, and their line numbers."""

import os
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.findings import Finding, find_faults, mended, trimmed
from ...analysis.notes import Note, find_notes
from ...analysis.priorities import OF_THE_WHOLE
from ...analysis.scored import ScoredDoc
from ...documents.document import Document
from ...documents.prose import Prose
from ...errors import InputError
from ...faults import KINDS, NOTES
from ...models.interface import settings_of
from ...records import INTERNAL, DocumentRecord, Record
from ...runner.pipelines import scoring_pipe
from ...runner.scorer import Scorer, or_default
from ...safe_text import one_line
from ...settings import check_choice

REPORTED = [*KINDS, *NOTES]

_IGNORE = re.compile(r"coherence\s*:\s*ignore(?P<file>[-_ ]file)?\b", re.IGNORECASE)
_ANY_DIRECTIVE = re.compile(r"coherence\s*:", re.IGNORECASE)
_IN_PLAIN_TEXT = re.compile(r"<!--\s*coherence\s*:[^>\n]{0,200}-->", re.IGNORECASE)
_LONGEST_GAP = 1000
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
    """The earlier sentence that this sentence contradicts or repeats."""
    related_line: int | None = None
    start: int = field(metadata=INTERNAL)
    related_start: int | None = field(default=None, metadata=INTERNAL)
    source: str = field(default="", metadata=INTERNAL)
    """The file and a sheet's row, shown where the format has no line numbers."""
    text: str = field(default="", metadata=INTERNAL)
    """The text that is hashed to identify this problem in a baseline file."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}:{self.column}" if self.line else self.source

    def to_lines(self) -> Iterator[str]:
        yield one_line(f"{self.place}: {self.kind}: {self.message} {self.advice}")


@dataclass(kw_only=True)
class Annotation(Problem):
    """A Problem that prints as a GitHub Actions annotation."""

    def to_lines(self) -> Iterator[str]:
        # GitHub expects paths relative to the repository root, wherever the step runs.
        root = Path(os.getenv("GITHUB_WORKSPACE") or ".")
        path = name_within(root, self.path)
        given = {"file": path, "line": self.line, "col": self.column}
        given["title"] = f"coherence: {self.kind}"
        properties = ",".join(
            f"{name}={str(value).translate(_FOR_GITHUB_PROPERTY)}"
            for name, value in given.items()
            if value is not None
        )
        # Repeat the location, as GitHub shows all but the first few only in the log.
        message = f"{self.place}: {self.message} {self.advice}".translate(_FOR_GITHUB)
        yield f"::warning {properties}::{message}"


def name_within(folder: Path, path: str | Path) -> str:
    """Make a path relative to a folder. Resolve symlinks if needed to stay inside."""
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
    """List findings and notes with their lines, unless an ignore comment covers them.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        unsure: Also include the findings and notes that the model is not sure of.
        ignore: Kinds of finding or note to leave out.
        n_process: How many processes to use.

    Returns:
        A record for each document, with its `error` or `warning`, and its `problems`.
    """
    scorer = or_default(scorer)
    kinds = set(REPORTED) - {check_choice("ignore", kind, REPORTED) for kind in ignore}
    if settings_of(scorer.pipe.model).thresholds[0] is None:
        raise InputError(
            "This model has no threshold for a weak sentence, so it would find "
            "nothing. Use the default or `method='contextual'`, or `calibrate` it."
        )
    documents = map(_with_comments, scorer.documents(texts))
    done = scorer.run(documents, partial(_check, unsure, kinds), Checked(), n_process)
    return (_place(document, record) for document, record in done)


def _check(
    unsure: bool, kinds: set[str], nlp: Language, doc: Doc, document: Document
) -> Checked:
    text = _UnplacedDoc(doc, scoring_pipe(nlp).extension)
    found: list[Note | Finding] = [*find_notes(text), *find_faults(text)]
    quiet, problems = sorted(silenced(document)), []
    for said in sorted(found, key=lambda said: said.start):
        place = bisect_right(quiet, said.start, key=lambda stretch: stretch[0])
        is_silenced = place > 0 and said.start < quiet[place - 1][1]
        if said.kind in kinds and (said.is_sure or unsure) and not is_silenced:
            problems.append(_as_problem(said))
    return Checked(warning=text.values.warning, problems=problems)


def _as_problem(said: Note | Finding) -> Problem:
    shared = {n: getattr(said, n) for n in ("kind", "message", "advice", "start")}
    if isinstance(said, Note):
        opening = "" if said.kind in OF_THE_WHOLE else said.span[0].sent.text
        text = f"{said.kind} {opening}"
        return Problem(**shared, score=1 - said.confidence, text=text)
    if (related := said.related) is not None:
        shared |= {"related": mended(related), "related_start": trimmed(related)[0]}
    return Problem(**shared, score=said.score, text=said.sentence.text)


class _UnplacedDoc(ScoredDoc):
    def refer_to(self, index: int) -> str:
        """Return a placeholder for `_name_lines`, as workers lack the line numbers."""
        return f"\0{trimmed(self.sentences[index])[0]}\0"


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


def _with_comments(document: Document) -> Document:
    """Find "coherence:" comments in plain text too, and warn of unrecognized ones."""
    prose = document.prose
    if prose and prose.marked_blocks is None and "<!--" in prose.text:
        prose = _extract_comments(prose.text)
        document = replace(document, prose=prose)
    for _, comment in prose.comments if prose else ():
        if _ANY_DIRECTIVE.match(comment) and not _IGNORE.match(comment):
            warnings.warn(
                f"{document.source}: the comment {comment[:40]!r} does nothing. Write "
                "'coherence: ignore' or 'coherence: ignore-file'.",
                stacklevel=1,
            )
    return document


def _extract_comments(plain: str) -> Prose:
    text = _IN_PLAIN_TEXT.sub(lambda match: " " * len(match[0]), plain)
    comments = []
    for match in _IN_PLAIN_TEXT.finditer(plain):
        start = match.start()
        line = text[max(0, start - _LONGEST_GAP) : start].rpartition("\n")[2]
        # A comment that ends a line belongs to that line's paragraph.
        gap = len(line) - len(line.rstrip()) if line.strip() else 0
        comments.append((start - gap, match[0][4:].strip()))
    return Prose(text, comments=tuple(comments))


def silenced(document: Document) -> list[tuple[int, int]]:
    """Return the silenced character ranges: the block around or below each comment."""
    if document.prose is None or not document.prose.comments:
        return []
    blocks = [block for block in document.blocks if block.end > block.start]
    stretches = []
    for offset, comment in document.prose.comments:
        if match := _IGNORE.match(comment):
            if match["file"]:
                return [(0, len(document.prose.text))]
            place = bisect_left(blocks, offset, key=lambda block: block.end)
            stretches += [(b.start, b.end) for b in blocks[place : place + 1]]
    return stretches
