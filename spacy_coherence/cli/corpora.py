"""The commands for a whole corpus: fit, compare, filter, evaluate and prepare."""

from pathlib import Path

from typer import Exit

from ..errors import InputError
from ..output.drafts import Intake
from ..output.results import choose_format, write_draft
from ..report.figures import check_figure, draw_grid
from ..report.pages import check_page_path, render_comparison
from ..runner.cascade import Cascade
from ..runner.scorer import Scorer
from ..tasks.compare import comparing
from ..tasks.evaluate import evaluate as evaluating
from ..tasks.filter import filter_rows
from ..tasks.fit import fitting
from ..training import prepare as preparing
from ..training.assemble import load_annotator
from .options import OVERWRITE, Input, Job, Model, Output, Pipeline, flag, option
from .terminal import EXIT_ERROR, Progress, fail, tell

_SEED = option("N", "Seeds what is drawn at random.", "1", default=0, min=0)


def fit(
    input: Input,
    model: Model,
    ratings: str = option("COLUMN", "Your ratings: numbers or grades.", "grade", ...),
    output: Path = option("FOLDER", "Save the fitted pipeline here.", "rater", ...),
    order: str | None = option(
        "GRADES",
        "Every grade from the lowest to the highest, if their scale is not well known.",
        "bronze,silver,gold",
    ),
    group: str | None = option(
        "COLUMN", "Keep each prompt or author in one fold.", "prompt"
    ),
    by: list[str] | None = option(
        "COLUMN", "Show the error for each subgroup. It may be repeated.", "school"
    ),
    coverage: float = option(
        "SHARE",
        "How often an interval should hold the true rating.",
        "0.8",
        default=0.9,
    ),
    seed: int = _SEED,
    format: str | None = option(
        "KIND",
        "Of the report: table, csv, tsv or jsonl. By default the suffix of --report.",
        "jsonl",
    ),
    report: Path | None = option(
        "FILE", "Write the report here, not to standard output.", "fit.xlsx"
    ),
    per_document: Path | None = option(
        "FILE", "Write each text's cross-validated rating.", "each.csv"
    ),
    overwrite: bool = OVERWRITE,
) -> None:
    """Make a pipeline that rates texts as you do, and report how well it does.

    Example: spacy-coherence fit essays.xlsx --ratings grade --output rater
    """
    format = format and format.lower()
    if report is None and format == "xlsx":
        raise InputError("A workbook needs a file. Add --report fit.xlsx.")
    job = Job(input, Output(format, report, overwrite), model)
    documents, each_format = job.read(per_document), choose_format(None, per_document)
    for file in (report, per_document):
        if file and file.resolve().is_relative_to(output.resolve()):
            raise InputError(
                f"{file} would put your data in the pipeline's folder. Write it "
                f"outside {output}."
            )
    with job.drafting() as drafts:
        folder = fitting.draft_pipeline(drafts, output)
        each = per_document and drafts.file(per_document)
        fitted = fitting.fit(
            documents,
            ratings,
            order=None if order is None else order.split(","),
            group=group,
            by=by or (),
            coverage=coverage,
            seed=seed,
            watch=job.watch,
            **job.arguments(),
        )
        fitted.load().to_disk(folder)
        if each:
            write_draft(fitted.predictions, each, each_format)
        job.write([fitted.report], beside=folder)
    if report or (format or "table") != "table":
        for warning in fitted.report.warnings:
            tell(f"Warning: {warning}")
    if not job.intake.unread:
        tell(f"Saved. Rate other texts with: spacy-coherence score --pipeline {output}")
    job.exit()


def compare(
    job: Job,
    system: str = option("COLUMN", "What wrote each text.", "model", default="system"),
    group: str | None = option(
        "COLUMN", "The prompt that systems share, if not 'group'.", "prompt"
    ),
    html: Path | None = option(
        "FILE", "Also draw the means and the differences.", "systems.html"
    ),
    seed: int = _SEED,
) -> None:
    """Rank the systems that wrote a table's texts, with intervals.

    Example: spacy-coherence compare outputs.jsonl --system model --group prompt
    """
    check_page_path(html)
    documents, arguments = job.read(html), job.arguments()
    with job.drafting() as drafts:
        page = html and drafts.file(html)
        systems = comparing.compare(
            documents,
            system=system,
            group=group,
            seed=seed,
            watch=job.watch,
            **arguments,
        )
        tell(comparing.conclusion(systems))
        if page:
            page.write_text(render_comparison(systems), "utf-8")
        job.write(systems, beside=page)
    job.exit()


def filter(
    input: Input,
    model: Model,
    output: Path = option(
        "FILE", "For the kept rows: .jsonl, .csv, .tsv or .parquet.", "kept.jsonl", ...
    ),
    rejected: Path | None = option("FILE", "For the other rows.", "dropped.jsonl.gz"),
    min_score: float | None = option(
        "SCORE", "Keep rows that score at least this.", "0.4"
    ),
    keep_best: float | None = option(
        "SHARE", "Keep this share of the rows, the best.", "0.8"
    ),
    keep_short: bool = flag("Keep texts of one sentence, which get no score."),
    cascade: bool = flag(
        "Let the default model drop the clear junk, and the contextual one judge the "
        "rest."
    ),
    overwrite: bool = OVERWRITE,
) -> None:
    """Copy the rows whose text hangs together, unchanged and in order.

    Example: spacy-coherence filter corpus.jsonl --min-score 0.4 --output kept.jsonl
    """
    counts = filter_rows(
        input.files,
        output,
        rejected=rejected,
        min_score=min_score,
        keep_best=keep_best,
        keep_short=keep_short,
        overwrite=overwrite,
        watch=Progress().watch,
        **model.arguments(input, Cascade if cascade else Scorer),
        **input.options,
    )
    tell(str(counts))
    if counts.unreadable:
        raise Exit(EXIT_ERROR)


def evaluate(
    job: Job,
    tests: str | None = option(
        "NAMES",
        "R1 and R2 move one or two sentences, and R shuffles them all. block2, block3 "
        "and so on shuffle blocks. insertion puts a sentence back in its place. "
        "intruder swaps one for another document's. own reads the field "
        "`permutations`. By default own where there is one, or else R1,R2,R.",
        "R,block3,insertion,intruder",
    ),
    rounds: int = option(
        "N", "Rounds of each test per document.", "5", default=20, min=1
    ),
    ratings: str | None = option(
        "COLUMN", "Correlate the scores with it, and run only named --tests.", "grade"
    ),
    group: str | None = option(
        "COLUMN", "What a text is about, if not 'group'.", "prompt"
    ),
    system: str | None = option(
        "COLUMN", "What wrote a text, if not 'system'.", "generator"
    ),
    seed: int = _SEED,
    links: bool = flag("Count TT, CT, TC and CC links too."),
    grid: bool = flag("Try the cosine's 256 weights on the last test."),
    plot: Path | None = option("FILE", "Draw that grid as PNG, SVG or PDF.", "a.png"),
    per_document: Path | None = option("FILE", "Write each text's results.", "a.csv"),
) -> None:
    """Measure a method against damaged texts, or against people's ratings.

    Example: spacy-coherence evaluate corpus.jsonl --tests R,insertion
    """
    has_grid = grid or plot is not None
    plan = evaluating.Plan(tests, rounds, ratings, group, system, seed, links, has_grid)
    check_figure(plot)
    each_format = choose_format(None, per_document)
    documents, arguments = job.read(plot, per_document), job.arguments()
    with job.drafting() as drafts:
        figure, each = (path and drafts.file(path) for path in (plot, per_document))
        found = evaluating.evaluate(documents, plan=plan, watch=job.watch, **arguments)
        if figure:
            draw_grid(found.grid, figure)
        if each:
            write_draft(found.documents, each, each_format)
        records = [*found.tests, *found.ratings, *found.links, *found.grid * grid]
        job.write(records, beside=figure or each)
    job.exit()


def prepare(
    input: Input,
    chosen: Pipeline,
    output: Path = option(
        "FOLDER", "Where train.spacy and dev.spacy go.", "corpus", ..., file_okay=False
    ),
    dev_share: float = option(
        "SHARE", "The share of the texts to hold out.", "0.2", default=0.1
    ),
    seed: int = _SEED,
    overwrite: bool = OVERWRITE,
) -> None:
    """Annotate texts and split them into files for `spacy train`.

    Example: spacy-coherence prepare essays/ --output work/corpus
    """
    nlp = load_annotator(
        chosen.pipeline, lang=chosen.lang, line_per_sentence=chosen.line_per_sentence
    )
    intake = Intake()
    texts, unread = preparing.read_texts(input.files, output, intake, **input.options)
    for failure in unread:
        tell(failure)
    summary = preparing.prepare(
        nlp,
        texts,
        output,
        dev_share=dev_share,
        seed=seed,
        overwrite=overwrite,
        intake=intake,
    )
    for failure in summary.failures:
        tell(failure)
    place = "" if intake.unread else f" to {output}"
    tell(
        f"Wrote {summary.n_train} train and {summary.n_dev} dev documents{place}. "
        f"Skipped {summary.n_too_short} with fewer than two sentences. Kept "
        f"{summary.n_near_duplicates} near-duplicates together, in train or dev."
    )
    if n_failed := len(unread) + len(summary.failures):
        fail(f"{n_failed} of {len(unread) + len(texts)} documents failed.")
