"""`spacy-coherence explain`"""

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from typer import Option

from ..batch.pipelines import coherence_pipe
from ..batch.processing import Record
from ..batch.scorer import Scorer, score_record, unscored
from ..extensions import read_weak_threshold
from ..report import explanations
from ..report.document import render
from ..report.overview import Summary, render_overview
from ..report.wording import count, excerpt, findings, no_score, number, weak_links
from . import options
from .reading import Document, ReadOptions
from .running import Run, open_inputs
from .terminal import one_line
from .writing import (
    View,
    choose_format,
    open_output,
    replacing,
    with_columns,
    write_records,
)

Html = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Also write a page: the shaded text or, for many documents, a sortable "
        "overview. Example: --html report.html",
    ),
]
WeakOnly = Annotated[
    bool,
    Option("--weak-only", help="List only the weak sentences. Example: --weak-only"),
]

_INDENT = " " * 17
_CSV_FIELDS = (
    "index",
    "start",
    "end",
    "coherence",
    "weak",
    "text",
    "progression",
    "findings",
    "fault",
)
# The page travels in its record, under a name that no column can have.
_PAGE = "\0page"


def explain(
    paths: options.Paths = None,
    html: Html = None,
    weak_only: WeakOnly = False,
    format: options.Format = None,
    output: options.Output = None,
    min_score: options.MinScore = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
    method: options.Method = None,
    n_process: options.NProcess = 1,
) -> None:
    """Show each sentence's score, and what ties it to the one before.

    Example: spacy-coherence explain draft.docx --html draft.html
    """
    format = choose_format(format, output)
    if html is not None and html.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html takes the page to write, such as a.html; not {html}.")
    how = ReadOptions(text_column, input_format, encoding, id_column)
    documents = open_inputs(paths, how, output, html)
    scorer = Scorer(
        pipeline, method=method, line_per_sentence=line_per_sentence, with_topics=True
    )
    run = Run(scorer, n_process, min_score)
    head = list(islice(documents, 2))
    describe = partial(_describe, html is not None and len(head) == 1)
    with ExitStack() as stack:
        file = stack.enter_context(open_output(output, format))
        records = run.records(
            chain(head, documents),
            describe,
            {**unscored(), "n_weak": None, "paragraphs": []},
        )
        if html is not None:
            records = _writing_page(records, stack.enter_context(replacing(html)))
        write_records(
            map(_only_weak, records) if weak_only else records, file, format, _VIEW
        )
        run.require_a_result()
    run.exit()


def _describe(with_page: bool, nlp: Language, doc: Doc, document: Document) -> Record:
    pipe = coherence_pipe(nlp)
    assert pipe is not None
    name = pipe.extension
    record = score_record(nlp, doc)
    found = list(map(_as_record, explanations.explain_all(doc, name)))
    record["sentences"] = [
        {"index": index, **scored, "text": span.text.strip(), **found[index]}
        for index, (scored, span) in enumerate(
            zip(record["sentences"], doc.sents, strict=True)
        )
    ]
    is_assessed = not record["warning"] and read_weak_threshold(doc, name) is not None
    record["n_weak"] = sum(s["weak"] for s in found) if is_assessed else None
    record["paragraphs"] = [
        {"start": p.span.start_char, "end": p.span.end_char, "coherence": p.score}
        for p in explanations.paragraphs(doc, extension=name)
    ]
    if with_page:
        record[_PAGE] = str(render(doc, extension=name, title=str(document.id)))
    return record


def _as_record(found: explanations.Explanation) -> Record:
    return {
        "weak": found.weak,
        "fault": found.fault,
        "progression": found.progression if found.index else None,
        "links": [
            {
                "kind": link.kind,
                "earlier": _place(link.earlier),
                "later": _place(link.later),
            }
            for link in found.links
        ],
        "cues": [{"kind": cue.kind, **_place(cue.span)} for cue in found.cues],
        "findings": findings(found),
    }


def _place(words: Token | Span) -> Record:
    start = words.idx if isinstance(words, Token) else words.start_char
    return {"start": start, "end": start + len(words.text), "text": words.text}


def _writing_page(records: Iterable[Record], path: Path) -> Iterator[Record]:
    page, summaries = None, []
    for record in records:
        page = record.pop(_PAGE, None)
        summaries.append(_summarise(record))
        yield record
    path.write_text(page or render_overview(summaries), "utf-8", errors="replace")


def _summarise(record: Record) -> Summary:
    scored = [s for s in record["sentences"] if s["coherence"] is not None]
    weakest = min(scored, key=lambda s: s["coherence"], default={"text": ""})
    note = excerpt(weakest["text"], 160)
    if record["error"]:
        note = f"Error: {record['error']}"
    elif record["warning"]:
        note = f"Warning: {no_score(record['warning'])}"
    return Summary(
        str(record["id"]),
        record["coherence"],
        record["n_sentences"],
        record["n_weak"],
        note,
    )


def _only_weak(record: Record) -> Record:
    return {**record, "sentences": [s for s in record["sentences"] if s["weak"]]}


def _with_paragraphs(record: Record) -> Iterator[tuple[int, Record, Record]]:
    """Each sentence, after its paragraph's index and record."""
    paragraphs, index = record["paragraphs"], 0
    for sentence in record["sentences"]:
        while (
            index + 1 < len(paragraphs)
            and paragraphs[index + 1]["start"] <= sentence["start"]
        ):
            index += 1
        yield index, paragraphs[index], sentence


def _lines(record: Record) -> Iterator[str]:
    if record["error"]:
        yield f"{one_line(record['id'])}: error"
        return
    if record["warning"]:
        yield from (f"{one_line(record['id'])}: {no_score(record['warning'])}", "")
        return
    yield (
        f"{one_line(record['id'])}: coherence {number(record['coherence'])}, "
        f"{count(record['n_sentences'], 'sentence')}, {weak_links(record['n_weak'])}"
    )
    width = max(60, min(100, shutil.get_terminal_size().columns))
    wrap = partial(textwrap.wrap, width=width, break_on_hyphens=False)
    shown = None
    for index, paragraph, sentence in _with_paragraphs(record):
        if index != shown and len(record["paragraphs"]) > 1:
            yield f"Paragraph {index + 1}: {number(paragraph['coherence'])}"
        shown = index
        flag = "WEAK" if sentence["weak"] else ""
        score = number(sentence["coherence"])
        start = f"{sentence['index'] + 1:>4}  {score:>4} {flag:<4}  "
        yield from wrap(
            one_line(sentence["text"]), initial_indent=start, subsequent_indent=_INDENT
        )
        yield from wrap(
            one_line(sentence["findings"]),
            initial_indent=f"{_INDENT}> ",
            subsequent_indent=f"{_INDENT}  ",
        )
    yield ""


def _rows(record: Record) -> Iterator[Record]:
    """A row for each sentence, or one for a document that has none."""
    own = ("id", "coherence", "n_sentences", "n_weak", "sentences", "paragraphs")
    others = {name: value for name, value in record.items() if name not in own}
    for index, paragraph, sentence in list(_with_paragraphs(record)) or [(0, {}, {})]:
        row = {
            "id": record["id"],
            "coherence": record["coherence"],
            "paragraph_index": index if paragraph else None,
            "paragraph_coherence": paragraph.get("coherence"),
            **{f"sentence_{name}": sentence.get(name) for name in _CSV_FIELDS},
        }
        yield with_columns(row, others)


_VIEW = View(_lines, _rows)
