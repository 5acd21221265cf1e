"""The command that checks a project's files, as a linter does."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ..documents.document import Document
from ..documents.reading import is_among
from ..faults import NO_TEXT, UNFIT
from ..tasks.check.checking import (
    REPORTED,
    Annotation,
    Checked,
    Problem,
    check_documents,
)
from ..tasks.check.projects import Projects, each_file_once
from ..wording import count, no_score
from .options import OUTPUT, OVERWRITE, Input, Job, Model, Output, flag, option
from .terminal import fail, tell

_NONE_CHECKED = "Error: no text was checked"


def check(
    input: Input,
    model: Model,
    all_: bool = flag("Report the findings that it is unsure of too."),
    ignore: list[str] | None = option(
        "KIND", f"Leave out any of {', '.join(REPORTED)}. It can be repeated.", "repeat"
    ),
    baseline: Path | None = option(
        "FILE", "Leave out the findings that this file knows.", "accepted.json"
    ),
    update_baseline: bool = flag("Accept today's findings into the baseline."),
    format: str | None = option(
        "KIND", "text, jsonl, csv, or github for its annotations.", "github"
    ),
    output: Path | None = OUTPUT,
    overwrite: bool = OVERWRITE,
) -> None:
    """List findings and notes as path:line:column, and exit with status 1 if any.

    It takes settings from the table tool.spacy-coherence of pyproject.toml too.

    Example: spacy-coherence check docs/ README.md
    """
    style = (format or "").lower()
    format = "table" if style in ("text", "github") else format
    job = Job(input, Output(format, output, overwrite), model)
    projects = Projects(baseline, is_updating=update_baseline)
    named = input.paths or [projects.here.root / path for path in projects.here.paths]
    # A pre-commit hook names every changed file, so named files can be excluded too.
    wanted = [p for p in named if not (p.exists() and projects.leaves_out(p))]
    if named and not wanted:
        if input.paths and all(path.is_file() for path in named):
            return
        fail(f"{_NONE_CHECKED}: 'exclude' leaves out every file.")
    documents = _read(replace(input, paths=wanted), projects, output)

    def check_each() -> Iterator[Checked]:
        by_project = groupby(documents, lambda d: projects.nearest(d.path or d.source))
        for project, batch in by_project:
            method = model.method or (None if model.pipeline else project.method)
            chosen = replace(model, method=method, lang=model.lang or project.lang)
            kinds = ",".join([*project.ignore, *(ignore or ())]).lower().split(",")
            yield from check_documents(
                batch,
                unsure=all_ or project.all,
                ignore=[kind.strip() for kind in kinds if kind],
                **chosen.arguments(input),
            )

    def new_problems() -> Iterator[Problem]:
        for problem in (problem for record in records for problem in record.problems):
            if not projects.is_accepted(problem):
                job.n_found += 1
                yield Annotation(**vars(problem)) if style == "github" else problem

    records = _require_prose(job.watch(check_each()))
    if not update_baseline:
        job.finish(new_problems())
    checked = list(records)
    if job.n_failed:
        tell("The baseline is not written. Mend those files, or exclude them.")
    else:
        for path, n_found in projects.accept(checked).items():
            tell(f"Accepted {count(n_found, 'finding')} in {path}.")
    job.exit()


def _read(input: Input, projects: Projects, output: Path | None) -> Iterator[Document]:
    is_output = is_among(filter(None, [output]))

    def is_skipped(path: Path) -> bool:
        return is_output(path) or projects.leaves_out(path)

    each = [replace(input, paths=[path]) for path in input.files]
    documents = each_file_once([one.read(output, skip=is_skipped) for one in each])
    if input.text_column or input.id_column or input.context_column:
        return documents
    # Skip data files without a text column, unless the user named them.
    named = set(map(str, input.files))
    return (d for d in documents if not d.lacks_column or d.path in named)


def _require_prose(records: Iterator[Checked]) -> Iterator[Checked]:
    n_checked = 0
    for record in records:
        if record.warning in UNFIT:
            tell(f"{record.source} is not checked: {no_score(record.warning)}.")
        n_checked += not record.error and record.warning not in (*UNFIT, NO_TEXT)
        yield record
    if not n_checked:
        fail(f"{_NONE_CHECKED}. Name files with prose, or exclude those without.")
