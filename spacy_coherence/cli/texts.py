"""The commands for single texts: score, explain, reorder, indices and serve."""

import sys
from collections import deque
from pathlib import Path

from ..report.pages import Report, check_page_path
from ..runner.scorer import Scorer
from ..tasks.describing import explain_documents, index_documents, score_documents
from ..tasks.reorder import reorder_documents
from ..web import server
from .options import CONTEXT, LANG, METHOD, PIPELINE, Job, flag, option
from .terminal import tell

_MIN_SCORE = option(
    "SCORE",
    "Exit with status 1 if a text scores lower, is foreign or is not prose.",
    "0.4",
)


def score(
    job: Job,
    min_score: float | None = _MIN_SCORE,
    with_text: bool = flag(
        "Add the text as it was read, which `start` and `end` point into.",
        "--format jsonl",
    ),
) -> None:
    """Score each document from 0 to 1.

    Example: spacy-coherence score essays.xlsx --output scores.csv
    """
    records = score_documents(job.read(), with_text=with_text, **job.arguments())
    job.finish(job.watch(records, min_score))


def explain(
    job: Job,
    html: Path | None = option(
        "FILE",
        "Also write a page: the marked text or, for many, a table that links to each.",
        "report.html",
    ),
    weak_only: bool = flag("List only the weak sentences."),
    details: bool = flag("Show the words that tie each sentence to the last."),
    min_score: float | None = _MIN_SCORE,
) -> None:
    """Show what to work on in each text, with its notes and each sentence's score.

    Example: spacy-coherence explain draft.docx --html draft.html
    """
    check_page_path(html)
    report = Report()
    documents = job.read(html, on_pass=report.passed_over.extend)
    records = explain_documents(documents, **job.arguments())
    records = job.watch(report.collect(records) if html else records, min_score)
    shown = (record.view(weak_only=weak_only, details=details) for record in records)
    with job.drafting() as drafts:
        page = html and drafts.file(html)
        job.write(shown, beside=page)
        if page:
            # If the pipe closed early, consume the remaining records for the page.
            deque(records, maxlen=0)
            page.write_text(report.render(), "utf-8")
    job.exit()


def reorder(
    job: Job, across_paragraphs: bool = flag("Let sentences leave their paragraphs.")
) -> None:
    """Suggest the order of sentences that scores best. The input is not changed.

    Example: spacy-coherence reorder draft.txt
    """
    records = reorder_documents(
        job.read(), across_paragraphs=across_paragraphs, **job.arguments()
    )
    job.finish(job.watch(records))


def indices(job: Job) -> None:
    """Give a row of cohesion indices for each document.

    Example: spacy-coherence indices essays/ --output indices.csv
    """
    job.finish(job.watch(index_documents(job.read(), **job.arguments())))


def serve(
    port: int = option(
        "N", "0 takes any that is free.", "8080", default=server.PORT, min=0, max=65535
    ),
    host: str = option(
        "ADDRESS",
        "Another address lets other machines in, with no password.",
        "0.0.0.0",
        default=server.HOST,
    ),
    allow_host: list[str] | None = option(
        "NAME", "Another name that it may be reached by.", "desk.local"
    ),
    no_browser: bool = flag("Don't open the editor in a browser."),
    pipeline: str | None = PIPELINE,
    method: str | None = METHOD,
    lang: str | None = LANG,
    context: str | None = CONTEXT,
) -> None:
    """Open an editor in the browser that marks weak sentences as you write.

    Example: spacy-coherence serve
    """
    is_chosen = pipeline or method or lang
    server.serve(
        Scorer(pipeline, method=method, lang=lang) if is_chosen else None,
        port=port,
        host=host,
        allowed_hosts=allow_host or (),
        context=context,
        # Don't open a browser from a script or a service.
        open_browser=not no_browser and sys.stdout.isatty(),
        on_ready=lambda url: tell(f"The editor is at {url} (Ctrl-C stops it)."),
    )
